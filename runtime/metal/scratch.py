"""Memory in the window for values on their way in or out. It stands in for `array/port.py`.

Blocks are short-lived, so all the memory is taken back when the last of them is freed.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, u8, uint
from ipupyc.protocol.metal import SCRATCH, Limit, Request

from ..vm.port import fill_bytes, move_bytes
from .window import desk, halt


def resize(memory: Ptr[u8] | None, size_bytes: int) -> Ptr[u8]:
    """Make a block, or lengthen one."""
    block = desk().scratch_top
    if uint(size_bytes) > uint(desk().scratch_end - block):
        halt(Request.GIVE_UP, Limit.SCRATCH)
    desk().scratch_top = block + (size_bytes + 7 & -8)
    if memory is None:
        desk().scratch_blocks += 1
    else:
        move_bytes(block, memory, min(size_bytes, block - memory))
    return block


def allocate_zeros(size_bytes: int) -> Ptr[u8]:
    return fill_bytes(resize(None, size_bytes), 0, size_bytes)


def free(memory: Ptr[u8] | None) -> None:
    if memory is not None:
        desk().scratch_blocks -= 1
        if desk().scratch_blocks == 0:
            desk().scratch_top = cast(Ptr[u8], SCRATCH)
