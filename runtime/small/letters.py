"""Messages that need no record of what they share: numbers, strings, and flat lists and tuples.

All tiles run one image, so a kind of value that none of them sends never has to be read.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    Struct,
    i64,
    load_unaligned,
    local,
    size_of,
    static,
    u8,
    u64,
    variable,
    view,
)
from ipupyc.protocol import ANY_TILE, Op
from ipupyc.protocol.metal import Request
from ipupyc.protocol.packing import Tag

from ..array import packing, unpacking
from ..array.buffers import Buffer
from ..metal import messages
from ..metal.answers import items_of_answer, value_of_answer
from ..metal.standing_in import replaces
from ..metal.window import ask
from ..vm.objects.int import Int
from ..vm.objects.list import List, new_list
from ..vm.objects.numbers.big import new_big
from ..vm.objects.singletons import FALSE, NONE, TRUE
from ..vm.objects.str import Str, new_str
from ..vm.objects.tuple import Tuple, new_tuple
from ..vm.port import copy_bytes
from ..vm.tile import tile
from ..vm.values import Value, is_exactly, make_float, small_int
from .verdicts import needs_whole_interpreter, on_any_tile


class Kinds(Struct):
    """Which kinds of value this tile has sent."""

    ints: bool
    big_ints: bool
    floats: bool
    none: bool
    bools: bool
    strs: bool
    lists: bool
    tuples: bool


_WHOLES, _ITEMS = variable(Kinds), variable(Kinds)
_INTS = static(Kinds, ints=True, big_ints=True)


class Cursor(Struct):
    position: Ptr[u8]

    def take(self, size_bytes: int) -> Ptr[u8]:
        self.position += size_bytes
        return self.position - size_bytes  # type: ignore[no-any-return]

    def number(self) -> i64:
        number, shift = u64(0), 0
        while True:
            byte = self.take(1)[0]
            number |= u64(byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return i64(number)

    def string(self, number: int) -> Str:
        made = new_str(number >> 2, number & 3)
        size_bytes = number >> 2 << (number & 3)
        copy_bytes(made.own, self.take(size_bytes), size_bytes)
        return made

    def value(self, sent: Kinds) -> Value:
        tag, number = self.take(1)[0], self.number()
        if tag == Tag.INT and on_any_tile(sent.ints):
            return small_int(number >> 1 ^ -(number & 1))
        if tag == Tag.FLOAT and on_any_tile(sent.floats):
            return make_float(load_unaligned(float, self.take(8)))
        if tag == Tag.BIG and on_any_tile(sent.big_ints):
            big = new_big(number >> 1, number & 1 != 0)
            size_bytes = big.length * size_of(u64)
            copy_bytes(view(Ptr[u8], big.digits), self.take(size_bytes), size_bytes)
            return big
        if tag == Tag.STR and on_any_tile(sent.strs):
            return self.string(int(number))
        if tag == Tag.LIST and on_any_tile(sent.lists):
            made = new_list(int(number))
            self._fill(made.items, made.length)
            return made
        if tag == Tag.TUPLE and on_any_tile(sent.tuples):
            fixed = new_tuple(int(number))
            self._fill(fixed.items, fixed.length)
            return fixed
        if number and on_any_tile(sent.bools):
            return TRUE if number == 2 else FALSE
        assert on_any_tile(sent.none)
        return NONE

    def _fill(self, items: Ptr[Value], count: int) -> None:
        for index in range(count):
            items[index] = self.value(_ITEMS)


@replaces(unpacking.unpack)
def _unpack(data: Ptr[u8], size_bytes: int) -> Value:
    cursor = local(Cursor)
    cursor.position = data
    return cursor.value(_WHOLES)


def take_int() -> Value:
    """What the host has answered with."""
    cursor = local(Cursor)
    with items_of_answer() as item:
        cursor.position = item.data
        return cursor.value(_INTS)


def take_float() -> float:
    with items_of_answer() as item:
        return load_unaligned(float, item.data + 2)


def take_string() -> Str:
    cursor = local(Cursor)
    with items_of_answer() as item:
        cursor.position = item.data + 1
        return cursor.string(int(cursor.number()))


def take_arguments() -> List:
    ask(Request.ARGUMENTS)
    cursor = local(Cursor)
    with items_of_answer() as item:
        cursor.position = item.data + 1
        made = new_list(int(cursor.number()))
        for index in range(made.length):
            cursor.take(1)
            made.items[index] = cursor.string(int(cursor.number()))
        return made


@replaces(packing.pack)
def _pack(value: Value, buffer: Buffer, sent: Kinds = _WHOLES) -> None:
    if not value.is_object:
        if value.is_small:
            sent.ints = True
        else:
            sent.floats = True
        packing.pack_number(value, buffer)
    elif value is NONE:
        sent.none = True
        packing._write_head(buffer, Tag.CONSTANT, 0)
    elif value is TRUE or value is FALSE:
        sent.bools = True
        packing._write_head(buffer, Tag.CONSTANT, 1 + (value is TRUE))
    elif is_exactly(value, Int):
        sent.big_ints = packing._write_flat(cast(Int, value), buffer)
    elif is_exactly(value, Str):
        sent.strs = packing._write_flat(cast(Str, value), buffer)
    elif sent is _WHOLES and is_exactly(value, List):
        sent.lists = True
        _pack_all(Tag.LIST, cast(List, value).items, cast(List, value).length, buffer)
    elif sent is _WHOLES and is_exactly(value, Tuple):
        sent.tuples = True
        _pack_all(Tag.TUPLE, cast(Tuple, value).items, cast(Tuple, value).length, buffer)
    else:
        needs_whole_interpreter(b"this may send more than numbers, strings and flat sequences")


def _pack_all(tag: int, items: Ptr[Value], count: int, buffer: Buffer) -> None:
    packing._write_head(buffer, tag, count)
    for index in range(count):
        if cast("Value | None", item := items[index]) is not None:
            _pack(item, buffer, _ITEMS)


@replaces(messages._reduce_in_two_rounds)
def _reduce_in_two_rounds(op: Value, number: int, kind: int, root: int) -> Value:
    """An exception in the fold ends the run, so the second round only ever carries a result."""
    if tile.id == 0:
        messages._contribute(messages._fold(op, number))
    messages._wait(kind, root, Op.FOLDED)
    result = value_of_answer()
    return result if root == ANY_TILE or root == tile.id else NONE
