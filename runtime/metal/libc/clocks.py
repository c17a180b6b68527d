"""The time, which is the host's."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, export, i32, u8
from ipupyc.protocol.metal import Request

from ..scratch import free
from ..window import ask, desk


@export
def clock_gettime(clock: i32, moment: Ptr[int]) -> i32:
    moment[0] = ask(Request.CLOCK, clock)
    moment[1] = cast(Ptr[int], desk().items.data)[0]
    free(cast(Ptr[u8], desk().items))
    return 0


@export
def nanosleep(length: Ptr[int], remaining: Ptr[int] | None) -> i32:
    """For less than a second."""
    return ask(Request.PAUSE, length[1])
