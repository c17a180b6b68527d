"""NumPy's rules for views, worked on shapes and strides alone. Strides count elements."""

from __future__ import annotations

import math
import operator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.runs import Ints

Shape = tuple[int, ...]

_MOST_DIMENSIONS = 32
# Arrays of this take no memory, so NumPy can be asked about a shape of any size.
_NOTHING: np.dtype[Any] = np.dtype([])


class Picks(NamedTuple):
    """Arrays of indexes, by axis. The axes of their result go after `place` of the others."""

    arrays: dict[int, Ints]
    place: int


def checked_shape(shape: Any) -> Shape:
    try:
        lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
        if min(lengths, default=0) >= 0 and len(lengths) <= _MOST_DIMENSIONS:
            if math.prod(filter(None, lengths)) < 2**63:
                return lengths
    except TypeError:
        pass
    raise GraphError(f"{shape!r} is not a shape: up to {_MOST_DIMENSIONS} lengths, such as (4, 8)")


@lru_cache(maxsize=1024)
def dense(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def fused(shape: Shape, strides: Shape) -> list[tuple[int, int]]:
    """The fewest axes that visit the same positions, as (length, stride), innermost first."""
    axes: list[tuple[int, int]] = []
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if axes and stride == axes[-1][0] * axes[-1][1]:
            axes[-1] = axes[-1][0] * length, axes[-1][1]
        elif length != 1:
            axes.append((length, stride))
    return axes


@lru_cache(maxsize=1024)
def straightened(shape: Shape, strides: Shape) -> tuple[int, Shape, Shape]:
    """The offset, shape and strides that visit the same positions, with the smallest steps last."""
    pairs, order = zip(shape, strides, strict=True), straight_order(strides)
    offset = sum((length - 1) * stride for length, stride in pairs if stride < 0)
    return offset, tuple(shape[axis] for axis in order), tuple(abs(strides[axis]) for axis in order)


def straight_order(strides: Shape) -> list[int]:
    return sorted(range(len(strides)), key=lambda axis: -abs(strides[axis] or math.inf))


def permutation(ndim: int, axes: tuple[Any, ...]) -> Shape:
    return np.empty(range(ndim), _NOTHING).transpose(*axes).shape


def filled_in(shape: Shape, wanted: tuple[Any, ...]) -> Shape:
    """The shape that the arguments of `reshape` ask for."""
    return tuple(np.empty(shape, _NOTHING).reshape(*wanted).shape)


@lru_cache(maxsize=1024)
def reshaped(shape: Shape, strides: Shape, wanted: Shape) -> Shape | None:
    """Strides that give the same elements in another shape, if there are any."""
    if 0 in shape:
        return dense(wanted)
    axes, result, left, stride = iter(fused(shape, strides)), [], 1, 1
    for length in reversed(wanted):
        if left == 1 and length > 1:
            left, stride = next(axes)
        if left % length:
            return None
        result.append(stride)
        left, stride = left // length, stride * length
    return tuple(reversed(result))


def broadcast(shape: Shape, strides: Shape, wanted: Shape) -> Shape | None:
    added = len(wanted) - len(shape)
    if added < 0 or any(
        old not in (1, new) for old, new in zip(shape, wanted[added:], strict=True)
    ):
        return None
    kept = (0 if length == 1 else stride for length, stride in zip(shape, strides, strict=True))
    return (0,) * added + tuple(kept)


def index(shape: Shape, strides: Shape, key: Any) -> tuple[int, Shape, Shape, Picks | None]:
    """The offset, shape and strides that a key's integers and slices give, and its arrays."""
    if shape and type(key) is int:
        return _position(key, shape, 0) * strides[0], shape[1:], strides[1:], None
    parts = key if type(key) is tuple else (key,)
    is_basic = len(parts) <= len(shape) and all(type(part) in (int, slice) for part in parts)
    are_adjacent = True
    if not is_basic:
        parts, are_adjacent = _spelled_out(parts, shape)

    axis, offset, lengths, steps, arrays = 0, 0, [], [], {}
    for part in parts:
        if part is None:
            lengths.append(1)
            steps.append(0)
            continue
        if type(part) is int:
            offset += _position(part, shape, axis) * strides[axis]
        elif type(part) is slice:
            taken = range(shape[axis])[part]
            offset += taken.start * strides[axis]
            lengths.append(len(taken))
            steps.append(taken.step * strides[axis] if len(taken) > 1 else 0)
        else:
            for extreme in (part.min(), part.max()) if part.size else ():
                _position(int(extreme), shape, axis)
            arrays[len(lengths)] = part.astype(np.int64) % max(shape[axis], 1)
            lengths.append(shape[axis])
            steps.append(strides[axis])
        axis += 1
    picks = Picks(arrays, min(arrays) if are_adjacent else 0) if arrays else None
    return offset, (*lengths, *shape[axis:]), (*steps, *strides[axis:]), picks


def _position(number: int, shape: Shape, axis: int) -> int:
    if not -shape[axis] <= number < shape[axis]:
        raise IndexError(f"index {number} is out of bounds for axis {axis} with size {shape[axis]}")
    return number % shape[axis]


def _spelled_out(key: tuple[Any, ...], shape: Shape) -> tuple[tuple[Any, ...], bool]:
    """A key with no ellipsis or mask, and whether its integers and arrays all stand together."""
    parts = [_index_part(part) for part in key]
    if sum(part is Ellipsis for part in parts) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    used = sum(map(_axes_used, parts))
    if used > len(shape):
        raise IndexError(f"too many indices: it has {len(shape)} dimensions, not {used}")
    result: list[Any] = []
    for part in parts:
        if part is Ellipsis:
            result += [slice(None)] * (len(shape) - used)
        elif _is_mask(part):
            axis = sum(each is not None for each in result)
            if part.shape != shape[axis : axis + part.ndim]:
                raise IndexError(f"a mask of shape {part.shape} does not match it at axis {axis}")
            result += part.nonzero()
        else:
            result.append(part)
    places = [place for place, part in enumerate(parts) if isinstance(part, int | np.ndarray)]
    return tuple(result), not places or places[-1] - places[0] < len(places)


def _index_part(part: Any) -> Any:
    if part is None or part is Ellipsis or type(part) is slice:
        return part
    if isinstance(part, int | np.integer) and not isinstance(part, bool):
        return int(part)
    array = np.asarray(part)
    if array.dtype.kind in "iu" or (array.dtype.kind == "b" and array.ndim):
        return array
    if not array.size:
        return array.astype(np.int64)
    raise IndexError("an index is an integer, a slice, '...', None, or an array of ints or bools")


def _is_mask(part: Any) -> bool:
    return isinstance(part, np.ndarray) and part.dtype.kind == "b"


def _axes_used(part: Any) -> int:
    return 0 if part is None or part is Ellipsis else part.ndim if _is_mask(part) else 1
