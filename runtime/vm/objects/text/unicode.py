"""The classes and case mappings of characters, from tables that the host's `str` fills in.

    BLOCKS[character >> 7] --> 128 entries of NUMBERS --> one of a few hundred RECORDS

Equal blocks and equal records are stored once. A mapping is a distance, so that a whole alphabet
shares a record. Bytes have the classes of ASCII, and none beyond it.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Annotated, Any

from ipupyc.lower.subset import Embedded, Inline, Ptr, Struct, i8, i32, inline, later, table, u16

from ..writer import Writer

LAST_CHARACTER = 0x10FFFF

ALPHA, DECIMAL, DIGIT, NUMERIC, SPACE, LOWER, UPPER, TITLE = (1 << bit for bit in range(8))
PRINTABLE, NAME_START, NAME_PART, LINE_BREAK, CASE_IGNORABLE = (1 << bit for bit in range(8, 13))
ALPHANUMERIC = ALPHA | DECIMAL | DIGIT | NUMERIC
CASED = LOWER | UPPER | TITLE

BLOCK_BITS = 7
_PLANES_IN_USE = 0, 1, 2, 3, 14
_EXPANDS = 1 << 21  # A mapping from here up is a place in EXPANSIONS, whose runs end in 0.


class Case(IntEnum):
    LOWER = 0
    UPPER = 1
    TITLE = 2
    FOLDED = 3


class Record(Struct):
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


class Tables:
    def __init__(self, limit: int = LAST_CHARACTER) -> None:
        self.expansions: list[int] = []
        self.records: dict[tuple[int, ...], int] = {(0, -1, 0, 0, 0, 0): 0}
        self.blocks: dict[tuple[int, ...], int] = {(0,) * (1 << BLOCK_BITS): 0}
        self.index = [
            self._block(start) if start >> 16 in _PLANES_IN_USE else 0
            for start in range(0, limit, 1 << BLOCK_BITS)
        ]

    def _block(self, start: int) -> int:
        letters = map(chr, range(start, start + (1 << BLOCK_BITS)))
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

    def rows(self) -> list[dict[str, object]]:
        return [{"classes": r[0], "decimal": r[1], "mappings": r[2:]} for r in self.records]


def _table(element: Any, name: str, content: Callable[[Tables], object]) -> Any:
    """Filling the tables takes a second, which a build that never reads them is spared."""
    return table(element, later(lambda _: content(_tables())), f"unicode {name}")


_tables = cache(Tables)
BLOCKS: Ptr[u16] = _table(u16, "blocks", lambda made: made.index)
NUMBERS: Ptr[u16] = _table(u16, "numbers", lambda made: [n for row in made.blocks for n in row])
RECORDS: Ptr[Record] = _table(Embedded[Record], "records", Tables.rows)
EXPANSIONS: Ptr[i32] = _table(i32, "expansions", lambda made: made.expansions)
_NARROW_CLASSES: Ptr[u16] = table(
    u16, [*(_byte_classes(bytes([n])) for n in range(256)), *(_classes(chr(n)) for n in range(256))]
)


def record_of(character: int) -> Record:
    start = BLOCKS[character >> BLOCK_BITS] << BLOCK_BITS
    return RECORDS[NUMBERS[start + character % (1 << BLOCK_BITS)]]


def expansion_at(index: int) -> int:
    return EXPANSIONS[index]


@inline
def is_in_class(character: int, classes: int, is_unicode: bool = True) -> bool:
    """Whether a character is in any of the classes."""
    if character < 0x100:
        return _NARROW_CLASSES[character + (is_unicode << 8)] & classes != 0
    return is_unicode and record_of(character).classes & classes != 0


def decimal_value(character: int) -> int:
    """What a decimal digit of any script stands for; -1 for any other character."""
    return record_of(character).decimal


def simple_case(character: int, case: int) -> int:
    """A character in another case, or else itself if it would become several."""
    mapping = record_of(character).mappings[case]
    return character + mapping if mapping < _EXPANDS else character


def add_in_case(writer: Writer, character: int, case: int) -> None:
    mapping = record_of(character).mappings[case]
    if mapping < _EXPANDS:
        writer.add_character(character + mapping)
        return
    while part := expansion_at(mapping - _EXPANDS):
        writer.add_character(part)
        mapping += 1
