"""Normal forms and names of characters, from the tables in the VM's image."""

from __future__ import annotations

import _unicode_data as tables

# A Hangul syllable is a number made of a leading consonant, a vowel and perhaps a trailing one.
_SYLLABLES, _LEADING, _VOWELS, _TRAILING = 0xAC00, 0x1100, 0x1161, 0x11A7
_LEADING_COUNT, _VOWEL_COUNT, _TRAILING_COUNT = 19, 21, 28
_SYLLABLE_COUNT = _LEADING_COUNT * _VOWEL_COUNT * _TRAILING_COUNT
_IDEOGRAPH = "CJK UNIFIED IDEOGRAPH-"


def _combining_class(character: str) -> int:
    return 0 if character < "\u0300" else int(tables.combining(character) or 0)


def normalize(form: str, text: str) -> str:
    """`form` is one of NFC, NFD, NFKC and NFKD."""
    groups: list[list[str]] = [[]]  # each a starter and the marks after it
    for character in text:
        for part in _decomposed(character, form):
            if _combining_class(part) == 0:
                groups.append([])
            groups[-1].append(part)
    parts = [part for group in groups for part in sorted(group, key=_combining_class)]
    return "".join(_composed(parts) if form[-1] == "C" else parts)


def _decomposed(character: str, form: str) -> str:
    if not 0 <= (number := ord(character) - _SYLLABLES) < _SYLLABLE_COUNT:
        table = tables.compatible if "K" in form else tables.canonical
        return character if character.isascii() else table(character) or character
    number, trailing = divmod(number, _TRAILING_COUNT)
    leading, vowel = divmod(number, _VOWEL_COUNT)
    return (
        chr(_LEADING + leading) + chr(_VOWELS + vowel) + chr(_TRAILING + trailing) * (trailing > 0)
    )


def _composed(parts: list[str]) -> list[str]:
    result: list[str] = []
    starter, last_class = -1, 0
    for part in parts:
        own_class = _combining_class(part)
        is_reachable = starter >= 0 and (starter == len(result) - 1 or last_class < own_class)
        if is_reachable and (joined := _joined(result[starter], part)):
            result[starter] = joined
            continue
        if own_class == 0:
            starter = len(result)
        result.append(part)
        last_class = own_class
    return result


def _joined(first: str, second: str) -> str:
    leading, vowel = ord(first) - _LEADING, ord(second) - _VOWELS
    if 0 <= leading < _LEADING_COUNT and 0 <= vowel < _VOWEL_COUNT:
        return chr(_SYLLABLES + (leading * _VOWEL_COUNT + vowel) * _TRAILING_COUNT)
    syllable, trailing = ord(first) - _SYLLABLES, ord(second) - _TRAILING
    if 0 <= syllable < _SYLLABLE_COUNT and 0 < trailing < _TRAILING_COUNT:
        return "" if syllable % _TRAILING_COUNT else chr(ord(first) + trailing)
    return "" if second.isascii() else tables.composed(first + second)


def lookup(name: str) -> str:
    """The character with a name. Aliases and the names of Hangul syllables are not known."""
    character: str = tables.named(name.upper()) if name.isascii() else ""
    if character:
        return character
    digits = name.removeprefix(_IDEOGRAPH)
    if digits != name and len(digits) in (4, 5) and not digits.strip("0123456789ABCDEF"):
        character = chr(int(digits, 16))
        is_ideograph = "\u3400" <= character < "\ua000" or character >= "\U00020000"
        if is_ideograph and character.isalpha() and not tables.canonical(character):
            return character
    raise KeyError(f"undefined character name '{name}'")
