"""Brings into the cache what a tile will need when it starts its vertices, or resumes.

Thousands of tiles do not fit in the cache, and a tile that resumes would miss on one thing after
another. Asked for together and early, they all take about as long as one.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Const, Ptr, Struct, inline, offset_of, prefetch, u8

from ..vm.tile import Tile
from .state import Slot

_LINE_BYTES = 64
_MOVES_WARMED = 8


class WorkingSet(Struct):
    """Where the tile was working when it suspended. These are hints, and may be stale."""

    frame: Ptr[u8]
    sites: Ptr[u8]
    globals: Ptr[u8]


@inline
def note_working_set(slot: Slot) -> None:
    if (interpreter := slot.interpreter) is not None and interpreter.frame.code is not None:
        frame, places = interpreter.frame, slot.working_set
        places.frame = cast(Ptr[u8], frame)
        if places.sites != cast(Ptr[u8], frame.sites):
            places.sites = cast(Ptr[u8], frame.sites)
            places.globals = cast(Ptr[u8], frame.function.linkage.globals.entries)


@inline
def warm_slot(slot: Slot) -> None:
    _warm(cast(Ptr[u8], slot), offset_of(Slot, "memory"))


@inline
def warm_tile(slot: Slot) -> None:
    if slot.is_suspended:
        _warm(slot.saved_stack.data, 640)
        _warm(slot.working_set.frame, 192)
        _warm(slot.working_set.sites, 384)
        _warm(slot.working_set.globals, 384)
        for field in ("frame", "embedder", "interrupted"):
            prefetch(cast(Ptr[u8], slot.interpreter) + offset_of(Tile, field))
    elif slot.calls_left:
        call = slot.call[0]
        _warm(call.state, 128)
        for index in range(min(call.inbound.count, _MOVES_WARMED)):
            prefetch(cast(Ptr[u8], call.inbound.items[index].source))
            prefetch(cast(Ptr[u8], call.inbound.items[index].target))


@inline
def _warm(start: Ptr[u8], size_bytes: Const[int]) -> None:
    for offset in range(0, size_bytes, _LINE_BYTES):
        prefetch(start + offset)
