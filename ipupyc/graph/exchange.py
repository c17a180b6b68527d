"""Exchanges: the copies between tiles' memories, and between tiles and the host.

A table of moves has a row (source tile, source offset, target tile, target offset, bytes) for each
copy. No row of a table writes what another reads or writes, so they may be made in any order and on
any thread. On the side whose tile is HOST, the offset counts from the start of a C-ordered array.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ipupyc.graph.layout import Layout, Pieces
from ipupyc.graph.memory import HOST, Blocks
from ipupyc.graph.runs import (
    Flags,
    Ints,
    Runs,
    bounds_of,
    meetings,
    side_by_side,
    starts_of,
    starts_within,
    totals,
)

Moves = Ints
SOURCE_TILE, SOURCE_OFFSET, TARGET_TILE, TARGET_OFFSET, SIZE_BYTES = range(5)


class Flow(NamedTuple):
    """Moves that still name blocks in place of tiles, and the step that makes each."""

    step: Ints
    table: Ints

    def where(self, chosen: Ints | Flags) -> Flow:
        return Flow(self.step[chosen], self.table[chosen])

    def reversed(self) -> Flow:
        return Flow(self.step, self.table[:, [2, 3, 0, 1, 4]])


def flow(step: Ints, source: Pieces, target_block: Ints, target_offset: Ints) -> Flow:
    columns = [source.block, source.offset, target_block, target_offset, source.size_bytes]
    return Flow(step, side_by_side(columns))


def tables_by_step(flows: list[Flow], blocks: Blocks, step_count: int) -> list[Moves]:
    """Each step's moves, once the blocks have their places. A step has moves in one flow only.

    The flows' tables are rewritten, since they may be large.
    """
    tables = [np.empty((0, 5), np.int64)] * step_count
    for step, table in flows:
        for tile, offset in (SOURCE_TILE, SOURCE_OFFSET), (TARGET_TILE, TARGET_OFFSET):
            table[:, tile], table[:, offset] = blocks.resolve(table[:, tile], table[:, offset])
        for number, (start, stop) in enumerate(pairwise(bounds_of(step, step_count).tolist())):
            if start < stop:
                tables[number] = table[start:stop]
    return tables


def to_host(layout: Layout, runs: Runs) -> Flow:
    """The moves that lay each owner's elements end to end on the host."""
    pieces = layout.locate(runs)
    offset = starts_within(pieces.owner, pieces.size_bytes)
    return flow(pieces.owner, pieces, np.full_like(offset, HOST), offset)


def overwrite_their_reads(layout: Layout, read: Runs, written: Runs, owner_count: int) -> Flags:
    """The owners that write an element which they also read. None writes an element twice."""
    first, last = meetings(
        layout.apart(read, read.owner), layout.apart(written, written.owner).ascending()
    )
    return totals(read.owner, last - first, owner_count) > 0


def between_tensors(
    layout: Layout, read: Runs, written: Runs, overlaps: Flags, blocks: Blocks, first_holder: int
) -> tuple[Flow, Flow]:
    """Two exchanges for each owner. A copy that overlaps itself stops off in a hidden buffer."""
    target = layout.locate(written)
    is_staged = overlaps[target.owner]
    staged = target.where(is_staged)
    buffers = blocks.request(
        first_holder + staged.owner, blocks.tile[staged.block], staged.size_bytes
    )
    target.block[is_staged], target.offset[is_staged] = buffers
    return _pour(layout.locate(read), target), flow(staged.owner, staged, *buffers).reversed()


def _pour(source: Pieces, target: Pieces) -> Flow:
    """Lay both end to end, and cut the side with more pieces where those of the other begin."""
    if len(source.owner) < len(target.owner):
        return _pour(target, source).reversed()
    source_start, target_start = starts_of(source.size_bytes), starts_of(target.size_bytes)
    whole = Runs(np.arange(len(source_start)), source_start, source_start + source.size_bytes)
    cut, taker = whole.cut(target_start)
    if len(taker) > len(source_start):
        offset = (source.offset - source_start)[cut.owner] + cut.start
        source = Pieces(source.owner[cut.owner], source.block[cut.owner], offset, cut.length)
    offset = (target.offset - target_start)[taker] + cut.start
    return flow(source.owner, source, target.block[taker], offset)
