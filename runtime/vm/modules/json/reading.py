"""Reads strict JSON into plain values."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Struct, i64, inline, local

from ...image.natives import function
from ...objects.dict import Dict, new_dict
from ...objects.list import new_list
from ...objects.numbers.parsing import parse_float, parse_int
from ...objects.singletons import FALSE, NONE, TRUE
from ...objects.str import Str, text
from ...objects.tuple import make_tuple
from ...objects.writer import Writer
from ...tile import nested, poll
from ...values import Value, make_float, small_int
from . import json

ESCAPES = tuple(zip('"\\bfnrt', '"\\\b\f\n\r\t', strict=True))  # The letter, and what it means.
_SMALL_DIGITS = 14


class _Reader(Struct):
    source: Str
    at: int
    keys: Dict  # Equal keys share one string.

    @inline
    def peek(self) -> int:
        return self.source.at(self.at) if self.at < self.source.length else -1

    def next_mark(self) -> int:
        """Go on to the next character that is not a space, and give that."""
        while (mark := self.peek()) in (ord(" "), ord("\n"), ord("\r"), ord("\t")):
            self.at += 1
        return mark

    def take(self, wanted: int) -> bool:
        is_there = self.next_mark() == wanted
        self.at += is_there
        return is_there

    def value(self) -> Value | None:
        mark = self.peek()
        if mark == ord('"'):
            return self.string()
        if mark == ord("[") or mark == ord("{"):
            poll()
            self.at += 1
            with nested(b"while decoding a JSON document"):
                made = self.array() if mark == ord("[") else self.object()
            return made
        for word, meaning in ("null", NONE), ("true", TRUE), ("false", FALSE):
            if mark == ord(word[0]):
                return meaning if self.spells(text(word)) else None
        return self.number()

    def spells(self, word: Str) -> bool:
        for character in word.characters():
            if self.peek() != character:
                return False
            self.at += 1
        return True

    def array(self) -> Value | None:
        made = new_list()
        while not self.take(ord("]")):
            if made.length and not self.take(ord(",")):
                return None
            self.next_mark()
            if (item := self.value()) is None:
                return None
            made.append(item)
        return made

    def object(self) -> Value | None:
        made = new_dict()
        while not self.take(ord("}")):
            if (made.length and not self.take(ord(","))) or self.next_mark() != ord('"'):
                return None
            if (key := self.string()) is None or not self.take(ord(":")):
                return None
            self.next_mark()
            if (item := self.value()) is None:
                return None
            if (known := self.keys.get_name(key)) is None:
                self.keys.add(key, key.hash(), key)
            made.set(key if known is None else known, item)
        return made

    def skip_plain(self) -> int:
        """Go on to a string's next quote, backslash or control character, and give that."""
        source, at = self.source, self.at
        while at < source.length and source.at(at) >= ord(" "):
            if source.at(at) in (ord('"'), ord("\\")):
                break
            at += 1
        self.at = at
        return self.peek()

    def string(self) -> Str | None:
        self.at = start = self.at + 1
        if self.skip_plain() != ord('"'):
            return self.escaped_string(start)
        self.at += 1
        return self.source.slice(start, self.at - 1)

    def escaped_string(self, start: int) -> Str | None:
        writer = local(Writer)
        while True:
            mark = self.skip_plain()
            writer.add_slice(self.source, start, self.at)
            self.at += 1
            if mark == ord('"'):
                return writer.finish()
            if mark != ord("\\") or (character := self.escape()) < 0:
                return None
            writer.add_character(character)
            start = self.at

    def escape(self) -> int:
        """What the text after a backslash stands for, or -1. So it is for half a surrogate pair."""
        letter = self.peek()
        for written, meaning in (*ESCAPES, ("/", "/")):
            if letter == ord(written):
                self.at += 1
                return ord(meaning)
        high = self.code_unit()
        if not 0xD800 <= high < 0xDC00:
            return high
        if not self.spells(text("\\")) or not 0xDC00 <= (low := self.code_unit()) < 0xE000:
            return -1
        return 0x10000 + (high - 0xD800 << 10) + low - 0xDC00

    def code_unit(self) -> int:
        unit = 0
        if not self.spells(text("u")):
            return -1
        for _ in range(4):
            digit, letter = self.peek() - ord("0"), (self.peek() | 0x20) - ord("a")
            if not (0 <= digit < 10 or 0 <= letter < 6):
                return -1
            unit = unit * 16 + (digit if digit < 10 else letter + 10)
            self.at += 1
        return unit

    def digits(self) -> tuple[i64, int]:
        """Their value, if they are few, and their count."""
        start, number = self.at, i64(0)
        while ord("0") <= (digit := self.peek()) <= ord("9"):
            number = number * 10 + (digit - ord("0"))
            self.at += 1
        return number, self.at - start

    def number(self) -> Value | None:
        start, is_negative = self.at, self.spells(text("-"))
        begins_with_zero = self.peek() == ord("0")
        number, count = self.digits()
        if count == 0 or (begins_with_zero and count > 1):
            return None
        whole_end = self.at
        if self.spells(text(".")) and self.digits()[1] == 0:
            return None
        if self.peek() | 0x20 == ord("e"):
            self.at += 1
            self.at += self.peek() in (ord("+"), ord("-"))
            if self.digits()[1] == 0:
                return None
        if self.at != whole_end:
            return make_float(parse_float(self.source.slice(start, self.at)))
        if count > _SMALL_DIGITS:
            return parse_int(self.source.slice(start, self.at), 10)
        return small_int(-number if is_negative else number)


@function(json)
def read(source: Str, start: int, /) -> Value:
    """The value that begins here and the position after it, or None."""
    reader = local(_Reader)
    reader.source, reader.at, reader.keys = source, start, new_dict()
    value = reader.value() if start >= 0 else None
    return NONE if value is None else cast(Value, make_tuple(value, small_int(reader.at)))
