"""Finds one string in another, and the methods that are built on that."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, count_ones, inline, noinline, trailing_zeros, u8, u32, u64

from ...memory.heap import checked_size
from ...port import find_byte
from ...values import Value
from ..buffers import is_buffer
from ..int import clamped_index_of, has_index
from ..slice import FARTHEST, Start, Stop, clamp_bound
from ..str import LATIN_1, Str
from ..tuple import Tuple
from ..words import ONES, index_of_byte, word_at, zero_bytes
from .strings import AnyString, String, string_method, string_of

_ROLL = 0x0100_0193
_FREE_COMPARISONS = 1024


@inline
def find_forward(string: String, wanted: String, start: int, stop: int) -> int:
    """The first place between two indexes where the wanted string stands, or -1."""
    if wanted.length == 1 and string.is_unicode and string.shift | wanted.shift == 0:
        return find_character(string.data, wanted.data[0], start, stop)
    return _find_forward(string, wanted, start, stop)


def find_character(data: Ptr[u8], character: int, start: int, stop: int) -> int:
    """In a str of one byte a character."""
    index = start + index_of_byte(data + start, character, stop - start)
    return index if index < stop else -1


@noinline
def _find_forward(string: String, wanted: String, start: int, stop: int) -> int:
    last = stop - wanted.length
    if start > last or wanted.shift > string.shift:
        return -1
    if wanted.length == 0:
        return start
    # Leaping from one likely place to the next is fastest, until the false starts add up.
    at, compared = start, 0
    while compared < _FREE_COMPARISONS + 16 * (at - start):
        if (at := _likely_place(string, wanted, at, last)) > last:
            return -1
        if wanted.length == 1 or string.has_at(at, wanted):
            return at
        at, compared = at + 1, compared + wanted.length
    return _find_by_hash(string, wanted, at, last + 1 - at, 1)


@inline
def _likely_place(string: String, wanted: String, at: int, last: int) -> int:
    """No earlier place has the wanted string's first and last characters. May be beyond `last`."""
    first, final, span = wanted.at(0), wanted.at(wanted.length - 1), wanted.length - 1
    if not string.is_unicode:
        found = find_byte(string.data + at, first, last + 1 - at)
        return last + 1 if found is None else int(found - string.data)
    while at <= last and string.shift == 0:
        starts, ends = word_at(string.data + at), word_at(string.data + at + span)
        if matches := zero_bytes(starts ^ u64(first) * ONES | ends ^ u64(final) * ONES):
            return at + int(trailing_zeros(matches) >> 3)
        at += 8
    while at <= last and (string.at(at) != first or string.at(at + span) != final):
        at += 1
    return at


def find_backward(string: String, wanted: String, start: int, stop: int) -> int:
    """The last such place, or -1."""
    last = stop - wanted.length
    if start > last or wanted.shift > string.shift:
        return -1
    return _find_by_hash(string, wanted, last, last + 1 - start, -1) if wanted.length else last


def _find_by_hash(string: String, wanted: String, at: int, places: int, step: int) -> int:
    """Try some places, in either direction, with a hash that rolls along (Rabin and Karp)."""
    if places <= 0:
        return -1
    trailing = 0 if step > 0 else wanted.length - 1  # The end of the window that is left behind.
    target, window, weight = u32(0), u32(0), u32(1)
    for count in range(wanted.length):
        target = target * _ROLL + u32(wanted.at(trailing + count * step))
        window = window * _ROLL + u32(string.at(at + trailing + count * step))
        weight *= _ROLL
    while window != target or not string.has_at(at, wanted):
        places -= 1
        if places == 0:
            return -1
        leaving, coming = string.at(at + trailing), string.at(at + trailing + wanted.length * step)
        window = window * _ROLL + u32(coming) - u32(leaving) * weight
        at += step
    return at


def count_between(string: String, wanted: String, start: int, stop: int, most: int) -> int:
    count = 0
    if wanted.length == 1 and string.shift | wanted.shift == 0:
        return min(_count_of_byte(string.data, wanted.data[0], start, stop), most)
    while count < most and (start := find_forward(string, wanted, start, stop)) >= 0:
        count += 1
        start += max(wanted.length, 1)
    return count


def _count_of_byte(data: Ptr[u8], byte: int, start: int, stop: int) -> int:
    count = 0
    while start + 8 <= stop:
        count += int(count_ones(zero_bytes(word_at(data + start) ^ u64(byte) * ONES)))
        start += 8
    for index in range(start, stop):
        count += data[index] == byte
    return count


def _sought(string: String, value: Value) -> String:
    """Among bytes, one may also look for a byte by its number."""
    if string.is_unicode or is_buffer(value):
        return string.argument(value)
    if not has_index(value):
        raise TypeError(f"argument should be integer or bytes-like object, not '{value.type.name}'")
    return string_of(LATIN_1[byte_of(value)])


