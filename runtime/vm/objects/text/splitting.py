"""The methods that take strings apart, trim them, and join them."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, i64, inline, trailing_zeros, u8

from ...memory.heap import checked_size
from ...port import copy_bytes
from ...protocols.iteration import is_iterable
from ...values import Value, is_exactly
from ..buffers import is_buffer
from ..list import List, list_of, new_list
from ..singletons import NONE
from ..str import Str, new_str
from ..tuple import Tuple, make_tuple
from ..words import ONES, PADDING_BYTES, TOP_BITS, copy_padded, word_at
from .searching import find_backward, find_forward
from .strings import AnyString, String, string_method, string_of
from .unicode import LINE_BREAK, SPACE

_USUAL_PARTS = 15


def _separator(string: String, value: Value) -> String:
    separator = string.argument(value)
    if separator.length == 0:
        raise ValueError("empty separator")
    return separator


def _split_separator(string: String, value: Value) -> String:
    if string.is_unicode and not isinstance(value, Str):
        raise TypeError(f"must be str or None, not {value.type.name}")
    return _separator(string, value)


@inline
def _skip_forward(string: String, at: int, is_space: bool) -> int:
    while at < string.length and string.has_class(at, SPACE) == is_space:
        at += 1
    return at


def _skip_backward(string: String, at: int, is_space: bool) -> int:
    while at > 0 and string.has_class(at - 1, SPACE) == is_space:
        at -= 1
    return at


@inline
def _end_of_word(string: String, at: int) -> int:
    """A narrow str is searched eight characters at a time, for any that might be a space."""
    while string.is_unicode and string.shift == 0 and at < string.length:
        word = word_at(string.data + at)
        if suspects := (word - (ord(" ") + 1) * ONES | word) & TOP_BITS:
            at += int(trailing_zeros(suspects) >> 3)
            break
        at += 8
    return _skip_forward(string, min(at, string.length), is_space=False)


@string_method()
def split(self: AnyString, /, sep: Value = NONE, maxsplit: int = -1) -> List:
    parts, start = new_list(), 0
    parts.reserve(min(2 + self.length // 4, _USUAL_PARTS))
    if sep is NONE:
        while (start := _skip_forward(self, start, is_space=True)) < self.length:
            is_last = parts.length == maxsplit
            stop = self.length if is_last else _end_of_word(self, start)
            parts.append(self.part(start, stop))
            start = stop
        return parts
    separator = _split_separator(self, sep)
    while parts.length != maxsplit:
        if (stop := find_forward(self, separator, start, self.length)) < 0:
            break
        parts.append(self.part(start, stop))
        start = stop + separator.length
    parts.append(self.part(start, self.length))
    return parts


@string_method()
def rsplit(self: AnyString, /, sep: Value = NONE, maxsplit: int = -1) -> List:
    parts, stop = new_list(), self.length
    if sep is NONE:
        while stop := _skip_backward(self, stop, is_space=True):
            start = 0 if parts.length == maxsplit else _skip_backward(self, stop, is_space=False)
            parts.append(self.part(start, stop))
            stop = start
    else:
        separator = _split_separator(self, sep)
        while parts.length != maxsplit and (start := find_backward(self, separator, 0, stop)) >= 0:
            parts.append(self.part(start + separator.length, stop))
            stop = start
        parts.append(self.part(0, stop))
    for low in range(parts.length // 2):
        high = parts.length - 1 - low
        parts.items[low], parts.items[high] = parts.items[high], parts.items[low]
    return parts


@string_method()
def splitlines(self: AnyString, /, keepends: int = 0) -> List:
    lines, start = new_list(), 0
    while start < self.length:
        stop = start
        while stop < self.length and not self.has_class(stop, LINE_BREAK):
            stop += 1
        following = min(stop + 1, self.length)
        if following < self.length and self.at(stop) == ord("\r"):
            following += self.at(following) == ord("\n")
        lines.append(self.part(start, following if keepends else stop))
        start = following
    return lines


def _thirds(string: String, start: int, stop: int) -> Tuple:
    return make_tuple(
        string.part(0, start), string.part(start, stop), string.part(stop, string.length)
    )


@string_method()
def partition(self: AnyString, sep: Value, /) -> Tuple:
    separator = _separator(self, sep)
    if (start := find_forward(self, separator, 0, self.length)) < 0:
        return _thirds(self, self.length, self.length)
    return _thirds(self, start, start + separator.length)


@string_method()
def rpartition(self: AnyString, sep: Value, /) -> Tuple:
    separator = _separator(self, sep)
    if (start := find_backward(self, separator, 0, self.length)) < 0:
        return _thirds(self, 0, 0)
    return _thirds(self, start, start + separator.length)


@inline
def _is_unwanted(string: String, index: int, characters: Value) -> bool:
    if characters is NONE:
        return string.has_class(index, SPACE)
    return _has_character(string_of(characters), string.at(index))


def _has_character(string: String, character: int) -> bool:
    for index in range(string.length):
        if string.at(index) == character:
            return True
    return False


def _strip(string: String, characters: Value, at_start: bool, at_end: bool) -> Value:
    if characters is not NONE:
        if string.is_unicode and not isinstance(characters, Str):
            side = "" if at_start and at_end else "l" if at_start else "r"
            raise TypeError(f"{side}strip arg must be None or str")
        string.argument(characters)
    start, stop = 0, string.length
    while at_start and start < stop and _is_unwanted(string, start, characters):
        start += 1
    while at_end and start < stop and _is_unwanted(string, stop - 1, characters):
        stop -= 1
    return string.part(start, stop)


@string_method()
def strip(self: AnyString, chars: Value = NONE, /) -> Value:
    return _strip(self, chars, at_start=True, at_end=True)


@string_method()
def lstrip(self: AnyString, chars: Value = NONE, /) -> Value:
    return _strip(self, chars, at_start=True, at_end=False)


@string_method()
def rstrip(self: AnyString, chars: Value = NONE, /) -> Value:
    return _strip(self, chars, at_start=False, at_end=True)


@string_method()
def join(self: AnyString, iterable: Value, /) -> Value:
    if not is_iterable(iterable):
        raise TypeError("can only join an iterable")
    items = cast(List, iterable) if is_exactly(iterable, List) else list_of(iterable)
    if self.is_unicode and self.shift == 0 and (joined := _join_narrow(self, items)) is not None:
        return joined
    length, shift = 0, self.shift if items.length > 1 else 0
    for index in range(items.length):
        item = items.items[index]
        if not (isinstance(item, Str) if self.is_unicode else is_buffer(item)):
            kind = "str instance" if self.is_unicode else "a bytes-like object"
            raise TypeError(f"sequence item {index}: expected {kind}, {item.type.name} found")
        piece = string_of(item)
        length = checked_size(length + piece.length, 1) + (self.length if index else 0)
        shift = max(shift, piece.shift)
    made, written = self.blank(length, shift), 0
    for index in range(items.length):
        piece = string_of(items.items[index])
        if index and self.length:
            written = made.put(written, self, 0, self.length)
        written = made.put(written, piece, 0, piece.length)
    return made.source


def _join_narrow(separator: String, items: List) -> Str | None:
    """None unless there are items, and each is a str of one byte a character."""
    length = i64(-separator.length)
    for item in items:
        if not is_exactly(item, Str) or cast(Str, item).shift:
            return None
        length += separator.length + cast(Str, item).length
    if items.length <= 1:
        return cast(Str, items.items[0]) if items.length else None
    made = new_str(checked_size(length, 1), 0)
    place, end = made.own, made.own + made.length
    for index in range(items.length):
        if index and separator.length:
            place = _put(place, end, separator.data, separator.length)
        piece = cast(Str, items.items[index])
        place = _put(place, end, piece.data, piece.length)
    return made


@inline
def _put(place: Ptr[u8], end: Ptr[u8], data: Ptr[u8], count: int) -> Ptr[u8]:
    if count == 1:
        place[0] = data[0]
    elif count <= PADDING_BYTES <= end - place:
        copy_padded(place, data)
    else:
        copy_bytes(place, data, count)
    return place + count
