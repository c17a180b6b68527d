"""Functions that rearrange elements, join arrays, or make new ones."""

from __future__ import annotations

import itertools
from functools import partial
from typing import Any

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import Node, Shape
from ipupyc.device.tracing.arrays import (
    TRACED,
    Alias,
    Array,
    MaybeAlias,
    Traced,
    axes_of,
    stand_in,
    traced,
    traces,
    unsupported,
)
from ipupyc.graph import strides


def _at_least(ndim: int, a: Any) -> Any:
    a = traced(a)
    return reshape(a, (1,) * (ndim - a.ndim) + a.shape)


def reshaped(node: Node, shape: Shape) -> Node:
    return node if shape == node.shape else nodes.view("reshape", node, shape)


@traces("reshape")
def reshape(a: Any, shape: Any, order: str = "C") -> Any:
    shape = stand_in(a).reshape(shape).shape
    if order == "F":
        return reshape(a.T, shape[::-1]).T
    if order != "C":
        raise unsupported(f"the order {order!r}", "use 'C' or 'F'")
    if not a._has_known_layout and _long_lengths(a.shape) != _long_lengths(shape):
        return MaybeAlias(a, reshaped(a._node, shape))
    steps = strides.reshaped(a.shape, a._strides, shape) if a.size else None
    if steps is None:
        return Traced(reshaped(a._node, shape))
    return Alias(a, partial(reshaped, shape=shape), lambda _, new: reshaped(new, a.shape), steps)


def _long_lengths(shape: Shape) -> list[int]:
    return [length for length in shape if length != 1]


@traces("ravel")
def ravel(a: Any, order: str = "C") -> Any:
    """It is a view only of elements that are side by side."""
    flat = reshape(a, -1, order)
    return flat if flat._strides == (1,) or flat.size == 1 else flat.copy()


TRACED["shape"] = lambda a: a.shape
TRACED["ndim"] = lambda a: a.ndim
TRACED["size"] = lambda a, axis=None: np.size(stand_in(a), axis)
TRACED["result_type"] = lambda *given: np.result_type(*(getattr(e, "dtype", e) for e in given))
TRACED["matrix_transpose"] = lambda x: x.mT
TRACED["copy"] = lambda a, *, order="K": Traced(a._node)
TRACED["squeeze"] = lambda a, axis=None: reshape(a, np.squeeze(stand_in(a), axis).shape)
TRACED["expand_dims"] = lambda a, axis: reshape(a, np.expand_dims(stand_in(a), axis).shape)
TRACED["atleast_1d"] = lambda a: _at_least(1, a)
TRACED["atleast_2d"] = lambda a: _at_least(2, a)
TRACED["atleast_3d"] = lambda a: a if a.ndim > 2 else _at_least(2, a)[..., None]


def _transposed(node: Node, order: Shape) -> Node:
    if order == tuple(range(len(order))):
        return node
    return nodes.view("transpose", node, tuple(node.shape[axis] for axis in order), order)


@traces("transpose")
def transpose(a: Any, axes: Any = None) -> Any:
    order = (
        tuple(reversed(range(a.ndim))) if axes is None else axes_of(list(np.ravel(axes)), a.ndim)
    )
    if len(order) != a.ndim:
        raise ValueError(f"the axes {axes} do not suit an array of shape {a.shape}")
    back = tuple(map(order.index, range(a.ndim)))
    steps = tuple(a._strides[axis] for axis in order)
    return Alias(a, partial(_transposed, order=order), lambda _, new: _transposed(new, back), steps)


@traces("swapaxes")
def swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    order, ((first,), (second,)) = list(range(a.ndim)), (axes_of(i, a.ndim) for i in (axis1, axis2))
    order[first], order[second] = second, first
    return transpose(a, order)


@traces("moveaxis")
def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    sources = axes_of(source, a.ndim)
    order = [axis for axis in range(a.ndim) if axis not in sources]
    for place, axis in sorted(zip(axes_of(destination, a.ndim), sources, strict=True)):
        order.insert(place, axis)
    return transpose(a, order)


