"""The sets of characters that a pattern names, such as `[^a-z\\d]`."""

from __future__ import annotations

from collections import defaultdict
from enum import IntEnum
from typing import Annotated

from ipupyc.lower.subset import Inline, Ptr, Tail, i32, inline, size_of, table, u8

from ...image.natives import constructor
from ...image.types import builtin_type
from ...memory.heap import checked_size, new
from ...objects.int import index_of
from ...objects.text.unicode import ALPHANUMERIC, DECIMAL, SPACE, Case, is_in_class, simple_case
from ...objects.tuple import Tuple
from ...objects.type import Type
from ...values import Object


class Folding(IntEnum):
    """Which letters match whatever their case."""

    NO_FOLDING = 0
    ASCII_FOLDING = 1
    UNICODE_FOLDING = 2


def _irregular_pairs() -> list[int]:
    """Letters that match when case is ignored, though neither is a case of the other."""
    families = defaultdict(list)
    for letter in map(chr, range(0x10000)):
        if letter.islower() or letter.istitle():
            families[letter.lower()[0].upper()].append(letter)
    pairs = sorted(
        (ord(letter), ord(other))
        for family in families.values()
        for letter in family
        for other in family
        if other not in (letter, letter.lower(), letter.upper())
    )
    return [number for pair in pairs for number in pair] + [2**31 - 1]


_IRREGULAR_PAIRS: Ptr[i32] = table(i32, _irregular_pairs(), "irregular cases")


def is_word(character: int, is_unicode: bool) -> bool:
    return character == ord("_") or is_in_class(character, ALPHANUMERIC, is_unicode)


def folded(character: int, folding: int) -> int:
    if folding == Folding.NO_FOLDING or (folding == Folding.ASCII_FOLDING and character >= 0x80):
        return character
    return simple_case(character, Case.LOWER)


def _is_in_named_class(character: int, letter: int, is_unicode: bool) -> bool:
    if letter | 0x20 == ord("w"):
        is_member = is_word(character, is_unicode)
    else:
        is_member = is_in_class(
            character, DECIMAL if letter | 0x20 == ord("d") else SPACE, is_unicode
        )
    return is_member == (letter >= ord("a"))


@builtin_type("_regex.CharacterSet")
class CharacterSet(Object):
    narrow: Annotated[Ptr[u8], Inline(32)]  # The answers for the first 256 characters.
    is_negated: bool
    is_unicode: bool
    folding: u8
    length: i32
    bounds: Tail[i32]  # Pairs: the ends of a range, or -1 and the letter of a class such as \\d.

    @inline
    def has(self, character: int) -> bool:
        if character < 0x100:
            return self.narrow[character >> 3] >> (character & 7) & 1 != 0
        return self.lists_any_case(character) != self.is_negated

    def _lists(self, character: int, with_classes: bool = False) -> bool:
        for index in range(0, self.length - 1, 2):
            low, high = self.bounds[index], self.bounds[index + 1]
            if low >= 0:
                if low <= character <= high:
                    return True
            elif with_classes and _is_in_named_class(character, high, self.is_unicode):
                return True
        return False

    def lists_any_case(self, character: int) -> bool:
        if self._lists(character, with_classes=True):
            return True
        is_ascii_only = self.folding == Folding.ASCII_FOLDING
        if self.folding == Folding.NO_FOLDING or (is_ascii_only and character >= 0x80):
            return False
        pair = _IRREGULAR_PAIRS
        while pair[0] <= character and not is_ascii_only:
            if pair[0] == character and self._lists(pair[1]):
                return True
            pair += 2
        lower, upper = simple_case(character, Case.LOWER), simple_case(character, Case.UPPER)
        return self._lists(lower) or self._lists(upper)


@constructor(CharacterSet)
def set_new(
    type: Type, bounds: Tuple, is_negated: bool, is_unicode: bool, folding: int, /
) -> CharacterSet:
    made = new(CharacterSet, checked_size(bounds.length, size_of(i32)))
    made.is_negated, made.is_unicode, made.folding = is_negated, is_unicode, folding
    made.length = bounds.length
    for index in range(bounds.length):
        made.bounds[index] = index_of(bounds.items[index])
    for character in range(0x100):
        is_member = made.lists_any_case(character) != is_negated
        made.narrow[character >> 3] |= is_member << (character & 7)
    return made
