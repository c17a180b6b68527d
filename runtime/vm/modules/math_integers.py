"""The `math` module's functions of ints."""

from __future__ import annotations

from typing import Annotated

from ipupyc.lower.subset import i64

from .. import libm
from ..image.natives import Converter, function
from ..objects.builtin import Rest
from ..objects.int import integer_of, make_int
from ..objects.numbers.arithmetic import (
    int_absolute,
    int_compare,
    int_floor_divide,
    int_multiply,
    int_sign,
    int_subtract,
)
from ..objects.numbers.big import exact_int, machine_of
from ..objects.numbers.powers import (
    binary_logarithm,
    int_gcd,
    int_square_root,
    refuse_if_beyond_memory,
)
from ..objects.singletons import NONE
from ..tile import poll
from ..values import Value, small_int
from .math import math

_BINARY_LOGARITHM_OF_E = 1.4426950408889634


def _exact_index(value: Value) -> Value:
    return exact_int(integer_of(value))


Integer = Annotated[Value, Converter(_exact_index)]


@function(math)
def gcd(integers: Rest, /) -> Value:
    divisor = small_int(0)
    for each in integers:
        divisor = int_gcd(divisor, integer_of(each))
    return divisor


@function(math)
def lcm(integers: Rest, /) -> Value:
    multiple = small_int(1)
    for each in integers:
        number = int_absolute(integer_of(each))
        if int_sign(multiple):
            multiple = int_multiply(multiple, int_floor_divide(number, int_gcd(multiple, number)))
    return multiple


@function(math)
def isqrt(n: Integer, /) -> Value:
    if int_sign(n) < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    return int_square_root(n)


def _falling_product(top: Value, count: i64) -> Value:
    """Halving the run keeps the factors of each product alike in size, which is far faster."""
    if count <= 1:
        return top if count else small_int(1)
    poll()
    half = count // 2
    lower = _falling_product(int_subtract(top, make_int(half)), count - half)
    return int_multiply(_falling_product(top, half), lower)


def _arrangements(total: Value, count: i64) -> Value:
    if count:
        refuse_if_beyond_memory((binary_logarithm(total) - _BINARY_LOGARITHM_OF_E) * count)
    return _falling_product(total, count)


@function(math)
def factorial(n: Integer, /) -> Value:
    count, fits = machine_of(n)
    if count < 0:
        raise ValueError("factorial() not defined for negative values")
    if not fits:
        raise OverflowError(f"factorial() argument should not exceed {2**63 - 1}")
    return _arrangements(n, count)


def _check_counts(total: Value, chosen: Value) -> None:
    if int_sign(total) < 0:
        raise ValueError("n must be a non-negative integer")
    if int_sign(chosen) < 0:
        raise ValueError("k must be a non-negative integer")


@function(math)
def perm(n: Integer, k: Value = NONE, /) -> Value:
    if k is NONE:
        return factorial(n)
    chosen = integer_of(k)
    _check_counts(n, chosen)
    if int_compare(chosen, n) > 0:
        return small_int(0)
    count, fits = machine_of(chosen)
    if not fits:
        raise OverflowError(f"k must not exceed {2**63 - 1}")
    return _arrangements(n, count)


@function(math)
def comb(n: Integer, k: Integer, /) -> Value:
    _check_counts(n, k)
    others = int_subtract(n, k)
    if int_sign(others) < 0:
        return small_int(0)
    count, fits = machine_of(k if int_compare(k, others) < 0 else others)
    if not fits:
        raise OverflowError(f"min(n - k, k) must not exceed {2**63 - 1}")
    if count:
        refuse_if_beyond_memory((binary_logarithm(n) - libm.log2(float(count))) * count)
    ways = small_int(1)
    for taken in range(count):
        poll()
        ways = int_multiply(ways, int_subtract(n, make_int(taken)))
        ways = int_floor_divide(ways, make_int(taken + 1))
    return ways