@traces("broadcast_to")
def broadcast_to(array: Any, shape: Any) -> Any:
    array, shape = traced(array), tuple(map(int, np.ravel(shape)))
    steps = strides.broadcast(array.shape, array._strides, shape)
    if steps is None or min(shape, default=0) < 0:
        raise ValueError(f"an array of shape {array.shape} cannot be broadcast to {shape}")

    def look(base: Node) -> Node:
        if base.values is not None:
            return nodes.constant(base.values, shape)
        return base if base.shape == shape else nodes.view("broadcast", base, shape)

    def put(base: Node, new: Node) -> Node:
        raise ValueError("a broadcast array is read-only")

    return Alias(array, look, put, steps)


@traces("full_like")
def full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    fill = fill_value if isinstance(fill_value, Array) else np.asarray(fill_value)
    fill = fill.astype(dtype or a.dtype)
    return broadcast_to(fill, a.shape if shape is None else shape).copy()


@traces("zeros_like", "empty_like")
def zeros_like(a: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    return full_like(a, 0, dtype, shape=shape)


@traces("ones_like")
def ones_like(a: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    return full_like(a, 1, dtype, shape=shape)


@traces("concatenate")
def concatenate(arrays: Any, axis: Any = 0, *, dtype: Any = None) -> Any:
    parts = [traced(each) for each in arrays]
    if axis is None:
        parts, axis = [each.ravel() for each in parts], 0
    (axis,) = axes_of(axis, parts[0].ndim)
    others = {(each.ndim, each.shape[:axis], each.shape[axis + 1 :]) for each in parts}
    if len(others) > 1:
        shapes = ", ".join(str(each.shape) for each in parts)
        raise ValueError(f"the shapes {shapes} cannot be concatenated along axis {axis}")
    ((_, before, after),) = others
    shape = (*before, sum(each.shape[axis] for each in parts), *after)
    dtype = np.dtype(dtype or np.result_type(*(each.dtype for each in parts)))
    inputs = [each.astype(dtype)._node for each in parts if each.size]
    if len(inputs) == 1:
        return Traced(inputs[0])
    return Traced(nodes.derived("concatenate", inputs, shape, dtype, axis))


@traces("stack")
def stack(arrays: Any, axis: int = 0, *, dtype: Any = None) -> Any:
    return concatenate([np.expand_dims(traced(each), axis) for each in arrays], axis, dtype=dtype)


@traces("hstack")
def hstack(tup: Any) -> Any:
    parts = [_at_least(1, each) for each in tup]
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


TRACED["vstack"] = lambda tup: concatenate([_at_least(2, each) for each in tup])
TRACED["dstack"] = lambda tup: concatenate([np.atleast_3d(each) for each in tup], 2)
TRACED["append"] = lambda arr, values, axis=None: concatenate([arr, values], axis)


@traces("column_stack")
def column_stack(tup: Any) -> Any:
    return hstack([each if each.ndim > 1 else each.reshape(-1, 1) for each in map(traced, tup)])


def along(a: Any, axis: int, key: Any) -> Any:
    return a[*[slice(None)] * axes_of(axis, a.ndim)[0], key]


@traces("array_split")
def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    edges = indices_or_sections
    if not np.ndim(edges):
        parts = np.array_split(np.empty(ary.shape[axis], bool), edges)
        edges = np.cumsum([len(each) for each in parts[:-1]], dtype=int)
    return [along(ary, axis, slice(*ends)) for ends in itertools.pairwise([0, *edges, None])]


@traces("split")
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    if not np.ndim(indices_or_sections) and ary.shape[axis] % indices_or_sections:
        raise ValueError(f"{ary.shape[axis]} does not split into {indices_or_sections} equal parts")
    return array_split(ary, indices_or_sections, axis)


@traces("flip")
def flip(m: Any, axis: Any = None) -> Any:
    axes = axes_of(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if each in axes else 1) for each in range(m.ndim))]


@traces("roll")
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return roll(a.ravel(), shift, 0).reshape(a.shape)
    for distance, each in np.broadcast(shift, axis):
        a = concatenate(array_split(a, [-distance % (a.shape[each] or 1)], each)[::-1], each)
    return a


