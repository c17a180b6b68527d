"""Exchanges: the copies between tiles' memories that come before and after compute phases.

A table of moves has a row (source address, target address, bytes) for each copy. No row of a table
writes what another reads or writes, so they may be made in any order and on any thread.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.layout import Layout, Memory, Pieces, aligned
from ipupyc.graph.runs import (
    Ints,
    first_overlap,
    meetings,
    runs_of,
    starts_of,
    starts_within,
    totals,
)
from ipupyc.program import Copy

Moves = Ints


class Scratch:
    """The memory on each tile that holds copies for the length of one step. Steps share it."""

    def __init__(self, memory: Memory, offset_on_tile: Ints) -> None:
        self._memory = memory
        self._offset_on_tile = offset_on_tile
        self.bytes_on_tile = np.zeros_like(offset_on_tile)

    def allocate(self, step: Ints, tile: Ints, size_bytes: Ints) -> Ints:
        """An address for each buffer, apart from the others of its step."""
        offset = starts_within(step * len(self.bytes_on_tile) + tile, size_bytes)
        np.maximum.at(self.bytes_on_tile, tile, offset + size_bytes)
        return self._memory.address(tile, self._offset_on_tile[tile] + offset)


def moves(source: Ints, target: Ints, size_bytes: Ints) -> Moves:
    return np.column_stack([source, target, size_bytes])


def split_by_step(table: Moves, step: Ints, step_count: int) -> list[Moves]:
    """Each step's rows, given the ascending step of every row."""
    edges = np.searchsorted(step, np.arange(step_count + 1)).tolist()
    return [table[edges[index] : edges[index + 1]] for index in range(step_count)]


def plan_copies(
    copies: Sequence[Copy], layout: Layout, scratch: Scratch, element_count: int
) -> list[tuple[Moves, Moves]]:
    """Two exchanges for each copy. One that overlaps itself goes through scratch; others do not."""
    read = runs_of([copy.source for copy in copies])
    written = runs_of([copy.target for copy in copies])

    # Giving each copy a range of numbers of its own lets one search serve them all.
    apart = written.shifted(written.owner * element_count).ascending()
    if (clash := first_overlap(apart)) is not None:
        number = int(apart.start[clash] % element_count)
        raise GraphError(f"a Copy writes {layout.name_elements(number, number + 1)} twice")
    first, last = meetings(read.shifted(read.owner * element_count), apart)
    overlaps = totals(read.owner, last - first, len(copies)) > 0

    target = layout.locate(written)
    staged = target.where(overlaps[target.owner])
    buffers = scratch.allocate(staged.owner, staged.tile, aligned(staged.size_bytes, 8))
    target.address[overlaps[target.owner]] = buffers
    gathers = split_by_step(*_pair(layout.locate(read), target), len(copies))
    scatters = moves(buffers, staged.address, staged.size_bytes)
    return list(zip(gathers, split_by_step(scatters, staged.owner, len(copies)), strict=True))


def _pair(source: Pieces, target: Pieces) -> tuple[Moves, Ints]:
    """The moves that pour one list of pieces into another, and the owner of each."""
    source_start, target_start = starts_of(source.size_bytes), starts_of(target.size_bytes)
    start = np.union1d(source_start, target_start)
    from_piece = np.searchsorted(source_start, start, side="right") - 1
    to_piece = np.searchsorted(target_start, start, side="right") - 1
    table = moves(
        source.address[from_piece] + start - source_start[from_piece],
        target.address[to_piece] + start - target_start[to_piece],
        np.diff(start, append=source.size_bytes.sum()),
    )
    return table, target.owner[to_piece]
