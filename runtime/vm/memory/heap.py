"""The allocator. It bumps a pointer through one hole after another, and never moves anything.

    | ... bitmaps | Tile | blocks ...        ... huge blocks | reserve |
                          ^ base                              ^ ordinary_granules

New memory is always cleared. The reserve is opened when memory runs out, so that there is room to
raise and handle the MemoryError.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar, cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    Tail,
    checked_multiply,
    cold,
    count_ones,
    i32,
    i64,
    inline,
    likely,
    noinline,
    size_of,
    u8,
    uint,
    unlikely,
    view,
)

from ..image.types import shape_of
from ..objects.exception import raise_memory_error
from ..objects.shape import Shape
from ..objects.type import Type
from ..objects.words import PADDING_BYTES
from ..port import fill_bytes, move_bytes
from ..tile import Tile, tile
from ..values import Object, Value
from .bitmaps import (
    GRANULE_BYTES,
    GROUP_GRANULES,
    Group,
    bit_of,
    block_end,
    group_of,
    next_granule,
    spans,
)
from .collector import collect
from .mortality import finalise_on_death
from .shared import take_shared

AnObject = TypeVar("AnObject", bound="Object")

LARGEST_ARENA_BYTES = 1 << 30  # Every length therefore fits an i32.
FIRST_BUDGET_BYTES = 16 * 1024
_LARGE_BYTES = 256  # A block above this does not make the allocator give up its current hole.
# How much of a hole is cleared, and so touched, at a time: more as the tile goes on collecting.
_FIRST_HOLE_GRANULES, _LARGEST_HOLE_GRANULES = 128, 512
_RESERVE_GRANULES = 96


class Heap(Struct):
    cursor: Ptr[u8]
    # What is left of the hole. Were this a limit, an allocation that does not fit would leave the
    # cursor on the stack, where it may point at the next block and keep that from being collected.
    hole_bytes: int
    base: Ptr[u8]
    groups: Ptr[Embedded[Group]]
    granules: int
    ordinary_granules: int
    extent: int  # The granules of shared memory follow the tile's own, up to here: see shared.py.
    frontier: int  # No granule from here on is in use.
    next_hole: int  # Where the search for a hole goes on.
    next_large_hole: int
    budget_bytes: int  # What may still be allocated before the next collection.
    live_bytes: int  # What the last collection kept.
    taken_bytes: int  # That, and all that has been claimed since.
    busy_collections: int  # Those that followed another, with no wait for other tiles between.
    next_shared_hole: int
    shared_budget_bytes: int
    most_shared_bytes: int
    allocations_until_failure: int  # Under stress, the allocation that takes this to 0 fails.
    scrub_depth: i32  # Frames no deeper than this were there while a crowded heap grew.
    is_crowded: bool
    is_reserve_open: bool
    collects_only_when_full: bool
    overflows: bool  # Into shared memory.
    is_placing_shared: bool
    is_permanent: bool  # Never collect: this is the heap of the units that tiles share.


class Values(Object):
    """A block that the collector scans, for an object's separately allocated items."""

    items: Tail[Value]


class Lengthening(Values):
    """The same, for items that will grow: it is placed low, with room above for `try_lengthen`."""


class RawBytes(Object):
    """A block that the collector does not look into."""

    first: Tail[i64]


