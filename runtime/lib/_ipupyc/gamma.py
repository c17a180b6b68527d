"""`math.gamma` and `math.lgamma`, by Lanczos's approximation.

The C library's answers differ from CPython's in the last place. These agree with CPython's, since
they use the same well-known parameters: thirteen terms, with the sum written as one fraction.
"""

from __future__ import annotations

import math

_G = 6.024680040776729583740234375
_LOG_PI = 1.1447298858494002
# The coefficients of the numerator and the denominator, from the constant terms up.
_TERMS = (
    (23531376880.410759688572007674451636754734846804940, 0.0),
    (42919803642.649098768957899047001988850926355848959, 39916800.0),
    (35711959237.355668049440185451547166705960488635843, 120543840.0),
    (17921034426.037209699919755754458931112671403265390, 150917976.0),
    (6039542586.3520280050642916443072979210699388420708, 105258076.0),
    (1439720407.3117216736632230727949123939715485786772, 45995730.0),
    (248874557.86205415651146038641322942321632125127801, 13339535.0),
    (31426415.585400194380614231628318205362874684987640, 2637558.0),
    (2876370.6289353724412254090516208496135991145378768, 357423.0),
    (186056.26539522349504029498971604569928220784236328, 32670.0),
    (8071.6720023658162106380029022722506138218516325024, 1925.0),
    (210.82427775157934587250973392071336271166969580291, 66.0),
    (2.5066282746310002701649081771338373386264310793408, 1.0),
)


def _series(x: float) -> float:
    top = bottom = 0.0
    if x < 5:
        for above, below in _TERMS[::-1]:
            top, bottom = top * x + above, bottom * x + below
    else:
        for above, below in _TERMS:
            top, bottom = top / x + above, bottom / x + below
    return top / bottom


def _sine_of_half_turns(x: float) -> float:
    """sin(pi * x) for a positive x, reduced before the multiplication can spoil it."""
    turn = math.fmod(x, 2)
    quarter = int(2 * turn + 0.5) if turn >= 0.25 else 0
    angle = math.pi * (turn - quarter / 2)
    wave = math.cos(angle) if quarter % 2 else math.sin(angle)
    return -wave if quarter in (2, 3) else wave


def _in_range(result: float) -> float:
    if math.isinf(result):
        raise OverflowError("math range error")
    return result


def _argument(x: float) -> float:
    x = math.ldexp(x, 0)  # This takes what any function of `math` takes, and gives a float.
    if x <= 0 and x.is_integer():
        raise ValueError("math domain error")
    return x


def gamma(x: float, /) -> float:
    x = _argument(x)
    if x == -math.inf:
        raise ValueError("math domain error")
    if not math.isfinite(x):
        return x
    size = abs(x)
    if x.is_integer() and x <= 23:
        return float(math.factorial(int(x) - 1))
    if size < 1e-20:
        return _in_range(1 / x)
    if size > 200:
        return _in_range(math.inf if x > 0 else -0.0 / _sine_of_half_turns(size))
    shift = _G - 0.5
    base = size + shift
    # The rounding of the base would be magnified by the power, so it is corrected for.
    correction = (base - size - shift if size > shift else base - shift - size) * _G / base
    # A power that could overflow on its own is applied in two halves.
    powers = [base ** (size - 0.5)] if size < 140 else [base ** (size / 2 - 0.25)] * 2
    if x > 0:
        result = _series(size) / math.exp(base)
        return _in_range(math.prod(powers, start=result + correction * result))
    result = math.pi / -_sine_of_half_turns(size) / size * math.exp(base) / _series(size)
    result -= correction * result
    for power in powers:
        result /= power
    return _in_range(result)


def lgamma(x: float, /) -> float:
    x = _argument(x)
    size = abs(x)
    if not math.isfinite(x):
        return size
    if x in (1, 2):
        return 0.0
    if size < 1e-20:
        return -math.log(size)
    result = math.log(_series(size)) - _G + (size - 0.5) * (math.log(size + _G - 0.5) - 1)
    if x < 0:
        result = _LOG_PI - math.log(abs(_sine_of_half_turns(size))) - math.log(size) - result
    return _in_range(result)
