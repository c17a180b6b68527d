"""Reading and assigning through subscripts.

Tiles exchange data by a plan that is fixed beforehand. So an index that is computed on the tiles
cannot steer an exchange: it is compared with every position, and the matches are added up.
"""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import Node, Shape
from ipupyc.device.tracing.arrays import (
    Alias,
    Array,
    Traced,
    axes_of,
    holds_traced,
    stand_in,
    traced,
    traces,
    unsupported,
)
from ipupyc.device.tracing.products import product
from ipupyc.device.tracing.shapes import along, reshaped
from ipupyc.device.tracing.ufuncs import mapped
from ipupyc.graph import strides

Ranges = tuple[range, ...]


def _items_of(key: Any) -> list[Any]:
    """The items of a subscript, with lists as arrays."""
    items: list[Any] = []
    for item in key if isinstance(key, tuple) else [key]:
        if isinstance(item, list | tuple | range):
            item = traced(item) if holds_traced(item) else np.array(item, None if item else int)
        if isinstance(item, bool | np.bool_):
            raise unsupported("True or False as an index")
        items.append(item)
    return items


def _is_array(item: Any) -> bool:
    return isinstance(item, Array | np.ndarray)


def _spelled_out(items: list[Any], ndim: int) -> list[Any]:
    """With an item for each axis, and no ellipsis."""
    missing = [slice(None)] * (ndim - sum(item is not None and item is not ... for item in items))
    at = next((place for place, item in enumerate(items) if item is ...), len(items))
    return items[:at] + missing + items[at + 1 :]


def _ranges(a: Any, items: list[Any]) -> tuple[Ranges, Shape]:
    """What a subscript without arrays takes from each axis, and the shape of the result."""
    shape = np.shape(stand_in(a)[tuple(items)])
    ranges = []
    keys = (item for item in _spelled_out(items, a.ndim) if item is not None)
    for length, key in zip(a.shape, keys, strict=True):
        taken = range(length)[key]
        ranges.append(taken if isinstance(taken, range) else range(taken, taken + 1))
    return tuple(ranges), shape


def _sliced(node: Node, ranges: Ranges) -> Node:
    if ranges == tuple(map(range, node.shape)):
        return node
    return nodes.view("slice", node, tuple(map(len, ranges)), ranges)


def embedded(values: Any, ranges: Ranges, shape: Shape) -> Any:
    """Zeros of a shape, but for values at the positions in the ranges."""
    for axis, (taken, length) in enumerate(zip(ranges, shape, strict=True)):
        if taken.step < 0:
            values, taken = np.flip(values, axis), taken[::-1]
        if taken.step > 1 and len(taken) > 1:
            before, after = values.shape[:axis], values.shape[axis + 1 :]
            spaced = _padded(np.expand_dims(values, axis + 1), axis + 1, 0, taken.step - 1)
            span = taken[-1] + 1 - taken[0]
            values = along(spaced.reshape(*before, -1, *after), axis, slice(span))
        values = _padded(values, axis, taken[0], length - 1 - taken[-1])
    return values


def _padded(values: Any, axis: int, before: int, after: int) -> Any:
    return np.pad(
        values, [(before, after) if each == axis else (0, 0) for each in range(values.ndim)]
    )


def _replaced(base: Node, ranges: Ranges, new: Node) -> Node:
    if not new.size:
        return base
    values = Traced(reshaped(new, tuple(map(len, ranges))))
    spread = embedded(values, ranges, base.shape)
    if new.size < base.size:
        spread = np.where(
            embedded(np.ones_like(values, bool), ranges, base.shape), spread, Traced(base)
        )
    node: Node = spread._node
    return node


@traces("__getitem__")
def get_item(a: Any, key: Any) -> Any:
    items = _items_of(key)
    if any(map(_is_array, items)):
        return _gathered(a, items)
    ranges, shape = _ranges(a, items)
    taken = tuple(stride * each.step for stride, each in zip(a._strides, ranges, strict=True))
    steps = strides.reshaped(tuple(map(len, ranges)), taken, shape) if all(shape) else None
    result = Alias(
        a,
        lambda base: reshaped(_sliced(base, ranges), shape),
        lambda base, new: _replaced(base, ranges, new),
        steps or strides.dense(shape),
    )
    is_scalar = not shape and not any(item is ... for item in items)
    return result.copy() if is_scalar else result


