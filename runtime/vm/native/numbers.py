"""Primitives for unboxed numbers. An int is an i64, and a *word* is an int from 0 to 2**64 - 1."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    checked_add,
    checked_multiply,
    checked_subtract,
    cold,
    extern,
    float_from_bits,
    float_to_bits,
    i64,
    inline,
    likely,
    noinline,
    u32,
    u64,
)

from .. import libm
from ..interpreter.arithmetic import as_double
from ..objects.int import Int, make_int, make_unsigned
from ..objects.numbers.float_methods import float_divmod
from ..objects.numbers.real_conversion import is_finite
from ..objects.numbers.wide import divisor_of
from ..objects.singletons import FALSE, TRUE, make_bool
from ..values import Value, fits_small, foreign_float, is_exactly, small_int
from .primitives import Failed, primitive

_LOWEST, _HIGHEST = -(2**63), 2**63 - 1
_EXACT_LIMIT = 2**53  # Every int up to here is a float too.
_EXPONENT_BITS = 0x7FF << 52


# These are instructions of the processor, which the vectoriser knows.


@extern("llvm.sqrt.f64")
def _square_root(number: float) -> float:
    """The square root."""


@extern("llvm.floor.f64")
def _floor(number: float) -> float:
    """Round down."""


@extern("llvm.ceil.f64")
def _ceiling(number: float) -> float:
    """Round up."""


@extern("llvm.roundeven.f64")
def _nearest(number: float) -> float:
    """Round a half to the even side."""


@extern("llvm.fma.f64")
def _multiply_add(left: float, right: float, addend: float) -> float:
    """With one rounding."""


# Boxes


@primitive()
def unbox_int(value: Value) -> tuple[i64, bool]:
    return (value.small, False) if likely(value.is_small) else _unbox_large(value)


@cold
def _unbox_large(value: Value) -> tuple[i64, bool]:
    if not is_exactly(value, Int):
        return i64(0), True
    number, fits = cast(Int, value).to_machine()
    return number, not fits


@primitive()
def unbox_small(value: Value) -> tuple[i64, bool]:
    return value.small, not value.is_small


@primitive()
def unbox_int_or_bool(value: Value) -> tuple[i64, bool]:
    if value is TRUE or value is FALSE:
        return i64(value is TRUE), False
    return unbox_int(value)


@primitive()
def unbox_word(value: Value) -> tuple[u64, bool]:
    if value.is_small:
        return u64(value.small), value.small < 0
    if not is_exactly(value, Int):
        return u64(0), True
    number = cast(Int, value)
    return number.digits[0], number.length != 1 or number.is_negative


@primitive()
def unbox_float(value: Value) -> tuple[float, bool]:
    return value.double, not value.is_double


@primitive()
def unbox_bool(value: Value) -> tuple[bool, bool]:
    return value is TRUE, value is not TRUE and value is not FALSE


@primitive()
def unbox_mixed(value: Value) -> tuple[float, bool]:
    return as_double(value), value.is_object


@primitive()
def is_small(value: Value) -> bool:
    return value.is_small


@primitive()
def box_int(number: i64) -> Value:
    return make_int(number)


@primitive()
def box_small(number: i64) -> Value:
    return small_int(number)


@primitive()
def box_if_small(number: i64) -> tuple[Value, bool]:
    return small_int(number), not fits_small(number)


@primitive()
def box_word(number: u64) -> Value:
    return make_unsigned(number)


@primitive()
def box_float(number: float) -> Value:
    return foreign_float(number)


@primitive()
def box_bool(truth: bool) -> Value:
    return make_bool(truth)


@primitive()
def box_mixed(number: float, is_int: bool) -> Value:
    return make_int(i64(number)) if is_int else foreign_float(number)


# Checks and conversions


@primitive()
def require(truth: bool) -> Failed:
    return not truth


@primitive()
def expect_word_limit(value: Value) -> Failed:
    """That it is 2**64."""
    number = cast(Int, value)
    if not is_exactly(value, Int) or number.length != 2 or number.is_negative:
        return True
    return number.digits[0] != 0 or number.digits[1] != 1


@primitive()
def within(number: i64, lowest: i64, highest: i64) -> tuple[i64, bool]:
    return number, u64(number - lowest) > u64(highest - lowest)


@primitive()
def exact_float(number: i64) -> tuple[float, bool]:
    return float(number), u64(number + _EXACT_LIMIT) > 2 * _EXACT_LIMIT


@primitive()
def truncate(number: float) -> tuple[i64, bool]:
    fits = abs(number) < 2.0**63
    return i64(number if fits else 0.0), not fits


@primitive()
def settle_mixed(number: float, is_int: bool) -> tuple[float, bool]:
    """A result that was worked out in floats. If it is an int, it is exact and has one zero."""
    return number + 0.0 if is_int else number, is_int & (abs(number) >= float(_EXACT_LIMIT))


# Ints


@primitive()
def add(left: i64, right: i64) -> tuple[i64, bool]:
    return checked_add(left, right)


@primitive()
def subtract(left: i64, right: i64) -> tuple[i64, bool]:
    return checked_subtract(left, right)


@primitive()
def multiply(left: i64, right: i64) -> tuple[i64, bool]:
    return checked_multiply(left, right)


@primitive()
def absolute(number: i64) -> tuple[i64, bool]:
    return abs(number), number == _LOWEST


@inline
def _cannot_divide(left: i64, right: i64) -> bool:
    return right == 0 or (right == -1 and left == _LOWEST)


@inline
def _are_narrow(left: i64, right: i64) -> bool:
    """Most processors divide 32 bits much faster than 64."""
    return likely(u64(left | right) < 2**32)


@primitive()
def floor_divide(left: i64, right: i64) -> tuple[i64, bool]:
    if _cannot_divide(left, right):
        return i64(0), True
    return i64(u32(left) // u32(right)) if _are_narrow(left, right) else left // right, False


@primitive()
def modulo(left: i64, right: i64) -> tuple[i64, bool]:
    if _cannot_divide(left, right):
        return i64(0), True
    return i64(u32(left) % u32(right)) if _are_narrow(left, right) else left % right, False


@primitive()
def floor_divide_by_constant(left: i64, positive: i64) -> i64:
    sign = left >> 63
    return i64(u64(left ^ sign) // u64(positive)) ^ sign


@primitive()
def modulo_by_constant(left: i64, positive: i64) -> i64:
    if likely(left >= 0):
        return i64(u64(left) % u64(positive))
    return left % positive


@primitive()
def multiply_modulo(left: i64, right: i64, modulus: i64) -> tuple[i64, bool]:
    """`left * right % modulus`, where the product may not fit."""
    product, overflowed = checked_multiply(left, right)
    if modulus <= 0:
        return i64(0), True
    if likely(not overflowed):
        return modulo_by_constant(product, modulus), False
    return _wide_modulo(left, right, modulus), False


@noinline
def _wide_modulo(left: i64, right: i64, modulus: i64) -> i64:
    divisor = divisor_of(u64(modulus))
    return i64(divisor.reduced_product(u64(left % modulus), u64(right % modulus)))


@primitive()
def shift_left(left: i64, count: i64) -> tuple[i64, bool]:
    """Like the other shifts, this takes a count that is not negative."""
    shifted = left << count
    return shifted, (count > 63) | (shifted >> count != left)


@primitive()
def wrapping_shift_left(left: i64, count: i64) -> i64:
    return left << count if count < 64 else i64(0)


@primitive()
def shift_right(left: i64, count: i64) -> i64:
    return left >> min(count, 63)


@primitive()
def word_shift_right(left: u64, count: i64) -> u64:
    return left >> u64(count) if count < 64 else u64(0)


@primitive()
def word_floor_divide(left: u64, right: u64) -> tuple[u64, bool]:
    return left // max(right, u64(1)), right == 0


@primitive()
def word_modulo(left: u64, right: u64) -> tuple[u64, bool]:
    return left % max(right, u64(1)), right == 0


@primitive()
def power(base: i64, exponent: i64) -> tuple[i64, bool]:
    result, has_failed = i64(1), exponent < 0
    while exponent > 0 and not has_failed:
        if exponent & 1:
            result, has_failed = checked_multiply(result, base)
        exponent >>= 1
        base, overflowed = checked_multiply(base, base)
        has_failed |= overflowed and exponent > 0
    return result, has_failed


# Floats


@primitive()
def float_floor_divide(left: float, right: float) -> tuple[float, bool]:
    return float_divmod(left, right)[0], right == 0


@primitive()
def float_modulo(left: float, right: float) -> tuple[float, bool]:
    return float_divmod(left, right)[1], right == 0


@primitive()
def float_square(base: float) -> tuple[float, bool]:
    """`base ** 2`, which is the C library's `pow`, and not always the rounded product.

    That is good to 0.52 of the last place, so the two agree unless the product is nearly half way.
    """
    product = base * base
    last_place = float_from_bits(float_to_bits(product) - 1 & _EXPONENT_BITS) * 2.0**-52
    is_clear = abs(_multiply_add(base, base, -product)) < 0.47 * last_place
    if likely((is_clear and 1e-250 < product < 1e300) or base == 0):
        return product, False
    result = libm.pow(base, 2.0)
    return result, not is_finite(result)


@primitive("math.sqrt")
def square_root(number: float) -> tuple[float, bool]:
    return _square_root(number), number < 0


@primitive()
def floor(number: float) -> float:
    return _floor(number)


@primitive()
def ceiling(number: float) -> float:
    return _ceiling(number)


@primitive()
def nearest(number: float) -> float:
    return _nearest(number)


@primitive("math.fabs")
def magnitude(number: float) -> float:
    return abs(number)


def _of_one(name: str) -> None:
    compute = getattr(libm, name)

    @primitive(f"math.{name}")
    def finite(number: float) -> tuple[float, bool]:
        result: float = compute(number)
        return result, not is_finite(result)


def _of_two(name: str) -> None:
    compute = getattr(libm, name)

    @primitive(f"math.{name}")
    def finite(first: float, second: float) -> tuple[float, bool]:
        result: float = compute(first, second)
        return result, not is_finite(result)


# Whatever `math` has to say about these, it says when the result is not finite.
for (
    _name
) in "acos asin atan cbrt cos cosh erf exp expm1 log log10 log1p log2 sin sinh tan tanh".split():
    _of_one(_name)
for _name in "atan2 copysign fmod pow".split():
    _of_two(_name)
