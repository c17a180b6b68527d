"""Between ints and floats. Everything is exact, or rounded once, to nearest with ties to even."""

from __future__ import annotations

from ipupyc.lower.subset import (
    float_from_bits,
    float_to_bits,
    i64,
    inline,
    leading_zeros,
    local,
    u64,
)

from ... import libm
from ...values import Value
from ..int import make_int
from .arithmetic import divide_towards_zero, int_compare, int_negate, int_sign
from .big import Room, bit_length_of, digits_of, machine_of, spread
from .bitwise import shifted_left

INFINITY = float("inf")
NAN = float("nan")
FRACTION_BITS = 52
LEAST_EXPONENT = -1074  # The smallest float is two to this power.
_HALF = 1 << 63


@inline
def is_finite(number: float) -> bool:
    return abs(number) < INFINITY


@inline
def is_infinite(number: float) -> bool:
    return abs(number) == INFINITY


@inline
def is_nan(number: float) -> bool:
    return number != number


@inline
def has_minus(number: float) -> bool:
    """Whether the sign bit is set, as it is in -0.0."""
    return i64(float_to_bits(number)) < 0


def split_float(number: float) -> tuple[u64, int]:
    """A finite float's magnitude as a whole mantissa, and the power of two that scales it."""
    bits = float_to_bits(abs(number))
    biased, fraction = int(bits >> FRACTION_BITS), bits & 2**FRACTION_BITS - 1
    if biased == 0:
        return fraction, LEAST_EXPONENT
    return fraction | 2**FRACTION_BITS, biased - 1 + LEAST_EXPONENT


def nearest_float(mantissa: u64, exponent: i64, is_inexact: bool) -> float:
    """The mantissa times two to the exponent; infinite if that is too large.

    A mantissa that has had bits cut off, and so is inexact, must have kept at least 54.
    """
    top = exponent + 63 - leading_zeros(mantissa)
    if mantissa == 0 or top < LEAST_EXPONENT - 1:
        return 0.0
    if top > 1023:
        return INFINITY
    mantissa = mantissa << leading_zeros(mantissa) | is_inexact
    dropped = 63 - FRACTION_BITS + max(-1022 - top, 0)
    kept, rest = mantissa >> dropped - 1 >> 1, mantissa << 64 - dropped
    kept += rest > _HALF or (rest == _HALF and kept & 1 == 1)
    # The leading bit adds one to the exponent's field, and so does a carry out of the fraction.
    return float_from_bits((u64(max(top + 1022, 0)) << FRACTION_BITS) + kept)


def scaled_float_of(number: Value, exponent: i64, is_inexact: bool = False) -> float:
    """An int times two to the exponent; infinite if that is too large."""
    big = spread(number, local(Room))
    leading, dropped, has_more = digits_of(big).leading_bits()
    magnitude = nearest_float(leading, dropped + exponent, has_more or is_inexact)
    return -magnitude if big.is_negative else magnitude


def float_from_int(number: Value) -> float:
    if number.is_small:
        return float(number.small)
    result = scaled_float_of(number, 0)
    if is_infinite(result):
        raise OverflowError("int too large to convert to float")
    return result


def int_from_float(number: float) -> Value:
    """Rounded towards zero."""
    if abs(number) < 2.0**63:
        return make_int(i64(number))
    if is_nan(number):
        raise ValueError("cannot convert float NaN to integer")
    if is_infinite(number):
        raise OverflowError("cannot convert float infinity to integer")
    mantissa, exponent = split_float(number)
    magnitude = shifted_left(make_int(i64(mantissa)), exponent)
    return int_negate(magnitude) if number < 0 else magnitude


def int_true_divide(left: Value, right: Value) -> float:
    if int_sign(right) == 0:
        raise ZeroDivisionError("division by zero")
    shift = 55 + bit_length_of(right) - bit_length_of(left)
    if int_sign(left) == 0 or (left.is_small and right.is_small):
        return float(machine_of(left)[0]) / float(machine_of(right)[0])
    dividend, divisor = shifted_left(left, max(shift, 0)), shifted_left(right, max(-shift, 0))
    quotient, remainder = divide_towards_zero(dividend, divisor)
    result = scaled_float_of(quotient, -shift, int_sign(remainder) != 0)
    if is_infinite(result):
        raise OverflowError("integer division result too large for a float")
    return result


def excess_over_int(number: float, other: Value) -> float:
    """Something with the sign of the exact difference; NaN only if the float is."""
    if other.is_small:
        return number - other.small
    if not is_finite(number):
        return number
    order = int_compare(int_from_float(number), other)
    return float(order) if order else number - libm.trunc(number)
