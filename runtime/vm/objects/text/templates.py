"""`str.format` and `str.format_map`.

{name.attribute[key]!conversion:spec}      where the spec may hold fields, one level deep
"""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, Struct, local

from ...image.natives import method
from ...protocols.attributes import get_attribute
from ...protocols.items import get_item
from ...protocols.showing import ascii_of, format_of, repr_of, str_of
from ...values import Value
from ..builtin import Keywords, Rest
from ..int import make_int
from ..str import Str
from ..tuple import Tuple
from ..writer import Writer
from .unicode import decimal_value

_DEEPEST = 2
_NOT_A_NUMBER = -1


class _Arguments(Struct):
    values: Ptr[Value]
    count: int
    names: Tuple | None  # Of the values that follow the positional ones.
    mapping: Value | None  # For `format_map`, which has no others.
    next_automatic: int
    has_manual: bool

    def numbered(self, number: int, is_automatic: bool) -> Value:
        if is_automatic and self.has_manual:
            raise ValueError(
                "cannot switch from manual field specification to automatic field numbering"
            )
        if not is_automatic and self.next_automatic:
            raise ValueError(
                "cannot switch from automatic field numbering to manual field specification"
            )
        self.next_automatic += is_automatic
        self.has_manual = not is_automatic
        if self.mapping is not None:
            raise ValueError("Format string contains positional fields")
        if number >= self.count:
            raise IndexError(f"Replacement index {number} out of range for positional args tuple")
        return self.values[number]

    def named(self, name: Str) -> Value:
        if self.mapping is not None:
            return get_item(self.mapping, name)
        for candidate, value in Keywords(self.names, self.values + self.count).items():
            if candidate.equals(name):
                return value
        raise KeyError(name)


def _next_of(template: Str, at: int, stop: int, first: int, second: int) -> int:
    while at < stop and template.at(at) != first and template.at(at) != second:
        at += 1
    return at


def _number_in(template: Str, start: int, stop: int) -> int:
    number = 0
    for index in range(start, stop):
        if (digit := decimal_value(template.at(index))) < 0:
            return _NOT_A_NUMBER
        if number * 10 // 10 != number or number * 10 + digit < 0:
            raise ValueError("Too many decimal digits in format string")
        number = number * 10 + digit
    return number


def _field_value(template: Str, start: int, stop: int, arguments: _Arguments) -> Value:
    at = _next_of(template, start, stop, ord("."), ord("["))
    if at == start:
        value = arguments.numbered(arguments.next_automatic, is_automatic=True)
    elif (number := _number_in(template, start, at)) != _NOT_A_NUMBER:
        value = arguments.numbered(number, is_automatic=False)
    else:
        value = arguments.named(template.slice(start, at))
    while at < stop:
        is_attribute, start = template.at(at) == ord("."), at + 1
        if is_attribute:
            at = end = _next_of(template, start, stop, ord("."), ord("["))
        elif template.at(at) == ord("["):
            end = _next_of(template, start, stop, ord("]"), ord("]"))
            at = end + 1
        else:
            raise ValueError("Only '.' or '[' may follow ']' in format field specifier")
        if end == start:
            raise ValueError("Empty attribute in format string")
        if is_attribute:
            value = get_attribute(value, template.slice(start, end))
        elif (number := _number_in(template, start, end)) != _NOT_A_NUMBER:
            value = get_item(value, make_int(number))
        else:
            value = get_item(value, template.slice(start, end))
    return value


def _end_of_name(template: Str, at: int, stop: int) -> int:
    while at < stop:
        character = template.at(at)
        if character == ord("{"):
            raise ValueError("unexpected '{' in field name")
        if character in (ord("}"), ord(":"), ord("!")):
            return at
        is_key = character == ord("[")
        at = _next_of(template, at, stop, ord("]"), ord("]")) if is_key else at + 1
    raise ValueError("expected '}' before end of string")


def _closing_brace(template: Str, at: int, stop: int) -> int:
    depth = 1
    while (at := _next_of(template, at, stop, ord("{"), ord("}"))) < stop:
        depth += 1 if template.at(at) == ord("{") else -1
        if depth == 0:
            return at
        at += 1
    raise ValueError("unmatched '{' in format spec")


def _converted(value: Value, conversion: int) -> Str:
    if conversion == ord("r"):
        return repr_of(value)
    if conversion == ord("s"):
        return str_of(value)
    if conversion == ord("a"):
        return ascii_of(value)
    if ord(" ") < conversion < 0x7F:
        raise ValueError(f"Unknown conversion specifier {conversion:c}")
    raise ValueError(f"Unknown conversion specifier \\x{conversion:x}")


def _add_field(writer: Writer, template: Str, start: int, arguments: _Arguments, depth: int) -> int:
    """Write the field whose name begins at start, and say where its closing brace is."""
    stop, conversion = template.length, 0
    at = name_stop = _end_of_name(template, start, stop)
    if template.at(at) == ord("!"):
        if at + 1 == stop:
            raise ValueError("end of string while looking for conversion specifier")
        conversion, at = template.at(at + 1), at + 2
        if at < stop and template.at(at) not in (ord(":"), ord("}")):
            raise ValueError("expected ':' after conversion specifier")
    has_spec = at == stop or template.at(at) == ord(":")
    end = _closing_brace(template, at + 1, stop) if has_spec else at
    spec = template.slice(at + has_spec, end)
    value = _field_value(template, start, name_stop, arguments)
    if conversion:
        value = _converted(value, conversion)
    if _next_of(spec, 0, spec.length, ord("{"), ord("{")) < spec.length:
        spec = _filled(spec, arguments, depth + 1)
    writer.add(format_of(value, spec))
    return end


def _filled(template: Str, arguments: _Arguments, depth: int) -> Str:
    if depth == _DEEPEST:
        raise ValueError("Max string recursion exceeded")
    writer, start, stop = local(Writer), 0, template.length
    while (at := _next_of(template, start, stop, ord("{"), ord("}"))) < stop:
        writer.add_slice(template, start, at)
        brace = template.at(at)
        if at + 1 < stop and template.at(at + 1) == brace:
            writer.add_character(brace)
            start = at + 2
        elif brace == ord("}") or at + 1 == stop:
            raise ValueError(f"Single '{brace:c}' encountered in format string")
        else:
            start = _add_field(writer, template, at + 1, arguments, depth) + 1
    writer.add_slice(template, start, stop)
    return writer.finish()


@method(Str, "format")
def format_arguments(self: Str, positional: Rest, /, *, keywords: Keywords) -> Str:
    arguments = local(_Arguments)
    arguments.values, arguments.count = positional.items, positional.length
    arguments.names = keywords.names
    return _filled(self, arguments, 0)


@method(Str)
def format_map(self: Str, mapping: Value, /) -> Str:
    arguments = local(_Arguments)
    arguments.mapping = mapping
    return _filled(self, arguments, 0)
