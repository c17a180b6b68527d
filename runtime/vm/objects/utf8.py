"""UTF-8, one character at a time. Surrogates pass like any other code point."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, u8

LONGEST_CHARACTER_BYTES = 4


def decode_character(data: Ptr[u8], available: int) -> tuple[int, int]:
    """The first character and its size; or -1, and how many bytes are a valid beginning (or 1)."""
    first = data[0]
    if first < 0x80:
        return first, 1
    if not 0xC2 <= first <= 0xF4:
        return -1, 1
    size = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    character = first & 0x7F >> size
    # The second byte's range is what rules out overlong forms, and anything past U+10FFFF.
    low = 0xA0 if first == 0xE0 else 0x90 if first == 0xF0 else 0x80
    high = 0x8F if first == 0xF4 else 0xBF
    for index in range(1, size):
        if index == available or not low <= data[index] <= high:
            return -1, index
        character = character << 6 | data[index] & 0x3F
        low, high = 0x80, 0xBF
    return character, size


def encode_character(target: Ptr[u8], character: int) -> int:
    """Write a character, and say how many bytes it took."""
    if character < 0x80:
        target[0] = character
        return 1
    size = 2 if character < 0x800 else 3 if character < 0x10000 else 4
    for index in range(size - 1, 0, -1):
        target[index] = 0x80 | character & 0x3F
        character >>= 6
    target[0] = 0xFF00 >> size | character
    return size


def is_surrogate(character: int) -> bool:
    return 0xD800 <= character <= 0xDFFF


def start_of_character(text: Ptr[u8], offset: int) -> int:
    """Step back over UTF-8's continuation bytes, of which a character has up to three."""
    earliest = max(offset - 3, 0)
    while offset > earliest and text[offset] & 0xC0 == 0x80:
        offset -= 1
    return offset
