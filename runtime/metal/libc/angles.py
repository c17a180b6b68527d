"""The circular functions and their inverses."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, export, table, u32

from .exact import INFINITY, NAN, exponent_of, is_finite, ldexp, rint, with_sign
from .pairs import (
    EXACT_PI,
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
    single,
    split,
    subtract,
    sum_of,
    times,
)

_RIGHT_ANGLE = split(EXACT_PI / 2)
_TINY = 2.0**-60

# The binary fraction of 2 / pi. Half of a double times a digit is exact.
_DIGIT_BITS, _DIGIT_COUNT = 24, 52
_DIGITS: Ptr[u32] = table(
    u32,
    [int(2 ** (_DIGIT_BITS * n + 1) / EXACT_PI) % 2**_DIGIT_BITS for n in range(1, _DIGIT_COUNT)],
)
_DIGITS_USED = 10


def _reduced(number: float) -> tuple[Pair, int]:
    """An angle of at most 45 degrees, and the right angles to add to it."""
    if abs(number) < _RIGHT_ANGLE[0] / 2:
        return single(number), 0
    twos = exponent_of(number) - 52
    whole = ldexp(number, -twos)
    upper = ldexp(rint(ldexp(whole, -27)), 27)
    first = max((twos - 2) // _DIGIT_BITS, 0)  # Earlier digits add only whole turns.
    rest, right_angles = single(0.0), 0
    for index in range(first, first + _DIGITS_USED):
        digit = ldexp(float(_DIGITS[index]), twos - _DIGIT_BITS * (index + 1))
        for part in upper, whole - upper:
            product = part * digit
            rest = plus(rest, product - 4 * rint(product / 4))
            nearest = rint(rest.high)
            rest, right_angles = plus(rest, -nearest), right_angles + int(nearest)
    return multiply(rest, Pair(*_RIGHT_ANGLE)), right_angles


def _sine(angle: Pair, right_angles: int) -> Pair:
    square = negated(multiply(angle, angle))
    term, power = (single(1.0), 0.0) if right_angles & 1 else (angle, 1.0)
    total = term
    while not is_negligible(term, total):
        power += 2
        term = over(multiply(term, square), power * (power - 1))
        total = add(total, term)
    return negated(total) if right_angles & 2 else total


@export
def sin(number: float) -> float:
    if abs(number) < _TINY:
        return number
    return _sine(*_reduced(number)).high if is_finite(number) else NAN


@export
def cos(number: float) -> float:
    if not is_finite(number):
        return NAN
    angle, right_angles = _reduced(number)
    return _sine(angle, right_angles + 1).high


@export
def tan(number: float) -> float:
    if not _TINY < abs(number) < INFINITY:
        return number if is_finite(number) else NAN
    angle, right_angles = _reduced(number)
    return divide(_sine(angle, right_angles), _sine(angle, right_angles + 1)).high


def _angle_of(y: Pair, x: Pair) -> float:
    """For a point that is neither below the axis, nor at the origin, nor far from it."""
    is_behind = x.high < 0
    x = negated(x) if is_behind else x
    is_steep = y.high > x.high
    slope = divide(x, y) if is_steep else divide(y, x)
    for _ in range(2):  # Halve the angle, so that the series is short.
        slope = divide(slope, plus(root(plus(multiply(slope, slope), 1.0)), 1.0))
    angle = times(odd_series(slope, -1.0), 4.0)
    if is_steep:
        angle = subtract(Pair(*_RIGHT_ANGLE), angle)
    return subtract(times(Pair(*_RIGHT_ANGLE), 2.0), angle).high if is_behind else angle.high


@export
def atan2(y: float, x: float) -> float:
    if x != x or y != y:
        return NAN
    if y == 0:
        x = with_sign(1.0, x)
    elif not is_finite(x) or not is_finite(y):
        x, y = with_sign(not is_finite(x), x), with_sign(not is_finite(y), y)
    if x > 0 and abs(y / x) < _TINY:
        return y / x
    twos = exponent_of(max(abs(x), abs(y)))
    return with_sign(_angle_of(single(ldexp(abs(y), -twos)), single(ldexp(x, -twos))), y)


@export
def atan(number: float) -> float:
    return atan2(number, 1.0)


def _other_side(side: float) -> Pair:
    """Of a right triangle whose longest side is 1."""
    return root(multiply(sum_of(1.0, side), sum_of(1.0, -side)))


@export
def asin(number: float) -> float:
    if not _TINY < abs(number) <= 1:
        return NAN if abs(number) > 1 else number
    return with_sign(_angle_of(single(abs(number)), _other_side(number)), number)


@export
def acos(number: float) -> float:
    return _angle_of(_other_side(number), single(number)) if abs(number) <= 1 else NAN
