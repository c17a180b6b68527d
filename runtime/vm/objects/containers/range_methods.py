"""The methods of ranges and slices, whose numbers may be of any size."""

from __future__ import annotations

from ipupyc.lower.subset import inline, likely

from ...image.natives import constructor, getter, method
from ...image.types import builtin_type, class_attribute
from ...memory.heap import new
from ...modules.builtins import builtins
from ...protocols.comparing import Relation, compare, comparisons, holds, same_or_equal
from ...protocols.hashing import hash_of
from ...protocols.iteration import iterator_itself
from ...values import Object, Value, is_exactly, small_int
from ..int import Bool, Int, has_index, index_of, integer_of, make_int
from ..numbers.arithmetic import (
    int_add,
    int_floor_divide,
    int_modulo,
    int_multiply,
    int_negate,
    int_sign,
    int_subtract,
)
from ..numbers.big import exact_int
from ..range import Range, RangeIterator
from ..singletons import NONE, NOT_IMPLEMENTED, make_bool
from ..slice import Slice, make_slice
from ..tuple import Tuple, make_tuple
from ..type import Type

builtins.add(range=Range, slice=Slice)


@inline
def plain_integer_of(value: Value) -> Value:
    """A value's `__index__` as an exact int, never a bool or another subclass."""
    return value if likely(value.is_small) else exact_int(integer_of(value))


def _is_less(left: Value, right: Value) -> bool:
    return holds(left, right, Relation.LESS)


def _is_negative(number: Value) -> bool:
    return int_sign(number) < 0


# Slices

class_attribute(Slice, "__hash__", None)


@constructor(Slice)
def slice_new(
    type: Type, first: Value, stop: Value | None = None, step: Value | None = None, /
) -> Slice:
    if stop is None:
        return make_slice(NONE, first, NONE)
    return make_slice(first, stop, NONE if step is None else step)


@method(Slice, "__repr__")
def slice_repr(self: Slice, /) -> str:
    return f"slice({self.start!r}, {self.stop!r}, {self.step!r})"


@comparisons(Slice)
def compare_slices(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, Slice) or not isinstance(other, Slice):
        return NOT_IMPLEMENTED
    own = make_tuple(self.start, self.stop, self.step)
    return compare(own, make_tuple(other.start, other.stop, other.step), relation)


@method(Slice)
def indices(self: Slice, size: Value, /) -> Tuple:
    length = plain_integer_of(size)
    if _is_negative(length):
        raise ValueError("length should not be negative")
    step = small_int(1) if self.step is NONE else _slice_part(self.step)
    if step is small_int(0):
        raise ValueError("slice step cannot be zero")
    lowest = small_int(-1 if _is_negative(step) else 0)
    highest = int_add(length, lowest)
    start, stop = (highest, lowest) if _is_negative(step) else (lowest, highest)
    if self.start is not NONE:
        start = _fit(_slice_part(self.start), length, lowest, highest)
    if self.stop is not NONE:
        stop = _fit(_slice_part(self.stop), length, lowest, highest)
    return make_tuple(start, stop, step)


def _slice_part(value: Value) -> Value:
    if not has_index(value):
        raise TypeError("slice indices must be integers or None or have an __index__ method")
    return plain_integer_of(value)


def _fit(bound: Value, length: Value, lowest: Value, highest: Value) -> Value:
    bound = int_add(bound, length) if _is_negative(bound) else bound
    return lowest if _is_less(bound, lowest) else highest if _is_less(highest, bound) else bound


def _declare_field(name: str, index: int) -> None:
    @getter(Slice, name)
    def slice_field(self: Slice, /) -> Value:
        return (self.start, self.stop, self.step)[index]

    @getter(Range, name)
    def range_field(self: Range, /) -> Value:
        return (self.start, self.stop, self.step)[index]


for _index, _name in enumerate(["start", "stop", "step"]):
    _declare_field(_name, _index)


# Ranges


