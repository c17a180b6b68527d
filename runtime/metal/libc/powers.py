"""Exponentials, logarithms, powers and roots, and the hyperbolic functions."""

from __future__ import annotations

from ipupyc.lower.subset import export

from .exact import INFINITY, NAN, exponent_of, floor, is_finite, ldexp, rint, with_sign
from .pairs import (
    EXACT_LOG_2,
    EXACT_LOG_10,
    Pair,
    add,
    divide,
    is_negligible,
    multiply,
    negated,
    odd_series,
    over,
    plus,
    root,
    rounded,
    scaled,
    single,
    split,
    subtract,
    sum_of,
    times,
)

_LOG_2, _LOG_10 = split(EXACT_LOG_2), split(EXACT_LOG_10)
_BEYOND_RANGE = 800.0  # No double is this power of e, or the reciprocal of it.
_TINY, _HUGE = 2.0**-60, 2.0**60  # Beside 1, the one is lost, and the other loses it.
_ONE_SIDED = 45.0  # From here on, exp(-x) is lost beside 1.


def _small_exponential_less_one(number: Pair) -> Pair:
    total, term, count = number, number, 1.0
    while not is_negligible(term, total):
        count += 1
        term = over(multiply(term, number), count)
        total = add(total, term)
    return total


def exponential(number: Pair) -> tuple[Pair, int]:
    """As a number near 1, and a power of two."""
    twos = rint(number.high / _LOG_2[0])
    rest = subtract(number, times(Pair(*_LOG_2), twos))
    return plus(_small_exponential_less_one(rest), 1.0), int(twos)


def _rounded_exponential(number: Pair) -> float:
    if not abs(number.high) < _BEYOND_RANGE:
        return 0.0 if number.high < 0 else number.high * INFINITY
    return rounded(*exponential(number))


def _exponential_less_one(number: float) -> Pair:
    if abs(number) < 0.5:
        return _small_exponential_less_one(single(number))
    return plus(scaled(*exponential(single(number))), -1.0)


def _logarithm(number: Pair) -> Pair:
    """Of a positive, finite number."""
    twos = exponent_of(number.high)
    twos += ldexp(number.high, -twos) > 2.0**0.5
    near_one = scaled(number, -twos)
    half = odd_series(divide(plus(near_one, -1.0), plus(near_one, 1.0)), 1.0)
    return add(times(Pair(*_LOG_2), twos), times(half, 2.0))


def _logarithm_over(number: float, divisor: Pair) -> float:
    if 0 < number < INFINITY:
        return divide(_logarithm(single(number)), divisor).high
    return -INFINITY if number == 0 else NAN if number < 0 else number


def _logarithm_of_one_more(number: Pair) -> float:
    if abs(number.high) < 0.25:
        return 2 * odd_series(divide(number, plus(number, 2.0)), 1.0).high
    return _logarithm(plus(number, 1.0)).high


@export
def exp(number: float) -> float:
    return _rounded_exponential(single(number))


@export
def exp2(number: float) -> float:
    return pow(2.0, number)


@export
def expm1(number: float) -> float:
    if abs(number) < _TINY:
        return number
    if not -_ONE_SIDED < number < 2 * _ONE_SIDED:
        return exp(number) - 1
    return _exponential_less_one(number).high


@export
def log(number: float) -> float:
    return _logarithm_over(number, single(1.0))


@export
def log2(number: float) -> float:
    return _logarithm_over(number, Pair(*_LOG_2))


@export
def log10(number: float) -> float:
    return _logarithm_over(number, Pair(*_LOG_10))


@export
def log1p(number: float) -> float:
    if abs(number) < _TINY:
        return number
    return _logarithm_of_one_more(single(number)) if -1 < number < INFINITY else log(number + 1)


