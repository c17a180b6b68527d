"""Converts between numbers and text, for an image that has no code to."""

from __future__ import annotations

import math
import re
import string
from typing import Any

from ipupyc.host.packing import pack
from ipupyc.metal.cores import Record
from ipupyc.metal.serving import Server, handles
from ipupyc.protocol.metal import Conversion, Request

_ENORMOUS = 10**7  # No tile could take an answer of this width.
_PERCENT_FIELD = re.compile(r"%[-#+ 0]*(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)", re.DOTALL)


@handles(Request.CONVERT)
def _convert(server: Server, record: Record) -> None:
    inspector = server.core.inspector
    words = (int.from_bytes(record.data[at : at + 8], "little") for at in (0, 8))
    first, second = map(inspector.value, words)
    names = inspector.value(record.second) if record.second else ()
    try:
        answer = _converted(Conversion(record.first), first, second, names)
    except (
        ArithmeticError,
        LookupError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        server.fail_here(type(error).__name__, str(error))
    else:
        server.core.answer(0, [pack(answer)])


def _converted(conversion: Conversion, first: Any, second: Any, names: Any) -> object:
    match conversion:
        case Conversion.FORMAT:
            return _Braces().format_field(first, second)
        case Conversion.ROUND:
            return float(f"{first:.{second}f}") if second >= 0 else _round_to_tens(first, second)
        case Conversion.INT:
            return int(first, second)
        case Conversion.FLOAT:
            return float(first)
        case Conversion.QUOTE:
            return repr(first)
        case Conversion.PERCENT:
            _check_widths(first, second)
            return first % tuple(map(_shown, second))
    values, count = list(map(_shown, second)), len(second) - len(names)
    positional, named = values[:count], dict(zip(names, values[count:], strict=True))
    try:
        return _Braces().vformat(first, positional, named)
    except (IndexError, ValueError):
        return first.format(*positional, **named)  # This fails as soon, and in the usual words.


def _round_to_tens(number: float, places: int) -> float:
    try:
        return round(number, places)
    except OverflowError:
        return math.inf


def _shown(value: Any) -> object:
    """A container comes as its type's name, and its text."""
    if not isinstance(value, tuple):
        return value
    return type(value[0], (), {"__repr__": lambda _: value[1]})()


def _check_widths(template: str, values: tuple[object, ...]) -> None:
    remaining = iter(values)
    for *sizes, kind in _PERCENT_FIELD.findall(template):
        for size in sizes:
            number = next(remaining, 0) if size == "*" else int(size or 0)
            if isinstance(number, int) and abs(number) >= _ENORMOUS:
                raise MemoryError
        if kind != "%":
            next(remaining, 0)


class _Braces(string.Formatter):
    def get_field(self, field_name: str, args: Any, kwargs: Any) -> Any:
        if "." in field_name or "[" in field_name:
            raise NotImplementedError(f"the field {{{field_name}}} needs --whole-interpreter")
        return super().get_field(field_name, args, kwargs)

    def format_field(self, value: Any, format_spec: str) -> Any:
        if any(int(digits) >= _ENORMOUS for digits in re.findall(r"\d+", format_spec)):
            raise MemoryError
        return format(value, format_spec)
