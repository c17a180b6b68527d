"""A tile's share of the slower memory that all tiles can reach. It continues the tile's own heap.

    | the tile's own blocks ... | reserve | shared blocks ...       |
                                          ^ granules                ^ extent

A block goes there if the program has asked for that, or if the tile may overflow and is full.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, cold, size_of, u8

from ..image.natives import BuiltinModule, function
from ..tile import tile
from ..values import Object, Value
from .bitmaps import GRANULE_BYTES, GROUP_GRANULES, Group, next_granule
from .collector import collect
from .heap import FIRST_BUDGET_BYTES, Heap, claim, give_up_hole

_HOLE_GRANULES = 64

_placement = BuiltinModule("_placement")


def set_shared_aside(heap: Heap, size_bytes: int, overflows: bool) -> None:
    """Make the end of a new arena shared memory. Its size includes that of its bitmaps."""
    count = size_bytes * GROUP_GRANULES // (GROUP_GRANULES * GRANULE_BYTES + size_of(Group))
    heap.granules -= count
    heap.ordinary_granules -= count
    heap.overflows = overflows and count > 0


@cold
def take_shared(size_bytes: int, is_collected: bool) -> Ptr[u8] | None:
    """Find room for a block, collecting first if much has been put here since that was done."""
    heap = tile.heap
    if not is_collected:
        if heap.shared_budget_bytes >= size_bytes and (block := _take(size_bytes)) is not None:
            return block
        collect(thorough=True)
    heap.shared_budget_bytes = max(heap.live_bytes // 2, FIRST_BUDGET_BYTES // 4)
    heap.next_shared_hole = heap.granules
    return _take(size_bytes)


def _take(size_bytes: int) -> Ptr[u8] | None:
    heap, needed = tile.heap, size_bytes // GRANULE_BYTES
    wanted = needed if tile.stress else max(needed, _HOLE_GRANULES)
    start = end = max(heap.next_shared_hole, heap.granules)
    while end - start < needed:
        start = next_granule(end, heap.extent, is_used=False)
        if start + needed > heap.extent:
            return None
        end = next_granule(start, min(start + wanted, heap.extent), is_used=True)
    give_up_hole()
    block, claimed_bytes = claim(start, end), (end - start) * GRANULE_BYTES
    heap.cursor, heap.hole_bytes = block + size_bytes, claimed_bytes - size_bytes
    heap.budget_bytes += claimed_bytes
    heap.shared_budget_bytes -= claimed_bytes
    heap.next_shared_hole = end
    heap.most_shared_bytes = max(heap.most_shared_bytes, (end - heap.granules) * GRANULE_BYTES)
    return block


@function(_placement)
def choose(is_shared: bool, /) -> bool:
    """Say where new objects are to go. Gives what was said before."""
    heap = tile.heap
    if is_shared and heap.extent == heap.granules:
        raise MemoryError("this run has no shared memory: give it some with --shared-memory")
    give_up_hole()
    was_shared, heap.is_placing_shared = heap.is_placing_shared, is_shared
    return was_shared


@function(_placement)
def is_shared(value: Value, /) -> bool:
    """Whether an object itself lies in shared memory, wherever its items may."""
    if not isinstance(value, Object):
        return False
    granule: int = (cast(Ptr[u8], value) - tile.heap.base) // GRANULE_BYTES
    return tile.heap.granules <= granule < tile.heap.extent
