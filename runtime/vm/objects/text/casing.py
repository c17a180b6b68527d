"""The methods that test the classes of characters, and that change their case."""

from __future__ import annotations

from enum import IntEnum

from ipupyc.lower.subset import inline, local, store_unaligned, u64

from ...image.natives import method
from ...values import Value
from ..str import Str
from ..words import ONES, TOP_BITS, word_at
from ..writer import Writer
from .strings import AnyString, String, string_method
from .unicode import (
    ALPHA,
    ALPHANUMERIC,
    CASE_IGNORABLE,
    CASED,
    DECIMAL,
    DIGIT,
    LOWER,
    NAME_PART,
    NAME_START,
    NUMERIC,
    PRINTABLE,
    SPACE,
    TITLE,
    UPPER,
    Case,
    add_in_case,
)


def _all_have(string: String, classes: int) -> bool:
    for index in range(string.length):
        if not string.has_class(index, classes):
            return False
    return True


def _any_has(string: String, classes: int) -> bool:
    for index in range(string.length):
        if string.has_class(index, classes):
            return True
    return False


def _declare_test(name: str, classes: int, for_bytes_too: bool = True) -> None:
    @(string_method(name) if for_bytes_too else method(Str, name))
    def is_of_class(self: AnyString, /) -> bool:
        return self.length > 0 and _all_have(self, classes)


_declare_test("isalpha", ALPHA)
_declare_test("isalnum", ALPHANUMERIC)
_declare_test("isdigit", DIGIT)
_declare_test("isspace", SPACE)
_declare_test("isdecimal", DECIMAL, for_bytes_too=False)
_declare_test("isnumeric", NUMERIC, for_bytes_too=False)


@string_method()
def isascii(self: AnyString, /) -> bool:
    return self.is_ascii()


@method(Str)
def isprintable(self: AnyString, /) -> bool:
    return _all_have(self, PRINTABLE)


@method(Str)
def isidentifier(self: AnyString, /) -> bool:
    return self.length > 0 and self.has_class(0, NAME_START) and _all_have(self, NAME_PART)


@string_method()
def islower(self: AnyString, /) -> bool:
    return _any_has(self, LOWER) and not _any_has(self, UPPER | TITLE)


@string_method()
def isupper(self: AnyString, /) -> bool:
    return _any_has(self, UPPER) and not _any_has(self, LOWER | TITLE)


@string_method()
def istitle(self: AnyString, /) -> bool:
    is_in_word = False
    for index in range(self.length):
        if self.has_class(index, UPPER | TITLE if is_in_word else LOWER):
            return False
        is_in_word = self.has_class(index, CASED)
    return _any_has(self, CASED)


class _Style(IntEnum):
    """Ways to choose a case for each character. The others, of `Case`, take one case for all."""

    WORDS = 4
    SENTENCE = 5
    SWAPPED = 6


def _case_at(string: String, index: int, style: int) -> int:
    """The case that a style gives to a character, or -1 if it is to stay as it is."""
    if style == _Style.SWAPPED:
        if string.has_class(index, UPPER):
            return Case.LOWER
        return Case.UPPER if string.has_class(index, LOWER) else -1
    if style == _Style.WORDS:
        return Case.LOWER if index and string.has_class(index - 1, CASED) else Case.TITLE
    if style == _Style.SENTENCE:
        return Case.LOWER if index else Case.TITLE
    return style


def _has_cased_neighbour(string: String, index: int, step: int) -> bool:
    index += step
    while 0 <= index < string.length and string.has_class(index, CASE_IGNORABLE):
        index += step
    return 0 <= index < string.length and string.has_class(index, CASED)


@inline
def _ascii_in_case(character: int, case: int) -> int:
    first = ord("a") if case == Case.UPPER else ord("A")
    return character ^ int(first <= character < first + 26) << 5


@inline
def _eight_in_case(word: u64, case: int) -> u64:
    """The same for each byte, which is compared by whether a sum carries into its top bit."""
    first, low = u64(ord("a") if case == Case.UPPER else ord("A")), word & ~u64(TOP_BITS)
    from_first, past_last = low + (0x80 - first) * ONES, low + (0x80 - 26 - first) * ONES
    return word ^ (from_first & ~past_last & ~word & TOP_BITS) >> 2


def _recase(string: String, style: int) -> Value:
    if string.is_unicode and not string.is_ascii():
        return _recase_unicode(string, style)
    made = string.blank(string.length)
    if style < _Style.WORDS:
        source, target, whole = string.data, made.data, string.length & -8
        for index in range(0, whole, 8):
            store_unaligned(u64, target + index, _eight_in_case(word_at(source + index), style))
        for index in range(whole, string.length):
            target[index] = _ascii_in_case(source[index], style)
        return made.source
    for index in range(string.length):
        character = string.data[index]
        if ord("a") <= character | 0x20 <= ord("z"):
            is_small = _case_at(string, index, style) == Case.LOWER
            character = character | 0x20 if is_small else character & ~0x20
        made.data[index] = character
    return made.source


def _recase_unicode(string: String, style: int) -> Str:
    writer = local(Writer)
    writer.reserve(string.length, 0)
    for index in range(string.length):
        character = string.at(index)
        if character < 0x80 and style < _Style.WORDS:
            writer.add_character(_ascii_in_case(character, style))
            continue
        case = _case_at(string, index, style)
        if case < 0:
            writer.add_character(character)
        elif (
            character == ord("Σ")
            and case == Case.LOWER
            and _has_cased_neighbour(string, index, -1)
            and not _has_cased_neighbour(string, index, 1)
        ):
            writer.add_character(ord("ς"))
        else:
            add_in_case(writer, character, case)
    return writer.finish()


def _declare_style(name: str, style: int, for_bytes_too: bool = True) -> None:
    @(string_method(name) if for_bytes_too else method(Str, name))
    def in_style(self: AnyString, /) -> Value:
        return _recase(self, style)


_declare_style("lower", Case.LOWER)
_declare_style("upper", Case.UPPER)
_declare_style("title", _Style.WORDS)
_declare_style("capitalize", _Style.SENTENCE)
_declare_style("swapcase", _Style.SWAPPED)
_declare_style("casefold", Case.FOLDED, for_bytes_too=False)
