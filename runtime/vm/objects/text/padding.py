"""The methods that lay a string out in a width."""

from __future__ import annotations

from ipupyc.lower.subset import local

from ...memory.heap import checked_size
from ...values import Value
from ..bytes import Bytes
from ..elements import ByteArray
from ..str import Str, shift_for
from ..writer import Writer
from .strings import AnyString, String, described, string_method, string_of


def _fill_character(string: String, fill: Value | None, name: bytes) -> int:
    if fill is None:
        return ord(" ")
    if string.is_unicode:
        if not isinstance(fill, Str):
            found = fill.type.name
            raise TypeError(f"The fill character must be a unicode character, not {found}")
        if fill.length != 1:
            raise TypeError("The fill character must be exactly one character long")
    elif (
        not (isinstance(fill, Bytes) or isinstance(fill, ByteArray)) or string_of(fill).length != 1
    ):
        found = described(fill)
        raise TypeError(f"{name!s}() argument 2 must be a byte string of length 1, not {found}")
    return string_of(fill).at(0)


def _padded(string: String, width: int, before: int, fill: int) -> Value:
    if width <= string.length:
        return string.whole()
    made = string.blank(checked_size(width, 1), max(string.shift, shift_for(fill)))
    made.fill(0, before, fill)
    made.fill(made.put(before, string, 0, string.length), width, fill)
    return made.source


@string_method()
def ljust(self: AnyString, width: int, fillchar: Value | None = None, /) -> Value:
    return _padded(self, width, 0, _fill_character(self, fillchar, b"ljust"))


@string_method()
def rjust(self: AnyString, width: int, fillchar: Value | None = None, /) -> Value:
    return _padded(self, width, width - self.length, _fill_character(self, fillchar, b"rjust"))


@string_method()
def center(self: AnyString, width: int, fillchar: Value | None = None, /) -> Value:
    spare = width - self.length
    before = spare // 2 + (spare & width & 1)
    return _padded(self, width, before, _fill_character(self, fillchar, b"center"))


@string_method()
def zfill(self: AnyString, width: int, /) -> Value:
    zeros = width - self.length
    made = _padded(self, width, zeros, ord("0"))
    if width > self.length > 0 and self.at(0) in (ord("+"), ord("-")):
        string_of(made).fill(zeros, zeros + 1, ord("0"))
        string_of(made).fill(0, 1, self.at(0))
    return made


@string_method()
def expandtabs(self: AnyString, /, tabsize: int = 8) -> Value:
    writer, line_start = local(Writer), 0
    for index in range(self.length):
        character = self.at(index)
        if character != ord("\t"):
            writer.add_character(character)
        elif tabsize > 0:
            writer.add_repeated(ord(" "), tabsize - (writer.length - line_start) % tabsize)
        if character in (ord("\n"), ord("\r")):
            line_start = writer.length
    return self.written(writer)
