"""Writes a value in the form of `ipupyc/protocol/packing.py`, outside the tile.

Nothing recurses, so depth is limited only by memory. What is not plain data is taken apart by
`_ipupyc.packing`, which may run any of the program's code.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    i32,
    i64,
    inline,
    local,
    noinline,
    size_of,
    stack,
    store_unaligned,
    table,
    u8,
    u64,
    uint,
)
from ipupyc.protocol.packing import CODE_BITS, SHARED, Tag

from ..vm.memory.heap import new_values
from ..vm.objects.bytes import Bytes
from ..vm.objects.code import Code
from ..vm.objects.dict import Dict, new_dict
from ..vm.objects.elements import ByteArray, Elements, TypedArray
from ..vm.objects.instance import Instance, own_dict
from ..vm.objects.int import Int
from ..vm.objects.list import List, new_list
from ..vm.objects.numbers.complex import Complex
from ..vm.objects.set import AnySet, FrozenSet, Set
from ..vm.objects.shape import Shape
from ..vm.objects.singletons import ELLIPSIS, FALSE, NONE, TRUE
from ..vm.objects.str import Str, text
from ..vm.objects.tuple import Tuple, new_tuple
from ..vm.port import copy_bytes, fill_bytes
from ..vm.protocols.calling import call_library
from ..vm.values import Object, Value, is_exactly
from . import port
from .buffers import Buffer

CONSTANT_COUNT = 4
CONSTANTS: Ptr[Value] = table(Value, [NONE, FALSE, TRUE, ELLIPSIS])
FIRST_LEVELS = 8

_FIRST_SIGHTINGS = 32
_LONGEST_HEAD_BYTES = 11
_MOST_ENTRIES = 1000  # An object met so often among its own arguments will be met for ever.
_SPREAD = 0x9E37_79B9


class _Sighting(Struct):
    thing: Object | None
    entries: i32
    is_plain_class: bool  # Its instances are nothing but their attributes.
    offset_plus_one: int  # 0 until a receiver would have the object.


class _Level(Struct):
    """A value whose parts are being written."""

    thing: Object
    parts: Object
    position: int
    left: int
    offset: int
    tag: int


class _Packer(Struct):
    buffer: Buffer
    start: int
    levels: Ptr[Embedded[_Level]]
    depth: int
    most_levels: int

    # A table by address, in the host's memory once it has grown.
    sightings: Ptr[Embedded[_Sighting]]
    sighting_count: int
    capacity: int

    # Once Python has run, an object could die and leave its address to another, so all are kept.
    kept: List | None
    notes: Dict

    def write_all(self, value: Value) -> None:
        self._write(value)
        while self.depth:
            level = self.levels[self.depth - 1]
            if level.left == (level.tag == Tag.FILLED) and level.tag >= Tag.TUPLE:
                self._complete(level)
            if level.left:
                level.left -= 1
                self._write(_next_part(level))
            else:
                self.depth -= 1

    def _write(self, value: Value) -> None:
        if not value.is_object:
            pack_number(value, self.buffer)
            return
        for index in range(CONSTANT_COUNT):
            if value is CONSTANTS[index]:
                _write_head(self.buffer, Tag.CONSTANT, index)
                return
        thing = cast(Object, value)
        sighting = self._sighting(thing)
        if sighting.offset_plus_one:
            self._refer(sighting)
        elif is_exactly(thing, Tuple):
            self._open(Tag.TUPLE, thing, thing, cast(Tuple, thing).length)
        elif is_exactly(thing, FrozenSet):
            self._open(Tag.FROZENSET, thing, thing, cast(AnySet, thing).length)
        else:
            sighting.offset_plus_one = self.buffer.length - self.start + 1
            if is_exactly(thing, List):
                self._open(Tag.LIST, thing, thing, cast(List, thing).length)
            elif is_exactly(thing, Dict):
                self._open(Tag.DICT, thing, thing, 2 * cast(Dict, thing).length)
            elif is_exactly(thing, Set):
                self._open(Tag.SET, thing, thing, cast(AnySet, thing).length)
            elif not _write_flat(thing, self.buffer):
                self._take_apart(thing)

    @noinline
    def _take_apart(self, thing: Object) -> None:
        if not self._sighting(thing.type).is_plain_class:
            self._keep_everything()
            recipe = call_library(text("_ipupyc.packing"), text("recipe_for"), thing, self.notes)
            if isinstance(recipe, Tuple):
                self._follow(recipe, thing)
                return
            self._sighting(thing.type).is_plain_class = True
        if not isinstance(thing, Instance):
            raise TypeError(f"a '{thing.type.name}' cannot travel")
        parts = _class_and_attributes(thing)
        self._open(Tag.INSTANCE, thing, parts, parts.length)

    def _follow(self, recipe: Tuple, thing: Object) -> None:
        """A recipe is a tag and then the parts."""
        sighting, tag = self._sighting(thing), int(recipe.items[0].small)
        sighting.offset_plus_one = 0
        sighting.entries += 1
        if sighting.entries > _MOST_ENTRIES:
            raise ValueError(f"a '{thing.type.name}' that is made from itself cannot travel")
        level = self._open(tag, thing, recipe, recipe.length - 1 - (tag == Tag.FILLED))
        level.position, level.left = 1, recipe.length - 1

    def _open(self, tag: int, thing: Object, parts: Object, count: int) -> _Level:
        if self.depth == self.most_levels:
            self.most_levels *= 2
            moved = grown(cast(Ptr[u8], self.levels), self.depth * size_of(_Level))
            self.levels = cast(Ptr[Embedded[_Level]], moved)
        level = self.levels[self.depth]
        self.depth += 1
        level.thing, level.parts, level.position, level.left = thing, parts, 0, count
        level.tag, level.offset = tag, self.buffer.length - self.start
        _write_head(self.buffer, tag, count)
        return level

    def _complete(self, level: _Level) -> None:
        """The receiver now has what is made from its parts, unless a cycle has made it sooner."""
        sighting = self._sighting(level.thing)
        if sighting.offset_plus_one:
            self.buffer.data[self.start + level.offset] = Tag.LAST
            self._refer(sighting)
            level.left = 0
        else:
            sighting.offset_plus_one = level.offset + 1
        level.tag = Tag.LIST  # Whatever is left is only written.

    def _refer(self, sighting: _Sighting) -> None:
        self.buffer.data[self.start + sighting.offset_plus_one - 1] |= SHARED
        _write_head(self.buffer, Tag.AGAIN, sighting.offset_plus_one - 1)

    def _sighting(self, thing: Object) -> _Sighting:
        """Find or add an object's entry, which moves when another is added."""
        if 2 * self.sighting_count == self.capacity:
            self._grow()
        sighting = self._place(thing)
        if sighting.thing is None:
            if self.kept is not None:
                self.kept.append(thing)
            sighting.thing = thing
            self.sighting_count += 1
        return sighting

    def _place(self, thing: Object) -> _Sighting:
        index = int(cast(uint, thing) * _SPREAD >> 20)
        while True:
            sighting = self.sightings[index & self.capacity - 1]
            if sighting.thing is None or sighting.thing is thing:
                return sighting
            index += 1

    @noinline
    def _grow(self) -> None:
        old, old_capacity = self.sightings, self.capacity
        self.capacity *= 4
        memory = port.allocate_zeros(self.capacity * size_of(_Sighting))
        self.sightings = cast(Ptr[Embedded[_Sighting]], memory)
        for index in range(old_capacity):
            if (thing := old[index].thing) is not None:
                place = cast(Ptr[u8], self._place(thing))
                copy_bytes(place, cast(Ptr[u8], old + index), size_of(_Sighting))
        if old_capacity > _FIRST_SIGHTINGS:
            port.free(cast(Ptr[u8], old))

    def _keep_everything(self) -> None:
        if self.kept is None:
            kept = new_list()
            kept.reserve(self.sighting_count)
            for index in range(self.capacity):
                if (thing := self.sightings[index].thing) is not None:
                    kept.append(thing)
            self.kept, self.notes = kept, new_dict()


