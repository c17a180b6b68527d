"""The module `gc`, with MicroPython's `mem_alloc` and `mem_free`."""

from __future__ import annotations

from ..image.natives import BuiltinModule, function
from ..memory.bitmaps import GRANULE_BYTES
from ..memory.collector import collect, scrub_stack
from ..memory.heap import used_bytes
from ..memory.mortality import execute_wills
from ..tile import tile

gc: BuiltinModule = BuiltinModule("gc")


@function(gc, "collect")
def collect_now(generation: int = 2) -> int:
    """There are no generations, and nothing counts the objects that are freed."""
    if not 0 <= generation <= 2:
        raise ValueError("invalid generation")
    scrub_stack()
    collect(thorough=True)
    if tile.has_chores:
        execute_wills()
        scrub_stack()
        collect(thorough=True)
    return 0


@function(gc)
def enable() -> None:
    tile.heap.collects_only_when_full = False


@function(gc)
def disable() -> None:
    tile.heap.collects_only_when_full = True


@function(gc)
def isenabled() -> bool:
    return not tile.heap.collects_only_when_full


@function(gc)
def mem_alloc() -> int:
    return used_bytes()


@function(gc)
def mem_free() -> int:
    return max(tile.heap.ordinary_granules * GRANULE_BYTES - used_bytes(), 0)
