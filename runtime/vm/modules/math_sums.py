"""The `math` module's sums and lengths, which carry more precision than a float has."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, inline, size_of, stack

from .. import libm
from ..image.natives import function
from ..memory.heap import checked_size, new_bytes
from ..objects.builtin import Rest
from ..objects.float import real_of
from ..objects.numbers.real_conversion import NAN, is_finite, is_infinite, is_nan
from ..objects.tuple import tuple_of
from ..protocols.operators import MULTIPLY, operate
from ..values import Value, make_float, small_int
from .math import binary_exponent, math, times_power_of_two

_STACK_FLOATS = 16
_SPLITTER = 2.0**27 + 1


def _new_floats(count: int) -> Ptr[float]:
    return cast(Ptr[float], new_bytes(checked_size(count, size_of(float))))


@inline
def _exact_sum(larger: float, smaller: float) -> tuple[float, float]:
    """The rounded sum, and what the rounding lost."""
    total = larger + smaller
    return total, smaller - (total - larger)


@function(math)
def fsum(numbers: Value, /) -> float:
    """Shewchuk's method: the sum so far is held exactly, as ascending floats that share no bit."""
    parts, count, capacity = stack(float, _STACK_FLOATS), 0, _STACK_FLOATS
    not_finite = infinities = 0.0
    for item in numbers:
        carried, kept = real_of(item), 0
        if not is_finite(carried):
            not_finite += carried
            infinities += carried if is_infinite(carried) else 0.0
            count = 0
            continue
        for index in range(count):
            part = parts[index]
            is_larger = abs(carried) >= abs(part)
            carried, lost = _exact_sum(carried, part) if is_larger else _exact_sum(part, carried)
            parts[kept] = lost
            kept += lost != 0
        if not is_finite(carried):
            raise OverflowError("intermediate overflow in fsum")
        if kept == capacity:
            old, parts, capacity = parts, _new_floats(2 * capacity), 2 * capacity
            for index in range(kept):
                parts[index] = old[index]
        parts[kept], count = carried, kept + (carried != 0)
    if is_nan(infinities):
        raise ValueError("-inf + inf in fsum")
    return _rounded_total(parts, count) if not_finite == 0 else not_finite


def _rounded_total(parts: Ptr[float], count: int) -> float:
    total = lost = 0.0
    while count and lost == 0:
        count -= 1
        total, lost = _exact_sum(total, parts[count])
    # What looked like a tie is none if the smaller parts lean the same way.
    if count and (lost < 0) == (parts[count - 1] < 0) and total + 2 * lost - total == 2 * lost:
        return total + 2 * lost
    return total


@function(math)
def prod(factors: Value, /, *, start: Value | None = None) -> Value:
    product = small_int(1) if start is None else start
    for factor in factors:
        if product.is_double and factor.is_double:
            product = make_float(product.double * factor.double)
        else:
            product = operate(MULTIPLY, product, factor)
    return product


@function(math)
def hypot(coordinates: Rest, /) -> float:
    count = coordinates.length
    sides = stack(float, _STACK_FLOATS) if count <= _STACK_FLOATS else _new_floats(count)
    for index in range(count):
        sides[index] = real_of(coordinates.items[index])
    return _length(sides, count)


@function(math)
def dist(p: Value, q: Value, /) -> float:
    start, end = tuple_of(p), tuple_of(q)
    count = start.length
    if end.length != count:
        raise ValueError("both points must have the same number of dimensions")
    sides = stack(float, _STACK_FLOATS) if count <= _STACK_FLOATS else _new_floats(count)
    for index in range(count):
        sides[index] = real_of(start.items[index]) - real_of(end.items[index])
    return _length(sides, count)


@inline
def _exact_square(number: float) -> tuple[float, float]:
    """Dekker's product: the rounded square, and what the rounding lost."""
    spread = number * _SPLITTER
    high = spread - (spread - number)
    low, square = number - high, number * number
    return square, high * high - square + 2 * high * low + low * low


def _length(sides: Ptr[float], count: int) -> float:
    longest, has_nan = 0.0, False
    for index in range(count):
        longest, has_nan = max(longest, abs(sides[index])), has_nan or is_nan(sides[index])
    if has_nan and is_finite(longest):
        return NAN
    if is_infinite(longest) or longest == 0:
        return longest
    # Scaled below one and added to one, no square is ever the larger term of a sum.
    exponent, total, error = binary_exponent(longest), 1.0, 0.0
    for index in range(count):
        square, low = _exact_square(times_power_of_two(sides[index], -exponent))
        total, lost = _exact_sum(total, square)
        error += low + lost
    root = libm.sqrt(total - 1 + error)
    square, low = _exact_square(root)
    shortfall = total - 1 - square - low + error
    return times_power_of_two(root + shortfall / (2 * root), exponent)
