"""How ints are stored, and how they pass to and from machine integers."""

from __future__ import annotations

from ipupyc.lower.subset import Tail, i32, i64, inline, likely, noinline, size_of, u64

from ..image.types import builtin_type
from ..memory.heap import new
from ..protocols.specials import call_special, find_special
from ..values import Object, Value, fits_small, is_exactly, small_int

DIGIT_BITS = 64


@builtin_type("int", subclassable=True)
class Int(Object):
    """An integer of any size."""

    # Only an int too large to be small, or an instance of a subclass, is one of these.
    length: i32  # Of `digits`, whose last is never zero.
    is_negative: bool
    digits: Tail[u64]  # The magnitude, least significant first.

    def to_machine(self) -> tuple[i64, bool]:
        """The value, and whether it fits. If not, the nearest value that does."""
        magnitude = self.digits[0] if self.length else u64(0)
        largest = u64(2**63 - 1) + self.is_negative
        fits = self.length <= 1 and magnitude <= largest
        magnitude = magnitude if fits else largest
        return i64(-magnitude if self.is_negative else magnitude), fits


@builtin_type("bool", base=Int)
class Bool(Int):
    """True or False."""


@inline
def is_int(value: Value) -> bool:
    return value.is_small or isinstance(value, Int)


@inline
def is_exact_int(value: Value) -> bool:
    return value.is_small or is_exactly(value, Int)


@inline
def make_int(number: i64) -> Value:
    if likely(fits_small(number)):
        return small_int(number)
    return _one_digit(u64(abs(number)), number < 0)


def make_unsigned(number: u64) -> Value:
    return make_int(i64(number)) if i64(number) >= 0 else _one_digit(number, False)


@noinline
def _one_digit(magnitude: u64, is_negative: bool) -> Int:
    made = new(Int, size_of(u64))
    made.length, made.is_negative, made.digits[0] = 1, is_negative, magnitude
    return made


def has_index(value: Value) -> bool:
    return is_int(value) or find_special(value, "__index__") is not None


def integer_of(value: Value) -> Value:
    """The int that a value stands for, through `__index__` if need be."""
    if is_int(value):
        return value
    special = find_special(value, "__index__")
    if special is None:
        raise TypeError(f"'{value.type.name}' object cannot be interpreted as an integer")
    result = call_special(special, value)
    if not is_int(result):
        raise TypeError(f"__index__ returned non-int (type {result.type.name})")
    return result


def clamped_index_of(value: Value) -> tuple[i64, bool]:
    """A value's `__index__`, and whether it fits. If not, the nearest number that does."""
    number = integer_of(value)
    if isinstance(number, Int):
        return number.to_machine()
    return number.small, True


def wide_index_of(value: Value) -> i64:
    if likely(value.is_small):
        return value.small
    number, fits = clamped_index_of(value)
    if not fits:
        raise OverflowError("Python int too large to convert to C ssize_t")
    return number


@inline
def index_of(value: Value) -> int:
    number = wide_index_of(value)
    if int(number) != number:
        raise OverflowError("Python int too large to convert to C ssize_t")
    return int(number)


def c_int_of(value: Value) -> int:
    """For an argument that CPython holds in 32 bits."""
    number, _ = clamped_index_of(value)
    if not -(2**31) <= number < 2**31:
        raise OverflowError("Python int too large to convert to C int")
    return int(number)