@traces("tile")
def tile(A: Any, reps: Any) -> Any:
    counts = [int(each) for each in np.ravel(reps)]
    a = _at_least(len(counts), A)
    pairs = list(zip([1] * (a.ndim - len(counts)) + counts, a.shape, strict=True))
    spaced = a.reshape([each for length in a.shape for each in (1, length)])
    repeated = broadcast_to(spaced, [each for pair in pairs for each in pair]).copy()
    return repeated.reshape([count * length for count, length in pairs])


@traces("repeat")
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    if axis is None:
        a, axis = a.ravel(), 0
    if np.ndim(repeats):
        return along(a, axis, np.repeat(np.arange(a.shape[axis]), repeats))
    (axis,) = axes_of(axis, a.ndim)
    before, length, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1 :]
    repeated = broadcast_to(np.expand_dims(a, axis + 1), (*before, length, repeats, *after))
    return repeated.copy().reshape(*before, length * repeats, *after)


@traces("pad")
def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    widths, fills = (
        np.broadcast_to(each, (array.ndim, 2)) for each in (pad_width, constant_values)
    )
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap") or (widths < 0).any():
        raise unsupported(f"padding by {pad_width} in mode {mode!r}")
    for axis in np.flatnonzero(widths.any(1)).tolist():
        if mode != "constant":
            indexes = np.pad(np.arange(array.shape[axis]), widths[axis], mode)  # type: ignore[call-overload]
            array = along(array, axis, indexes)
            continue
        before, after = (
            full_like(array, fill, shape=(*array.shape[:axis], width, *array.shape[axis + 1 :]))
            for width, fill in zip(widths[axis], fills[axis], strict=True)
        )
        array = concatenate([before, array, after], axis)
    return array.copy()


@traces("diff")
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if n < 0:
        raise ValueError(f"the order of a difference cannot be {n}")
    if n and (prepend is not None or append is not None):
        edge = along(a, axis, slice(1)).shape
        parts = (each for each in (prepend, a, append) if each is not None)
        a = concatenate([e if np.ndim(e) else np.broadcast_to(e, edge) for e in parts], axis)
    subtract = np.not_equal if a.dtype == bool else np.subtract
    for _ in range(n):
        a = subtract(along(a, axis, slice(1, None)), along(a, axis, slice(-1)))
    return a


@traces("tril")
def tril(m: Any, k: int = 0) -> Any:
    return np.where(_lower_triangle(m, k), m, m.dtype.type(0))


@traces("triu")
def triu(m: Any, k: int = 0) -> Any:
    return np.where(_lower_triangle(m, k - 1), m.dtype.type(0), m)


def _lower_triangle(m: Any, k: int) -> Any:
    """A vector stands for a square matrix that has it in every row."""
    return np.tri(m.shape[-2:][0], m.shape[-1], k, bool)


@traces("diagonal")
def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    def look(a: Any) -> Any:
        a = moveaxis(a, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
        *others, rows, columns = a.shape
        flat = a.reshape(*others, rows * columns)
        return flat[..., :: columns + 1][..., : min(rows, columns)]

    return Alias.read_only(a, look)


@traces("diag")
def diag(v: Any, k: int = 0) -> Any:
    if v.ndim > 2:
        raise ValueError(f"numpy.diag takes a vector or a matrix, not shape {v.shape}")
    if v.ndim != 1:
        return diagonal(v, k)
    matrix = np.where(np.eye(len(v), dtype=bool), v, v.dtype.type(0))
    return pad(matrix, ((max(-k, 0), max(k, 0)), (max(k, 0), max(-k, 0))))


@traces("lib.stride_tricks.sliding_window_view")
def sliding_window_view(x: Any, window_shape: Any, axis: Any = None) -> Any:
    np.lib.stride_tricks.sliding_window_view(stand_in(x), window_shape, axis)  # Checks them.

    def look(x: Any) -> Any:
        for length, each in zip(np.ravel(window_shape), axes_of(axis, x.ndim), strict=True):
            count = x.shape[each] - length + 1
            shifted = [along(x, each, slice(start, start + count)) for start in range(length)]
            x = moveaxis(stack(shifted), 0, -1)
        return x

    return Alias.read_only(x, look)


TRACED["trace"] = lambda a, offset=0, axis1=0, axis2=1: diagonal(a, offset, axis1, axis2).sum(-1)
