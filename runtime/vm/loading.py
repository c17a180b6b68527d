"""Turns the bytes of a unit (docs/bytecode.md) into objects that all tiles share.

They are made once, by a tile of their own whose heap is never collected. Their strings are interned
and hashed there, so no other tile ever writes to them. A unit that a tile compiled for itself is
loaded into that tile's heap instead, and is collected like any other object.
"""

from __future__ import annotations

from typing import cast

from ipupyc.bytecode import format
from ipupyc.bytecode.instructions import NUMBERS, WIDE
from ipupyc.bytecode.names import KNOWN_NAMES
from ipupyc.lower.subset import (
    Ptr,
    Struct,
    address,
    i32,
    later,
    load_unaligned,
    local,
    size_of,
    table,
    u8,
    using,
    variable,
)

from .embedding import create_tile
from .interning import Interned, intern, new_strings
from .interpreter.formats import FORMATS, Role
from .memory.heap import LARGEST_ARENA_BYTES, new, new_bytes
from .objects.bytes import bytes_from
from .objects.code import Code, Reader, Unit
from .objects.numbers.bytes_conversion import int_from_signed_bytes
from .objects.numbers.complex import make_complex
from .objects.set import new_frozenset
from .objects.singletons import ELLIPSIS, FALSE, NONE, TRUE
from .objects.str import Str, text
from .objects.tuple import Tuple, new_tuple
from .objects.writer import str_from_utf8
from .port import compare_bytes, copy_bytes, lock, reserve_memory, unlock
from .tile import Services, Tile
from .values import Value, foreign_float, make_float, small_int

_KNOWN_NAMES: Ptr[Str] = table(Str, later(lambda _: list(KNOWN_NAMES)), "known names")
_EMPTY_BLOB: Ptr[u8] = table(u8, [0])
_FIXED_CONSTANTS: Ptr[Value] = table(Value, [NONE, FALSE, TRUE, ELLIPSIS])


class Shared(Struct):
    lock: i32
    tile: Tile | None
    interned: Interned | None


_SHARED = variable(Shared)


def load_unit(data: Ptr[u8], size_bytes: int) -> Unit | None:
    """Load a unit for the life of the process. None if it is of another format, or too large.

    This needs no tile, and any thread may call it. The bytes must be whole, and are not kept.
    """
    magic_bytes = len(format.MAGIC)
    if size_bytes <= magic_bytes or compare_bytes(data, cast(Ptr[u8], format.MAGIC), magic_bytes):
        return None
    lock(address(_SHARED.lock))
    unit: Unit | None = None
    if (loader := _loading_tile()) is not None and data[magic_bytes] == format.VERSION:
        with using(loader):
            try:
                if _SHARED.interned is None:
                    _SHARED.interned = new(Interned)
                unit = load_own_unit(data, _SHARED.interned)
            except BaseException:
                unit = None
    unlock(address(_SHARED.lock))
    return unit


def load_own_unit(data: Ptr[u8], interned: Interned | None = None) -> Unit:
    """Load a unit of this format into the running tile's heap. Nothing in it is checked."""
    reader = local(UnitReader)
    reader.position, reader.interned = data + len(format.MAGIC) + 1, interned
    return reader.unit()


def _loading_tile() -> Tile | None:
    if _SHARED.tile is None and (memory := reserve_memory(LARGEST_ARENA_BYTES)) is not None:
        _SHARED.tile = create_tile(memory, LARGEST_ARENA_BYTES, 0, 1, cast(Services, None))
        cast(Tile, _SHARED.tile).heap.is_permanent = True
    return _SHARED.tile


