"""Adds one string to another, so that building a long string piece by piece takes linear time.

Nothing counts references, so the left string cannot be changed. But a long result is written to a
*spool* with room to spare, and a string that ends where its spool's text does can be continued
there. The shorter strings go on sharing the start.

    spool  | used | capacity | a b c d e f . . . |
                               ^-- "abcd" and "abcdef" both point here
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, Tail, i32, likely, noinline, offset_of, size_of, u8, u32

from ..image.types import shape_of
from ..memory.heap import checked_size, new, try_allocate
from ..values import Object
from .str import SPOOLED, Str, copy_characters, new_str, short_str
from .words import PADDING_BYTES

_SHORTEST_SPOOLED = 128


class Spool(Object):
    used: i32  # Both count characters.
    capacity: i32
    data: Tail[u8]


def concatenated(left: Str, right: Str) -> Str:
    """For two exact strings."""
    if left.length == 0 or right.length == 0:
        return right if left.length == 0 else left
    length, shift = left.length + right.length, max(left.shift, right.shift)
    is_appending = right.length <= (left.length if left.state & SPOOLED else left.length // 4)
    if length >= _SHORTEST_SPOOLED and is_appending:
        if (spool := _spool_ending_with(left, length, shift)) is not None:
            return _continued(spool, right, shift)
    if likely(shift == 0 and length <= PADDING_BYTES):
        made = short_str(left.data, length)
        for index in range(right.length):
            made.own[left.length + index] = right.data[index]
    else:
        made = new_str(length, shift)
        copy_characters(made.own, shift, left.data, left.shift, left.length)
        place = made.own + (left.length << shift)
        copy_characters(place, shift, right.data, right.shift, right.length)
    return made


@noinline
def _spool_ending_with(start: Str, length: int, shift: int) -> Spool | None:
    """One whose text is this string, with room for a longer one. None if memory is too short."""
    capacity = length + min(length // 16, _SHORTEST_SPOOLED)  # Most are never added to again.
    if start.state & SPOOLED:
        spool = cast(Spool, start.data - offset_of(Spool, "data"))
        if spool.used != start.length:
            return None  # The same start is being given many ends.
        if length <= spool.capacity and shift == start.shift:
            return spool
        capacity = length + length // 4 + _SHORTEST_SPOOLED
    block = try_allocate(shape_of(Spool), size_of(Spool) + checked_size(capacity, 1 << shift))
    if block is None:
        return None
    spool = cast(Spool, block)
    spool.used, spool.capacity = start.length, capacity
    copy_characters(spool.data, shift, start.data, start.shift, start.length)
    return spool


def _continued(spool: Spool, end: Str, shift: int) -> Str:
    made = new(Str, size_of(Ptr[u8]))
    copy_characters(spool.data + (spool.used << shift), shift, end.data, end.shift, end.length)
    spool.used += end.length
    made.length, made.state = spool.used, u32(SPOOLED | shift)
    cast(Ptr[Ptr[u8]], made.own)[0] = spool.data
    return made
