"""Typed arrays of several dimensions, with the functions of ePython's module `array`."""

from __future__ import annotations

from array import array as _flat

from _arrays import Array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "Array",
    "array",
    "arraycopy",
    "flatten",
    "freearray",
    "nbytes",
    "ndim",
    "shape",
    "shared_mem_array",
    "size",
]


def _shaped(flat: Any, shape: tuple[int, ...]) -> Any:
    """The host knows this function by name, as NumPy's `reshape`."""
    return flat if len(shape) == 1 else Array(flat, shape)


def _count(shape: tuple[int, ...]) -> int:
    count = 1
    for length in shape:
        if length < 0:
            raise ValueError(f"the shape {shape} has a negative length")
        count *= length
    return count


def array(*shape: int, typecode: str = "d") -> Any:
    """Zeros. With one dimension this is an `array.array`, and with more an `Array`."""
    if not shape or isinstance(shape[0], str):
        raise TypeError("array() takes the length of each dimension, as in array(3, 4)")
    return _shaped(_flat(typecode, [0]) * _count(shape), shape)


def shared_mem_array(*shape: int, typecode: str = "d") -> Any:
    """An `array` in the slower memory that the tiles share."""
    from placement import shared

    with shared():
        return array(*shape, typecode=typecode)


def shape(values: Any) -> tuple[int, ...]:
    """Like the functions below, this also takes a list. A single value has the shape ()."""
    if isinstance(values, Array):
        return tuple(values.shape)
    return (len(values),) if isinstance(values, (_flat, list, tuple, bytearray)) else ()


def ndim(values: Any) -> int:
    return len(shape(values))


def size(values: Any) -> int:
    return _count(shape(values)) if shape(values) else 0


def nbytes(values: Any) -> int:
    return size(values) * int(flatten(values).itemsize)


def flatten(values: Any) -> Any:
    """The same memory, in one dimension."""
    return values.flat if isinstance(values, Array) else values


def arraycopy(target: Any, source: Any) -> None:
    """Copy all the elements, whatever the two shapes."""
    if size(target) != size(source):
        raise ValueError(f"cannot copy {size(source)} elements to an array of {size(target)}")
    target, source = flatten(target), flatten(source)
    if isinstance(target, _flat) and getattr(source, "typecode", None) != target.typecode:
        source = _flat(target.typecode, source)
    target[:] = source


def freearray(values: Any) -> None:
    """Does nothing: the collector frees an array when nothing refers to it."""
