"""The collector: mark and sweep, precise in the heap and conservative on the native stack.

Nobody writes rooting code. A variable of the systems subset keeps alive whatever it points into,
and so does any pointer field of an object. Which fields those are is read from the struct's
declaration while building. Objects outside the arena are immutable and are never marked.

The price is that a stale word on the native stack can keep garbage. So while the heap is crowded,
the interpreter scrubs the stack wherever something large is likely to have died: at `del`, at an
assignment of None, on catching an exception, on returning from a function that allocated, and at
the first jump after each new hole.
"""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.lower.subset import (
    Inline,
    Ptr,
    Struct,
    clear_spare_registers,
    count_ones,
    inline,
    leading_zeros,
    likely,
    noinline,
    size_of,
    spill_registers,
    stack,
    stack_pointer,
    trailing_zeros,
    u8,
    u64,
    uint,
    volatile_store,
)

from ..image.field_maps import FIELD_MAPS
from ..interpreter.caches import forget_dead_sites
from ..interpreter.frames import Frame
from ..interpreter.liveness import clear_dead_registers
from ..objects.str import SPOOLED, Str
from ..port import fill_bytes
from ..tile import Tile, tile
from ..values import Object, Value
from .bitmaps import (
    GRANULE_BYTES,
    GROUP_GRANULES,
    bit_of,
    block_end,
    block_start,
    group_at,
    group_of,
    spans,
)
from .heap import FIRST_BUDGET_BYTES, give_up_hole
from .mortality import note_deaths

_STACK_ENTRIES = 256
_POISON = 0xA5
_SCRUBBED_WORDS = 256
# The floors of all tiles come to this much, if that leaves each between the two bounds.
_ALL_FLOORS_BYTES, _LOW_FLOOR_BYTES, _HIGH_FLOOR_BYTES = 4 * 2**20, 64 * 1024, 256 * 1024


