"""Works on short runs of bytes a word at a time, with no branch on their length.

These functions read up to `PADDING_BYTES` beyond a run, and ignore what they find there. That is
safe for anything in an arena and for the image's strings, but not for memory that was borrowed.
"""

from __future__ import annotations

from ipupyc.lower.subset import (
    Ptr,
    inline,
    likely,
    load_unaligned,
    multiply_high,
    store_unaligned,
    table,
    trailing_zeros,
    u8,
    u64,
)

from ..port import compare_bytes, find_byte

PADDING_BYTES = 16
HASH_KEYS = 0x9E37_79B9_7F4A_7C15, 0xB7E1_5162_8AED_2A6B  # The fractions of phi and of e.
ONES, TOP_BITS = 0x0101_0101_0101_0101, 0x8080_8080_8080_8080

_LOW_BITS = TOP_BITS - ONES
_MASKS: Ptr[u8] = table(u8, [0xFF] * PADDING_BYTES + [0] * PADDING_BYTES)
_LONGEST_SEARCH = 32  # The C library is faster beyond this.


@inline
def word_at(place: Ptr[u8]) -> u64:
    return load_unaligned(u64, place)


@inline
def zero_bytes(word: u64) -> u64:
    """The top bit of each byte that is zero."""
    return ~((word & _LOW_BITS) + _LOW_BITS | word) & TOP_BITS


@inline
def _two_words(data: Ptr[u8], count: int) -> tuple[u64, u64]:
    """Up to 16 bytes, and zeros for the rest."""
    mask = _MASKS + (PADDING_BYTES - count)
    return word_at(data) & word_at(mask), word_at(data + 8) & word_at(mask + 8)


@inline
def copy_padded(target: Ptr[u8], source: Ptr[u8]) -> None:
    """Copy `PADDING_BYTES`, for which the target must have room."""
    first, second = word_at(source), word_at(source + 8)
    store_unaligned(u64, target, first)
    store_unaligned(u64, target + 8, second)


@inline
def are_same(left: Ptr[u8], right: Ptr[u8], count: int) -> bool:
    if likely(count <= PADDING_BYTES):
        (first, second), (third, fourth) = _two_words(left, count), _two_words(right, count)
        return (first ^ third) | (second ^ fourth) == 0
    return compare_bytes(left, right, count) == 0


@inline
def first_difference(left: Ptr[u8], right: Ptr[u8], count: int) -> int:
    """The index of the first byte that differs; count or more if none does."""
    index = 0
    while not (different := word_at(left + index) ^ word_at(right + index)):
        index += 8
        if index >= count:
            return index
    return index + int(trailing_zeros(different) >> 3)


@inline
def index_of_byte(data: Ptr[u8], byte: int, count: int) -> int:
    """Where a byte first occurs; count or more if it does not."""
    if count > _LONGEST_SEARCH:
        place = find_byte(data, byte, count)
        return count if place is None else int(place - data)
    index = 0
    while index < count:
        if zeros := zero_bytes(word_at(data + index) ^ u64(byte) * ONES):
            return index + int(trailing_zeros(zeros) >> 3)
        index += 8
    return index


@inline
def _mixed(state: u64, first: u64, second: u64) -> u64:
    left, right = first ^ HASH_KEYS[0], second ^ HASH_KEYS[1] ^ state
    return multiply_high(left, right) ^ left * right


@inline
def hash_words(data: Ptr[u8], count: int) -> u64:
    state = u64(count) << 56
    while count > PADDING_BYTES:
        state = _mixed(state, word_at(data), word_at(data + 8))
        data, count = data + PADDING_BYTES, count - PADDING_BYTES
    return _mixed(state, *_two_words(data, count)) * HASH_KEYS[0]
