"""Turns a plan's tiles and offsets into the addresses of one tile array."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ipupyc.graph.exchange import (
    SIZE_BYTES,
    SOURCE_OFFSET,
    SOURCE_TILE,
    TARGET_OFFSET,
    TARGET_TILE,
    Moves,
)
from ipupyc.graph.memory import HOST
from ipupyc.graph.runs import Ints, heads_of

# Larger moves gain nothing by being folded, and are shared among threads better when they are not.
_LARGEST_FOLDED_BYTES = 1024
_FEWEST_FOLDED = 8


class Addresses(NamedTuple):
    """Tile t's memory begins at `base + t * stride`."""

    base: int
    stride: int

    def of(self, tile: Ints, offset: Ints) -> Ints:
        """On the host's side, an offset stays as it is."""
        return np.where(tile == HOST, offset, self.base + tile * self.stride + offset)

    def native_moves(self, moves: Moves) -> Ints:
        """A row for each `Move` of `runtime/array/protocol.py`."""
        table = np.zeros((len(moves), 6), np.int64)
        table[:, 0] = self.of(moves[:, SOURCE_TILE], moves[:, SOURCE_OFFSET])
        table[:, 1] = self.of(moves[:, TARGET_TILE], moves[:, TARGET_OFFSET])
        table[:, 2], table[:, 3] = moves[:, SIZE_BYTES], 1
        return table if len(table) < _FEWEST_FOLDED else _fold(table, moves)


def _fold(table: Ints, moves: Moves) -> Ints:
    """Make one row of equal moves at even steps, such as those of a column."""
    table[:-1, 4:] = table[1:, :2] - table[:-1, :2]
    size, source_step, target_step = table[:, 2], table[:-1, 4], table[:-1, 5]
    is_alike = (size[1:] == size[:-1]) & (size[1:] <= _LARGEST_FOLDED_BYTES)
    is_alike &= moves[1:, TARGET_TILE] == moves[:-1, TARGET_TILE]

    # Move i is in step if it follows move i - 1 as that follows move i - 2. The second move of a
    # row cannot be, and is known by the third.
    in_step = np.zeros(len(table) + 1, bool)
    in_step[2:-1] = is_alike[1:] & is_alike[:-1]
    in_step[2:-1] &= (source_step[1:] == source_step[:-1]) & (target_step[1:] == target_step[:-1])
    heads = heads_of(in_step[1:-1] | (in_step[2:] & ~in_step[:-2]), len(table))
    folded = table[heads]
    folded[:, 3] = np.diff(heads, append=len(table))
    return folded
