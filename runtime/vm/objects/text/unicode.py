"""The classes and case mappings of characters, from tables that the host's `str` fills in.

    _BLOCKS[character >> 7] --> 128 entries of _NUMBERS --> one of a few hundred _RECORDS

Equal blocks and equal records are stored once. A mapping is a distance, so that a whole alphabet
shares a record. Bytes have the classes of ASCII, and none beyond it.
"""

from __future__ import annotations

import unicodedata
from enum import IntEnum
from typing import Annotated

from ipupyc.lower.subset import Embedded, Inline, Ptr, Struct, i8, i32, inline, table, u16

from ..writer import Writer

LAST_CHARACTER = 0x10FFFF

ALPHA, DECIMAL, DIGIT, NUMERIC, SPACE, LOWER, UPPER, TITLE = (1 << bit for bit in range(8))
PRINTABLE, NAME_START, NAME_PART, LINE_BREAK, CASE_IGNORABLE = (1 << bit for bit in range(8, 13))
ALPHANUMERIC = ALPHA | DECIMAL | DIGIT | NUMERIC
CASED = LOWER | UPPER | TITLE

_BLOCK_BITS = 7
_PLANES_IN_USE = 0, 1, 2, 3, 14
_EXPANDS = 1 << 21  # A mapping from here up is a place in _EXPANSIONS, whose runs end in 0.


class Case(IntEnum):
    LOWER = 0
    UPPER = 1
    TITLE = 2
    FOLDED = 3


class _Record(Struct):
    mappings: Annotated[Ptr[i32], Inline(len(Case))]
    classes: u16
    decimal: i8


def _classes(letter: str) -> int:
    # Only a sigma's form shows which characters the case mappings look through.
    is_ignorable = f"1{letter}Σ".lower()[-1] != f"A{letter}Σ".lower()[-1]
    return (
        ALPHA * letter.isalpha()
        | DECIMAL * letter.isdecimal()
        | DIGIT * letter.isdigit()
        | NUMERIC * letter.isnumeric()
        | SPACE * letter.isspace()
        | LOWER * letter.islower()
        | UPPER * letter.isupper()
        | TITLE * (letter.istitle() and not letter.isupper())
        | PRINTABLE * letter.isprintable()
        | NAME_START * letter.isidentifier()
        | NAME_PART * ("a" + letter).isidentifier()
        | LINE_BREAK * (letter.splitlines() == [""])
        | CASE_IGNORABLE * is_ignorable
    )


def _byte_classes(byte: bytes) -> int:
    classes = _classes(byte.decode()) if byte.isascii() else 0
    is_break = byte in b"\r\n"
    return classes & ~(SPACE | LINE_BREAK) | SPACE * byte.isspace() | LINE_BREAK * is_break


class _Tables:
    def __init__(self) -> None:
        self.expansions: list[int] = []
        self.records: dict[tuple[int, ...], int] = {(0, -1, 0, 0, 0, 0): 0}
        self.blocks: dict[tuple[int, ...], int] = {(0,) * (1 << _BLOCK_BITS): 0}
        self.index = [
            self._block(start) if start >> 16 in _PLANES_IN_USE else 0
            for start in range(0, LAST_CHARACTER, 1 << _BLOCK_BITS)
        ]

    def _block(self, start: int) -> int:
        letters = map(chr, range(start, start + (1 << _BLOCK_BITS)))
        return self.blocks.setdefault(tuple(map(self._record, letters)), len(self.blocks))

    def _record(self, letter: str) -> int:
        if unicodedata.category(letter) in ("Cn", "Co", "Cs"):
            return 0
        classes, mappings = _classes(letter), [0] * len(Case)
        if classes & CASED:
            forms = letter.lower(), letter.upper(), letter.title(), letter.casefold()
            mappings = [self._mapping(letter, form) for form in forms]
        record = classes, unicodedata.decimal(letter, -1), *mappings
        return self.records.setdefault(record, len(self.records))

    def _mapping(self, letter: str, form: str) -> int:
        if len(form) == 1:
            return ord(form) - ord(letter)
        self.expansions += [*map(ord, form), 0]
        return _EXPANDS + len(self.expansions) - len(form) - 1


_tables = _Tables()
_BLOCKS: Ptr[u16] = table(u16, _tables.index, "unicode blocks")
_NUMBERS: Ptr[u16] = table(u16, [n for block in _tables.blocks for n in block], "unicode numbers")
_RECORDS: Ptr[_Record] = table(
    Embedded[_Record],
    [{"classes": r[0], "decimal": r[1], "mappings": r[2:]} for r in _tables.records],
    "unicode records",
)
_EXPANSIONS: Ptr[i32] = table(i32, _tables.expansions, "unicode expansions")
_NARROW_CLASSES: Ptr[u16] = table(
    u16, [*(_byte_classes(bytes([n])) for n in range(256)), *(_classes(chr(n)) for n in range(256))]
)


def _record_of(character: int) -> _Record:
    start = _BLOCKS[character >> _BLOCK_BITS] << _BLOCK_BITS
    return _RECORDS[_NUMBERS[start + character % (1 << _BLOCK_BITS)]]


@inline
def is_in_class(character: int, classes: int, is_unicode: bool = True) -> bool:
    """Whether a character is in any of the classes."""
    if character < 0x100:
        return _NARROW_CLASSES[character + (is_unicode << 8)] & classes != 0
    return is_unicode and _record_of(character).classes & classes != 0


def decimal_value(character: int) -> int:
    """What a decimal digit of any script stands for; -1 for any other character."""
    return _record_of(character).decimal


def simple_case(character: int, case: int) -> int:
    """A character in another case, or else itself if it would become several."""
    mapping = _record_of(character).mappings[case]
    return character + mapping if mapping < _EXPANDS else character


def add_in_case(writer: Writer, character: int, case: int) -> None:
    mapping = _record_of(character).mappings[case]
    if mapping < _EXPANDS:
        writer.add_character(character + mapping)
        return
    while _EXPANSIONS[mapping - _EXPANDS]:
        writer.add_character(_EXPANSIONS[mapping - _EXPANDS])
        mapping += 1
