"""Loads units, into the tile's heap or else the window. It stands in for `array/catalogue.py`."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, load_unaligned, size_of, u8, u64, using
from ipupyc.protocol import ModuleKind
from ipupyc.protocol.metal import SHARED_BYTECODE, SHARED_BYTECODE_BYTES, Request

from ..vm.embedding import create_tile
from ..vm.image.types import type_of
from ..vm.loading import load_own_unit
from ..vm.objects.code import Unit
from ..vm.objects.exception_details import naming_error
from ..vm.objects.list import List, new_list
from ..vm.objects.str import Str
from ..vm.objects.writer import str_from_utf8
from ..vm.tile import FoundModule, Tile, tile
from .answers import items_of_answer
from .window import Item, ask, await_answer, desk, tell


def find_module(name: Str, found: FoundModule) -> None:
    kind = ask(Request.IMPORT, cast(int, name))
    with items_of_answer() as item:
        if kind == ModuleKind.MODULE or kind == ModuleKind.PACKAGE:
            found.unit, found.is_package = unit_from(item), kind == ModuleKind.PACKAGE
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
    kind = await_answer()
    with items_of_answer() as item:
        return unit_from(item) if kind == ModuleKind.MODULE else None


def unit_from(item: Item) -> Unit:
    if (unit := _known_unit(load_unaligned(u64, item.data))) is not None:
        return unit
    if not desk().shares_bytecode:
        # The compiler's units are not remembered, so that they go when it does.
        return _load(item, is_remembered=tile.class_count >= 0)
    with using(_loader()):
        try:
            return _load(item, is_remembered=True)
        except MemoryError:
            pass
    raise MemoryError("the shared memory for bytecode is full")


def _load(item: Item, is_remembered: bool) -> Unit:
    unit = load_own_unit(item.data + size_of(u64))
    unit.name = load_unaligned(u64, item.data)
    if is_remembered:
        if tile.embedder is None:
            tile.embedder = cast(Ptr[u8], new_list())
        cast(List, tile.embedder).append(unit)
    return unit


def _known_unit(name: u64) -> Unit | None:
    owner = _loader() if desk().shares_bytecode else tile
    if owner.embedder is not None:
        units = cast(List, owner.embedder)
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
