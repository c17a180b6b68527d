"""`encode` and `decode`.

UTF-8, ASCII and Latin-1 are done here, with the errors `strict`, `ignore` and `replace`. Any other
encoding, or way of handling errors, is looked up in the library's `_ipupyc.codec_registry`.
"""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import Ptr, Struct, local, stack, table, u8

from ...image.natives import method
from ...image.types import type_of
from ...protocols.calling import call_library, call_spread
from ...protocols.items import get_item
from ...tile import poll
from ...values import Value, small_int
from ..bytes import Bytes, bytes_from, new_blank_bytes
from ..exception import ExceptionObject
from ..int import index_of
from ..str import Str, copy_characters, new_str, text
from ..tuple import new_tuple
from ..utf8 import LONGEST_CHARACTER_BYTES, decode_character, encode_character, is_surrogate
from ..writer import Writer
from .strings import AnyString, String, bytes_method, string_of

# Defaults for parameters. The last is for one that refuses Python's None, but may be left out.
UTF_8, STRICT = cast(Str, "utf-8"), cast(Str, "strict")
LEFT_OUT: Str = cast(Str, None)


class _Encoding(IntEnum):
    UTF_8 = 0
    ASCII = 1
    LATIN_1 = 2
    OTHER = 3


_NAMES: Ptr[Str] = table(Str, ["utf-8", "ascii", "latin-1"])
_SPELLINGS = {
    _Encoding.UTF_8: ("utf-8", "utf8"),
    _Encoding.ASCII: ("ascii", "us-ascii"),
    _Encoding.LATIN_1: ("latin-1", "latin1", "iso-8859-1", "iso8859-1"),
}


def given_or(argument: Str | None, default: Str) -> Str:
    return default if argument is None else argument


def _is_spelled(name: Str, spelling: Str) -> bool:
    if name.length != spelling.length:
        return False
    for index in range(name.length):
        character = name.at(index)
        if ord("A") <= character <= ord("Z"):
            character |= 0x20
        if (ord("-") if character == ord("_") else character) != spelling.at(index):
            return False
    return True


def _encoding_named(name: Str) -> int:
    if name is UTF_8:
        return _Encoding.UTF_8
    for encoding, spellings in _SPELLINGS.items():
        for spelling in spellings:
            if _is_spelled(name, text(spelling)):
                return encoding
    return _Encoding.OTHER


class _Conversion(Struct):
    """One run of `encode` or `decode`."""

    source: Value  # A str is being encoded, and anything else decoded.
    encoding: int
    errors: Str

    def begin(self, source: Value, encoding: Str, errors: Str) -> bool:
        """Whether the encoding is one that is done here."""
        self.source, self.encoding, self.errors = source, _encoding_named(encoding), errors
        return self.encoding != _Encoding.OTHER

    def can_encode(self, character: int) -> bool:
        if self.encoding == _Encoding.UTF_8:
            return not is_surrogate(character)
        return character < (0x80 if self.encoding == _Encoding.ASCII else 0x100)

    def error(self, start: int, stop: int, reason: Str) -> ExceptionObject:
        is_encoding = isinstance(self.source, Str)
        if not is_encoding and not isinstance(self.source, Bytes):
            self.source = bytes_from(string_of(self.source).data, string_of(self.source).length)
        arguments = new_tuple(5)
        items = arguments.items
        items[0], items[1], items[4] = _NAMES[self.encoding], self.source, reason
        items[2], items[3] = small_int(start), small_int(stop)
        kind = type_of(UnicodeEncodeError) if is_encoding else type_of(UnicodeDecodeError)
        return cast(ExceptionObject, call_spread(kind, arguments, None))

    def recover(self, writer: Writer, start: int, stop: int, reason: Str) -> int:
        """Deal with a stretch that cannot be converted, and say where to go on."""
        is_encoding = isinstance(self.source, Str)
        if self.errors.equals(text("ignore")):
            return stop
        if self.errors.equals(text("replace")):
            writer.add_repeated(
                ord("?") if is_encoding else 0xFFFD, stop - start if is_encoding else 1
            )
            return stop
        error = self.error(start, stop, reason)
        if self.errors.equals(STRICT):
            raise error
        poll()
        answer = call_library(text("_ipupyc.codec_registry"), text("recover"), error, self.errors)
        following = index_of(get_item(answer, small_int(1)))
        replacement = string_of(get_item(answer, small_int(0)))
        if is_encoding and replacement.is_unicode:
            if self.encoding != _Encoding.LATIN_1 and not replacement.is_ascii():
                raise error
            if replacement.shift:
                raise error
        replacement.add_to(writer, 0, replacement.length)
        return max(following, 0)


