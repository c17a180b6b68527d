"""The heap's policies, for a few kilobytes. Its bitmaps, its holes and its marking are the VM's."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, u8

from ..metal.standing_in import replaces
from ..vm import tile as tiles
from ..vm.interpreter import caches, frames
from ..vm.memory import collector, heap, mortality
from ..vm.memory.bitmaps import GRANULE_BYTES, block_end
from ..vm.memory.collector import Marker
from ..vm.modules import printing
from ..vm.objects import writer
from ..vm.objects.shape import Shape
from ..vm.tile import tile
from ..vm.values import Object, Value
from .linking import GLOBALS, PROGRAM
from .verdicts import needs_whole_interpreter

vars(collector).update(_STACK_ENTRIES=16)
vars(frames).update(_FIRST_SEGMENT_BYTES=256, _LARGEST_SEGMENT_BYTES=512)
vars(printing).update(_CHUNK_BYTES=64)
vars(writer).update(_INLINE_BYTES=48)
vars(tiles).update(RECORD_COUNT=0)


@replaces(heap.allocate_inline)
def _allocate_inline(shape: Shape, size_bytes: int) -> Object:
    return heap.allocate(shape, size_bytes)


@replaces(heap.allocate)
def allocate(shape: Shape, size_bytes: int) -> Object:
    if (made := heap.try_allocate(shape, size_bytes)) is None:
        raise MemoryError
    return made


@replaces(heap.try_allocate, heap.allocate_if_free)
def try_allocate(shape: Shape, size_bytes: int) -> Object | None:
    """Collect only when full."""
    size_bytes = size_bytes + GRANULE_BYTES - 1 & -GRANULE_BYTES
    if tile.stress:
        collector.collect(thorough=False)
    if size_bytes <= tile.heap.hole_bytes:
        return heap._bump(shape, size_bytes)
    if (start := heap._take(size_bytes)) is None:
        collector.collect(thorough=False)
        start = heap._take(size_bytes)
    return None if start is None else heap._begin_block(start, shape)


@replaces(heap.try_lengthen)
def _never_lengthen(block_limit: Ptr[u8], more_bytes: int) -> bool:
    return False


# Field maps would take more room than they could save, so any word may be a pointer.


@replaces(Marker._mark_with_shapes)
def _mark(self: Marker, granule: int) -> None:
    self._push(collector._mark_block(granule))


@replaces(Marker._scan)
def _scan(self: Marker, start: int) -> None:
    base = tile.heap.base
    self.mark_between(base + start * GRANULE_BYTES, base + block_end(start) * GRANULE_BYTES)


@replaces(mortality.note_deaths)
def _mark_globals(marker: Marker) -> None:
    """They lie outside the heap. Nothing waits for a death."""
    marker.mark_between(cast(Ptr[u8], GLOBALS), cast(Ptr[u8], GLOBALS + len(PROGRAM.globals)))
    marker.finish()


@replaces(caches.forget_dead_sites)
def _nothing_is_cached(marker: Marker) -> None:
    pass


@replaces(mortality.finalise_on_death, mortality.refer_weakly)
def _mortal(thing: Object, referent: Object | None = None, callback: Value | None = None) -> None:
    needs_whole_interpreter(b"this waits for an object to be collected")
