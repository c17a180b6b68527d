"""Mathematical functions of complex numbers.

The formulas are those of Kahan's "Branch Cuts for Complex Elementary Functions", in which the sign
of a zero picks the side of a cut. Infinities and NaNs give what annex G of the C standard says.
"""

from __future__ import annotations

import math as _math
from math import e, inf, nan, pi, tau

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "acos", "acosh", "asin", "asinh", "atan", "atanh", "cos", "cosh", "e", "exp", "inf", "infj",
    "isclose", "isfinite", "isinf", "isnan", "log", "log10", "nan", "nanj", "phase", "pi", "polar",
    "rect", "sin", "sinh", "sqrt", "tan", "tanh", "tau",
]  # fmt: skip

infj = complex(0, inf)
nanj = complex(0, nan)

_LARGE = 1.7976931348623157e308 / 4  # Beyond this, a sum of two parts could overflow.
_LEAST_NORMAL = 2.0**-1022
_LOG_LARGE = _math.log(_LARGE)
_LOG_2 = _math.log(2)
_signed = _math.copysign


def _parts(z: Any) -> tuple[float, float]:
    if not isinstance(z, complex):
        if not hasattr(type(z), "__complex__"):
            return _real(z), 0.0
        z = complex(z)
    return z.real, z.imag


def _real(x: float) -> float:
    return _math.ldexp(x, 0)


def _are_finite(x: float, y: float) -> bool:
    return abs(x) < inf and abs(y) < inf


def _has_infinity(x: float, y: float) -> bool:
    return abs(x) == inf or abs(y) == inf


def _in_range(x: float, y: float) -> complex:
    if _has_infinity(x, y):
        raise OverflowError("math range error")
    return complex(x, y)


def _length(x: float, y: float) -> float:
    return abs(complex(x, y))


def _log_of_large(x: float, y: float) -> float:
    """The logarithm of the length, where that could overflow or is not finite."""
    return _math.log(_length(x / 2, y / 2))


def _root(x: float, y: float) -> tuple[float, float]:
    if abs(y) == inf or (x == 0 and y == 0):
        return abs(y), y
    if abs(x) < _LEAST_NORMAL and abs(y) < _LEAST_NORMAL:
        scaled = abs(x) * 2.0**53
        larger = _math.sqrt(scaled + _length(scaled, y * 2.0**53)) * 2.0**-27
    else:
        larger = 2 * _math.sqrt(abs(x) / 8 + _length(x / 8, y / 8))
    smaller = abs(y) / (2 * larger)
    return (larger, _signed(smaller, y)) if x >= 0 else (smaller, _signed(larger, y))


def sqrt(z: complex, /) -> complex:
    return complex(*_root(*_parts(z)))


def _log(z: complex) -> complex:
    x, y = _parts(z)
    smaller, larger = (abs(x), abs(y)) if abs(x) < abs(y) else (abs(y), abs(x))
    if larger > _LARGE or not _are_finite(x, y):
        size = _log_of_large(x, y) + _LOG_2
    elif larger < _LEAST_NORMAL:
        size = _math.log(_length(x * 2.0**53, y * 2.0**53)) - 53 * _LOG_2
    elif 0.71 <= _length(x, y) <= 1.73:
        size = _math.log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
    else:
        size = _math.log(_length(x, y))
    return complex(size, _math.atan2(y, x))


def log(z: complex, base: complex | None = None, /) -> complex:
    if base is None:
        return _log(z)
    divisor = _log(base)
    if not divisor:
        raise ValueError("math domain error")
    return _log(z) / divisor


def log10(z: complex, /) -> complex:
    natural = _log(z)
    return complex(natural.real / _math.log(10), natural.imag / _math.log(10))


def _turned(along: float, across: float, angle: float) -> complex:
    """Scale a cosine and a sine, where something is not finite. Zero times anything is zero."""
    if angle == 0:
        return complex(along, angle if across != across else angle * _signed(1, across))
    if along != along:
        return complex(nan, nan)
    cosine, sine = _math.cos(angle), _math.sin(angle)
    if angle != angle:
        return complex(inf if abs(along) == inf else 0 if along == 0 else nan, nan if across else 0)
    return complex(along * cosine, across * sine)


def exp(z: complex, /) -> complex:
    x, y = _parts(z)
    if x == -inf and not abs(y) < inf:
        return 0j
    if not _are_finite(x, y):
        size = 0.0 if x == -inf else 1.0 if abs(x) < inf else x
        return _turned(size, size, y)
    size, rest = (_math.exp(x - 1), e) if x > _LOG_LARGE else (_math.exp(x), 1.0)
    return _in_range(size * _math.cos(y) * rest, size * _math.sin(y) * rest)


def _hyperbolic(x: float, y: float, is_sine: bool) -> complex:
    if not _are_finite(x, y):
        even = 1.0 if abs(x) < inf else abs(x)
        if x != x and not is_sine:
            y = abs(y)
        return _turned(x, even, y) if is_sine else _turned(even, x, y)
    x, rest = (x - _signed(1, x), e) if abs(x) > _LOG_LARGE else (x, 1.0)
    even, odd = _math.cosh(x), _math.sinh(x)
    along, across = (odd, even) if is_sine else (even, odd)
    return _in_range(_math.cos(y) * along * rest, _math.sin(y) * across * rest)


def cosh(z: complex, /) -> complex:
    return _hyperbolic(*_parts(z), is_sine=False)


