"""Reads one number as people write it, for an element of a given type."""

from __future__ import annotations

import math
import re
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

NUMBER_WORDS = "inf|infinity|nan|true|false"  # A pattern for the numerals that have no digit.

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_WORDS = re.compile(rf"([+-](?!true|false))?({NUMBER_WORDS})", re.IGNORECASE)
_RADIX = re.compile(r"[+-]?0(x[0-9a-f]+|b[01]+|o[0-7]+)", re.IGNORECASE)
_LONGEST = 400


class NumeralError(ValueError):
    """Says what is wrong with a numeral, in words that follow the numeral itself."""


def is_numeral(text: str) -> bool:
    text = text.replace("\N{MINUS SIGN}", "-")
    return any(pattern.fullmatch(text) for pattern in (_DECIMAL, _WORDS, _RADIX))


class NumeralReader:
    """Floats round to the element type. Any other change of value is a NumeralError."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._dtype = dtype
        self._is_float = dtype.kind == "f"
        self._least: float
        self._most: float
        if self._is_float:
            # Anything nearer to the largest float than to the next power of two rounds down to it.
            facts = np.finfo(dtype)
            halfway = float(facts.max) + 2.0 ** (facts.maxexp - facts.nmant - 2)
            self._most = math.nextafter(halfway, 0)
            self._least = -self._most
        elif dtype.kind == "b":
            self._least, self._most = 0, 1
        else:
            self._least, self._most = np.iinfo(dtype).min, np.iinfo(dtype).max

    def __call__(self, text: str) -> float:
        try:
            value = float(text) if self._is_float else int(text)
            if self._least <= value <= self._most:
                return value
        except ValueError:
            pass
        return self._read_unusual(text.replace("\N{MINUS SIGN}", "-").lower())

    def _read_unusual(self, text: str) -> float:
        if len(text) > _LONGEST or not is_numeral(text):
            raise NumeralError("is not a number")
        if text in ("true", "false"):
            return int(text == "true")
        try:
            value = Decimal(int(text, 0) if _RADIX.fullmatch(text) else text)
        except InvalidOperation:
            raise NumeralError("has too large an exponent") from None
        if self._is_float and not value.is_finite():
            return float(value)
        if value.is_nan() or not self._least <= value <= self._most:
            limits = "" if self._is_float else f" ({self._least} to {self._most})"
            raise NumeralError(f"does not fit in {self._dtype}{limits}")
        if self._is_float:
            return float(value)
        if value != int(value):
            raise NumeralError(f"is not a whole number, as {self._dtype} needs")
        return int(value)
