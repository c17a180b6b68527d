"""Reading and assigning through subscripts."""

from __future__ import annotations

from typing import Any

import numpy as np

from ipupyc.device.nodes import Node, Shape
from ipupyc.device.tracing.arrays import (
    Alias,
    Array,
    Traced,
    changeable,
    holds_traced,
    node_of,
    stand_in,
    traced,
    traces,
    unsupported,
)
from ipupyc.device.tracing.gathering import Selection, is_array, spelled_out
from ipupyc.device.tracing.masks import Masked, assign_through_mask
from ipupyc.device.tracing.pieces import Ranges, replaced, sliced
from ipupyc.device.tracing.shapes import along, reshaped
from ipupyc.graph import strides


@traces("__getitem__")
def get_item(a: Any, key: Any) -> Any:
    items = _items_of(key)
    if any(map(_is_traced_mask, items)):
        return Masked.of(a, items)
    if arrays := list(filter(is_array, items)):
        result = Selection(a, items).read()
        is_view = all(isinstance(each, Array) and each._is_scalar for each in arrays)
        return _computed_view(a, items) if is_view and result.ndim else result
    ranges, shape = _ranges(a, items)
    lengths = tuple(map(len, ranges))
    taken = tuple(stride * each.step for stride, each in zip(a._strides, ranges, strict=True))
    steps = strides.reshaped(lengths, taken, shape) if all(shape) else None
    result = Alias(
        a,
        lambda base: reshaped(sliced(base, ranges), shape),
        lambda base, new: replaced(base, ranges, reshaped(new, lengths)),
        steps or strides.dense(shape),
    )
    is_scalar = not shape and not any(item is ... for item in items)
    return Traced(result._node) if is_scalar else result


def _computed_view(a: Any, items: list[Any]) -> Alias:
    """Scalars are indexes as ints are, so they give a view though their values are unknown."""

    def put(base: Node, new: Node) -> Node:
        Selection(changed := Traced(base), items).assign(Traced(new))
        return changed._node

    steps = a[tuple(0 if is_array(item) else item for item in items)]._strides
    return Alias(a, lambda base: node_of(Selection(Traced(base), items).read()), put, steps)


@traces("__setitem__")
def set_item(a: Any, key: Any, value: Any) -> None:
    items = _items_of(key)
    if any(map(_is_traced_mask, items)):
        return assign_through_mask(a, items, value)
    value = traced(value).astype(a.dtype)
    if any(map(is_array, items)):
        return Selection(a, items).assign(value)
    ranges, shape = _ranges(a, items)
    while value.ndim > len(shape) and len(value) == 1:
        value = value[0]
    new = reshaped(node_of(np.broadcast_to(value, shape)), tuple(map(len, ranges)))
    a._node = replaced(a._node, ranges, new)


@traces("ufunc.at")
def at(ufunc: np.ufunc, a: Any, key: Any, value: Any = None) -> None:
    if ufunc not in (np.add, np.subtract):
        raise unsupported(f"numpy.{ufunc.__name__}.at")
    items, value = _items_of(key), traced(value).astype(a.dtype)
    if any(map(is_array, items)) and not any(map(_is_traced_mask, items)):
        Selection(changeable(a), items).add(value if ufunc is np.add else -value)
    else:
        a[key] = ufunc(a[key], value)


@traces("take")
def take(a: Any, indices: Any, axis: Any = None) -> Any:
    indices = indices if isinstance(indices, Array) else np.asarray(indices)
    indices = indices.astype(int) if indices.dtype == bool else indices
    taken = a.ravel()[indices] if axis is None else along(a, axis, indices)
    return Traced(taken._node) if isinstance(taken, Alias) else taken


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


def _is_traced_mask(item: Any) -> bool:
    return isinstance(item, Array) and item.dtype == bool


def _ranges(a: Any, items: list[Any]) -> tuple[Ranges, Shape]:
    """What a subscript without arrays takes from each axis, and the shape of the result."""
    shape = np.shape(stand_in(a)[tuple(items)])
    ranges = []
    keys = (item for item in spelled_out(items, a.ndim) if item is not None)
    for length, key in zip(a.shape, keys, strict=True):
        taken = range(length)[key]
        ranges.append(taken if isinstance(taken, range) else range(taken, taken + 1))
    return tuple(ranges), shape
