"""The module `_unicode_data`: the host's character tables, for the parser's names and escapes.

They are in the image, and cost a tile nothing. Each has the count of its entries, their offsets in
the order of their keys, and then the entries in UTF-8: a key, a NUL, its value and a NUL.
"""

from __future__ import annotations

import struct
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate

from ipupyc.lower.subset import Ptr, later, load_unaligned, local, table, u8, u32

from ..image.natives import BuiltinModule, function
from ..objects.str import Str, text
from ..objects.writer import Writer, str_from_utf8

_HANGUL = range(0xAC00, 0xD7A4)  # These syllables are taken apart by arithmetic.

unicode_data = BuiltinModule("_unicode_data")


def word_at(place: Ptr[u8]) -> int:
    return int(load_unaligned(u32, place))


def _text_at(place: Ptr[u8], room: Writer) -> Str:
    while byte := word_at(place + room.length) & 0xFF:
        room.add_character(byte)
    return str_from_utf8(room.data, room.length)


def _order(first: Str, second: Str) -> int:
    for index in range(min(first.length, second.length)):
        if first.at(index) != second.at(index):
            return first.at(index) - second.at(index)
    return first.length - second.length


def _search(entries: Ptr[u8], key: Str) -> Str:
    low, high = 0, word_at(entries)
    while low < high:
        middle, room = (low + high) // 2, local(Writer)
        entry = entries + word_at(entries + 4 * (middle + 1))
        order = _order(key, _text_at(entry, room))
        if order == 0:
            return _text_at(entry + room.length + 1, local(Writer))
        low, high = (low, middle) if order < 0 else (middle + 1, high)
    return text("")


def _laid_out(mapping: dict[str, str]) -> bytes:
    rows = [f"{key}\0{mapping[key]}\0".encode() for key in sorted(mapping)]
    offsets = accumulate(map(len, rows[:-1]), initial=4 * (len(rows) + 1))
    return b"".join([struct.pack(f"<{len(rows) + 1}I", len(rows), *offsets), *rows, bytes(4)])


def _declare(name: str, mapping: Callable[[], dict[str, str]]) -> None:
    """A function that gives a key's value, or else an empty string."""
    entries: Ptr[u8] = table(u8, later(lambda _: _laid_out(mapping())), f"unicode {name}")

    @function(unicode_data, name)
    def look_up(key: Str, /) -> Str:
        return _search(entries, key)


@cache
def _letters() -> list[str]:
    return [chr(code) for code in (*range(1, _HANGUL.start), *range(0xF900, 0x2FA1E))]


def _decompositions(form: str) -> dict[str, str]:
    letters = filter(unicodedata.decomposition, _letters())
    pairs = ((letter, unicodedata.normalize(form, letter)) for letter in letters)  # type: ignore[arg-type]
    return {letter: parts for letter, parts in pairs if parts != letter}


def _compositions() -> dict[str, str]:
    found = {}
    for letter in filter(unicodedata.decomposition, _letters()):
        codes = unicodedata.decomposition(letter).split()
        if codes[0][0] != "<" and unicodedata.is_normalized("NFC", letter):
            found["".join(chr(int(code, 16)) for code in codes)] = letter
    return found


def _names() -> dict[str, str]:
    named = {unicodedata.name(letter, ""): letter for letter in _letters()}
    return {n: c for n, c in named.items() if n and not n.startswith("CJK UNIFIED IDEOGRAPH-")}


_declare("canonical", partial(_decompositions, "NFD"))
_declare("compatible", partial(_decompositions, "NFKD"))
_declare("composed", _compositions)
_declare("combining", lambda: {c: str(n) for c in _letters() if (n := unicodedata.combining(c))})
_declare("named", _names)
