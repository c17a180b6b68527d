"""The module `_tile`: what the library needs to take values apart and put them together."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, address, local, size_of, u8, u64

from ..vm.image.natives import BuiltinModule, function
from ..vm.importing import import_module
from ..vm.interpreter.frames import python_frames
from ..vm.memory.heap import objects_in_arena
from ..vm.objects.buffers import view_of
from ..vm.objects.bytes import Bytes, bytes_from
from ..vm.objects.code import Code
from ..vm.objects.dict import Dict
from ..vm.objects.list import List, new_list
from ..vm.objects.str import Str, text
from ..vm.objects.tuple import Tuple, make_tuple
from ..vm.objects.type import Type
from ..vm.protocols.attributes import get_attribute
from ..vm.tile import tile
from ..vm.values import Value, small_int
from .buffers import Buffer
from .catalogue import unit_named
from .packing import pack
from .unpacking import unpack

private: BuiltinModule = BuiltinModule("_tile")


@function(private, "pack")
def pack_to_bytes(value: Value, /) -> Bytes:
    buffer = local(Buffer)
    try:
        pack(value, buffer)
        return bytes_from(buffer.data, buffer.length)
    finally:
        buffer.release()


@function(private, "unpack")
def unpack_buffer(packed: Value, /) -> Value:
    view = view_of(packed)
    return unpack(view.data, view.length, is_trusted=False)


@function(private)
def main_globals() -> Value:
    """What `__main__` means. A block's globals belong to no module."""
    found: Dict | None = None
    for frame in python_frames():
        name = frame.globals.get_name(text("__name__"))
        if isinstance(name, Str) and name.equals(text("__main__")):
            found = frame.globals
    if found is None:
        return get_attribute(import_module(text("__main__")), text("__dict__"))
    return found


@function(private)
def class_count() -> int:
    """How many classes this tile has ever made."""
    return tile.class_count


@function(private)
def classes_named(qualified_name: Str, /) -> List:
    """Those that this tile made and has not yet collected, each after its serial number."""
    found = new_list()
    for thing in objects_in_arena():
        if isinstance(thing, Type) and thing.serial > 0:
            if thing.qualified_name.equals(qualified_name):
                found.append(make_tuple(small_int(thing.serial), thing))
    return found


@function(private)
def place_of(code: Code, /) -> Tuple:
    """A code's unit and index. A unit is its name, or its top level if this tile compiled it."""
    unit = code.unit
    if unit.stored is not None:
        return make_tuple(unit.codes[0], small_int(code.index))
    name = bytes_from(cast(Ptr[u8], address(unit.name)), size_of(u64))
    return make_tuple(name, small_int(code.index))


@function(private)
def code_at(place: Value, index: int, /) -> Code:
    """The inverse of `place_of`."""
    if isinstance(place, Code):
        unit = place.unit
    elif (named := unit_named(view_of(place).data, view_of(place).length)) is not None:
        unit = named
    else:
        raise ImportError("the code of a function that was sent is not loaded here")
    if not 0 <= index < unit.code_count:
        raise IndexError("the unit has no such code")
    return unit.codes[index]


@function(private)
def names_used(code: Code, /) -> List:
    """The globals and attributes that the functions of a code's unit mention."""
    unit, names = code.unit, new_list()
    for index in range(1, unit.code_count):
        for site in range(unit.codes[index].site_count):
            names.append(unit.codes[index].site_names[site])
    return names
