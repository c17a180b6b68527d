"""Between numbers and text. The host reads the values from the tile's memory, and answers."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, i64, size_of, stack, u8
from ipupyc.protocol.metal import Conversion, Request

from ..metal.standing_in import replaces
from ..metal.window import await_answer, tell
from ..vm.objects import writer
from ..vm.objects.builtin import Keywords, Rest
from ..vm.objects.dict import Dict
from ..vm.objects.int import is_int
from ..vm.objects.list import List
from ..vm.objects.numbers import decimal_conversion, float_methods, formatting, int_methods, parsing
from ..vm.objects.range import Range
from ..vm.objects.singletons import NONE
from ..vm.objects.str import Str, text
from ..vm.objects.text import percent, sequence, templates
from ..vm.objects.text.strings import AnyString
from ..vm.objects.tuple import Tuple, make_tuple, new_tuple
from ..vm.protocols.showing import repr_of
from ..vm.values import Value, make_float, small_int
from .letters import take_float, take_int, take_string
from .verdicts import needs_whole_interpreter


def _ask(conversion: int, first: Value, second: Value, names: Tuple | None = None) -> None:
    pair = stack(Value, 2)
    pair[0], pair[1] = first, second
    tell(Request.CONVERT, conversion, cast(int, names), cast(Ptr[u8], pair), 2 * size_of(Value))
    await_answer()


def _string(value: Value) -> Str:
    if not isinstance(value, Str):
        needs_whole_interpreter(b"this may treat bytes as text")
    return value


# Numbers


@replaces(formatting.format_int)
def _format(number: Value, spec: Str) -> Str:
    _ask(Conversion.FORMAT, number, spec)
    return take_string()


@replaces(writer.decimal_str)
def _decimal(number: i64) -> Str:
    return _format(small_int(number), text(""))


@replaces(int_methods.int_repr)
def _int_repr(self: int_methods.AnInt, /) -> Str:
    return _format(self, text("d"))


@replaces(float_methods.float_repr)
def _float_repr(self: float_methods.AFloat, /) -> Str:
    return _format(make_float(self), text(""))


@replaces(float_methods.float_format)
def _float_format(self: Value, format_spec: Str, /) -> Str:
    return _format(make_float(float_methods._checked_float(self)), format_spec)


@replaces(decimal_conversion.round_to_places)
def _round(number: float, places: int) -> float:
    _ask(Conversion.ROUND, make_float(abs(number)), small_int(places))
    return take_float()


@replaces(parsing.parse_int)
def _parse_int(source: Value, base: int) -> Value:
    _ask(Conversion.INT, _string(source), small_int(base))
    return take_int()


@replaces(parsing.parse_float)
def _parse_float(source: Value) -> float:
    _ask(Conversion.FLOAT, _string(source), NONE)
    return take_float()


# Templates


@replaces(sequence.string_repr)
def _quoted(self: AnyString, /) -> Str:
    _ask(Conversion.QUOTE, _string(self.source), NONE)
    return take_string()


@replaces(percent.interpolate)
def _interpolate(self: AnyString, values: Value, /) -> Value:
    if isinstance(values, Dict):
        needs_whole_interpreter(b"this may fill a template from a mapping")
    given = values if isinstance(values, Tuple) else make_tuple(values)
    _ask(Conversion.PERCENT, _string(self.source), _all_readable(given.items, given.length))
    return take_string()


@replaces(templates.format_arguments)
def _fill(self: Str, positional: Rest, /, *, keywords: Keywords) -> Str:
    values = _all_readable(positional.items, positional.length + keywords.length)
    _ask(Conversion.BRACES, self, values, keywords.names)
    return take_string()


def _all_readable(values: Ptr[Value], count: int) -> Tuple:
    made = new_tuple(count)
    for index in range(count):
        if cast("Value | None", value := values[index]) is not None:
            made.items[index] = _readable(value)
    return made


def _readable(value: Value) -> Value:
    """A container goes as a pair: its type's name, and its text."""
    if not value.is_object or is_int(value) or isinstance(value, Str) or value is NONE:
        return value
    is_sequence = isinstance(value, List) or isinstance(value, Tuple)
    if not (is_sequence or isinstance(value, Range) or isinstance(value, Dict)):
        needs_whole_interpreter(b"this may put an unusual value in a template")
    return make_tuple(value.type.name, repr_of(value))
