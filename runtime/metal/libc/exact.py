"""Mathematical functions whose results are exact, or rounded once."""

from __future__ import annotations

from ipupyc.lower.subset import export, extern, float_from_bits, float_to_bits, u64

INFINITY, NAN = float("inf"), float("nan")

_SIGN = 1 << 63
_FRACTION_BITS, _BIAS = 52, 1023
_WHOLE = 2.0**_FRACTION_BITS  # From here on, every double is a whole number.
_LEAST_NORMAL = 2.0 ** (1 - _BIAS)


@extern("llvm.fma.f64")
def multiply_add(left: float, right: float, addend: float) -> float:
    """Rounded once."""


@extern("llvm.sqrt.f64")
def square_root(number: float) -> float:
    """The core's own instruction."""


@extern("llvm.copysign.f64")
def with_sign(magnitude: float, sign: float) -> float:
    """The core's own instruction."""


def is_finite(number: float) -> bool:
    return abs(number) < INFINITY


def exponent_of(number: float) -> int:
    """The whole part of the binary logarithm, for a finite number that is not zero."""
    if abs(number) < _LEAST_NORMAL:
        return _stored_exponent(number * _WHOLE) - _FRACTION_BITS
    return _stored_exponent(number)


def _stored_exponent(number: float) -> int:
    return int(float_to_bits(number) >> _FRACTION_BITS & 0x7FF) - _BIAS


def _power_of_two(exponent: int) -> float:
    return float_from_bits(u64(exponent + _BIAS) << _FRACTION_BITS)


@export
def ldexp(number: float, exponent: int) -> float:
    """The small step comes first, so that only the last can be rounded."""
    exponent = min(max(exponent, -2200), 2200)
    step = 1000 if exponent > 0 else -1000
    number *= _power_of_two(exponent % step)
    for _ in range(exponent // step):
        number *= _power_of_two(step)
    return number


@export
def sqrt(number: float) -> float:
    return square_root(number)


@export
def copysign(first: float, second: float) -> float:
    return with_sign(first, second)


@export
def rint(number: float) -> float:
    return with_sign(abs(number) + _WHOLE - _WHOLE, number) if abs(number) < _WHOLE else number


@export
def floor(number: float) -> float:
    nearest = rint(number)
    return nearest - 1.0 if nearest > number else nearest


@export
def ceil(number: float) -> float:
    return -floor(-number)


@export
def trunc(number: float) -> float:
    return with_sign(floor(abs(number)), number)


@export
def fmod(first: float, second: float) -> float:
    rest, divisor = abs(first), abs(second)
    if not (rest < INFINITY and divisor > 0):
        return NAN
    multiple = divisor
    while multiple <= rest - multiple:
        multiple += multiple
    while rest >= divisor:  # Each subtraction is exact.
        if rest >= multiple:
            rest -= multiple
        multiple *= 0.5
    return with_sign(rest, first)


@export
def remainder(first: float, second: float) -> float:
    divisor = abs(second)
    rest = abs(fmod(first, divisor + divisor))
    if rest > divisor - rest:
        rest -= divisor
        if rest >= divisor - rest:
            rest -= divisor
    return -rest if float_to_bits(first) & _SIGN else rest


@export
def nextafter(first: float, second: float) -> float:
    if first != first or second != second:
        return NAN
    if first == second:
        return second
    if first == 0:
        return with_sign(float_from_bits(1), second)
    bits = float_to_bits(first)
    return float_from_bits(bits + 1 if (second > first) == (first > 0) else bits - 1)
