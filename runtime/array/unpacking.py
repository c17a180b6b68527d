"""Makes a value in the tile from what `packing.py`, or the host, wrote. Nothing recurses."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    cold,
    i64,
    inline,
    load_unaligned,
    local,
    noinline,
    size_of,
    stack,
    u8,
    u64,
)
from ipupyc.protocol.packing import CODE_BITS, SHARED, Tag

from ..vm.memory.heap import checked_size, new, new_bytes
from ..vm.modules.evaluation import code_from
from ..vm.objects.bytes import bytes_from
from ..vm.objects.dict import Dict, new_dict
from ..vm.objects.element_conversion import code_for
from ..vm.objects.elements import ITEM_BYTES, TypedArray, bytearray_from
from ..vm.objects.instance import new_instance, set_own_attribute
from ..vm.objects.list import List, new_list
from ..vm.objects.numbers.big import new_big, settle
from ..vm.objects.numbers.complex import make_complex
from ..vm.objects.set import AnySet, new_frozenset, new_set
from ..vm.objects.singletons import NONE
from ..vm.objects.str import Str, load_character, new_str, str_of_character, text
from ..vm.objects.tuple import Tuple, new_tuple
from ..vm.objects.type import Type
from ..vm.port import copy_bytes
from ..vm.protocols.calling import call_library, invoke
from ..vm.values import Object, Value, foreign_float, small_int
from .packing import CONSTANT_COUNT, CONSTANTS, FIRST_LEVELS, grown


class _Level(Struct):
    """A value whose parts are being read."""

    made: Value  # For one that is made from its parts, the tuple that gathers them.
    key: Value
    position: int
    count: int
    shared_offset: int  # -1 if nothing refers to it.
    tag: int


class _Unpacker(Struct):
    start: Ptr[u8]
    position: Ptr[u8]
    end: Ptr[u8]
    is_trusted: bool
    shared: Dict | None
    levels: Ptr[Embedded[_Level]]
    depth: int
    most_levels: int

    def read_all(self) -> Value:
        while True:
            value = self._read()
            while value is not None:
                if self.depth == 0:
                    return value
                value = self._add_part(self.levels[self.depth - 1], value)
                self.depth -= value is not None

    def _read(self) -> Value | None:
        """The next value, or None if that has parts which are still to be read."""
        offset, head = self.position - self.start, self._skip(1)[0]
        tag, number = head & ~SHARED, self._number()
        if tag == Tag.INT:
            return small_int(i64(number >> 1) ^ -i64(number & 1))
        if tag == Tag.FLOAT:
            return foreign_float(load_unaligned(float, self._skip(8)))
        if tag == Tag.CONSTANT and number < CONSTANT_COUNT:
            return CONSTANTS[int(number)]
        if tag == Tag.AGAIN and self.shared is not None:
            if (earlier := self.shared.get(small_int(i64(number)))) is not None:
                return earlier
        offset = offset if head & SHARED else -1
        if tag < Tag.LIST:
            return self._share(offset, self._read_flat(tag, i64(number)))
        if number > u64(self.end - self.position) or tag > Tag.LAST:
            _refuse()
        return self._open(tag, int(number), offset)

    def _read_flat(self, tag: int, number: i64) -> Value:
        if tag == Tag.STR and number & 3 < 3:
            length, shift = int(number >> 2), int(number & 3)
            data = self._skip(i64(length) << shift)
            if length <= 1:
                return str_of_character(load_character(data, shift, 0)) if length else text("")
            string = new_str(length, shift)
            copy_bytes(string.data, data, length << shift)
            return string
        if tag == Tag.BYTES:
            return bytes_from(self._skip(number), int(number))
        if tag == Tag.BYTEARRAY:
            return bytearray_from(self._skip(number), int(number))
        if tag == Tag.ARRAY:
            return self._read_array(int(number & (1 << CODE_BITS) - 1), number >> CODE_BITS)
        if tag == Tag.BIG:
            big = new_big(number >> 1, number & 1 != 0)
            copy_bytes(cast(Ptr[u8], big.digits), self._skip(8 * big.length), 8 * big.length)
            return settle(big)
        if tag == Tag.COMPLEX:
            data = self._skip(16)
            return make_complex(load_unaligned(float, data), load_unaligned(float, data + 8))
        if tag == Tag.UNIT and self.is_trusted:
            return code_from(bytes_from(self._skip(number), int(number)))
        _refuse()

    def _read_array(self, letter: int, length: i64) -> Value:
        made = new(TypedArray)
        made.letter, made.code = letter, code_for(letter)
        if ITEM_BYTES[made.code] == 0:
            raise TypeError(f"a tile has no arrays of the type code '{letter:c}'")
        size_bytes = checked_size(length, made.item_bytes)
        made.data = copy_bytes(new_bytes(size_bytes), self._skip(size_bytes), size_bytes)
        made.length = made.capacity = int(length)
        return made

    def _open(self, tag: int, count: int, offset: int) -> Value | None:
        made: Value = NONE
        if tag == Tag.LIST:
            items = new_list(count)
            items.length, made = 0, items
        elif tag == Tag.DICT:
            made = new_dict(count // 2)
        elif tag == Tag.SET or tag == Tag.FROZENSET:
            made = cast(Value, new_set()) if tag == Tag.SET else new_frozenset()
        elif tag != Tag.INSTANCE and tag != Tag.LAST:
            made = new_tuple(count)
        if tag < Tag.INSTANCE or count == 0:
            self._share(offset, made)
        if count == 0:
            return made
        if self.depth == self.most_levels:
            self.most_levels *= 2
            moved = grown(cast(Ptr[u8], self.levels), self.depth * size_of(_Level))
            self.levels = cast(Ptr[Embedded[_Level]], moved)
        level = self.levels[self.depth]
        self.depth += 1
        level.made, level.position, level.count = made, 0, count
        level.tag, level.shared_offset = tag, offset
        return None

    def _add_part(self, level: _Level, part: Value) -> Value | None:
        """Gives the level's value, if that was its last part."""
        tag, index = level.tag, level.position
        level.position += 1
        if tag == Tag.LIST:
            cast(List, level.made).append(part)
        elif tag == Tag.SET or tag == Tag.FROZENSET:
            cast(AnySet, level.made).add(part)
        elif tag == Tag.DICT and index & 1:
            cast(Dict, level.made).set(level.key, part)
        elif tag == Tag.INSTANCE and index == 0:
            level.made = self._share(level.shared_offset, _blank_instance(part))
        elif tag == Tag.INSTANCE and index & 1 == 0:
            if not isinstance(name := level.key, Str):
                raise TypeError(f"an attribute's name must be a str, not {name.type.name}")
            set_own_attribute(cast(Object, level.made), name, part)
        elif tag == Tag.DICT or tag == Tag.INSTANCE:
            level.key = part
        elif tag == Tag.LAST:
            return part if index == level.count else None
        elif index == level.count:
            call_library(text("_ipupyc.unpacking"), text("fill"), level.made, part)
            return level.made
        else:
            cast(Tuple, level.made).items[index] = part
        if level.position < level.count:
            return None
        if tag >= Tag.TUPLE:
            level.made = self._share(level.shared_offset, _make(tag, level.made))
        return None if tag == Tag.FILLED else level.made

    @inline
    def _share(self, offset: int, value: Value) -> Value:
        if offset >= 0:
            self._remember(offset, value)
        return value

    @noinline
    def _remember(self, offset: int, value: Value) -> None:
        if self.shared is None:
            self.shared = new_dict()
        self.shared.set(small_int(offset), value)

    @inline
    def _skip(self, size_bytes: i64) -> Ptr[u8]:
        start = self.position
        if u64(size_bytes) > u64(self.end - start):
            _refuse()
        self.position += int(size_bytes)
        return start

    @inline
    def _number(self) -> u64:
        number, shift = u64(0), 0
        while True:
            byte = self._skip(1)[0]
            number |= u64(byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return number


def unpack(data: Ptr[u8], size_bytes: int, is_trusted: bool = True) -> Value:
    """The first value in some bytes. Those that a program chose are not trusted to hold code."""
    if is_trusted and (number := packed_number(data)) is not None:
        return number
    return _unpack_object(data, size_bytes, is_trusted)


def packed_number(data: Ptr[u8]) -> Value | None:
    """A small int or a float, which needs no tile. None for any other value."""
    if data[0] == Tag.FLOAT:
        return foreign_float(load_unaligned(float, data + 2))
    if data[0] != Tag.INT:
        return None
    number, shift = i64(0), 0
    while True:
        data += 1
        number |= i64(data[0] & 0x7F) << shift
        shift += 7
        if data[0] < 0x80:
            return small_int(number >> 1 ^ -(number & 1))


@noinline
def _unpack_object(data: Ptr[u8], size_bytes: int, is_trusted: bool) -> Value:
    unpacker = local(_Unpacker)
    unpacker.start = unpacker.position = data
    unpacker.end, unpacker.is_trusted = data + size_bytes, is_trusted
    unpacker.levels, unpacker.most_levels = stack(Embedded[_Level], FIRST_LEVELS), FIRST_LEVELS
    return unpacker.read_all()


def _make(tag: int, gathered: Value) -> Value:
    if tag == Tag.TUPLE or tag == Tag.FROZENSET:
        return gathered
    parts = cast(Tuple, gathered)
    if tag == Tag.NAME:
        return call_library(text("_ipupyc.unpacking"), text("find"), parts)
    return invoke(parts.items[0], None, parts.items + 1, parts.length - 1, None)


def _blank_instance(cls: Value) -> Object:
    if not isinstance(cls, Type) or not cls.is_plain or not cls.has_dict:
        raise TypeError(f"{cls!r} is not the kind of class here that it is at the sender")
    return new_instance(cls)


@cold
def _refuse() -> NoReturn:
    raise ValueError("these bytes are not a packed value")
