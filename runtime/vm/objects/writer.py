"""Builds a string piece by piece, and gives the systems subset its f-strings."""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.lower.calls import PLACEHOLDER
from ipupyc.lower.subset import (
    Inline,
    Ptr,
    Struct,
    hook,
    i64,
    inline,
    leading_zeros,
    likely,
    local,
    noinline,
    stack,
    table,
    u8,
    u64,
    unlikely,
)

from ..memory.heap import checked_size, new_bytes
from ..port import terminated_length
from ..protocols.showing import repr_of, str_of
from ..values import Value
from .str import (
    Str,
    copy_characters,
    load_character,
    new_str,
    shift_for,
    short_str,
    store_character,
    str_of_character,
    text,
)
from .utf8 import decode_character
from .words import PADDING_BYTES, copy_padded

_INLINE_BYTES = 96
_POWERS_OF_TEN: Ptr[u64] = table(u64, [10**power for power in range(20)])


class Writer(Struct):
    """Get one with `local(Writer)`. A short string costs no allocation until `finish`."""

    data: Ptr[u8]
    length: int
    capacity: int  # In characters of the current width.
    shift: int
    first_bytes: Annotated[Ptr[u8], Inline(_INLINE_BYTES)]

    @inline
    def reserve(self, count: int, shift: int) -> None:
        """Make room for more characters, of which at least one will need the given width."""
        if unlikely(count > self.capacity - self.length or shift > self.shift):
            self._grow(count, max(shift, self.shift))

    @noinline
    def _grow(self, count: int, shift: int) -> None:
        needed = self.length + checked_size(count, 1)
        if self.length == 0 and needed <= _INLINE_BYTES >> shift:
            self.data, self.capacity = self.first_bytes, _INLINE_BYTES >> shift
        else:
            self.capacity = needed + self.length // 2 + 16
            data = new_bytes(checked_size(self.capacity, 1 << shift))
            copy_characters(data, shift, self.data, self.shift, self.length)
            self.data = data
        self.shift = shift

    def add_character(self, character: int) -> None:
        if likely(i64(character) >> (8 << self.shift) == 0 and self.length < self.capacity):
            store_character(self.data, self.shift, self.length, character)
            self.length += 1
        else:
            self._add_many(character, 1)

    @inline
    def add_repeated(self, character: int, count: int) -> None:
        if count > 0:
            self._add_many(character, count)

    @noinline
    def _add_many(self, character: int, count: int) -> None:
        self.reserve(count, shift_for(character))
        for index in range(self.length, self.length + count):
            store_character(self.data, self.shift, index, character)
        self.length += count

    def add(self, string: Str) -> None:
        self._add_padded(string.data, string.shift, string.length)

    @inline
    def _add_padded(self, data: Ptr[u8], shift: int, count: int) -> None:
        if self.capacity == 0:
            self.data, self.capacity = self.first_bytes, _INLINE_BYTES
        if likely(
            shift | self.shift == 0 and count <= PADDING_BYTES <= self.capacity - self.length
        ):
            copy_padded(self.data + self.length, data)
            self.length += count
        else:
            self._add_characters(data, shift, count)

    def add_slice(self, string: Str, start: int, stop: int) -> None:
        if string.shift == 0:
            self._add_padded(string.data + start, 0, max(stop - start, 0))
            return
        for index in range(start, stop):
            self.add_character(string.at(index))

    def add_latin_1(self, data: Ptr[u8], count: int) -> None:
        self._add_characters(data, 0, count)

    @noinline
    def _add_characters(self, data: Ptr[u8], shift: int, count: int) -> None:
        if count > 0:
            self.reserve(count, shift)
            copy_characters(self.data + (self.length << self.shift), self.shift, data, shift, count)
            self.length += count

    def add_utf8(self, data: Ptr[u8], count: int) -> None:
        """Add text that is meant to be UTF-8. Any byte that is not becomes U+FFFD."""
        end = data + count
        while data < end:
            character, size = decode_character(data, end - data)
            self.add_character(0xFFFD if character < 0 else character)
            data += size

    def add_unsigned(self, number: u64, base: int = 10, least_digits: int = 1) -> None:
        if base == 10 and self.shift == 0:
            count = max(decimal_length(number), least_digits)
            self.reserve(count, 0)
            _write_decimal(self.data + self.length, number, count)
            self.length += count
        else:
            self._add_in_base(number, base, least_digits)

    @noinline
    def _add_in_base(self, number: u64, base: int, least_digits: int) -> None:
        digits, start = stack(u8, 64), 64
        while number or 64 - start < least_digits:
            start -= 1
            digit = int(number % u64(base))
            digits[start] = digit + (ord("0") if digit < 10 else ord("a") - 10)
            number //= u64(base)
        self.add_latin_1(digits + start, 64 - start)

    def add_integer(self, number: i64) -> None:
        if number < 0:
            self.add_character(ord("-"))
        self.add_unsigned(u64(abs(number)))

    def finish(self) -> Str:
        if self.length <= 1:
            return (
                str_of_character(load_character(self.data, self.shift, 0))
                if self.length
                else text("")
            )
        if self.shift == 0 and self.length <= PADDING_BYTES:
            return short_str(self.data, self.length)
        made = new_str(self.length, self.shift)
        copy_characters(made.data, self.shift, self.data, self.shift, self.length)
        return made


@inline
def decimal_length(number: u64) -> int:
    guess = int(64 - leading_zeros(number | 1)) * 1233 >> 12  # 1233 / 4096 is just below log10(2).
    return guess + ((number | 1) >= _POWERS_OF_TEN[guess])


@inline
def _write_decimal(place: Ptr[u8], number: u64, count: int) -> None:
    for index in range(count - 1, -1, -1):
        place[index], number = ord("0") + int(number % 10), number // 10


def decimal_str(number: i64) -> Str:
    if 0 <= number < 10:
        return str_of_character(ord("0") + int(number))
    is_negative, count = int(number < 0), decimal_length(u64(abs(number)))
    made = new_str(is_negative + count, 0)
    made.own[0] = ord("-")
    _write_decimal(made.own + is_negative, u64(abs(number)), count)
    return made


def str_from_utf8(data: Ptr[u8], count: int) -> Str:
    writer = local(Writer)
    writer.add_utf8(data, count)
    return writer.finish()


@hook("format")
def fill_template(template: Ptr[u8], words: Ptr[u64]) -> Str:
    writer, start = local(Writer), template
    while template[0]:
        if template[0] == ord(PLACEHOLDER):
            writer.add_utf8(start, template - start)
            _add_word(writer, template[1], words[0])
            words += 1
            start = template = template + 2
        else:
            template += 1
    writer.add_utf8(start, template - start)
    return writer.finish()


def _add_word(writer: Writer, letter: int, word: u64) -> None:
    if letter == ord("s"):
        writer.add(str_of(cast(Value, word)))
    elif letter == ord("r"):
        writer.add(repr_of(cast(Value, word)))
    elif letter == ord("b"):
        writer.add_utf8(cast(Ptr[u8], word), terminated_length(cast(Ptr[u8], word)))
    elif letter == ord("c"):
        writer.add_character(int(word))
    elif letter == ord("d"):
        writer.add_integer(i64(word))
    else:
        writer.add_unsigned(word, 16, 1 if letter == ord("x") else letter - ord("0"))
