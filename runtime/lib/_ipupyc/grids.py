"""The methods of `arrays.Array` that need no speed."""

from __future__ import annotations

from array import array

from arrays import Array, _shaped, flatten, shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def grid__iter__(self: Any) -> Iterator[Any]:
    return map(self.__getitem__, range(len(self)))


def grid__eq__(self: Any, other: object) -> Any:
    if not isinstance(other, Array):
        return NotImplemented
    return self.shape == other.shape and self.flat == other.flat


def gridtolist(self: Any) -> list[Any]:
    return [row.tolist() for row in self]


def gridcopy(self: Any) -> Any:
    return Array(self.flat[:], self.shape)


grid__copy__ = gridcopy


def grid__reduce__(self: Any) -> tuple[Any, ...]:
    return _shaped, (self.flat, self.shape)


def grid__repr__(self: Any) -> str:
    return f"Array({self.typecode!r}, {self.tolist()})"


def fill(part: Any, rows: Any) -> None:
    """Assign to a part that is more than one element. A bad value leaves it as it was."""
    if getattr(rows, "typecode", None) == part.typecode and shape(rows) == shape(part):
        flatten(part)[:] = flatten(rows)[:]
    else:
        flatten(part)[:] = array(part.typecode, _elements(rows, shape(part)))


def _elements(rows: Any, lengths: tuple[int, ...]) -> Iterator[Any]:
    if len(rows) != lengths[0]:
        raise ValueError(f"{len(rows)} items cannot fill an axis of length {lengths[0]}")
    for row in rows:
        if len(lengths) == 1:
            yield row
        else:
            yield from _elements(row, lengths[1:])
