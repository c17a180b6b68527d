"""Strings as sequences: length, subscripts, iteration, `+`, `*`, comparison and repr."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, inline, local, table, u8

from ...image.natives import method
from ...image.types import builtin_type
from ...memory.heap import checked_size, new
from ...port import compare_bytes
from ...protocols.comparing import Relation, comparisons, relates
from ...protocols.iteration import iterator_itself
from ...protocols.showing import add_escape
from ...protocols.specials import find_special
from ...values import Object, Value, small_int
from ..buffers import is_buffer
from ..bytes import Bytes
from ..elements import ByteArray
from ..int import has_index
from ..memoryview import MemoryView
from ..singletons import NOT_IMPLEMENTED, make_bool
from ..slice import Selection, Slice, checked_index, repeat_count, subscript_of
from ..str import Str, store_character, str_of_character
from ..words import first_difference
from ..writer import Writer
from .strings import AnyString, String, string_method, string_of
from .unicode import PRINTABLE

_CONTROL_LETTERS: Ptr[u8] = table(u8, b"tnvfr")  # For the characters from 9 on.


@string_method("__len__")
def string_length(self: AnyString, /) -> int:
    return self.length


def _selected(string: String, chosen: Selection) -> Value:
    if chosen.step == 1:
        return string.part(chosen.start, chosen.start + chosen.count)
    made = string.blank(chosen.count, string.shift)
    if string.shift == 0:
        for number in range(chosen.count):
            made.data[number] = string.data[chosen.start + number * chosen.step]
        return made.source
    for number in range(chosen.count):
        character = string.at(chosen.start + number * chosen.step)
        store_character(made.data, made.shift, number, character)
    return made.finished()


@method(Str, "__getitem__")
def str_item(self: Str, key: Value, /) -> Value:
    if isinstance(key, Slice):
        return _selected(string_of(self), key.bounds().select(self.length))
    if not has_index(key):
        raise TypeError(f"string indices must be integers, not '{key.type.name}'")
    index = checked_index(subscript_of(key, b"string"), self.length, b"string")
    return str_of_character(self.at(index))


@method(Bytes, "__getitem__")
def bytes_item(self: Bytes, key: Value, /) -> Value:
    if isinstance(key, Slice):
        return _selected(string_of(self), key.bounds().select(self.length))
    return small_int(self.data[checked_index(subscript_of(key, b"byte"), self.length, b"")])


@method(ByteArray, "__getitem__")
def bytearray_item(self: ByteArray, key: Value, /) -> Value:
    if isinstance(key, Slice):
        bounds = key.bounds()
        return _selected(string_of(self), bounds.select(self.length))
    index = checked_index(subscript_of(key, b"bytearray"), self.length, b"bytearray")
    return small_int(self.data[index])


@builtin_type("str_iterator")
class StrIterator(Object):
    source: Str
    index: int


@builtin_type("bytes_iterator")
class BytesIterator(Object):
    source: Bytes
    index: int


method(StrIterator, "__iter__")(iterator_itself)
method(BytesIterator, "__iter__")(iterator_itself)


@method(Str, "__iter__")
def str_iterate(self: Str, /) -> StrIterator:
    made = new(StrIterator)
    made.source = self
    return made


@method(StrIterator, "__next__")
def str_next(self: StrIterator, /) -> Value | None:
    if self.index == self.source.length:
        return None
    self.index += 1
    return str_of_character(self.source.at(self.index - 1))


@method(StrIterator, "__length_hint__")
def str_remaining(self: StrIterator, /) -> int:
    return self.source.length - self.index


@method(Bytes, "__iter__")
def bytes_iterate(self: Bytes, /) -> BytesIterator:
    made = new(BytesIterator)
    made.source = self
    return made


@method(BytesIterator, "__next__")
def bytes_next(self: BytesIterator, /) -> Value | None:
    if self.index == self.source.length:
        return None
    self.index += 1
    return small_int(self.source.data[self.index - 1])


@method(BytesIterator, "__length_hint__")
def bytes_remaining(self: BytesIterator, /) -> int:
    return self.source.length - self.index


def can_take_over_addition(value: Value) -> bool:
    """Whether an operand deserves its `__radd__` before a sequence gives its own complaint."""
    return not value.type.is_builtin and find_special(value, "__radd__") is not None


@string_method("__add__")
def concatenate(self: AnyString, other: Value, /) -> Value:
    if not (isinstance(other, Str) if self.is_unicode else is_buffer(other)):
        if self.is_unicode or can_take_over_addition(other):
            return NOT_IMPLEMENTED
        raise TypeError(f"can't concat {other.type.name} to {self.source.type.name}")
    second = string_of(other)
    if second.length == 0:
        return self.whole()
    made = self.blank(self.length + second.length, max(self.shift, second.shift))
    made.put(made.put(0, self, 0, self.length), second, 0, second.length)
    return made.source


@string_method("__mul__", "__rmul__")
def repeat(self: AnyString, times: Value, /) -> Value:
    if (count := repeat_count(times)) < 0:
        return NOT_IMPLEMENTED
    if count <= 1 or self.length == 0:
        return self.part(0, self.length if count else 0)
    made = self.blank(checked_size(count, self.length), self.shift)
    written = made.put(0, self, 0, self.length)
    while written < made.length:
        written = made.put(written, made, 0, min(written, made.length - written))
    return made.source


@inline
def compare_narrow(left: Str, right: Str) -> int:
    """As `compare_strings`, for two of one byte a character."""
    common = min(left.length, right.length)
    index = first_difference(left.data, right.data, common)
    return left.data[index] - right.data[index] if index < common else left.length - right.length


def compare_strings(left: String, right: String) -> int:
    """Negative, zero or positive, as the left one comes first, with, or after the right one."""
    common = min(left.length, right.length)
    if left.shift == 0 and right.shift == 0:
        if order := compare_bytes(left.data, right.data, common):
            return order
    else:
        for index in range(common):
            if order := left.at(index) - right.at(index):
                return order
    return left.length - right.length


def _related(left: Value, right: Value, relation: Relation) -> Value:
    return make_bool(relates(compare_strings(string_of(left), string_of(right)), 0, relation))


@comparisons(Str)
def compare_str(self: Value, other: Value, relation: Relation) -> Value:
    if isinstance(self, Str) and isinstance(other, Str):
        return _related(self, other, relation)
    return NOT_IMPLEMENTED


@comparisons(Bytes)
def compare_bytes_objects(self: Value, other: Value, relation: Relation) -> Value:
    if isinstance(self, Bytes) and isinstance(other, Bytes):
        return _related(self, other, relation)
    return NOT_IMPLEMENTED


@comparisons(ByteArray)
def compare_bytearray(self: Value, other: Value, relation: Relation) -> Value:
    if isinstance(other, MemoryView) and not other.is_contiguous:
        return NOT_IMPLEMENTED
    if isinstance(self, ByteArray) and is_buffer(other):
        return _related(self, other, relation)
    return NOT_IMPLEMENTED


def _quote_for(string: String) -> int:
    has_single = False
    for index in range(string.length):
        if string.at(index) == ord('"'):
            return ord("'")
        has_single |= string.at(index) == ord("'")
    return ord('"') if has_single else ord("'")


@string_method("__repr__")
def string_repr(self: AnyString, /) -> str:
    writer, quote = local(Writer), _quote_for(self)
    is_bytearray = isinstance(self.source, ByteArray)
    if not self.is_unicode:
        writer.add_character(ord("b"))
    writer.add_character(quote)
    written = 0
    for index in range(self.length):
        character = self.at(index)
        is_special = character in (quote, ord("\\")) or (is_bytearray and character == ord("'"))
        if not is_special and self.has_class(index, PRINTABLE):
            continue
        self.add_to(writer, written, index)
        written = index + 1
        if is_special or character in (ord("\t"), ord("\n"), ord("\r")):
            writer.add_character(ord("\\"))
            writer.add_character(character if is_special else _CONTROL_LETTERS[character - 9])
        else:
            add_escape(writer, character)
    self.add_to(writer, written, self.length)
    writer.add_character(quote)
    shown = writer.finish()
    return f"{self.source.type.name}({shown})" if is_bytearray else cast(str, shown)
