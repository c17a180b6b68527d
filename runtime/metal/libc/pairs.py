"""Arithmetic on about 104 bits, as the sum of two doubles.

The mathematical functions are worked out in this, by plain series, and rounded once at the end.
That is slow, but needs no tables, and all but always gives the nearest double.
"""

from __future__ import annotations

from fractions import Fraction

from ipupyc.lower.subset import Record

from .exact import ldexp, multiply_add, square_root


class Pair(Record):
    high: float  # The nearest double to the whole.
    low: float


_BITS = 1400


def _inverse_series(denominator: int, sign: int) -> Fraction:
    """While building: atan(1 / denominator), or with a positive sign atanh."""
    terms = (
        sign**n * (1 << _BITS) // ((2 * n + 1) * denominator ** (2 * n + 1)) for n in range(450)
    )
    return Fraction(sum(terms), 1 << _BITS)


EXACT_PI = 16 * _inverse_series(5, -1) - 4 * _inverse_series(239, -1)
EXACT_LOG_2 = 2 * _inverse_series(3, 1)
EXACT_LOG_10 = 3 * EXACT_LOG_2 + 2 * _inverse_series(9, 1)


def split(exact: Fraction) -> tuple[float, float]:
    """While building: the two doubles of a constant."""
    return float(exact), float(exact - Fraction(float(exact)))


def single(number: float) -> Pair:
    return Pair(number, 0.0)


def sum_of(left: float, right: float) -> Pair:
    """Exactly."""
    total = left + right
    from_right = total - left
    return Pair(total, (left - (total - from_right)) + (right - from_right))


def negated(number: Pair) -> Pair:
    return Pair(-number.high, -number.low)


def scaled(number: Pair, exponent: int) -> Pair:
    return Pair(ldexp(number.high, exponent), ldexp(number.low, exponent))


def add(left: Pair, right: Pair) -> Pair:
    highs, lows = sum_of(left.high, right.high), sum_of(left.low, right.low)
    total = sum_of(highs.high, highs.low + lows.high)
    return sum_of(total.high, total.low + lows.low)


def plus(left: Pair, right: float) -> Pair:
    return add(left, single(right))


def subtract(left: Pair, right: Pair) -> Pair:
    return add(left, negated(right))


def multiply(left: Pair, right: Pair) -> Pair:
    product = left.high * right.high
    error = multiply_add(left.high, right.high, -product)
    return sum_of(product, error + (left.high * right.low + left.low * right.high))


def times(left: Pair, right: float) -> Pair:
    return multiply(left, single(right))


def divide(left: Pair, right: Pair) -> Pair:
    quotient = left.high / right.high
    rest = multiply_add(-quotient, right.high, left.high) + (left.low - quotient * right.low)
    return sum_of(quotient, rest / right.high)


def over(left: Pair, right: float) -> Pair:
    return divide(left, single(right))


def root(number: Pair) -> Pair:
    guess = square_root(number.high)
    if guess == 0:
        return number
    return sum_of(guess, (multiply_add(-guess, guess, number.high) + number.low) / (2 * guess))


def is_negligible(term: Pair, total: Pair) -> bool:
    return not abs(term.high) > abs(total.high) * 2.0**-100


def odd_series(number: Pair, sign: float) -> Pair:
    """For a small number: atanh, or with a sign of -1, atan."""
    square = times(multiply(number, number), sign)
    total, power, divisor = number, number, 1.0
    while not is_negligible(power, total):
        power, divisor = multiply(power, square), divisor + 2
        total = add(total, over(power, divisor))
    return total


def rounded(number: Pair, exponent: int) -> float:
    """The nearest double to the number times a power of two, even if that is subnormal."""
    result = ldexp(number.high, exponent)
    if abs(result) > 2.0**-1022:
        return result
    lost, half_step = number.high - ldexp(result, -exponent), ldexp(1.0, -1075 - exponent)
    was_false_tie = abs(lost) == half_step and number.low != 0 and (lost > 0) == (number.low > 0)
    return result + ldexp(lost, exponent + 1) if was_false_tie else result