def make_range(start: Value, stop: Value, step: Value) -> Range:
    made = new(Range)
    made.start, made.stop, made.step = start, stop, step
    if likely(start.is_small and stop.is_small and step.is_small):
        distance = stop.small - start.small
        count = distance if step.small == 1 else -(-distance // step.small)
        made.length = make_int(max(count, 0))
    else:
        backwards = int_floor_divide(int_subtract(start, stop), step)
        is_empty = not _is_negative(backwards)
        made.length = small_int(0) if is_empty else int_negate(backwards)
    return made


@constructor(Range)
def range_new(
    type: Type, first: Value, second: Value | None = None, third: Value | None = None, /
) -> Range:
    if second is None:
        return make_range(small_int(0), plain_integer_of(first), small_int(1))
    start, stop = plain_integer_of(first), plain_integer_of(second)
    step = small_int(1) if third is None else plain_integer_of(third)
    if step is small_int(0):
        raise ValueError("range() arg 3 must not be zero")
    return make_range(start, stop, step)


@method(Range, "__len__")
def range_length(self: Range, /) -> int:
    return index_of(self.length)


@method(Range, "__bool__")
def range_bool(self: Range, /) -> bool:
    return self.length is not small_int(0)


@method(Range, "__repr__")
def range_repr(self: Range, /) -> str:
    if self.step is small_int(1):
        return f"range({self.start!r}, {self.stop!r})"
    return f"range({self.start!r}, {self.stop!r}, {self.step!r})"


def _essence(self: Range) -> Tuple:
    """What two ranges with the same items have in common."""
    start = NONE if self.length is small_int(0) else self.start
    return make_tuple(
        self.length, start, self.step if _is_less(small_int(1), self.length) else NONE
    )


@comparisons(Range, ordered=False)
def compare_ranges(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, Range) or not isinstance(other, Range):
        return NOT_IMPLEMENTED
    return make_bool(holds(_essence(self), _essence(other), relation))


@method(Range, "__hash__")
def range_hash(self: Range, /) -> Value:
    return make_int(hash_of(_essence(self)))


def _item_at(self: Range, index: Value) -> Value:
    return int_add(self.start, int_multiply(index, self.step))


@method(Range, "__getitem__")
def range_get(self: Range, key: Value, /) -> Value:
    if isinstance(key, Slice):
        parts = indices(key, self.length).items
        step = int_multiply(self.step, parts[2])
        return make_range(_item_at(self, parts[0]), _item_at(self, parts[1]), step)
    if not has_index(key):
        raise TypeError(f"range indices must be integers or slices, not {key.type.name}")
    index = plain_integer_of(key)
    index = int_add(index, self.length) if _is_negative(index) else index
    if _is_negative(index) or not _is_less(index, self.length):
        raise IndexError("range object index out of range")
    return _item_at(self, index)


def _is_plain_integer(value: Value) -> bool:
    return value.is_small or is_exactly(value, Int) or is_exactly(value, Bool)


def _position(self: Range, wanted: Value) -> Value | None:
    if not _is_plain_integer(wanted):
        index = 0
        for item in self:
            if same_or_equal(item, wanted):
                return small_int(index)
            index += 1
        return None
    if wanted.is_small and self.start.is_small and self.step is small_int(1):
        position = make_int(wanted.small - self.start.small)
    else:
        offset = int_subtract(wanted, self.start)
        if int_modulo(offset, self.step) is not small_int(0):
            return None
        position = int_floor_divide(offset, self.step)
    return position if not _is_negative(position) and _is_less(position, self.length) else None


@method(Range, "__contains__")
def range_contains(self: Range, wanted: Value, /) -> bool:
    return _position(self, wanted) is not None


@method(Range, "index")
def range_index(self: Range, wanted: Value, /) -> Value:
    if (position := _position(self, wanted)) is not None:
        return position
    if _is_plain_integer(wanted):
        raise ValueError(f"{wanted!r} is not in range")
    raise ValueError("sequence.index(x): x not in sequence")


@method(Range, "count")
def range_count(self: Range, wanted: Value, /) -> int:
    if _is_plain_integer(wanted):
        return int(range_contains(self, wanted))
    count = 0
    for item in self:
        count += same_or_equal(item, wanted)
    return count


# Iteration


@builtin_type("longrange_iterator")
class LongRangeIterator(Object):
    upcoming: Value
    step: Value
    remaining: Value


method(RangeIterator, "__iter__")(iterator_itself)
method(LongRangeIterator, "__iter__")(iterator_itself)


def _walk(self: Range, first: Value, step: Value) -> Value:
    if likely(
        self.start.is_small and self.stop.is_small and step.is_small and self.length.is_small
    ):
        made = new(RangeIterator)
        made.upcoming, made.step, made.remaining = first.small, step.small, self.length.small
        return made
    long = new(LongRangeIterator)
    long.upcoming, long.step, long.remaining = first, step, self.length
    return long


@method(Range, "__iter__")
def range_iterate(self: Range, /) -> Value:
    return _walk(self, self.start, self.step)


@method(Range, "__reversed__")
def range_reversed(self: Range, /) -> Value:
    last = _item_at(self, int_add(self.length, small_int(-1)))
    return _walk(self, last, int_negate(self.step))


@method(RangeIterator, "__next__")
def range_next(self: RangeIterator, /) -> Value | None:
    if self.remaining <= 0:
        return None
    item = small_int(self.upcoming)
    self.upcoming, self.remaining = self.upcoming + self.step, self.remaining - 1
    return item


@method(RangeIterator, "__length_hint__")
def range_remaining(self: RangeIterator, /) -> Value:
    return small_int(max(self.remaining, 0))


@method(LongRangeIterator, "__next__")
def long_range_next(self: LongRangeIterator, /) -> Value | None:
    if self.remaining is small_int(0):
        return None
    item = self.upcoming
    self.upcoming, self.remaining = int_add(item, self.step), int_add(self.remaining, small_int(-1))
    return item


@method(LongRangeIterator, "__length_hint__")
def long_range_remaining(self: LongRangeIterator, /) -> Value:
    return self.remaining
