"""Loads units, into the tile's heap or else the window. It stands in for `array/catalogue.py`."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, load_unaligned, size_of, u8, u64, using
from ipupyc.protocol import ModuleKind
from ipupyc.protocol.metal import IS_SHARED, SHARED_BYTECODE, SHARED_BYTECODE_BYTES, Request

from ..vm.embedding import create_tile
from ..vm.image.types import type_of
from ..vm.interning import Interned
from ..vm.loading import load_own_unit
from ..vm.memory.heap import new
from ..vm.objects.code import Unit
from ..vm.objects.exception_details import naming_error
from ..vm.objects.list import List, new_list
from ..vm.objects.str import Str
from ..vm.objects.writer import str_from_utf8
from ..vm.tile import FoundModule, Tile, tile
from ..vm.values import Object
from .answers import items_of_answer
from .window import Item, ask, await_answer, desk, tell


class Loaded(Object):
    """What is in an interpreter's heap for good. It is the interpreter's `embedder`."""

    units: List
    interned: Interned


def find_module(name: Str, found: FoundModule) -> None:
    answer = ask(Request.IMPORT, cast(int, name))
    kind = answer & ~IS_SHARED
    with items_of_answer() as item:
        if kind == ModuleKind.MODULE or kind == ModuleKind.PACKAGE:
            found.unit = _unit_from(item, is_shared=answer != kind)
            found.is_package = kind == ModuleKind.PACKAGE
            return
        found.reason = reason = str_from_utf8(item.data, item.size_bytes)
    if kind == ModuleKind.MISSING:
        raise naming_error(type_of(ModuleNotFoundError), reason, name)


def unit_named(name: Ptr[u8], size_bytes: int) -> Unit | None:
    if size_bytes != size_of(u64):
        return None
    if (unit := _known_unit(load_unaligned(u64, name))) is not None:
        return unit
    tell(Request.UNIT, 0, 0, name, size_bytes)
    answer = await_answer()
    with items_of_answer() as item:
        return None if answer == ModuleKind.MISSING else _unit_from(item, answer >= IS_SHARED)


def program_unit() -> Unit:
    return _unit_from(desk().program, desk().shares_bytecode != 0)


def _unit_from(item: Item, is_shared: bool) -> Unit:
    if (unit := _known_unit(load_unaligned(u64, item.data))) is not None:
        return unit
    if not is_shared:
        return _load(item)
    with using(_loader()):
        try:
            return _load(item)
        except MemoryError:
            pass
    raise MemoryError("the shared memory for bytecode is full")


def _load(item: Item) -> Unit:
    unit = load_own_unit(item.data + size_of(u64), _loaded().interned)
    unit.name = load_unaligned(u64, item.data)
    keep_unit(unit)
    return unit


def keep_unit(unit: Unit) -> None:
    _loaded().units.append(unit)


def _loaded() -> Loaded:
    if tile.embedder is None:
        made = new(Loaded)
        made.units, made.interned = new_list(), new(Interned)
        tile.embedder = cast(Ptr[u8], made)
    return cast(Loaded, tile.embedder)


def _known_unit(name: u64) -> Unit | None:
    for owner in tile, cast("Tile | None", desk().loader):
        if owner is not None and owner.embedder is not None:
            units = cast(Loaded, owner.embedder).units
            for index in range(units.length):
                if cast(Unit, units.items[index]).name == name:
                    return cast(Unit, units.items[index])
    return None


def _loader() -> Tile:
    """An interpreter whose heap is in the window, and is never collected."""
    if desk().loader is None:
        memory = cast(Ptr[u8], SHARED_BYTECODE)
        made = cast(Tile, create_tile(memory, SHARED_BYTECODE_BYTES, 0, 1, tile.services))
        made.heap.is_permanent = True
        desk().loader = cast(Ptr[u8], made)
    return cast(Tile, desk().loader)
