"""What the library's `gc` needs of the collector."""

from __future__ import annotations

from ..image.natives import function
from ..memory.bitmaps import GRANULE_BYTES
from ..memory.collector import collect
from ..memory.heap import used_bytes
from ..tile import tile
from .vm import vm


@function(vm)
def pause_at_next_jump() -> None:
    """There the interpreter makes the calls that are due, and clears its native stack."""
    tile.has_chores = True


@function(vm, "collect")
def collect_now() -> bool:
    """Whether finalisers have come due."""
    collect(thorough=True)
    return tile.wills_due is not None and not tile.is_executing_wills


@function(vm)
def hold_finalisers(is_wanted: bool, /) -> bool:
    """Keep finalisers waiting, or stop doing so. Gives whether they were kept waiting before."""
    was_holding, tile.is_executing_wills = tile.is_executing_wills, is_wanted
    if not is_wanted and tile.wills_due is not None:
        tile.has_chores = True
    return was_holding


@function(vm)
def collect_only_when_full(is_wanted: bool, /) -> None:
    tile.heap.collects_only_when_full = is_wanted


@function(vm)
def mem_alloc() -> int:
    return used_bytes()


@function(vm)
def mem_free() -> int:
    return max(tile.heap.ordinary_granules * GRANULE_BYTES - used_bytes(), 0)


@function(vm)
def fail_allocation(number: int, /) -> int:
    """Under stress, make the allocation with this number from now fail; 0 makes none.

    Gives what was left of the previous count, which is positive if that failure never came.
    """
    left, tile.heap.allocations_until_failure = tile.heap.allocations_until_failure, number
    return left