def lay_out_arena(memory: Ptr[u8], size_bytes: int) -> Tile | None:
    """Divide cleared memory into bitmaps, a Tile and a heap. None if it is too small for that."""
    group_bytes = GROUP_GRANULES * GRANULE_BYTES + size_of(Group)
    bitmap_bytes = (size_bytes // group_bytes + 2) * size_of(Group)
    base = memory + bitmap_bytes + size_of(Tile)
    base += -cast(int, base) % GRANULE_BYTES
    granules = ((memory + size_bytes) - base - PADDING_BYTES) // GRANULE_BYTES
    if granules < 2 * _RESERVE_GRANULES:
        return None
    made = cast(Tile, memory + bitmap_bytes)
    heap = made.heap
    heap.groups = cast(Ptr[Embedded[Group]], made) - 1
    heap.base = heap.cursor = base
    heap.granules = heap.extent = granules
    heap.ordinary_granules = granules - _RESERVE_GRANULES
    heap.budget_bytes = FIRST_BUDGET_BYTES
    return made


@inline
def new(cls: type[AnObject], tail_bytes: int = 0) -> AnObject:
    """A cleared object. Its tail's size must have come from `checked_size`, or be known small."""
    return view(cls, allocate(shape_of(cls), size_of(cls) + tail_bytes))


@inline
def new_inline(cls: type[AnObject], tail_bytes: int = 0) -> AnObject:
    return view(cls, allocate_inline(shape_of(cls), size_of(cls) + tail_bytes))


def new_as(cls: type[AnObject], type: Type, tail_bytes: int = 0) -> AnObject:
    """An object of a type that may be a Python subclass of the built-in one."""
    trailer_bytes = 2 * size_of(Value) if type.has_trailer else 0
    made = allocate(type, size_of(cls) + tail_bytes + trailer_bytes)
    if unlikely(type.has_finaliser):
        finalise_on_death(made)
    return view(cls, made)


@inline
def new_values(count: int) -> Ptr[Value]:
    """Room for values, all empty. A pointer anywhere into it keeps it and them alive."""
    return new(Values, checked_size(count, size_of(Value))).items


@inline
def new_bytes(count: int) -> Ptr[u8]:
    """Cleared bytes, aligned for any number. A pointer anywhere into them keeps them alive."""
    return cast(Ptr[u8], new(RawBytes, checked_size(count, 1)).first)


@inline
def checked_size(count: i64, each: i64) -> int:
    """A product that must be a size in memory. An absurd one is a MemoryError at once."""
    size, overflowed = checked_multiply(count, each)
    if unlikely(overflowed or not 0 <= size <= LARGEST_ARENA_BYTES):
        raise_memory_error()
    return int(size)


@inline
def move_values(target: Ptr[Value], source: Ptr[Value], count: int) -> None:
    move_bytes(cast(Ptr[u8], target), cast(Ptr[u8], source), count * size_of(Value))


@inline
def clear_values(target: Ptr[Value], count: int) -> None:
    fill_bytes(cast(Ptr[u8], target), 0, count * size_of(Value))


@inline
def is_in_arena(thing: Object) -> bool:
    """Whether this tile owns an object. Any other is shared, and must never be changed."""
    return uint(cast(Ptr[u8], thing) - tile.heap.base) < uint(tile.heap.extent * GRANULE_BYTES)


def end_of(thing: Object) -> Ptr[u8]:
    """Where the block of an object in the arena ends."""
    heap = tile.heap
    end = heap.base + block_end((cast(Ptr[u8], thing) - heap.base) // GRANULE_BYTES) * GRANULE_BYTES
    # The rest of the current hole counts as used, but has no start of its own.
    return heap.cursor if cast(Ptr[u8], thing) < heap.cursor < end else end


def used_bytes() -> int:
    heap, granules = tile.heap, 0
    for group, _ in spans(0, heap.frontier):
        granules += count_ones(group.used)
    return granules * GRANULE_BYTES - heap.hole_bytes


def objects_in_arena() -> Iterator[Object]:
    """Every block, the dead ones not yet collected included. The loop's body may allocate."""
    for granule in range(tile.heap.frontier):
        if group_of(granule).starts & bit_of(granule):
            yield cast(Object, tile.heap.base + granule * GRANULE_BYTES)


@noinline
def allocate(shape: Shape, size_bytes: int) -> Object:
    return allocate_inline(shape, size_bytes)


@inline
def allocate_inline(shape: Shape, size_bytes: int) -> Object:
    """For the few places that make the most objects, all of them small."""
    size_bytes = size_bytes + GRANULE_BYTES - 1 & -GRANULE_BYTES
    if likely(size_bytes <= tile.heap.hole_bytes):
        return _bump(shape, size_bytes)
    return _allocate_or_raise(shape, size_bytes)


@noinline
def _allocate_or_raise(shape: Shape, size_bytes: int) -> Object:
    made = _allocate_elsewhere(shape, size_bytes)
    if unlikely(made is None):
        raise_memory_error()
    return cast(Object, made)


@noinline
def try_allocate(shape: Shape, size_bytes: int) -> Object | None:
    """For what can be done without: None rather than a MemoryError."""
    size_bytes = size_bytes + GRANULE_BYTES - 1 & -GRANULE_BYTES
    if size_bytes <= tile.heap.hole_bytes:
        return _bump(shape, size_bytes)
    return _allocate_elsewhere(shape, size_bytes)


@inline
def _bump(shape: Shape, size_bytes: int) -> Object:
    start = tile.heap.cursor
    tile.heap.cursor = start + size_bytes
    tile.heap.hole_bytes -= size_bytes
    return _begin_block(start, shape)


@inline
def _begin_block(start: Ptr[u8], shape: Shape) -> Object:
    granule = (start - tile.heap.base) // GRANULE_BYTES
    group_of(granule).starts |= bit_of(granule)
    made = cast(Object, start)
    made.shape = shape
    return made


@noinline
def _allocate_elsewhere(shape: Shape, size_bytes: int) -> Object | None:
    heap = tile.heap
    if size_bytes > heap.extent * GRANULE_BYTES or (tile.stress and _must_fail()):
        return None
    if heap.is_placing_shared:
        start = take_shared(size_bytes, is_collected=False)
    else:
        start = _take_or_collect(shape, size_bytes)
    return None if start is None else _begin_block(start, shape)


@inline
def _take_or_collect(shape: Shape, size_bytes: int) -> Ptr[u8] | None:
    heap = tile.heap
    if (heap.budget_bytes < size_bytes and not heap.collects_only_when_full) or tile.stress:
        collect(thorough=tile.stress)
    is_huge = size_bytes > heap.granules * GRANULE_BYTES // 8 and shape is not shape_of(Lengthening)
    start = _take_highest(size_bytes) if is_huge else _take(size_bytes)
    if start is None and heap.overflows and heap.shared_budget_bytes >= size_bytes:
        return take_shared(size_bytes, is_collected=False)  # The tile was lately found to be full.
    if start is None:
        collect(thorough=True)
        start = _take_highest(size_bytes) if is_huge else _take(size_bytes)
    if start is None and tile.compiler_modules is not None:
        tile.compiler_modules = None  # An idle compiler can be imported again.
        collect(thorough=True)
        start = _take_highest(size_bytes) if is_huge else _take(size_bytes)
    return take_shared(size_bytes, is_collected=True) if start is None and heap.overflows else start


def allocate_if_free(shape: Shape, size_bytes: int) -> Object | None:
    """For what is asked for often and can be done without, and so is not worth a collection."""
    if tile.stress or tile.heap.is_placing_shared:
        return None
    start = _take(size_bytes + GRANULE_BYTES - 1 & -GRANULE_BYTES)
    return None if start is None else _begin_block(start, shape)


@cold
def _must_fail() -> bool:
    tile.heap.allocations_until_failure -= 1
    return tile.heap.allocations_until_failure == 0


def _take(size_bytes: int) -> Ptr[u8] | None:
    """Find room for a block. After a small one, the rest of its hole becomes the current hole."""
    heap, needed = tile.heap, size_bytes // GRANULE_BYTES
    is_large = size_bytes > _LARGE_BYTES or tile.stress
    wanted = min(_FIRST_HOLE_GRANULES + 8 * heap.busy_collections, _LARGEST_HOLE_GRANULES)
    # With memory to spare, a busy tile does take a new hole for a block that fills little of one.
    is_busy = wanted == _LARGEST_HOLE_GRANULES and not heap.is_crowded and not tile.stress
    is_alone = is_large and not (is_busy and needed <= wanted // 4)
    if is_alone:
        wanted = needed
    else:
        give_up_hole()
    start = heap.next_large_hole if is_large else heap.next_hole
    limit = heap.granules if heap.is_reserve_open else heap.ordinary_granules
    while True:
        start = next_granule(start, limit, is_used=False)
        if start + needed > limit:
            return None
        end = next_granule(start, min(start + wanted, limit), is_used=True)
        if end - start >= needed:
            break
        start = end
    block = claim(start, end)
    if is_large:
        heap.next_large_hole = end
    else:
        heap.next_hole = end
    if not is_alone:
        heap.cursor, heap.hole_bytes = block + size_bytes, (end - start - needed) * GRANULE_BYTES
    return block


def _take_highest(size_bytes: int) -> Ptr[u8] | None:
    """Find room for a huge block, as far as can be from the small ones that would fence it in."""
    limit, needed = tile.heap.ordinary_granules, size_bytes // GRANULE_BYTES
    start, best = 0, -1
    while (start := next_granule(start, limit, is_used=False)) < limit:
        end = limit if start >= tile.heap.frontier else next_granule(start, limit, is_used=True)
        if end - start >= needed:
            best = end - needed
        start = end
    return None if best < 0 else claim(best, best + needed)


def claim(start: int, end: int) -> Ptr[u8]:
    heap = tile.heap
    for group, bits in spans(start, end):
        group.used |= bits
    heap.frontier = max(heap.frontier, end)
    heap.budget_bytes -= (end - start) * GRANULE_BYTES
    heap.taken_bytes += (end - start) * GRANULE_BYTES
    heap.is_crowded = heap.taken_bytes > heap.granules * GRANULE_BYTES // 2
    if heap.is_crowded:
        heap.scrub_depth, tile.has_chores = tile.frame.depth, True
    return fill_bytes(heap.base + start * GRANULE_BYTES, 0, (end - start) * GRANULE_BYTES)


def try_lengthen(block_limit: Ptr[u8], more_bytes: int) -> bool:
    """Add whole granules to the block that ends here, if those that follow it are free."""
    heap = tile.heap
    start = (block_limit - heap.base) // GRANULE_BYTES
    end = start + more_bytes // GRANULE_BYTES
    if tile.stress or end > heap.ordinary_granules:
        return False
    if next_granule(start, end, is_used=True) < end and end - start > heap.granules // 64:
        collect(thorough=True)  # Moving a block this large would waste more than collecting costs.
    if next_granule(start, end, is_used=True) < end:
        return False
    claim(start, end)
    return True


def close_reserve() -> None:
    heap = tile.heap
    heap.is_reserve_open = False
    if heap.cursor + heap.hole_bytes > heap.base + heap.ordinary_granules * GRANULE_BYTES:
        give_up_hole()


def give_up_hole() -> None:
    heap = tile.heap
    start = heap.cursor - heap.base
    end = start + heap.hole_bytes
    for group, bits in spans(start // GRANULE_BYTES, end // GRANULE_BYTES):
        group.used &= ~bits
    heap.cursor, heap.hole_bytes = heap.base, 0
