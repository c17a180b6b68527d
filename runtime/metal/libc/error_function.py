"""The error function, and one less that."""

from __future__ import annotations

import math
from fractions import Fraction

from ipupyc.lower.subset import export

from .exact import with_sign
from .pairs import (
    EXACT_PI,
    Pair,
    add,
    divide,
    is_negligible,
    multiply,
    negated,
    over,
    plus,
    rounded,
    scaled,
    single,
    split,
    times,
)
from .powers import exponential

_OVER_ROOT_PI = split(Fraction(math.isqrt(int(4**200 / EXACT_PI)), 2**200))
_SERIES_LIMIT = 3.0
_VANISHING = 28.0
_FRACTION_DEPTH = 120


def _by_series(number: float) -> tuple[Pair, int]:
    """The function itself, with a power of two. All the terms have one sign."""
    square = times(single(number), number)
    term, divisor = single(number * 2.0**101), 1.0  # Scaled, since the number may be subnormal.
    total = term
    while not is_negligible(term, total):
        divisor += 2
        term = over(multiply(term, square), divisor / 2)
        total = add(total, term)
    bell, twos = exponential(negated(square))
    return multiply(multiply(total, bell), Pair(*_OVER_ROOT_PI)), twos - 100


def _tail(number: float) -> tuple[Pair, int]:
    """One less the function, for a large number, by its continued fraction."""
    number = min(number, _VANISHING)
    denominator = single(number)
    for level in range(_FRACTION_DEPTH, 0, -1):
        denominator = plus(divide(single(level / 2), denominator), number)
    bell, twos = exponential(times(single(-number), number))
    return divide(multiply(bell, Pair(*_OVER_ROOT_PI)), denominator), twos


def _taken_from(whole: float, number: Pair, twos: int) -> float:
    return plus(negated(scaled(number, twos)), whole).high


@export
def erf(number: float) -> float:
    if not abs(number) > 0:
        return number
    if abs(number) < _SERIES_LIMIT:
        return rounded(*_by_series(number))
    return with_sign(_taken_from(1.0, *_tail(abs(number))), number)


@export
def erfc(number: float) -> float:
    if number != number:
        return number
    if abs(number) < _SERIES_LIMIT:
        return _taken_from(1.0, *_by_series(number))
    return rounded(*_tail(number)) if number > 0 else _taken_from(2.0, *_tail(-number))
