"""Subscripts that hold arrays of indexes.

Tiles exchange data by a plan that is fixed beforehand. So an index that is computed on the tiles
cannot steer an exchange: it is compared with every position, and the matches are added up.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import Shape, Values
from ipupyc.device.tracing.arrays import (
    Array,
    Traced,
    axes_of,
    changeable,
    node_of,
    stand_in,
    traced,
    traces,
)
from ipupyc.device.tracing.products import product
from ipupyc.device.tracing.ufuncs import mapped

# Rows are summed in a table of equal groups, unless padding would make that so many times larger.
_MOST_PADDING = 4


def is_array(item: Any) -> bool:
    return isinstance(item, Array | np.ndarray)


def spelled_out(items: list[Any], ndim: int) -> list[Any]:
    """With an item for each axis, and no ellipsis."""
    missing = [slice(None)] * (ndim - sum(item is not None and item is not ... for item in items))
    at = next((place for place, item in enumerate(items) if item is ...), len(items))
    return items[:at] + missing + items[at + 1 :]


class Selection:
    """A subscript that chooses rows of a table, which is the array with its indexed axes first.

    The table's rows are in groups. Constant indexes choose a group, and traced ones a row in it.
    """

    def __init__(self, a: Any, given: list[Any]) -> None:
        if not any(isinstance(item, Array) for item in given):
            stand_in(a)[tuple(given)]  # Checks the shapes of masks.
        items = [each for item in given for each in _as_indexes(item)]
        places = [place for place, item in enumerate(items) if is_array(item)]
        items = spelled_out(items, a.ndim)
        axes = [axis for axis, item in enumerate(items) if is_array(item)]
        fixed = [axis for axis in axes if not isinstance(items[axis], Array)]
        computed = [axis for axis in axes if axis not in fixed]
        a = a[tuple(slice(None) if is_array(item) else item for item in items)]
        self._view: Any = np.moveaxis(a, fixed + computed, list(range(len(axes))))
        self._row_shape = self._view.shape[len(axes) :]
        self._shape = np.broadcast_shapes(*(items[axis].shape for axis in axes))
        # NumPy puts the indexes' axes where the arrays were, if those are adjacent, and else first.
        first = axes[0] if places[-1] - places[0] < len(places) else 0
        self._result_axes = list(range(first, first + len(self._shape)))

        self._group_count, self._group_length = (
            math.prod(a.shape[axis] for axis in each) for each in (fixed, computed)
        )
        self._groups, self._within = (
            _flat_index(
                [items[axis] for axis in each], [a.shape[axis] for axis in each], self._shape
            )
            for each in (fixed, computed)
        )
        self._is_computed = bool(computed)
        self._width = math.prod(self._row_shape)

    def read(self) -> Any:
        count = len(self._groups)
        if not self._is_computed:
            rows = picked(self._table(), self._groups)
        elif 1 < count <= self._group_count:
            rows = take_along_axis(self._chosen_groups(), self._within[:, None, None], 1)
        else:
            rows = product(self._matches(), self._table(), selects=True)
        rows = rows.reshape(self._shape + self._row_shape)
        result = Traced(node_of(np.moveaxis(rows, range(len(self._shape)), self._result_axes)))
        result._has_known_layout = result.ndim < 2
        return result

    def assign(self, value: Any) -> None:
        """Where an index is repeated, the last value stays."""
        table, values = self._table(), self._as_rows(value)
        if not values.size:
            return
        if not self._is_computed:
            source = np.arange(len(table))
            source[self._groups] = len(table) + np.arange(len(values))
            if value.size == 1:
                table = np.where(source[:, None] < len(table), table, value.reshape(()))
            else:
                table = picked(np.concatenate([table, values]), source)
        elif np.array_equal(self._groups, np.arange(self._group_count)):
            is_chosen = one_hot(self._within, self._group_length)[..., None]
            table = np.where(is_chosen, values[:, None], self._chosen_groups())
        else:
            last = np.where(self._matches(), np.arange(len(values))[:, None], -1).max(0)
            table = np.where(last[:, None] < 0, table, values[last])
        self._view[...] = table.reshape(self._view.shape)

    def add(self, value: Any) -> None:
        """Where an index is repeated, every value is added."""
        table, values = self._table(), self._as_rows(value)
        if self._is_computed:
            sums = product(self._matches().T, values, selects=True)
        else:
            sums = summed_into(values, self._groups, len(table))
        self._view[...] = (table + sums).reshape(self._view.shape)

    def _table(self) -> Any:
        return self._view.reshape(self._group_count * self._group_length, self._width)

    def _chosen_groups(self) -> Any:
        groups = self._view.reshape(self._group_count, self._group_length * self._width)
        shape = len(self._groups), self._group_length, self._width
        return picked(groups, self._groups).reshape(shape)

    def _matches(self) -> Any:
        rows = (
            self._groups * self._group_length + self._within if self._groups.any() else self._within
        )
        return one_hot(rows, self._group_count * self._group_length)

    def _as_rows(self, value: Any) -> Any:
        first = self._result_axes[0] if self._shape else 0
        shape = self._row_shape[:first] + self._shape + self._row_shape[first:]
        rows = np.moveaxis(
            np.broadcast_to(value, shape), self._result_axes, range(len(self._shape))
        )
        return rows.reshape(len(self._groups), self._width)


def _as_indexes(item: Any) -> Sequence[Any]:
    """Beside an array, an integer acts as one too. A mask stands for an array on each axis."""
    if is_array(item):
        return item.nonzero() if item.dtype == bool else [item]
    if item is None or item is ... or isinstance(item, slice):
        return [item]
    return [np.array(operator.index(item))]


def _flat_index(indexes: list[Any], lengths: list[int], shape: Shape) -> Any:
    flat: Any = None
    for index, length in zip(indexes, lengths, strict=True):
        flat = _checked(index, length) if flat is None else flat * length + _checked(index, length)
    return np.broadcast_to(0 if flat is None else flat, shape).reshape(-1)


def _checked(index: Any, length: int) -> Any:
    """Indexes that count from 0. A traced one that is out of bounds fails the run."""
    if index.dtype.kind not in "iu":
        raise IndexError(f"an array of indexes must hold integers, not {index.dtype}")
    if isinstance(index, Array) and (length or not index.size):
        return mapped("index", np.dtype(int), index, length)
    if index.size and not (length and -length <= index.min() and index.max() < length):
        raise IndexError(f"an index is out of bounds for an axis of size {length}")
    return np.asarray(index.astype(int) % (length or 1))


def one_hot(index: Any, length: int) -> Any:
    return traced(_checked(index, length))[..., None] == np.arange(length)


def picked(table: Any, rows: Values) -> Any:
    if np.array_equal(rows, np.arange(len(table))):
        return table
    inputs = table._node, node_of(rows)
    return Traced(nodes.derived("pick", inputs, (len(rows), table.shape[1]), table.dtype, None))


def summed_into(values: Any, rows: Values, count: int) -> Any:
    """So many rows, each the sum of those values that are for it."""
    sizes = np.bincount(rows, minlength=count)
    largest = int(sizes.max(initial=0))
    if count * largest > _MOST_PADDING * (count + len(rows)):
        return product(one_hot(rows, count).T, values, selects=True)
    order = np.argsort(rows, kind="stable")
    groups = np.full((count, largest), len(rows))
    groups[np.arange(largest) < sizes[:, None]] = order
    padded = picked(np.pad(values, ((0, 1), (0, 0))), groups.ravel())
    return padded.reshape(count, largest, values.shape[1]).sum(1, values.dtype)


@traces("take_along_axis")
def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Any:
    arr, indices = traced(arr), traced(indices)
    if axis is None:
        arr, axis = arr.ravel(), 0
    axis = _checked_axis(arr, indices, axis)
    choices = np.expand_dims(np.moveaxis(arr, axis, -1), axis)
    chosen = np.where(one_hot(indices, arr.shape[axis]), choices, arr.dtype.type(0))
    return chosen.sum(-1, arr.dtype)


@traces("put_along_axis")
def put_along_axis(arr: Any, indices: Any, values: Any, axis: int) -> None:
    axis = _checked_axis(changeable(arr), indices, axis)
    shape = (*arr.shape[:axis], indices.shape[axis], *arr.shape[axis + 1 :])
    pairs = (np.moveaxis(np.broadcast_to(traced(e), shape), axis, 0) for e in (indices, values))
    for index, value in zip(*pairs, strict=True):
        is_chosen = np.moveaxis(one_hot(index, arr.shape[axis]), -1, axis)
        arr[...] = np.where(is_chosen, np.expand_dims(value.astype(arr.dtype), axis), arr)


def _checked_axis(a: Any, indices: Any, axis: int) -> int:
    if a.ndim != indices.ndim:
        raise ValueError(f"indexes of shape {indices.shape} do not suit an array of {a.shape}")
    return axes_of(axis, a.ndim)[0]
