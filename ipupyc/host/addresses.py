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
# In the checking mode, what follows each tile and cannot be touched.
_GUARD_BYTES = 2**16
# Each splits the mapping twice, and Linux allows a process 65,530 mappings.
_MOST_GUARDS = 8192

_LIBC = ctypes.CDLL(None)


class Addresses:
    """Owns the planned memory, with each tile's after that of the tile before, or its guard."""

    def __init__(self, reserved_bytes: Ints, is_guarded: bool = False) -> None:
        # An odd number of cache lines for each tile spreads the tiles over the cache.
        used = aligned(reserved_bytes, MOST_ALIGNMENT)
        sizes, slack = used | MOST_ALIGNMENT, np.zeros_like(used)
        guarded = np.flatnonzero(used)[: _MOST_GUARDS if is_guarded else 0]
        if is_guarded:  # Each tile's memory then ends where its guard begins.
            slack = -used % mmap.PAGESIZE
            sizes = slack + used
            sizes[guarded] += _GUARD_BYTES
        size_bytes = int(sizes.sum())
        try:
            self._mapping = mmap.mmap(-1, size_bytes + 2 * _MARGIN_BYTES, mmap.MAP_PRIVATE)
        except OSError:
            wanted = format_size(size_bytes)
            raise TileMemoryError(f"the system refused {wanted} for the tiles' tensors") from None
        if size_bytes >= _HUGE_PAGE_BYTES and not is_guarded:
            with suppress(OSError):
                self._mapping.madvise(mmap.MADV_HUGEPAGE)
        base = ctypes.addressof(ctypes.c_char.from_buffer(self._mapping)) + _MARGIN_BYTES
        self._bases: Ints = np.append(base + starts_of(sizes) + slack, 0)
        if is_guarded:
            _forbid(base - _MARGIN_BYTES, _MARGIN_BYTES)
        for end in (self.bases + used)[guarded].tolist():
            _forbid(end, _GUARD_BYTES)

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
        source = self.of(moves[:, SOURCE_TILE], moves[:, SOURCE_OFFSET])
        target = self.of(moves[:, TARGET_TILE], moves[:, TARGET_OFFSET])
        if len(moves) >= _FEWEST_FOLDED:
            return _folded(source, target, moves)
        table = np.zeros((len(moves), 6), np.int64)
        table.T[:3], table[:, COPY_COUNT] = (source, target, moves[:, SIZE_BYTES]), 1
        return table


def _forbid(address: int, size_bytes: int) -> None:
    """A guard only helps to find mistakes, so the system may refuse it."""
    _LIBC.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size_bytes), 0)


def _folded(source: Ints, target: Ints, moves: Moves) -> Ints:
    """Make one row of equal moves at even steps, such as those of a column."""
    size, source_step, target_step = moves[:, SIZE_BYTES], np.diff(source), np.diff(target)
    is_alike = (size[1:] == size[:-1]) & (size[1:] <= _LARGEST_FOLDED_BYTES)
    is_alike &= moves[1:, TARGET_TILE] == moves[:-1, TARGET_TILE]

    # Move i is in step if it follows move i - 1 as that follows move i - 2. The second move of a
    # row cannot be, and is known by the third.
    in_step = np.zeros(len(moves) + 1, bool)
    in_step[2:-1] = is_alike[1:] & is_alike[:-1]
    in_step[2:-1] &= (source_step[1:] == source_step[:-1]) & (target_step[1:] == target_step[:-1])
    heads = heads_of(in_step[1:-1] | (in_step[2:] & ~in_step[:-2]), len(moves))
    counts = np.diff(heads, append=len(moves))
    steps = (each.take(heads, mode="clip") for each in (source_step, target_step))
    return np.column_stack([source[heads], target[heads], size[heads], counts, *steps])
