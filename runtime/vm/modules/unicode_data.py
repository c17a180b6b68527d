"""The module `_unicode_data`: the host's character tables, for the parser's names and escapes.

Each is one text in the image, so it costs a tile nothing. An entry is a NUL, a key and its value.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

from ..image.natives import BuiltinModule

_HANGUL = range(0xAC00, 0xD7A4)  # These syllables are taken apart by arithmetic.
_LETTERS = [chr(code) for code in (*range(1, _HANGUL.start), *range(0xF900, 0x2FA1E))]
_DECOMPOSABLE = [letter for letter in _LETTERS if unicodedata.decomposition(letter)]


def _table(entries: Iterable[str]) -> str:
    return "\0" + "\0".join(entries) + "\0"


def _decompositions(form: str) -> str:
    pairs = ((letter, unicodedata.normalize(form, letter)) for letter in _DECOMPOSABLE)  # type: ignore[arg-type]
    return _table(letter + parts for letter, parts in pairs if parts != letter)


def _compositions() -> Iterable[str]:
    for letter in _DECOMPOSABLE:
        codes = unicodedata.decomposition(letter).split()
        if codes[0][0] != "<" and unicodedata.is_normalized("NFC", letter):
            yield "".join(chr(int(code, 16)) for code in codes) + letter


def _names() -> Iterable[str]:
    """Codes are in hex, since one wide character would make this table four times as large."""
    for letter in _LETTERS:
        name = unicodedata.name(letter, "")
        if name and not name.startswith("CJK UNIFIED IDEOGRAPH-"):
            yield f"{name};{ord(letter):x}"


BuiltinModule("_unicode_data").add(
    CANONICAL=_decompositions("NFD"),
    COMPATIBLE=_decompositions("NFKD"),
    COMPOSITIONS=_table(_compositions()),
    COMBINING=_table(
        f"{c}{unicodedata.combining(c)}" for c in _LETTERS if unicodedata.combining(c)
    ),
    NAMES=_table(_names()),
)
