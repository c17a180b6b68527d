"""Sees a str, a bytes and a bytearray alike, so that one method can serve all three."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, NoReturn, TypeVar, cast

from ipupyc.lower.subset import Ptr, Record, cold, inline, likely, noinline, u8, u64

from ...image.natives import Converter, method
from ...port import compare_bytes, fill_bytes
from ...values import Value, is_exactly
from ..buffers import view_of
from ..bytes import Bytes, bytes_from, new_blank_bytes
from ..elements import ByteArray, bytearray_from, new_bytearray
from ..singletons import NONE
from ..str import Str, copy_characters, load_character, new_str, shift_for, store_character, text
from ..words import PADDING_BYTES, TOP_BITS, are_same, copy_padded, word_at
from ..writer import Writer
from .unicode import is_in_class

F = TypeVar("F", bound=Callable[..., Any])


class String(Record):
    """A run of characters, and the object whose type the results of its methods take."""

    source: Value
    data: Ptr[u8]
    length: int
    shift: int
    is_unicode: bool

    @inline
    def at(self, index: int) -> int:
        return load_character(self.data, self.shift, index)

    @inline
    def has_class(self, index: int, classes: int) -> bool:
        return is_in_class(self.at(index), classes, self.is_unicode)

    @inline
    def address_of(self, index: int) -> Ptr[u8]:
        return self.data + (index << self.shift)

    def has_at(self, index: int, other: String) -> bool:
        """Whether the other string, for which there is room, stands at this place."""
        if self.shift == other.shift:
            if self.is_unicode and other.is_unicode:
                return are_same(self.address_of(index), other.data, other.length << self.shift)
            return (
                compare_bytes(self.address_of(index), other.data, other.length << self.shift) == 0
            )
        for offset in range(other.length):
            if self.at(index + offset) != other.at(offset):
                return False
        return True

    def is_ascii(self) -> bool:
        bits, whole = u64(0), self.length & -8
        for index in range(0, whole, 8):
            bits |= word_at(self.data + index)
        for index in range(whole, self.length):
            bits |= u64(self.data[index])
        return self.shift == 0 and bits & TOP_BITS == 0

    @inline
    def argument(self, value: Value, subject: bytes = b"") -> String:
        """What a method works with: a str for a str, and any buffer for the others."""
        if not self.is_unicode:
            return bytes_string_of(value)
        if not isinstance(value, Str):
            _not_str(value, subject)
        return string_of(value)

    def part(self, start: int, stop: int) -> Value:
        """The characters between two valid indexes, as an object of the source's built-in type."""
        if likely(self.is_unicode and stop - start < self.length):
            return cast(Str, self.source).slice(start, stop)
        return self._any_part(start, stop)

    @noinline
    def _any_part(self, start: int, stop: int) -> Value:
        source, is_whole = self.source, stop - start == self.length
        if is_whole and (is_exactly(source, Str) or is_exactly(source, Bytes)):
            return source
        if self.is_unicode:
            return cast(Str, source).slice(start, stop)
        if isinstance(source, ByteArray):
            return bytearray_from(self.data + start, stop - start)
        return bytes_from(self.data + start, stop - start)

    def whole(self) -> Value:
        return self.part(0, self.length)

    # To make a result, fill in a `blank` and call its `finished`, or else use a Writer.

    def blank(self, length: int, shift: int = 0) -> String:
        if self.is_unicode:
            return string_of(new_str(length, shift))
        if isinstance(self.source, ByteArray):
            return string_of(new_bytearray(length))
        return string_of(new_blank_bytes(length))

    def put(self, index: int, other: String, start: int, stop: int) -> int:
        """Copy in a part of another string, and give the index after it."""
        source, is_narrow = other.address_of(start), self.shift | other.shift == 0
        # A result is filled from left to right, so whatever is written too far is written again.
        if other.is_unicode and is_narrow and stop - start <= PADDING_BYTES <= self.length - index:
            copy_padded(self.data + index, source)
        else:
            copy_characters(self.address_of(index), self.shift, source, other.shift, stop - start)
        return index + stop - start

    def fill(self, start: int, stop: int, character: int) -> None:
        if self.shift == 0:
            fill_bytes(self.data + start, character, stop - start)
            return
        for index in range(start, stop):
            store_character(self.data, self.shift, index, character)

    def finished(self) -> Value:
        """The object, or a narrower copy of a str that turned out not to need its width."""
        if self.shift == 0:
            return self.source
        for index in range(self.length):
            if shift_for(self.at(index)) == self.shift:
                return self.source
        return cast(Str, self.source).slice(0, self.length)

    def written(self, writer: Writer) -> Value:
        if self.is_unicode:
            return writer.finish()
        if isinstance(self.source, ByteArray):
            return bytearray_from(writer.data, writer.length)
        return bytes_from(writer.data, writer.length)

    def add_to(self, writer: Writer, start: int, stop: int) -> None:
        if self.is_unicode:
            writer.add_slice(cast(Str, self.source), start, stop)
        else:
            writer.add_latin_1(self.data + start, stop - start)


@cold
def _not_str(value: Value, subject: bytes) -> NoReturn:
    raise TypeError(
        f"{subject!s}must be str, not {described(value) if subject[0] else value.type.name}"
    )


def string_of(value: Value) -> String:
    """A str, or any buffer."""
    if isinstance(value, Str):
        return String(value, value.data, value.length, value.shift, True)
    return bytes_string_of(value)


def described(argument: Value) -> Str:
    """What the complaint about a function's argument calls it."""
    return text("None") if argument is NONE else argument.type.name


def bytes_string_of(value: Value) -> String:
    buffer = view_of(value)
    return String(value, buffer.data, buffer.length, 0, False)


AnyString = Annotated[String, Converter(string_of, is_shared=True)]


def string_method(*names: str) -> Callable[[F], F]:
    """A method of str, bytes and bytearray, whose `self` is an AnyString."""
    return _method_of((Str, Bytes, ByteArray), names)


def bytes_method(*names: str) -> Callable[[F], F]:
    """A method of bytes and bytearray, whose `self` is an AnyString."""
    return _method_of((Bytes, ByteArray), names)


def _method_of(owners: tuple[type, ...], names: tuple[str, ...]) -> Callable[[F], F]:
    def declare(function: F) -> F:
        for owner in owners:
            method(owner, *names)(function)
        return function

    return declare
