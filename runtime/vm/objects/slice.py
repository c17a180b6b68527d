"""Slices, and the indexes that they and other subscripts select.

An `__index__` method may resize the very sequence that is being indexed. So every subscript takes
two steps: convert it, which may run Python, and only then read the length and fit it to that.

    bounds = key.bounds()                    index = subscript_of(key, b"list")
    chosen = bounds.select(self.length)      index = checked_index(index, self.length, b"list")
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, NoReturn

from ipupyc.lower.subset import Record, cold, inline, likely, uint, unlikely

from ..image.natives import Converter
from ..image.types import builtin_type
from ..memory.heap import new
from ..values import Object, Value
from .int import clamped_index_of, has_index
from .singletons import NONE

FARTHEST = 2**31 - 1  # Beyond the end of any sequence. Larger numbers are cut down to this.


class Selection(Record):
    """Valid indexes. If there are none and the step is 1, `start` is where an insertion goes."""

    start: int
    step: int
    count: int

    def __iter__(self) -> Iterator[int]:
        for number in range(self.count):
            yield self.start + number * self.step

    def ascending(self) -> Selection:
        """The same indexes, lowest first."""
        if self.step > 0 or self.count == 0:
            return self
        return Selection(self.start + (self.count - 1) * self.step, -self.step, self.count)


class Bounds(Record):
    """A slice as machine numbers, not yet fitted to a length."""

    start: int
    stop: int
    step: int

    def select(self, length: int) -> Selection:
        if likely(self.step == 1):
            start = clamp_bound(self.start, length)
            return Selection(start, 1, max(clamp_bound(self.stop, length) - start, 0))
        lowest = -1 if self.step < 0 else 0
        start = min(max(_from_end(self.start, length), lowest), length + lowest)
        stop = min(max(_from_end(self.stop, length), lowest), length + lowest)
        distance = start - stop if self.step < 0 else stop - start
        count = (distance - 1) // abs(self.step) + 1 if distance > 0 else 0
        return Selection(start, self.step, count)


@builtin_type("slice")
class Slice(Object):
    """The start, stop and step of a subscript such as `[1:9:2]`."""

    start: Value
    stop: Value
    step: Value

    def bounds(self) -> Bounds:
        step = _bound_or(self.step, 1)
        if unlikely(step == 0):
            raise ValueError("slice step cannot be zero")
        start = _bound_or(self.start, FARTHEST if step < 0 else 0)
        return Bounds(start, _bound_or(self.stop, -FARTHEST if step < 0 else FARTHEST), step)


def make_slice(start: Value, stop: Value, step: Value) -> Slice:
    made = new(Slice)
    made.start, made.stop, made.step = start, stop, step
    return made


# Start and stop arguments


def _bound_or(value: Value, default: int) -> int:
    if value is NONE:
        return default
    if not value.is_small and not has_index(value):
        raise TypeError("slice indices must be integers or None or have an __index__ method")
    return _bound_of(value)


def _bound_of(value: Value) -> int:
    if likely(value.is_small):
        return int(min(max(value.small, -FARTHEST), FARTHEST))
    if not has_index(value):
        raise TypeError("slice indices must be integers or have an __index__ method")
    number, _ = clamped_index_of(value)
    return int(min(max(number, -FARTHEST), FARTHEST))


def _start_of(value: Value) -> int:
    return _bound_or(value, 0)


def _stop_of(value: Value) -> int:
    return _bound_or(value, FARTHEST)


# Parameters, as in `start: Start = 0, stop: Stop = FARTHEST`. Only a Bound refuses Python's None.
Start = Annotated[int, Converter(_start_of)]
Stop = Annotated[int, Converter(_stop_of)]
Bound = Annotated[int, Converter(_bound_of)]


@inline
def _from_end(index: int, length: int) -> int:
    return index + length if index < 0 else index


@inline
def clamp_bound(bound: int, length: int) -> int:
    """A start or a stop as a position from 0 to length. A negative one counts from the end."""
    return min(max(_from_end(bound, length), 0), length)


# Single indexes


@inline
def subscript_of(key: Value, sequence: bytes) -> int:
    """A key that is not a slice, as a number. The sequence's name is for the TypeError."""
    if likely(key.is_small):
        return int(min(max(key.small, -FARTHEST), FARTHEST))
    return _subscript_of_object(key, sequence)


def _subscript_of_object(key: Value, sequence: bytes) -> int:
    if not has_index(key):
        raise TypeError(f"{sequence!s} indices must be integers or slices, not {key.type.name}")
    number, fits = clamped_index_of(key)
    if not fits:
        raise IndexError(f"cannot fit '{key.type.name}' into an index-sized integer")
    return int(min(max(number, -FARTHEST), FARTHEST))


@inline
def checked_index(index: int, length: int, subject: bytes) -> int:
    """A valid index, or the IndexError "SUBJECT index out of range". The subject may be empty."""
    index = _from_end(index, length)
    if unlikely(uint(index) >= uint(length)):
        _out_of_range(subject)
    return index


@cold
def _out_of_range(subject: bytes) -> NoReturn:
    space = " " if subject[0] else ""
    raise IndexError(f"{subject!s}{space}index out of range")


def repeat_count(value: Value) -> int:
    """The other operand of a sequence's `*`, from 0 to FARTHEST; -1 if it is not an integer."""
    if not has_index(value):
        return -1
    count, fits = clamped_index_of(value)
    if not fits:
        raise OverflowError(f"cannot fit '{value.type.name}' into an index-sized integer")
    return int(min(max(count, 0), FARTHEST))
