"""What only str has: its constructor, `translate` and `__format__`; and chr, ord, ascii, format."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, local, stack, u32

from ...image.natives import constructor, function, method, written_in_python
from ...memory.heap import clear_values, new_as
from ...modules.builtins import builtins
from ...port import copy_bytes
from ...protocols.items import find_item
from ...protocols.showing import ascii_of, format_of, str_of
from ...values import Value, is_exactly, small_int
from ..buffers import is_buffer
from ..bytes import Bytes
from ..dict import Dict
from ..elements import ByteArray
from ..format_spec import NO_PRECISION, FormatSpec, parse_spec, unknown_kind
from ..int import c_int_of, clamped_index_of, is_int
from ..singletons import NONE
from ..str import Str, str_of_character, text
from ..type import Type
from ..writer import Writer
from .encoding import LEFT_OUT, STRICT, UTF_8, decode, given_or
from .strings import AnyString, string_of
from .unicode import LAST_CHARACTER

builtins.add(str=Str)
written_in_python(Str, "_ipupyc.strings", "maketrans", prefix="str_")


def _decoded(source: Value, encoding: Str, errors: Str) -> Str:
    if isinstance(source, Str):
        raise TypeError("decoding str is not supported")
    if not is_buffer(source):
        raise TypeError(f"decoding to str: need a bytes-like object, {source.type.name} found")
    return decode(string_of(source), given_or(encoding, UTF_8), given_or(errors, STRICT))


@constructor(Str)
def str_new(
    type: Type,
    /,
    object: Value | None = None,
    encoding: Str = LEFT_OUT,
    errors: Str = LEFT_OUT,
) -> Str:
    string = text("")
    if object is not None:
        is_plain = encoding is LEFT_OUT and errors is LEFT_OUT
        string = str_of(object) if is_plain else _decoded(object, encoding, errors)
    if type is Str.TYPE:
        return string
    made = new_as(Str, type, string.length << string.shift)
    made.length, made.state = string.length, u32(string.shift)
    copy_bytes(made.data, string.data, string.length << string.shift)
    return made


@method(Str, "__str__")
def str_itself(self: AnyString, /) -> Value:
    return self.whole()


@method(Str, "__hash__")
def str_hash(self: Str, /) -> u32:
    return self.hash()


@method(Str, "__format__")
def str_format(self: Str, format_spec: Str, /) -> Str:
    if format_spec.length == 0:
        return str_of(self)
    spec, writer = local(FormatSpec), local(Writer)
    parse_spec(format_spec, spec, self)
    if spec.kind != ord("s"):
        unknown_kind(spec, self)
    if spec.sign:
        refused = "Space" if spec.sign == ord(" ") else "Sign"
        raise ValueError(f"{refused} not allowed in string format specifier")
    if spec.drops_negative_zero:
        raise ValueError("Negative zero coercion (z) not allowed in string format specifier")
    if spec.is_alternate:
        raise ValueError("Alternate form (#) not allowed in string format specifier")
    if spec.align == ord("="):
        raise ValueError("'=' alignment not allowed in string format specifier")
    is_cut = spec.precision != NO_PRECISION and spec.precision < self.length
    spec.add_padded(writer, self.slice(0, spec.precision) if is_cut else self)
    return writer.finish()


def _translation(table: Value, number: Value) -> Value | None:
    try:
        return find_item(table, number)
    except LookupError:
        return None


@method(Str)
def translate(self: Str, table: Value, /) -> Str:
    # A dict is asked only once about each ASCII character. An empty place has not been asked about.
    writer, known = local(Writer), cast("Ptr[Value | None]", stack(Value, 0x80))
    clear_values(cast(Ptr[Value], known), 0x80)
    for character in self.characters():
        replacement = known[character] if character < 0x80 else None
        if replacement is None:
            replacement = _translation(table, small_int(character))
            replacement = small_int(character) if replacement is None else replacement
            if character < 0x80 and is_exactly(table, Dict):
                known[character] = replacement
        if replacement.is_small and 0 <= replacement.small < 0x100:
            writer.add_character(int(replacement.small))
        elif isinstance(replacement, Str):
            writer.add(replacement)
        elif is_int(replacement):
            number, _ = clamped_index_of(replacement)
            if not 0 <= number <= LAST_CHARACTER:
                raise ValueError("character mapping must be in range(0x110000)")
            writer.add_character(int(number))
        elif replacement is not NONE:
            raise TypeError("character mapping must return integer, None or str")
    return writer.finish()


@function(builtins, "chr")
def character_numbered(i: Value, /) -> Str:
    number = c_int_of(i)
    if not 0 <= number <= LAST_CHARACTER:
        raise ValueError("chr() arg not in range(0x110000)")
    return str_of_character(number)


@function(builtins, "ord")
def character_number(c: Value, /) -> int:
    if not (isinstance(c, Str) or isinstance(c, Bytes) or isinstance(c, ByteArray)):
        raise TypeError(f"ord() expected string of length 1, but {c.type.name} found")
    string = string_of(c)
    if string.length != 1:
        raise TypeError(f"ord() expected a character, but string of length {string.length} found")
    return string.at(0)


@function(builtins, "ascii")
def escaped_repr(obj: Value, /) -> Str:
    return ascii_of(obj)


@function(builtins, "format")
def formatted(value: Value, format_spec: Str = cast(Str, ""), /) -> Str:
    return format_of(value, format_spec)
