"""`float.hex` and `float.fromhex`."""

from __future__ import annotations

import math

_HEXADECIMAL = "0123456789abcdef"
_FRACTION_BITS = 52


def float_hex(self: float, /) -> str:
    number = float.__float__(self)
    if not math.isfinite(number):
        return repr(number)
    sign = "-" if math.copysign(1, number) < 0 else ""
    if number == 0:
        return sign + "0x0.0p+0"
    exponent = max(math.frexp(number)[1] - 1, -1022)
    digits = f"{int(math.ldexp(abs(number), _FRACTION_BITS - exponent)):014x}"
    return f"{sign}0x{digits[0]}.{digits[1:]}p{exponent:+d}"


def _after_sign(text: str) -> str:
    return text[1:] if text.startswith(("+", "-")) else text


def _magnitude(text: str) -> float:
    if text in ("inf", "infinity", "nan"):
        return float(text)
    mantissa, has_power, power = text.removeprefix("0x").partition("p")
    whole, _, fraction = mantissa.partition(".")
    digits = whole + fraction
    is_sound = text.isascii() and (not has_power or _after_sign(power).isdigit())
    if not is_sound or not digits or digits.strip(_HEXADECIMAL):
        raise ValueError("invalid hexadecimal floating-point string")
    number = int(digits, 16)
    exponent = float(power or 0) - 4 * len(fraction)
    if number == 0 or exponent + number.bit_length() < -1075:
        return 0.0
    if exponent <= 1024:
        try:
            return (number << max(int(exponent), 0)) / (1 << max(-int(exponent), 0))
        except OverflowError:
            pass
    raise OverflowError("hexadecimal value too large to represent as a float")


def _fromhex(cls: type[float], string: str, /) -> float:
    if not isinstance(string, str):
        raise TypeError("bad argument type for built-in operation")
    text = string.strip(" \t\n\v\f\r").lower()
    magnitude = _magnitude(_after_sign(text))
    return cls(-magnitude if text.startswith("-") else magnitude)


float_fromhex = classmethod(_fromhex)
