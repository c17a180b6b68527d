"""The `math` module's functions of floats."""

from __future__ import annotations

import math as host_math
from typing import NoReturn

from ipupyc.lower.subset import cold, i64, leading_zeros, noinline

from .. import libm
from ..image.natives import BuiltinModule, function, written_in_python
from ..objects.float import real_of
from ..objects.int import is_int
from ..objects.numbers.big import bit_length_of, machine_of
from ..objects.numbers.real_conversion import (
    INFINITY,
    NAN,
    int_from_float,
    is_finite,
    is_infinite,
    is_nan,
    nearest_float,
    scaled_float_of,
    split_float,
)
from ..objects.tuple import Tuple, make_tuple
from ..protocols.specials import call_special, find_special
from ..values import Value, make_float, small_int

math = BuiltinModule("math")
math.add(pi=host_math.pi, e=host_math.e, tau=host_math.tau, inf=INFINITY, nan=NAN)
written_in_python(math, "_ipupyc.gamma", "gamma", "lgamma")


@cold
def _outside_domain() -> NoReturn:
    raise ValueError("math domain error")


@cold
def _out_of_range() -> NoReturn:
    raise OverflowError("math range error")


@noinline
def _excuse(result: float, first: float, second: float, may_overflow: bool) -> None:
    """Raise for a result that is not finite, unless the arguments were as bad."""
    if is_nan(result):
        if not is_nan(first) and not is_nan(second):
            _outside_domain()
    elif is_finite(first) and is_finite(second):
        if may_overflow:
            _out_of_range()
        _outside_domain()


def _of_one(name: str, may_overflow: bool) -> None:
    compute = getattr(libm, name)

    @function(math, name)
    def checked(x: float, /) -> float:
        result: float = compute(x)
        if not is_finite(result):
            _excuse(result, x, 0.0, may_overflow)
        return result


for _name in "acos acosh asin asinh atan atanh cbrt cos erf erfc log1p sin sqrt tan tanh".split():
    _of_one(_name, may_overflow=False)
for _name in "cosh exp exp2 expm1 sinh".split():
    _of_one(_name, may_overflow=True)


def _of_two(name: str) -> None:
    compute = getattr(libm, name)

    @function(math, name)
    def checked(x: float, y: float, /) -> float:
        result: float = compute(x, y)
        if not is_finite(result):
            _excuse(result, x, y, may_overflow=x != 0)
        return result


for _name in "atan2 copysign fmod pow remainder".split():
    _of_two(_name)


@function(math)
def nextafter(x: float, y: float, /) -> float:
    return libm.nextafter(x, y)


@function(math)
def ulp(x: float, /) -> float:
    return nearest_float(1, split_float(x)[1], False) if is_finite(x) else abs(x)


@function(math)
def fabs(x: float, /) -> float:
    return abs(x)


@function(math)
def degrees(x: float, /) -> float:
    return x * (180 / host_math.pi)


@function(math)
def radians(x: float, /) -> float:
    return x * (host_math.pi / 180)


@function(math)
def isfinite(x: float, /) -> bool:
    return is_finite(x)


@function(math)
def isinf(x: float, /) -> bool:
    return is_infinite(x)


@function(math)
def isnan(x: float, /) -> bool:
    return is_nan(x)


@function(math)
def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or is_infinite(a) or is_infinite(b):
        return a == b
    gap = abs(a - b)
    return gap <= abs(rel_tol * a) or gap <= abs(rel_tol * b) or gap <= abs_tol


# Logarithms


def _logarithm(compute: libm.OfOne, value: Value) -> float:
    """An int may be far beyond the range of floats."""
    number = scaled_float_of(value, 0) if is_int(value) else real_of(value)
    if number <= 0:
        _outside_domain()
    if is_infinite(number) and is_int(value):
        bits = bit_length_of(value)
        fraction = scaled_float_of(value, -bits)
        if fraction == 1:
            fraction, bits = 0.5, bits + 1
        return compute(fraction) + compute(2.0) * bits
    return compute(number)


@function(math)
def log(x: Value, base: Value | None = None, /) -> float:
    natural = _logarithm(libm.log, x)
    if base is None:
        return natural
    divisor = _logarithm(libm.log, base)
    if divisor == 0:
        raise ZeroDivisionError("float division by zero")
    return natural / divisor


@function(math)
def log2(x: Value, /) -> float:
    return _logarithm(libm.log2, x)


@function(math)
def log10(x: Value, /) -> float:
    return _logarithm(libm.log10, x)


# Parts of floats


@function(math)
def floor(x: Value, /) -> Value:
    if not x.is_double and (special := find_special(x, "__floor__")) is not None:
        return call_special(special, x)
    return int_from_float(libm.floor(real_of(x)))


@function(math)
def ceil(x: Value, /) -> Value:
    if not x.is_double and (special := find_special(x, "__ceil__")) is not None:
        return call_special(special, x)
    return int_from_float(libm.ceil(real_of(x)))


@function(math)
def trunc(x: Value, /) -> Value:
    special = find_special(x, "__trunc__")
    if special is None:
        raise TypeError(f"type {x.type.name} doesn't define __trunc__ method")
    return call_special(special, x)


@function(math)
def modf(x: float, /) -> Tuple:
    whole = libm.trunc(x)
    fraction = 0.0 if is_infinite(x) else x - whole
    return make_tuple(make_float(libm.copysign(fraction, x)), make_float(whole))


def binary_exponent(number: float) -> int:
    """The power of two that is just above a finite float's magnitude."""
    mantissa, exponent = split_float(number)
    return exponent + 64 - leading_zeros(mantissa)


def times_power_of_two(number: float, power: i64) -> float:
    if not is_finite(number):
        return number
    mantissa, exponent = split_float(number)
    return libm.copysign(nearest_float(mantissa, exponent + power, False), number)


@function(math)
def frexp(x: float, /) -> Tuple:
    exponent = binary_exponent(x) if is_finite(x) and x != 0 else 0
    return make_tuple(make_float(times_power_of_two(x, -exponent)), small_int(exponent))


@function(math)
def ldexp(x: float, i: Value, /) -> float:
    if not is_int(i):
        raise TypeError("Expected an int as second argument to ldexp.")
    result = times_power_of_two(x, max(-9999, min(machine_of(i)[0], 9999)))
    if is_infinite(result) and is_finite(x):
        _out_of_range()
    return result