def _converted_by_library(source: Value, encoding: Str, errors: Str) -> Value:
    """Bytes for a str, and a str for anything else."""
    made = call_library(
        text("_ipupyc.codec_registry"), text("convert_text"), source, encoding, errors
    )
    is_encoding = isinstance(source, Str)
    if not (isinstance(made, Bytes) if is_encoding else isinstance(made, Str)):
        verb, wanted = "encode" if is_encoding else "decode", "bytes" if is_encoding else "str"
        raise TypeError(
            f"'{encoding}' {verb}r returned '{made.type.name}' instead of '{wanted}'; "
            f"use codecs.{verb}() to {verb} to arbitrary types"
        )
    return made


def _reason_not_encoded(encoding: int) -> Str:
    if encoding == _Encoding.UTF_8:
        return text("surrogates not allowed")
    return text(f"ordinal not in range({128 if encoding == _Encoding.ASCII else 256})")


def _in_utf_8(string: Str) -> Bytes | None:
    """Measure first, and so take no more memory than the result. None if there is a surrogate."""
    size = string.length
    for character in string.characters():
        if is_surrogate(character):
            return None
        size += (character >= 0x80) + (character >= 0x800) + (character >= 0x10000)
    made, written = new_blank_bytes(size), 0
    for character in string.characters():
        written += encode_character(made.data + written, character)
    return made


@method(Str)
def encode(self: Str, /, encoding: Str = UTF_8, errors: Str = STRICT) -> Bytes:
    conversion = local(_Conversion)
    if not conversion.begin(self, encoding, errors):
        return cast(Bytes, _converted_by_library(self, encoding, errors))
    if string_of(self).is_ascii():
        return bytes_from(self.data, self.length)
    if conversion.encoding == _Encoding.UTF_8 and (exact := _in_utf_8(self)) is not None:
        return exact
    writer, encoded, index = local(Writer), stack(u8, LONGEST_CHARACTER_BYTES), 0
    while index < self.length:
        character, stop = self.at(index), index + 1
        if not conversion.can_encode(character):
            while stop < self.length and not conversion.can_encode(self.at(stop)):
                stop += 1
            stop = conversion.recover(writer, index, stop, _reason_not_encoded(conversion.encoding))
        elif conversion.encoding == _Encoding.UTF_8:
            writer.add_latin_1(encoded, encode_character(encoded, character))
        else:
            writer.add_character(character)
        index = stop
    return bytes_from(writer.data, writer.length)


def _decode_strictly(data: Ptr[u8], available: int) -> tuple[int, int]:
    if data[0] == 0xED and available > 1 and data[1] >= 0xA0:  # This would begin a surrogate.
        return -1, 1
    return decode_character(data, available)


def _reason_not_decoded(string: String, start: int, stop: int) -> Str:
    if not 0xC2 <= string.data[start] <= 0xF4:
        return text("invalid start byte")
    return text("unexpected end of data" if stop == string.length else "invalid continuation byte")


@bytes_method()
def decode(self: AnyString, /, encoding: Str = UTF_8, errors: Str = STRICT) -> Str:
    conversion = local(_Conversion)
    if not conversion.begin(self.source, encoding, errors):
        return cast(Str, _converted_by_library(self.source, encoding, errors))
    if conversion.encoding == _Encoding.LATIN_1 or self.is_ascii():
        made = new_str(self.length, 0)
        copy_characters(made.data, 0, self.data, 0, self.length)
        return made
    writer, index = local(Writer), 0
    while index < self.length:
        character, size = _decode_strictly(self.data + index, self.length - index)
        if conversion.encoding == _Encoding.ASCII and self.data[index] >= 0x80:
            index = conversion.recover(writer, index, index + 1, text("ordinal not in range(128)"))
        elif character < 0:
            reason = _reason_not_decoded(self, index, index + size)
            index = conversion.recover(writer, index, index + size, reason)
        else:
            writer.add_character(character)
            index += size
    return writer.finish()
