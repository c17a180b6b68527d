"""Typed arrays of several dimensions, with the functions of ePython's module `array`."""

from __future__ import annotations

from array import array as _flat

from _tile import window as _window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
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


class Array:
    """Numbers of one type, row after row in `flat`. `a[i]` shares its memory with `a`."""

    __slots__ = ("flat", "shape")
    flat: Any
    shape: tuple[int, ...]

    def __init__(self, flat: Any, shape: tuple[int, ...]) -> None:
        if not isinstance(flat, _flat):
            raise TypeError(f"the elements must be an array.array, not {type(flat).__name__}")
        shape = tuple(shape)
        if len(shape) < 2 or _count(shape) != len(flat):
            raise ValueError(f"{len(flat)} elements do not make rows in the shape {shape}")
        self.flat, self.shape = _window(flat, 0, len(flat)), shape

    @property
    def typecode(self) -> Any:
        return self.flat.typecode

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self.shape[0]))

    def __getitem__(self, key: Any) -> Any:
        start, inner = self._locate(key)
        if not inner:
            return self.flat[start]
        return _shaped(_window(self.flat, start, _count(inner)), inner)

    def __setitem__(self, key: Any, value: Any) -> None:
        start, inner = self._locate(key)
        if not inner:
            self.flat[start] = value
            return
        given = _flat(self.typecode, _elements(value, inner))
        self.flat[start : start + len(given)] = given

    def _locate(self, key: Any) -> tuple[int, tuple[int, ...]]:
        """Where the chosen elements start, and their shape."""
        shape = self.shape
        if type(key) is slice:
            rows = range(shape[0])[key]
            if rows.step != 1:
                raise ValueError("a slice of an Array cannot have a step")
            return rows.start * _count(shape[1:]), (len(rows), *shape[1:])
        indexes = key if type(key) is tuple else (key,)
        if len(indexes) > len(shape):
            raise IndexError(f"{len(indexes)} indexes are too many for the shape {shape}")
        start = 0
        for axis, index in enumerate(indexes):
            length = shape[axis]
            if not hasattr(index, "__index__"):
                raise TypeError(f"Array indexes must be integers, not {type(index).__name__}")
            if not -length <= index < length:
                raise IndexError(f"index {index} is out of range for an axis of length {length}")
            start = start * length + index % length
        inner = shape[len(indexes) :]
        return start * _count(inner), inner

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Array):
            return NotImplemented
        return self.shape == other.shape and self.flat == other.flat

    def tolist(self) -> list[Any]:
        return [row.tolist() for row in self]

    def copy(self) -> Array:
        return Array(self.flat[:], self.shape)

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return _shaped, (self.flat, self.shape)

    def __repr__(self) -> str:
        return f"Array({self.typecode!r}, {self.tolist()})"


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


def _elements(rows: Any, shape: tuple[int, ...]) -> Iterator[Any]:
    if len(rows) != shape[0]:
        raise ValueError(f"{len(rows)} items cannot fill an axis of length {shape[0]}")
    for row in rows:
        if len(shape) == 1:
            yield row
        else:
            yield from _elements(row, shape[1:])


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
        return values.shape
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
