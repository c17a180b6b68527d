"""The `%` operator of str, bytes and bytearray."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Struct, checked_add, checked_multiply, inline, local

from ...protocols.items import get_item
from ...protocols.showing import ascii_of, repr_of, str_of
from ...protocols.specials import find_special
from ...values import Value
from ..buffers import is_buffer
from ..bytes import Bytes, bytes_from
from ..elements import ByteArray
from ..float import is_float, real_of
from ..format_spec import NO_PRECISION, FormatSpec
from ..int import c_int_of, clamped_index_of, has_index, index_of, integer_of, is_int
from ..numbers.formatting import add_formatted_float, add_formatted_int
from ..numbers.int_methods import int_of
from ..singletons import NOT_IMPLEMENTED
from ..str import Str, str_of_character
from ..tuple import Tuple
from ..writer import Writer
from .bytes_methods import special_bytes
from .strings import AnyString, String, string_method, string_of
from .unicode import LAST_CHARACTER


class _Progress(Struct):
    """How far the template has been read, and its arguments used."""

    at: int
    arguments: Value  # A tuple, or the only one.
    used: int
    is_tuple: bool

    @property
    def count(self) -> int:
        return cast(Tuple, self.arguments).length if self.is_tuple else 1

    def next_argument(self) -> Value:
        if self.used == self.count:
            raise TypeError("not enough arguments for format string")
        self.used += 1
        return cast(Tuple, self.arguments).items[self.used - 1] if self.is_tuple else self.arguments

    @inline
    def peek(self, template: String) -> int:
        if self.at == template.length:
            raise ValueError("incomplete format")
        return template.at(self.at)

    @inline
    def take(self, template: String, character: int) -> bool:
        is_there = self.peek(template) == character
        self.at += is_there
        return is_there


def _is_mapping(template: String, value: Value) -> bool:
    if isinstance(value, Tuple) or isinstance(value, Str):
        return False
    if not template.is_unicode and (isinstance(value, Bytes) or isinstance(value, ByteArray)):
        return False
    return find_special(value, "__getitem__") is not None


def _read_key(template: String, progress: _Progress) -> Value:
    start, depth = progress.at, 1
    while depth:
        if progress.at == template.length:
            raise ValueError("incomplete format key")
        depth += (template.at(progress.at) == ord("(")) - (template.at(progress.at) == ord(")"))
        progress.at += 1
    if template.is_unicode:
        return template.part(start, progress.at - 1)
    return bytes_from(template.data + start, progress.at - 1 - start)


@inline
def _read_number(template: String, progress: _Progress, is_width: bool) -> int:
    if progress.take(template, ord("*")):
        argument = progress.next_argument()
        if not is_int(argument):
            raise TypeError("* wants int")
        return index_of(argument) if is_width else c_int_of(argument)
    number = 0
    while ord("0") <= (digit := progress.peek(template)) <= ord("9"):
        number, overflowed = checked_multiply(number, 10)
        number, overflowed_again = checked_add(number, digit - ord("0"))
        if overflowed or overflowed_again:
            subject = b"width" if is_width else b"precision"
            raise ValueError(f"{subject!s} too big")
        progress.at += 1
    return number


def _read_spec(template: String, progress: _Progress, spec: FormatSpec) -> None:
    is_left = has_zeros = False
    while (flag := progress.peek(template)) in (ord("-"), ord("0"), ord("#"), ord("+"), ord(" ")):
        is_left |= flag == ord("-")
        has_zeros |= flag == ord("0")
        spec.is_alternate |= flag == ord("#")
        if flag == ord("+") or (flag == ord(" ") and not spec.sign):
            spec.sign = flag
        progress.at += 1
    width = _read_number(template, progress, is_width=True)
    spec.width, spec.precision = abs(width), NO_PRECISION
    if progress.take(template, ord(".")):
        spec.precision = max(_read_number(template, progress, is_width=False), 0)
        if spec.precision >= 2**31:
            raise ValueError("precision too big")
    progress.at += progress.peek(template) in (ord("h"), ord("l"), ord("L"))
    spec.kind = progress.peek(template)
    progress.at += 1
    spec.align = ord("<") if is_left or width < 0 else ord("=") if has_zeros else ord(">")
    spec.fill = ord("0") if spec.align == ord("=") else ord(" ")


def _integer(value: Value, kind: int) -> Value:
    takes_reals = kind in (ord("d"), ord("i"), ord("u"))
    if is_int(value):
        return value
    if takes_reals and find_special(value, "__int__") is not None:
        return int_of(value)
    if not has_index(value):
        wanted = "a real number" if takes_reals else "an integer"
        raise TypeError(f"%{kind:c} format: {wanted} is required, not {value.type.name}")
    return integer_of(value)


def _real(template: String, value: Value) -> float:
    if not template.is_unicode and not is_float(value) and not has_index(value):
        if find_special(value, "__float__") is None:
            raise TypeError(f"float argument required, not {value.type.name}")
    return real_of(value)


def _character(template: String, value: Value) -> Str:
    is_unicode = template.is_unicode
    is_bytes = isinstance(value, Bytes) or isinstance(value, ByteArray)
    if (isinstance(value, Str) if is_unicode else is_bytes) and string_of(value).length == 1:
        return str_of_character(string_of(value).at(0))
    if not has_index(value):
        wanted = "int or char" if is_unicode else "an integer in range(256) or a single byte"
        raise TypeError(f"%c requires {wanted}")
    number, _ = clamped_index_of(value)
    if not 0 <= number <= (LAST_CHARACTER if is_unicode else 0xFF):
        limit = "0x110000" if is_unicode else "256"
        raise OverflowError(f"%c arg not in range({limit})")
    return str_of_character(int(number))


def _bytes(value: Value) -> Value:
    if (made := special_bytes(value)) is not None:
        return made
    if not is_buffer(value):
        raise TypeError(
            "%b requires a bytes-like object, or an object that implements __bytes__, "
            f"not '{value.type.name}'"
        )
    return value


def _as_text(template: String, value: Value, kind: int, index: int) -> Value:
    if kind == ord("c"):
        return _character(template, value)
    if kind == ord("a") or kind == ord("r"):
        return repr_of(value) if template.is_unicode and kind == ord("r") else ascii_of(value)
    if template.is_unicode and kind == ord("s"):
        return str_of(value)
    if not template.is_unicode and kind in (ord("s"), ord("b")):
        return _bytes(value)
    shown = kind if 0x1F <= kind < 0x7F else ord("?")
    raise ValueError(f"unsupported format character '{shown:c}' (0x{kind:x}) at index {index}")


def _add_conversion(writer: Writer, template: String, progress: _Progress) -> None:
    spec = local(FormatSpec)
    _read_spec(template, progress, spec)
    value, kind = progress.next_argument(), spec.kind
    if kind in (ord("d"), ord("i"), ord("u"), ord("o"), ord("x"), ord("X")):
        if kind in (ord("i"), ord("u")):
            spec.kind = ord("d")
        named = ord("d") if kind == ord("i") and not template.is_unicode else kind
        add_formatted_int(writer, _integer(value, named), spec)
    elif kind | 0x20 in (ord("e"), ord("f"), ord("g")):
        add_formatted_float(writer, _real(template, value), spec)
    else:
        string = string_of(_as_text(template, value, kind, progress.at - 1))
        is_cut = 0 <= spec.precision < string.length and kind != ord("c")
        length, spec.fill = spec.precision if is_cut else string.length, ord(" ")
        after = spec.pad_before(writer, length)
        string.add_to(writer, 0, length)
        writer.add_repeated(spec.fill, after)


@string_method("__mod__")
def interpolate(self: AnyString, values: Value, /) -> Value:
    writer, progress = local(Writer), local(_Progress)
    progress.arguments, progress.is_tuple = values, isinstance(values, Tuple)
    while True:
        start = progress.at
        while progress.at < self.length and self.at(progress.at) != ord("%"):
            progress.at += 1
        self.add_to(writer, start, progress.at)
        if progress.at == self.length:
            break
        progress.at += 1
        if progress.take(self, ord("%")):
            writer.add_character(ord("%"))
            continue
        if progress.take(self, ord("(")):
            if not _is_mapping(self, values):
                raise TypeError("format requires a mapping")
            progress.arguments, progress.used = get_item(values, _read_key(self, progress)), 0
        _add_conversion(writer, self, progress)
    if progress.used < progress.count and not _is_mapping(self, values):
        kind = "string" if self.is_unicode else "bytes"
        raise TypeError(f"not all arguments converted during {kind} formatting")
    return self.written(writer)


@string_method("__rmod__")
def interpolate_into(self: AnyString, template: Value, /) -> Value:
    is_alike = template.type.kind == self.source.type.kind
    return interpolate(string_of(template), self.source) if is_alike else NOT_IMPLEMENTED
