"""Gives a plan's tiles and offsets their addresses.

What a plan reserves is charged to its tile, but lies in a mapping of its own. At the array's
stride, a sweep over small tensors would spend most of its time on the page tables.
"""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from ipupyc.diagnostics import TileMemoryError
from ipupyc.graph.exchange import (
    SIZE_BYTES,
    SOURCE_OFFSET,
    SOURCE_TILE,
    TARGET_OFFSET,
    TARGET_TILE,
    Moves,
)
from ipupyc.graph.memory import MOST_ALIGNMENT, aligned
from ipupyc.graph.runs import Ints, heads_of, starts_of
from ipupyc.targets import format_size

COPY_COUNT = 3  # The column of a native move that says for how many moves it stands.

# Larger moves gain nothing by being folded, and are shared among threads better when they are not.
_LARGEST_FOLDED_BYTES = 1024
_FEWEST_FOLDED = 8

_HUGE_PAGE_BYTES = 2 * 2**20
# Never touched, unless C++ strays beyond the first tile or the last.
_MARGIN_BYTES = 2**20


class Addresses:
    """Owns the planned memory, with each tile's directly after that of the tile before."""

    def __init__(self, reserved_bytes: Ints) -> None:
        # An odd number of cache lines for each tile spreads the tiles over the cache.
        sizes = aligned(reserved_bytes, MOST_ALIGNMENT) | MOST_ALIGNMENT
        size_bytes = int(sizes.sum())
        try:
            self._mapping = mmap.mmap(-1, size_bytes + 2 * _MARGIN_BYTES, mmap.MAP_PRIVATE)
        except OSError:
            wanted = format_size(size_bytes)
            raise TileMemoryError(f"the system refused {wanted} for the tiles' tensors") from None
        if size_bytes >= _HUGE_PAGE_BYTES:
            with suppress(OSError):
                self._mapping.madvise(mmap.MADV_HUGEPAGE)
        base = ctypes.addressof(ctypes.c_char.from_buffer(self._mapping)) + _MARGIN_BYTES
        self._bases: Ints = np.append(base + starts_of(sizes), 0)

    @property
    def bases(self) -> Ints:
        return self._bases[:-1]

    def extend(self, bases: Iterable[Ints]) -> None:
        """Add the tiles of other MPI ranks, whose addresses hold only there."""
        self._bases = np.concatenate([self.bases, *bases, [0]])

    def close(self) -> None:
        self._mapping.close()

    def of(self, tile: Ints, offset: Ints) -> Ints:
        """On the host's side, whose tile is -1, an offset stays as it is."""
        return self._bases[tile] + offset

    def native_moves(self, moves: Moves) -> Ints:
        """A row for each `Move` of `runtime/array/protocol.py`."""
        table = np.zeros((len(moves), 6), np.int64)
        table[:, 0] = self.of(moves[:, SOURCE_TILE], moves[:, SOURCE_OFFSET])
        table[:, 1] = self.of(moves[:, TARGET_TILE], moves[:, TARGET_OFFSET])
        table[:, 2], table[:, COPY_COUNT] = moves[:, SIZE_BYTES], 1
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
    folded[:, COPY_COUNT] = np.diff(heads, append=len(table))
    return folded