class Marker(Struct):
    """The blocks that are marked but not yet scanned.

    Those that do not fit the stack are flagged instead, by clearing the `used` bit of their first
    granule, so marking needs neither recursion nor memory.
    """

    depth: int
    lowest_flagged: int
    highest_flagged: int
    blocks: Annotated[Ptr[int], Inline(_STACK_ENTRIES)]

    @inline
    def mark(self, word: uint) -> None:
        """Keep the block that a word points into, if it does."""
        if (granule := _unmarked_granule(word)) >= 0:
            self._mark_with_shapes(granule)

    def _mark_with_shapes(self, granule: int) -> None:
        while granule >= 0:
            start = _mark_block(granule)
            thing = _object_at(start)
            shape = thing.shape
            if shape.has_trailer or not FIELD_MAPS[shape.kind].is_leaf:
                self._push(start)
            elif shape is Str.TYPE and cast(Str, thing).state & SPOOLED:
                granule = _unmarked_granule(cast(uint, cast(Str, thing).data))
                continue
            granule = _unmarked_granule(cast(uint, shape))

    def _push(self, start: int) -> None:
        if self.depth < _STACK_ENTRIES:
            self.blocks[self.depth] = start
            self.depth += 1
        else:
            group_of(start).used &= ~bit_of(start)
            self.lowest_flagged = min(self.lowest_flagged, start // GROUP_GRANULES)
            self.highest_flagged = max(self.highest_flagged, start // GROUP_GRANULES)

    def mark_between(self, start: Ptr[u8], end: Ptr[u8]) -> None:
        words = cast(Ptr[uint], start)
        for index in range((end - start) // size_of(uint)):
            self.mark(words[index])

    def _scan(self, start: int) -> None:
        thing = _object_at(start)
        fields, words = FIELD_MAPS[thing.shape.kind], cast(Ptr[uint], thing)
        pointers = fields.pointers
        while pointers:
            self.mark(words[trailing_zeros(pointers)])
            pointers &= pointers - 1
        if fields.tail_offset or thing.shape.has_trailer:
            end = tile.heap.base + block_end(start) * GRANULE_BYTES
            tail = cast(Ptr[u8], thing) + fields.tail_offset
            self.mark_between(tail if fields.tail_offset else end - 2 * size_of(Value), end)

    def finish(self) -> None:
        """Scan until everything that a marked block leads to is marked."""
        while True:
            while self.depth:
                self.depth -= 1
                self._scan(self.blocks[self.depth])
            if self.lowest_flagged > self.highest_flagged:
                self.lowest_flagged, self.highest_flagged = tile.heap.granules, -1
                return
            group = group_at(self.lowest_flagged)
            if flagged := group.starts & ~group.used:
                start = self.lowest_flagged * GROUP_GRANULES + trailing_zeros(flagged)
                group.used |= bit_of(start)
                self._scan(start)
            else:
                self.lowest_flagged += 1


@inline
def _mark_block(granule: int) -> int:
    """Mark the block that a granule is in, and give its start."""
    group, bit = group_of(granule), bit_of(granule)
    ends = (group.starts | ~group.used) & -bit << 1
    if likely(group.starts & bit != 0 and ends != 0):
        group.marks |= (ends & -ends) - bit
        return granule
    start = block_start(granule)
    for group, bits in spans(start, block_end(start)):
        group.marks |= bits
    return start


@inline
def _unmarked_granule(word: uint) -> int:
    """The granule that a word points into, if that is in a block not yet marked; else -1."""
    offset = word - cast(uint, tile.heap.base)
    if offset >= uint(tile.heap.frontier * GRANULE_BYTES):
        return -1
    granule = int(offset // GRANULE_BYTES)
    return granule if group_of(granule).used & ~group_of(granule).marks & bit_of(granule) else -1


@inline
def _object_at(granule: int) -> Object:
    return cast(Object, tile.heap.base + granule * GRANULE_BYTES)


def is_marked(thing: Object) -> bool:
    """Between marking and sweeping: whether an object in the arena will be kept."""
    granule = (cast(Ptr[u8], thing) - tile.heap.base) // GRANULE_BYTES
    return group_of(granule).marks & bit_of(granule) != 0


@noinline
def collect(thorough: bool) -> None:
    """Free what cannot be reached. To be thorough is to disregard registers that are dead."""
    if tile.heap.is_permanent:
        return
    spill_registers()
    give_up_hole()
    _mark_and_sweep(stack_pointer(), thorough)


@noinline
def _mark_and_sweep(stack_top: Ptr[u8], thorough: bool) -> None:
    marker = cast(Marker, stack(u8, size_of(Marker)))
    marker.depth, marker.lowest_flagged, marker.highest_flagged = 0, tile.heap.granules, -1
    frame: Frame | None = tile.frame
    while frame is not None:
        if frame.code is not None or frame.caller is None:
            frame.drop_spare_segment()
        if frame.code is not None:
            if thorough:
                clear_dead_registers(frame)
            end = frame.registers + frame.code.register_count
            marker.mark(cast(uint, frame))
            marker.mark_between(cast(Ptr[u8], frame), cast(Ptr[u8], end))
        frame = frame.caller
    marker.mark_between(cast(Ptr[u8], tile.root_frame), cast(Ptr[u8], tile) + size_of(Tile))
    marker.mark_between(stack_top, tile.stack_base)
    marker.finish()
    note_deaths(marker)
    forget_dead_sites(marker)
    tile.stop_value = tile.idle_workspaces = None
    _sweep()


def _sweep() -> None:
    heap, live_granules, frontier = tile.heap, 0, 0
    for number in range((heap.frontier + GROUP_GRANULES - 1) // GROUP_GRANULES):
        group = group_at(number)
        if tile.stress:
            _poison(number * GROUP_GRANULES, group.used & ~group.marks)
        live_granules += count_ones(group.marks)
        if group.marks:
            frontier = (number + 1) * GROUP_GRANULES - leading_zeros(group.marks)
        group.used = group.marks
        group.starts &= group.marks
        group.marks = 0
    heap.frontier, heap.next_hole, heap.next_large_hole = frontier, 0, 0
    heap.live_bytes = live_granules * GRANULE_BYTES
    heap.busy_collections += not tile.has_waited
    tile.has_waited = False
    heap.taken_bytes = heap.live_bytes
    # Collecting at twice the live size keeps a quiet tile's pages untouched. One that goes on
    # collecting is given more room, until that lasts it from one wait to the next.
    share_bytes = min(max(_ALL_FLOORS_BYTES // tile.count, _LOW_FLOOR_BYTES), _HIGH_FLOOR_BYTES)
    floor_bytes = min(FIRST_BUDGET_BYTES + 512 * heap.busy_collections, share_bytes)
    # Survivors are scattered wherever the budget reaches, so most of what is free stays beyond it.
    arena_bytes = heap.granules * GRANULE_BYTES
    most_bytes = max((arena_bytes - heap.live_bytes) // 3, min(floor_bytes, arena_bytes // 8))
    heap.budget_bytes = min(max(heap.live_bytes, floor_bytes), most_bytes)
    if live_granules < heap.ordinary_granules - (heap.granules - heap.ordinary_granules):
        heap.is_reserve_open = False


def _poison(first_granule: int, dead: u64) -> None:
    while dead:
        start = _object_at(first_granule + trailing_zeros(dead))
        fill_bytes(cast(Ptr[u8], start), _POISON, GRANULE_BYTES)
        dead &= dead - 1


@inline
def scrub_stack(depth: int = 1) -> None:
    """For a threaded function that calls nothing: clear the stack below it, and spare registers."""
    below = cast(Ptr[uint], stack_pointer())
    room = int((stack_pointer() - tile.stack_limit) >> 3)  # A small core has little.
    for index in range(0, min(depth * _SCRUBBED_WORDS, room), 8):
        for offset in tuple(range(1, 9)):
            volatile_store(below - (index + offset), 0)
    clear_spare_registers()