def sinh(z: complex, /) -> complex:
    return _hyperbolic(*_parts(z), is_sine=True)


def tanh(z: complex, /) -> complex:
    x, y = _parts(z)
    if x != x:
        return complex(nan, y if y == 0 else nan)
    if abs(x) == inf and not abs(y) < inf:
        return complex(_signed(1, x), 0)
    if abs(x) > _LOG_LARGE and abs(y) < inf:
        return complex(_signed(1, x), 4 * _math.sin(y) * _math.cos(y) * _math.exp(-2 * abs(x)))
    tangent = _math.tan(y)
    if y != y:
        return complex(nan, nan)
    hyperbolic, secant = _math.tanh(x), 1 / _math.cosh(x)
    both = hyperbolic * tangent
    scale = 1 + both * both
    return complex(hyperbolic * (1 + tangent * tangent) / scale, tangent / scale * secant * secant)


def _is_far(x: float, y: float) -> bool:
    return not (abs(x) <= _LARGE and abs(y) <= _LARGE)


def acos(z: complex, /) -> complex:
    x, y = _parts(z)
    if _is_far(x, y):
        size = _log_of_large(x, y) + 2 * _LOG_2
        return complex(
            pi / 2 if x == 0 else _math.atan2(abs(y), x),
            -size if y > 0 or (y == 0 and _signed(1, y) > 0) else size,
        )
    (a, b), (c, d) = _root(1 - x, -y), _root(1 + x, y)
    return complex(2 * _math.atan2(a, c), _math.asinh(c * b - d * a))


def acosh(z: complex, /) -> complex:
    x, y = _parts(z)
    if _is_far(x, y):
        return complex(_log_of_large(x, y) + 2 * _LOG_2, _math.atan2(y, x))
    (a, b), (c, d) = _root(x - 1, y), _root(x + 1, y)
    return complex(_math.asinh(a * c + b * d), 2 * _math.atan2(b, c))


def asinh(z: complex, /) -> complex:
    x, y = _parts(z)
    if _is_far(x, y):
        size = _log_of_large(x, y) + 2 * _LOG_2
        return complex(
            size if x != x else _signed(size, x), y if y == 0 else _math.atan2(y, abs(x))
        )
    (a, b), (c, d) = _root(1 + y, -x), _root(1 - y, x)
    return complex(_math.asinh(a * d - c * b), _math.atan2(y, a * c - b * d))


def atanh(z: complex, /) -> complex:
    x, y = _parts(z)
    if not _are_finite(x, y):
        has_infinity = _has_infinity(x, y)
        real = nan if x != 0 and not has_infinity else 0.0 if x != x else _signed(0, x)
        return complex(real, _signed(pi / 2, y) if has_infinity and y == y else nan)
    if x < 0:
        return -atanh(complex(-x, -y))
    if max(x, abs(y)) > _math.sqrt(_LARGE):
        half = _length(x / 2, y / 2)
        return complex(x / 4 / half / half, _signed(pi / 2, y))
    if x == 1 and abs(y) < _math.sqrt(_LEAST_NORMAL):
        real = -_math.log(_math.sqrt(abs(y)) / _math.sqrt(_length(y, 2)))
        return complex(real, _signed(_math.atan2(2, -abs(y)) / 2, y))
    real = _math.log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4
    return complex(real, -_math.atan2(-2 * y, (1 - x) * (1 + x) - y * y) / 2)


# The circular functions are the hyperbolic ones, a quarter turn away.


def _times_i(z: complex) -> complex:
    x, y = _parts(z)
    return complex(-y, x)


def _over_i(z: complex) -> complex:
    return complex(z.imag, -z.real)


def cos(z: complex, /) -> complex:
    return cosh(_times_i(z))


def sin(z: complex, /) -> complex:
    return _over_i(sinh(_times_i(z)))


def tan(z: complex, /) -> complex:
    return _over_i(tanh(_times_i(z)))


def asin(z: complex, /) -> complex:
    return _over_i(asinh(_times_i(z)))


def atan(z: complex, /) -> complex:
    return _over_i(atanh(_times_i(z)))


def phase(z: complex, /) -> float:
    x, y = _parts(z)
    return _math.atan2(y, x)


def polar(z: complex, /) -> tuple[float, float]:
    x, y = _parts(z)
    try:
        return _length(x, y), _math.atan2(y, x)
    except OverflowError:
        raise OverflowError("math range error") from None


def rect(r: float, phi: float, /) -> complex:
    r, phi = _real(r), _real(phi)
    if _are_finite(r, phi):
        return complex(r * _math.cos(phi), r * _math.sin(phi))
    return 0j if r == 0 else _turned(r, r, abs(phi) if r != r else phi)


def isfinite(z: complex, /) -> bool:
    return _are_finite(*_parts(z))


def isinf(z: complex, /) -> bool:
    return _has_infinity(*_parts(z))


def isnan(z: complex, /) -> bool:
    x, y = _parts(z)
    return x != x or y != y


def isclose(a: complex, b: complex, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    a, b = complex(*_parts(a)), complex(*_parts(b))
    rel_tol, abs_tol = _real(rel_tol), _real(abs_tol)
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or isinf(a) or isinf(b):
        return a == b
    gap, first, second = [_math.hypot(z.real, z.imag) for z in (a - b, a, b)]
    return gap <= rel_tol * first or gap <= rel_tol * second or gap <= abs_tol