@inline
def pack(value: Value, buffer: Buffer) -> None:
    """Append a value. If this raises, the buffer ends in a part of it."""
    if value.is_object:
        _pack_object(value, buffer)
    else:
        pack_number(value, buffer)


def pack_number(value: Value, buffer: Buffer) -> None:
    if value.is_small:
        _write_head(buffer, Tag.INT, value.small << 1 ^ value.small >> 63)
    else:
        _write_head(buffer, Tag.FLOAT, 0)
        store_unaligned(float, buffer.extend(8), value.double)


def grown(levels: Ptr[u8], size_bytes: int) -> Ptr[u8]:
    """A copy in the tile's heap, where the collector looks, with as much room again."""
    return copy_bytes(
        cast(Ptr[u8], new_values(2 * size_bytes // size_of(Value))), levels, size_bytes
    )


@noinline
def _pack_object(value: Value, buffer: Buffer) -> None:
    packer, first_bytes = local(_Packer), _FIRST_SIGHTINGS * size_of(_Sighting)
    packer.buffer, packer.start = buffer, buffer.length
    packer.levels, packer.most_levels = stack(Embedded[_Level], FIRST_LEVELS), FIRST_LEVELS
    packer.sightings = stack(Embedded[_Sighting], _FIRST_SIGHTINGS)
    packer.capacity = _FIRST_SIGHTINGS
    fill_bytes(cast(Ptr[u8], packer.sightings), 0, first_bytes)
    try:
        packer.write_all(value)
    finally:
        if packer.capacity > _FIRST_SIGHTINGS:
            port.free(cast(Ptr[u8], packer.sightings))


def _write_head(buffer: Buffer, tag: int, number: i64) -> None:
    place, rest = buffer.extend(_LONGEST_HEAD_BYTES), u64(number)
    place[0] = tag
    while rest >= 0x80:
        place += 1
        place[0] = rest | 0x80
        rest >>= 7
    place[1] = rest
    buffer.length = (place + 2) - buffer.data


def _write_bytes(buffer: Buffer, tag: int, number: i64, data: Ptr[u8], size_bytes: int) -> None:
    _write_head(buffer, tag, number)
    buffer.append(data, size_bytes)


def _write_flat(thing: Object, buffer: Buffer) -> bool:
    """Write an object that has no parts, or say that this is not one."""
    if is_exactly(thing, Str):
        string = cast(Str, thing)
        number = i64(string.length) << 2 | string.shift
        _write_bytes(buffer, Tag.STR, number, string.data, string.length << string.shift)
    elif is_exactly(thing, Bytes):
        data = cast(Bytes, thing)
        _write_bytes(buffer, Tag.BYTES, data.length, data.data, data.length)
    elif is_exactly(thing, ByteArray):
        run = cast(Elements, thing)
        _write_bytes(buffer, Tag.BYTEARRAY, run.length, run.data, run.length)
    elif is_exactly(thing, TypedArray):
        run = cast(Elements, thing)
        run.check_usable()
        number = i64(run.length) << CODE_BITS | run.letter
        _write_bytes(buffer, Tag.ARRAY, number, run.data, run.length * run.item_bytes)
    elif is_exactly(thing, Int):
        big = cast(Int, thing)
        digits = cast(Ptr[u8], big.digits)
        _write_bytes(buffer, Tag.BIG, 2 * big.length + big.is_negative, digits, 8 * big.length)
    elif is_exactly(thing, Complex):
        _write_bytes(buffer, Tag.COMPLEX, 0, cast(Ptr[u8], address(cast(Complex, thing).real)), 16)
    elif isinstance(thing, Code) and thing.index == 0 and thing.unit.stored is not None:
        data = thing.unit.stored
        _write_bytes(buffer, Tag.UNIT, data.length, data.data, data.length)
    else:
        return False
    return True


def _class_and_attributes(instance: Instance) -> Tuple:
    shape: Shape = instance.shape
    count = own_dict(instance).length if shape.is_dictionary else shape.slot_count
    parts, index = new_tuple(1 + 2 * count), 1
    parts.items[0] = instance.type
    if shape.is_dictionary:
        for name, value in own_dict(instance).items():
            parts.items[index], parts.items[index + 1] = name, value
            index += 2
        return parts
    for index in range(count - 1, -1, -1):
        parts.items[2 * index + 1] = cast(Str, shape.key)
        parts.items[2 * index + 2] = instance.slot(index)[0]
        shape = cast(Shape, shape.parent)
    return parts


def _next_part(level: _Level) -> Value:
    parts, position = level.parts, level.position
    level.position += 1
    if isinstance(parts, Tuple):
        return parts.items[position]
    if isinstance(parts, List):
        if position < parts.length:
            return parts.items[position]
    elif isinstance(parts, Dict):
        # The position counts keys and values. Only a key may be looked for further on.
        for index in range(position >> 1, parts.used):
            if (entry := parts.entries[index]).is_live:
                level.position = 2 * index + 1 + (position & 1)
                return entry.value if position & 1 else entry.key
            if position & 1:
                break
    elif (slot := cast(AnySet, parts).next_live(position)) >= 0:
        level.position = slot + 1
        return cast(AnySet, parts).keys[slot]
    raise RuntimeError(f"a {parts.type.name} changed size while it was being sent")