def byte_of(value: Value, is_for_bytes: bool = False) -> int:
    number, _ = clamped_index_of(value)
    if not 0 <= number < 256:
        subject = "bytes" if is_for_bytes else "byte"
        raise ValueError(f"{subject} must be in range(0, 256)")
    return int(number)


def _between(string: String, start: int, stop: int) -> tuple[int, int]:
    """A start beyond the end stays there, so that not even an empty string is found."""
    first = start if start > string.length else clamp_bound(start, string.length)
    return first, clamp_bound(stop, string.length)


def _found(string: String, index: int) -> int:
    if index < 0:
        subject = "substring" if string.is_unicode else "subsection"
        raise ValueError(f"{subject} not found")
    return index


@string_method()
def find(self: AnyString, sub: Value, start: Start = 0, end: Stop = FARTHEST, /) -> int:
    return find_forward(self, _sought(self, sub), *_between(self, start, end))


@string_method()
def rfind(self: AnyString, sub: Value, start: Start = 0, end: Stop = FARTHEST, /) -> int:
    return find_backward(self, _sought(self, sub), *_between(self, start, end))


@string_method()
def index(self: AnyString, sub: Value, start: Start = 0, end: Stop = FARTHEST, /) -> int:
    return _found(self, find(self, sub, start, end))


@string_method()
def rindex(self: AnyString, sub: Value, start: Start = 0, end: Stop = FARTHEST, /) -> int:
    return _found(self, rfind(self, sub, start, end))


@string_method()
def count(self: AnyString, sub: Value, start: Start = 0, end: Stop = FARTHEST, /) -> int:
    first, stop = _between(self, start, end)
    return count_between(self, _sought(self, sub), first, stop, FARTHEST)


@string_method("__contains__")
def string_contains(self: AnyString, sub: Value, /) -> bool:
    if self.is_unicode and not isinstance(sub, Str):
        raise TypeError(f"'in <string>' requires string as left operand, not {sub.type.name}")
    wanted = _sought(self, sub) if not self.is_unicode and has_index(sub) else self.argument(sub)
    return find_forward(self, wanted, 0, self.length) >= 0


def _has_affix(string: String, affix: String, start: int, stop: int, at_end: bool) -> bool:
    if stop - affix.length < start:
        return False
    return string.has_at(stop - affix.length if at_end else start, affix)


def _has_any_affix(string: String, affixes: Value, start: int, stop: int, at_end: bool) -> bool:
    name = "endswith" if at_end else "startswith"
    start, stop = _between(string, start, stop)
    if isinstance(affixes, Tuple):
        for affix in affixes:
            if string.is_unicode and not isinstance(affix, Str):
                raise TypeError(f"tuple for {name} must only contain str, not {affix.type.name}")
            if _has_affix(string, string.argument(affix), start, stop, at_end):
                return True
        return False
    if not (isinstance(affixes, Str) if string.is_unicode else is_buffer(affixes)):
        kind, found = "str" if string.is_unicode else "bytes", affixes.type.name
        raise TypeError(f"{name} first arg must be {kind} or a tuple of {kind}, not {found}")
    return _has_affix(string, string_of(affixes), start, stop, at_end)


@string_method()
def startswith(self: AnyString, prefix: Value, start: Start = 0, end: Stop = FARTHEST, /) -> bool:
    return _has_any_affix(self, prefix, start, end, at_end=False)


@string_method()
def endswith(self: AnyString, suffix: Value, start: Start = 0, end: Stop = FARTHEST, /) -> bool:
    return _has_any_affix(self, suffix, start, end, at_end=True)


@string_method()
def removeprefix(self: AnyString, prefix: Value, /) -> Value:
    affix = self.argument(prefix, b"removeprefix() argument ")
    is_there = _has_affix(self, affix, 0, self.length, at_end=False)
    return self.part(affix.length if is_there else 0, self.length)


@string_method()
def removesuffix(self: AnyString, suffix: Value, /) -> Value:
    affix = self.argument(suffix, b"removesuffix() argument ")
    is_there = _has_affix(self, affix, 0, self.length, at_end=True)
    return self.part(0, self.length - affix.length if is_there else self.length)


@string_method()
def replace(self: AnyString, old: Value, new: Value, count: int = -1, /) -> Value:
    before = self.argument(old, b"replace() argument 1 ")
    after = self.argument(new, b"replace() argument 2 ")
    count = count_between(self, before, 0, self.length, FARTHEST if count < 0 else count)
    if count == 0:
        return self.whole()
    length = self.length - count * before.length + checked_size(count, after.length)
    made, written, done = self.blank(length, max(self.shift, after.shift)), 0, 0
    for number in range(count):
        found = find_forward(self, before, done, self.length) if before.length else number
        written = made.put(made.put(written, self, done, found), after, 0, after.length)
        done = found + before.length
    made.put(written, self, done, self.length)
    return made.finished()
