"""Writes values of the exact built-in types as JSON."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Struct, local, u64

from ...image.natives import function
from ...objects.containers.sorting import sorted_list
from ...objects.dict import Dict, new_dict
from ...objects.int import is_exact_int
from ...objects.list import List
from ...objects.numbers.real_conversion import is_finite
from ...objects.singletons import FALSE, NONE, TRUE
from ...objects.str import Str, text
from ...objects.text.unicode import LAST_CHARACTER
from ...objects.tuple import Tuple
from ...objects.writer import Writer
from ...protocols.showing import repr_of
from ...tile import check_native_stack, poll
from ...values import Value, is_exactly
from . import json
from .reading import ESCAPES

_DEEPEST = 100  # A cycle gets here at once, and is left for the library to name.


class _Encoder(Struct):
    writer: Embedded[Writer]
    item_separator: Str
    key_separator: Str
    margin: Str  # What begins a line at depth 0, and what each level adds to that.
    step: Str
    last_plain: int
    sorts_keys: bool

    def value(self, value: Value, depth: int) -> bool:
        if is_exactly(value, Str):
            self.string(cast(Str, value))
        elif value.is_small:
            self.writer.add_integer(value.small)
        elif is_exact_int(value) or (value.is_double and is_finite(value.double)):
            self.writer.add(repr_of(value))
        elif value is NONE or value is TRUE or value is FALSE:
            self.writer.add(text("null" if value is NONE else "true" if value is TRUE else "false"))
        else:
            poll()
            check_native_stack()
            return depth < _DEEPEST and self.container(value, depth)
        return True

    def container(self, value: Value, depth: int) -> bool:
        if is_exactly(value, Dict):
            return self.object(cast(Dict, value), depth)
        if not is_exactly(value, List) and not is_exactly(value, Tuple):
            return False
        is_first = True
        self.writer.add_character(ord("["))
        for item in value:
            self.begin_item(is_first, depth + 1)
            if not self.value(item, depth + 1):
                return False
            is_first = False
        self.close(ord("]"), is_first, depth)
        return True

    def object(self, table: Dict, depth: int) -> bool:
        self.writer.add_character(ord("{"))
        is_first = True
        for key, item in (_in_order(table) if self.sorts_keys else table).items():
            self.begin_item(is_first, depth + 1)
            if not is_exactly(key, Str) and (self.sorts_keys or not key.is_small):
                return False
            self.string(repr_of(key) if key.is_small else cast(Str, key))
            self.writer.add(self.key_separator)
            if not self.value(item, depth + 1):
                return False
            is_first = False
        self.close(ord("}"), is_first, depth)
        return True

    def begin_item(self, is_first: bool, depth: int) -> None:
        if not is_first:
            self.writer.add(self.item_separator)
        self.new_line(depth)

    def close(self, bracket: int, is_empty: bool, depth: int) -> None:
        if not is_empty:
            self.new_line(depth)
        self.writer.add_character(bracket)

    def new_line(self, depth: int) -> None:
        if self.margin.length:
            self.writer.add(self.margin)
            for _ in range(depth):
                self.writer.add(self.step)

    def string(self, string: Str) -> None:
        writer, written = self.writer, 0
        writer.add_character(ord('"'))
        for index in range(string.length):
            character = string.at(index)
            if character in (ord('"'), ord("\\")) or not ord(" ") <= character <= self.last_plain:
                writer.add_slice(string, written, index)
                self.escape(character)
                written = index + 1
        writer.add_slice(string, written, string.length)
        writer.add_character(ord('"'))

    def escape(self, character: int) -> None:
        if character >= 0x10000:
            self.escape(0xD800 + (character - 0x10000 >> 10))
            character = 0xDC00 + (character & 0x3FF)
        self.writer.add_character(ord("\\"))
        for letter, meaning in ESCAPES:
            if character == ord(meaning):
                self.writer.add_character(ord(letter))
                return
        self.writer.add_character(ord("u"))
        self.writer.add_unsigned(u64(character), 16, 4)


def _in_order(table: Dict) -> Dict:
    """A copy with its keys sorted, or the dict itself unless they are all strings."""
    for key, _ in table.items():
        if not is_exactly(key, Str):
            return table
    made = new_dict(table.length)
    for key in sorted_list(table):
        made.set(key, cast(Value, table.get(key)))
    return made


@function(json)
def write(
    value: Value,
    margin: Str,
    step: Str,
    item_separator: Str,
    key_separator: Str,
    is_ascii: bool,
    sorts_keys: bool,
    /,
) -> Value:
    """The text of a value, or None. With no margin, it is all on one line."""
    encoder = local(_Encoder)
    encoder.margin, encoder.step, encoder.sorts_keys = margin, step, sorts_keys
    encoder.item_separator, encoder.key_separator = item_separator, key_separator
    encoder.last_plain = ord("~") if is_ascii else LAST_CHARACTER
    return encoder.writer.finish() if encoder.value(value, 0) else NONE
