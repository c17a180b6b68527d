"""Three bits for each 16-byte granule of the heap, which say where its blocks are.

    granules   | a  a  a  b  .  .  c  c |
    starts       1  0  0  1  0  0  1  0
    used         1  1  1  1  0  0  1  1
    marks        1  1  1  0  0  0  1  1     during a collection, if b is dead

A block needs no header for its size, any interior pointer finds its block, and sweeping is copying
`marks` over `used`. Groups of bits lie at falling addresses, so that those for the start of the
heap share a page with it.
"""

from __future__ import annotations

from collections.abc import Iterator

from ipupyc.lower.subset import Struct, inline, leading_zeros, trailing_zeros, u64

from ..tile import tile

GRANULE_BYTES = 16
GROUP_GRANULES = 64
_ALL = (1 << 64) - 1


class Group(Struct):
    starts: u64
    used: u64
    marks: u64


@inline
def group_at(number: int) -> Group:
    return tile.heap.groups[-number]


@inline
def group_of(granule: int) -> Group:
    return group_at(granule // GROUP_GRANULES)


@inline
def bit_of(granule: int) -> u64:
    return u64(1) << granule


def spans(start: int, end: int) -> Iterator[tuple[Group, u64]]:
    """Each group that a run of granules touches, with the bits that the run has in it."""
    while start < end:
        stop = min(end, (start | GROUP_GRANULES - 1) + 1)
        yield group_of(start), _ALL >> GROUP_GRANULES - (stop - start) << start
        start = stop


@inline
def block_start(granule: int) -> int:
    """The first granule of the block that a used granule belongs to."""
    bits = group_of(granule).starts << GROUP_GRANULES - 1 - granule
    while not bits:
        granule = granule // GROUP_GRANULES * GROUP_GRANULES - 1
        bits = group_of(granule).starts
    return granule - leading_zeros(bits)


@inline
def block_end(start: int) -> int:
    """The granule after the block that starts here. An unused group follows the heap's last."""
    granule = start + 1
    while True:
        group = group_of(granule)
        if bits := (group.starts | ~group.used) >> granule:
            return granule + trailing_zeros(bits)
        granule = (granule | GROUP_GRANULES - 1) + 1


@inline
def next_granule(granule: int, limit: int, is_used: bool) -> int:
    """The first granule from here on that is used, or else free; limit if there is none before."""
    while granule < limit:
        used = group_of(granule).used
        if bits := (used if is_used else ~used) >> granule:
            return min(granule + trailing_zeros(bits), limit)
        granule = (granule | GROUP_GRANULES - 1) + 1
    return limit