class UnitReader(Reader):
    strings: Ptr[Str]
    string_count: int
    interned: Interned | None
    spare_nibble: int  # With 16 added, or 0 if there is none.

    def small(self) -> int:
        if self.spare_nibble:
            nibble, self.spare_nibble = self.spare_nibble - 16, 0
        else:
            byte = self.skip(1)[0]
            nibble, self.spare_nibble = byte & 15, (byte >> 4) + 16
        return nibble + self.number() if nibble == format.NIBBLE_ESCAPE else nibble

    def text(self, size: int) -> Str:
        return intern(str_from_utf8(self.skip(size), size), self.interned)

    def string(self) -> Str:
        head = self.number()
        if head & 1 == 0:
            return self.strings[head >> 1]
        string = self.text(head >> 2) if head & 3 == format.NEW_STRING else _KNOWN_NAMES[head >> 2]
        self.strings[self.string_count] = string
        self.string_count += 1
        return string

    def names(self, count: int) -> Tuple:
        made = new_tuple(count)
        for index in range(count):
            made.items[index] = self.string()
        return made

    def blob(self) -> Ptr[u8]:
        start = self.position
        self.skip(self.number())
        return copy_bytes(new_bytes(self.position - start), start, self.position - start)

    def double(self) -> float:
        return load_unaligned(float, self.skip(8))

    def unit(self) -> Unit:
        path = self.text(self.number())
        self.strings = new_strings(self.number())
        bound_names, count = self.names(self.small()), self.small()
        made = new(Unit, count * size_of(int))
        made.path, made.bound_names, made.code_count = path, bound_names, count
        for index in range(count):
            code = made.codes[index] = self.code()
            code.unit, code.index = made, index
        return made

    def code(self) -> Code:
        head, flags = local(Code), self.number()
        head.flavour = flags & format.KIND_MASK
        head.has_star_args = flags & format.HAS_STAR_ARGS != 0
        head.has_star_keywords = flags & format.HAS_STAR_KEYWORDS != 0
        head.postpones_annotations = flags & format.POSTPONES_ANNOTATIONS != 0
        head.name = self.string()
        head.qualifier = self.string() if flags & format.HAS_QUALIFIER else text("")
        head.first_line = self.number()
        if flags & format.HAS_DOCSTRING:
            head.docstring = self.string()
        head.named_count = head.positional_count = self.small()
        if flags & format.HAS_RARE_COUNTS:
            head.positional_only_count = self.small()
            head.named_count += self.small()
        head.parameters = self.names(head.named_count + head.has_star_args + head.has_star_keywords)
        head.free_count, head.variable_count = self.small(), self.small()
        head.register_count, count = self.small(), self.small()

        # Only now is the size known, since the constants lie in the code itself.
        made = new(Code, count * size_of(Value))
        head.shape = made.shape
        copy_bytes(cast(Ptr[u8], made), cast(Ptr[u8], head), size_of(Code))
        for index in range(count):
            made.constants[index] = self.constant()
        made.site_count = self.small()
        made.site_names = new_strings(made.site_count)
        for index in range(made.site_count):
            made.site_names[index] = self.string()
        self.instructions(made)
        made.catch_ranges = made.handling_ranges = _EMPTY_BLOB
        if flags & format.HAS_RANGES:
            made.catch_ranges, made.handling_ranges = self.blob(), self.blob()
        made.lines = self.blob()
        return made

    def instructions(self, code: Code) -> None:
        """Widen each operand from its nibble to the whole bytes that the interpreter reads."""
        size = self.number()
        code.instructions = code.original = start = place = new_bytes(size)
        code.returns_only_none = code.flavour == format.PLAIN
        while place < start + size:
            is_wide = self.position[0] == WIDE
            copy_bytes(place, self.skip(1 + is_wide), 1 + is_wide)
            shape = FORMATS[place[is_wide]]
            code.returns_only_none &= place[is_wide] != NUMBERS["return_value"]
            place += 1 + is_wide
            for role, width in shape.operands(is_wide):
                operand = self.small()
                if role in (Role.SMALL, Role.LABEL):
                    operand = operand >> 1 ^ -(operand & 1)
                for index in range(width):
                    place[index] = operand >> 8 * index
                place += width

    def constant(self) -> Value:
        tag = self.small()
        if tag == format.TAG_STRING:
            return self.string()
        if tag <= format.TAG_ELLIPSIS:
            return _FIXED_CONSTANTS[tag]
        if tag == format.TAG_FLOAT:
            return foreign_float(self.double())
        if tag == format.TAG_COMPLEX:
            return make_complex(self.double(), self.double())
        if tag in (format.TAG_TUPLE, format.TAG_FROZENSET):
            items = new_tuple(self.small())
            for index in range(items.length):
                items.items[index] = self.constant()
            return _constant_set(items) if tag == format.TAG_FROZENSET else cast(Value, items)
        number = self.number()
        if tag == format.TAG_SHORT_INT:
            return small_int(number)
        if tag == format.TAG_WHOLE_FLOAT:
            return make_float(number)
        if tag == format.TAG_INT:
            return int_from_signed_bytes(self.skip(number), number)
        data = bytes_from(self.skip(number), number)
        data.hash()
        return data


def _constant_set(members: Tuple) -> Value:
    """CPython builds such a set twice, the second time from the first, which settles its order."""
    first, second = new_frozenset(), new_frozenset()
    first.update(members)
    for key, hashed in first.members():
        second.insert(key, hashed)
    return second