@export
def pow(base: float, power: float) -> float:
    if power == 0 or base == 1 or (base == -1 and abs(power) == INFINITY):
        return 1.0
    if base != base or power != power or (-INFINITY < base < 0 and floor(power) != power):
        return NAN
    magnitude = abs(base)
    if magnitude == 1:
        result = 1.0
    elif magnitude == 0 or magnitude == INFINITY or abs(power) > 2.0**70:
        result = INFINITY if (magnitude > 1) == (power > 0) else 0.0
    elif floor(power) == power and 0 < power <= 1100:
        result = _whole_power(magnitude, int(power))
    else:
        result = _rounded_exponential(times(_logarithm(single(magnitude)), power))
    is_odd = floor(power) == power and floor(power / 2) != power / 2
    return with_sign(result, base) if is_odd else result


def _whole_power(base: float, power: int) -> float:
    """By squaring, which is quick, and exact for a result that lies halfway between two doubles."""
    twos = exponent_of(base)
    twos += ldexp(base, -twos) > 2.0**0.5
    square, total, left = single(ldexp(base, -twos)), single(1.0), power
    while left:
        if left & 1:
            total = multiply(total, square)
        square, left = multiply(square, square), left >> 1
    return rounded(total, twos * power)


@export
def cbrt(number: float) -> float:
    if number == 0 or not is_finite(number):
        return number
    return with_sign(_rounded_exponential(over(_logarithm(single(abs(number))), 3.0)), number)


@export
def hypot(first: float, second: float) -> float:
    if abs(first) == INFINITY or abs(second) == INFINITY:
        return INFINITY
    if first == 0 or second == 0 or first != first or second != second:
        return abs(first) + abs(second)
    twos = exponent_of(max(abs(first), abs(second)))
    x, y = ldexp(first, -twos), ldexp(second, -twos)
    return rounded(root(add(times(single(x), x), times(single(y), y))), twos)


def _half_exponential(number: float) -> float:
    return _rounded_exponential(plus(negated(Pair(*_LOG_2)), min(number, _BEYOND_RANGE)))


@export
def sinh(number: float) -> float:
    if not abs(number) > _TINY:
        return number
    if abs(number) > _ONE_SIDED:
        return with_sign(_half_exponential(abs(number)), number)
    less_one = _exponential_less_one(abs(number))
    return with_sign(add(less_one, divide(less_one, plus(less_one, 1.0))).high / 2, number)


@export
def cosh(number: float) -> float:
    if not abs(number) <= _ONE_SIDED:
        return _half_exponential(abs(number))
    power = scaled(*exponential(single(number)))
    return add(power, divide(single(1.0), power)).high / 2


@export
def tanh(number: float) -> float:
    if not abs(number) > _TINY:
        return number
    less_one = _exponential_less_one(2 * min(abs(number), _ONE_SIDED))
    return with_sign(divide(less_one, plus(less_one, 2.0)).high, number)


def _logarithm_of_twice(number: float) -> float:
    return add(_logarithm(single(number)), Pair(*_LOG_2)).high if is_finite(number) else number


@export
def asinh(number: float) -> float:
    size = abs(number)
    if not size > _TINY:
        return number
    if size > _HUGE:
        return with_sign(_logarithm_of_twice(size), number)
    square = times(single(size), size)
    excess = divide(square, plus(root(plus(square, 1.0)), 1.0))
    return with_sign(_logarithm_of_one_more(plus(excess, size)), number)


@export
def acosh(number: float) -> float:
    if not 1 <= number <= _HUGE:
        return _logarithm_of_twice(number) if number > 1 else NAN
    less_one = sum_of(number, -1.0)
    return _logarithm_of_one_more(add(less_one, root(multiply(less_one, sum_of(number, 1.0)))))


@export
def atanh(number: float) -> float:
    size = abs(number)
    if not _TINY < size < 1:
        return number * INFINITY if size == 1 else NAN if size > 1 else number
    twice = _logarithm_of_one_more(divide(single(2 * size), sum_of(1.0, -size)))
    return with_sign(twice / 2, number)