@traces("__setitem__")
def set_item(a: Any, key: Any, value: Any) -> None:
    items, value = _items_of(key), traced(value).astype(a.dtype)
    if not any(map(_is_array, items)):
        ranges, shape = _ranges(a, items)
        while value.ndim > len(shape) and len(value) == 1:
            value = value[0]
        a._node = _replaced(a._node, ranges, traced(np.broadcast_to(value, shape))._node)
    elif len(items) == 1 and items[0].dtype == bool and value.size == 1:
        _check_mask(items[0], a.shape)
        mask = items[0].reshape(items[0].shape + (1,) * (a.ndim - items[0].ndim))
        a._node = traced(np.where(mask, value.reshape(()), a))._node
    elif a.ndim == 2 and _is_one_per_row(a, items):
        column = np.broadcast_to(value, len(a))[:, None]
        a._node = traced(np.where(one_hot(items[1], a.shape[1]), column, a))._node
    else:
        raise unsupported("assigning through this array of indexes", "use numpy.where")


def _check_mask(mask: Any, lengths: Shape) -> None:
    if mask.shape != lengths[: mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not suit axes of {lengths}")


def _is_one_per_row(a: Any, indexes: list[Any]) -> bool:
    """Whether the subscript is like `[numpy.arange(len(a)), labels]`."""
    return (
        len(indexes) == 2
        and all(_is_array(each) and each.dtype.kind in "iu" for each in indexes)
        and isinstance(indexes[0], np.ndarray)
        and indexes[1].shape == (len(a),)
        and np.array_equal(indexes[0], np.arange(len(a)))
    )


def _checked(index: Any, length: int) -> Any:
    """Indexes that count from 0. A traced one that is out of bounds fails the run."""
    if index.dtype.kind not in "iu":
        raise IndexError(f"an array of indexes must hold integers, not {index.dtype}")
    if isinstance(index, Array) and length:
        return mapped("index", np.dtype(int), index, length)
    if index.size and not (length and -length <= index.min() and index.max() < length):
        raise IndexError(f"an index is out of bounds for an axis of size {length}")
    return np.asarray(index.astype(int) % (length or 1))


def one_hot(index: Any, length: int) -> Any:
    return traced(_checked(index, length))[..., None] == np.arange(length)


def _gathered(a: Any, given: list[Any]) -> Any:
    items: list[Any] = []
    for item in given:
        if _is_array(item) and item.dtype == bool:
            if isinstance(item, Array):
                raise unsupported(
                    "a mask as an index, whose result's shape depends on values,", "use numpy.where"
                )
            items += item.nonzero()
        elif item is None or item is ... or isinstance(item, slice) or _is_array(item):
            items.append(item)
        else:
            items.append(np.array(operator.index(item)))
    if not holds_traced(given):
        stand_in(a)[tuple(given)]  # Checks the shapes of masks.
    places = [place for place, item in enumerate(items) if _is_array(item)]
    are_adjacent = places[-1] - places[0] < len(places)
    items = _spelled_out(items, a.ndim)
    axes = [axis for axis, item in enumerate(items) if _is_array(item)]
    indexes = [items[axis] for axis in axes]
    a = a[tuple(slice(None) if _is_array(item) else item for item in items)]
    a = np.moveaxis(a, axes, list(range(len(axes))))
    rest = a.shape[len(axes) :]
    if _is_one_per_row(a, indexes):
        picked = take_along_axis(a, indexes[1].reshape(len(a), 1, *[1] * len(rest)), 1)[:, 0]
    else:
        row: Any = 0
        for index, length in zip(indexes, a.shape, strict=False):
            row = row * length + _checked(index, length)
        table = a.reshape(math.prod(a.shape[: len(axes)]), math.prod(rest))
        picked = _rows(table, row.reshape(-1)).reshape(row.shape + rest)
    new_axes = range(picked.ndim - len(rest))
    if are_adjacent:
        picked = np.moveaxis(picked, list(new_axes), [axes[0] + each for each in new_axes])
    return picked.copy()


def _rows(table: Any, rows: Any) -> Any:
    if isinstance(rows, Array):
        return product(one_hot(rows, len(table)), table, selects=True)
    inputs = table._node, traced(rows)._node
    return Traced(nodes.derived("pick", inputs, (len(rows), table.shape[1]), table.dtype, None))


@traces("take")
def take(a: Any, indices: Any, axis: Any = None) -> Any:
    indices = indices if isinstance(indices, Array) else np.asarray(indices)
    return a.ravel()[indices] if axis is None else along(a, axis, indices)


@traces("take_along_axis")
def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Any:
    arr, indices = traced(arr), traced(indices)
    if axis is None:
        arr, axis = arr.ravel(), 0
    if arr.ndim != indices.ndim:
        raise ValueError(f"indexes of shape {indices.shape} do not suit an array of {arr.shape}")
    (axis,) = axes_of(axis, arr.ndim)
    choices = np.expand_dims(np.moveaxis(arr, axis, -1), axis)
    chosen = np.where(one_hot(indices, arr.shape[axis]), choices, arr.dtype.type(0))
    return chosen.sum(-1, arr.dtype)
