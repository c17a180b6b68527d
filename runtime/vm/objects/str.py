"""How strings are stored: at one, two or four bytes a character, whichever is the least that fits.

Indexing is therefore constant time, and equal strings have equal bytes. The characters follow the
header, unless the string is *spooled* (see concatenation.py): then a pointer to them does.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    Tail,
    hook,
    i32,
    inline,
    later,
    likely,
    noinline,
    table,
    u8,
    u16,
    u32,
    unlikely,
)

from ..image.types import builtin_type
from ..memory.heap import checked_size, new, new_inline
from ..port import copy_bytes
from ..values import Object
from .words import PADDING_BYTES, are_same, copy_padded, hash_words

SPOOLED = 4
HASH_POSITION, HASH_BITS = 3, 29


@hook("str")
@builtin_type("str", subclassable=True)
class Str(Object):
    """An immutable sequence of Unicode code points."""

    length: i32
    state: u32  # The hash, or 0 until it is known; then SPOOLED; then two bits for `shift`.
    own: Tail[u8]

    @property
    @inline
    def data(self) -> Ptr[u8]:
        return cast(Ptr[Ptr[u8]], self.own)[0] if unlikely(self.state & SPOOLED != 0) else self.own

    @property
    @inline
    def shift(self) -> int:
        """The base-two logarithm of the bytes in a character."""
        return int(self.state & 3)

    @inline
    def at(self, index: int) -> int:
        return load_character(self.data, self.shift, index)

    def characters(self) -> Iterator[int]:
        for index in range(self.length):
            yield self.at(index)

    @inline
    def hash(self) -> u32:
        known = self.state >> HASH_POSITION
        return known if known else self._work_out_hash()

    @noinline
    def _work_out_hash(self) -> u32:
        hashed = hash_padded(self.data, self.length << self.shift)
        self.state |= hashed << HASH_POSITION
        return hashed

    def equals(self, other: Str) -> bool:
        return self is other or self.has_text_of(other)

    @inline
    def equals_constant(self, constant: Str) -> bool:
        """For a string that is likely to be hashed, and to be this very one if it is equal."""
        if self is constant or self.length != constant.length:
            return self is constant
        own, other = self.state >> HASH_POSITION, constant.state >> HASH_POSITION
        return (own == other or own == 0 or other == 0) and self.equals(constant)

    @inline
    def has_text_of(self, other: Str) -> bool:
        if self.length != other.length or self.shift != other.shift:
            return False
        return are_same(self.data, other.data, self.length << self.shift)

    @inline
    def slice(self, start: int, stop: int) -> Str:
        """The characters between two valid indexes, as an exact str."""
        if likely(self.shift == 0 and 1 < stop - start <= PADDING_BYTES):
            return short_str(self.data + start, stop - start)
        return self._any_slice(start, stop)

    @noinline
    def _any_slice(self, start: int, stop: int) -> Str:
        if stop - start <= 1:
            return str_of_character(self.at(start)) if stop > start else text("")
        widest = 0
        for index in range(start, stop if self.shift else start):
            widest |= self.at(index)
        made = new_str(stop - start, shift_for(widest))
        source = self.data + (start << self.shift)
        copy_characters(made.data, made.shift, source, self.shift, made.length)
        return made


LATIN_1: Ptr[Str] = table(Str, later(lambda _: list(map(chr, range(256)))), "characters")


@inline
def text(literal: str) -> Str:
    """Tells mypy what the lowering knows: a string literal or an f-string is a Str."""
    return cast(Str, literal)


@inline
def hash_padded(data: Ptr[u8], count: int) -> u32:
    """Of bytes in an arena or the image. It is never zero."""
    return max(u32(hash_words(data, count) >> 64 - HASH_BITS), 1)


def hash_bytes(data: Ptr[u8], count: int) -> u32:
    """Of bytes anywhere, by FNV-1a."""
    state: u32 = 0x811C_9DC5
    for index in range(count):
        state = (state ^ u32(data[index])) * 0x0100_0193
    return state >> 2


@inline
def shift_for(widest: int) -> int:
    return 0 if widest < 0x100 else 1 if widest < 0x10000 else 2


@inline
def load_character(data: Ptr[u8], shift: int, index: int) -> int:
    if shift == 0:
        return data[index]
    return cast(Ptr[u16], data)[index] if shift == 1 else cast(Ptr[i32], data)[index]


@inline
def store_character(data: Ptr[u8], shift: int, index: int, character: int) -> None:
    if shift == 0:
        data[index] = character
    elif shift == 1:
        cast(Ptr[u16], data)[index] = character
    else:
        cast(Ptr[i32], data)[index] = character


def copy_characters(
    target: Ptr[u8], target_shift: int, source: Ptr[u8], source_shift: int, count: int
) -> None:
    if target_shift == source_shift:
        copy_bytes(target, source, count << target_shift)
        return
    if target_shift == 0 and source_shift == 1:
        for index in range(count):
            target[index] = cast(Ptr[u16], source)[index]
        return
    for index in range(count):
        store_character(target, target_shift, index, load_character(source, source_shift, index))


def new_str(length: int, shift: int) -> Str:
    """A string for the caller to fill, with at least one character that needs its width."""
    made = new(Str, checked_size(length, 1 << shift))
    made.length, made.state = length, u32(shift)
    return made


def short_str(data: Ptr[u8], length: int) -> Str:
    """From 2 to `PADDING_BYTES` characters of Latin-1, which are in an arena or the image."""
    made = new_inline(Str, PADDING_BYTES)
    made.length = length
    copy_padded(made.own, data)
    return made


@inline
def str_of_character(character: int) -> Str:
    if character < 0x100:
        return LATIN_1[character]
    made = new_str(1, shift_for(character))
    store_character(made.data, made.shift, 0, character)
    return made
