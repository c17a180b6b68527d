"""Gives addresses in tile memory, the same ones to things that are never in use together.

A *holder* is a variable, the state of all vertices, or the hidden copies of one step. It has up to
one *block* on each tile. Planning first refers to places as a block and an offset in it, and
`place` then gives each block an offset in its tile:

    | permanent variables | vertex state | shared by the rest | the interpreter's arena ... |
    0                                                         reserved_bytes[tile]
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ipupyc.graph.runs import (
    Flags,
    Ints,
    Runs,
    bounds_of,
    expand,
    heads_of,
    ints,
    starts_within,
    totals,
)

# In place of a block or a tile: the host's memory.
HOST = -1

LEAST_ALIGNMENT = 16
# Tile memory begins on a cache line, which bounds the alignment that anything in it can be given.
MOST_ALIGNMENT = 64

# Above every offset, so that `tile * _TILE_SPAN + offset` keeps tiles apart.
_TILE_SPAN = 2**40
# How many blocks for each tile a search for gaps may look at. See `_first_fit`.
_MOST_RIVALS = 128


def aligned(size_bytes: Ints, alignment: int) -> Ints:
    return -(-size_bytes // alignment) * alignment


class Blocks:
    """The arrays have an item for each block."""

    def __init__(self, tile_count: int, alignment: int) -> None:
        self.tile_count = tile_count
        self.alignment = alignment
        self.holder = self.tile = self.size_bytes = self.offset = ints([])
        self.reserved_bytes = np.zeros(tile_count, np.int64)

    def request(self, holder: Ints, tile: Ints, size_bytes: Ints) -> tuple[Ints, Ints]:
        """Pack items into their holders' blocks, and return the block and offset of each."""
        keys, block = np.unique(holder * self.tile_count + tile, return_inverse=True)
        first = len(self.holder)
        self.holder = np.append(self.holder, keys // self.tile_count)
        self.tile = np.append(self.tile, keys % self.tile_count)
        self.size_bytes = np.append(self.size_bytes, totals(block, size_bytes, len(keys)))
        return first + block, starts_within(block, size_bytes)

    def place(self, is_permanent: Flags, busy: Runs) -> None:
        """`busy` has the runs of steps during which each holder that is not permanent is in use."""
        size = aligned(self.size_bytes, self.alignment)
        self.offset = np.zeros_like(size)
        fixed = np.flatnonzero(is_permanent[self.holder])
        self.offset[fixed] = starts_within(self.tile[fixed], size[fixed])
        floor = totals(self.tile[fixed], size[fixed], self.tile_count)

        # Holders that come and go together are placed as one group.
        rest = np.flatnonzero(~is_permanent[self.holder])
        has_blocks = np.zeros(len(is_permanent), bool)
        has_blocks[self.holder[rest]] = True
        group, lifetimes = _group_by_lifetime(busy.where(has_blocks[busy.owner]), len(has_blocks))
        parcels = Blocks(self.tile_count, self.alignment)
        parcel, within = parcels.request(group[self.holder[rest]], self.tile[rest], size[rest])
        self.offset[rest] = _first_fit(parcels, lifetimes, floor)[parcel] + within
        np.maximum.at(self.reserved_bytes, self.tile, self.offset + size)

    def resolve(self, block: Ints, within: Ints) -> tuple[Ints, Ints]:
        """The tile and offset of places, once the blocks are placed."""
        return np.append(self.tile, HOST)[block], np.append(self.offset, 0)[block] + within


def _group_by_lifetime(busy: Runs, holder_count: int) -> tuple[Ints, Runs]:
    """Each holder's group, and the runs of steps of each group."""
    lifetimes = defaultdict(list)
    for holder, start, stop in np.column_stack(busy).tolist():
        lifetimes[holder].append((start, stop))
    groups: dict[Sequence[tuple[int, int]], int] = {}
    group = np.zeros(holder_count, np.int64)
    group[list(lifetimes)] = [
        groups.setdefault(tuple(runs), len(groups)) for runs in lifetimes.values()
    ]
    rows = [(number, *run) for runs, number in groups.items() for run in runs]
    return group, Runs(*ints(rows).reshape(-1, 3).T.copy())


def _first_fit(parcels: Blocks, lifetimes: Runs, floor: Ints) -> Ints:
    """Place the largest group first, each in the lowest gap that its rivals leave on each tile.

    When a group has too many rivals, all that is placed becomes the floor for what is not. That
    wastes a little memory, and keeps the time in proportion to the number of blocks.
    """
    group_count = int(parcels.holder.max(initial=-1)) + 1
    blocks, runs = bounds_of(parcels.holder, group_count), bounds_of(lifetimes.owner, group_count)
    largest = np.zeros(group_count, np.int64)
    np.maximum.at(largest, parcels.holder, parcels.size_bytes)
    offset, top = np.zeros_like(parcels.size_bytes), floor.copy()
    is_placed = np.zeros(len(lifetimes.owner), bool)

    for group in np.argsort(-largest, kind="stable").tolist():
        own, own_runs = slice(*blocks[group : group + 2]), slice(*runs[group : group + 2])
        starts, stops = lifetimes.start[own_runs], lifetimes.stop[own_runs]
        near = np.flatnonzero(
            is_placed & (lifetimes.start < stops[-1]) & (lifetimes.stop > starts[0])
        )
        first = np.searchsorted(stops, lifetimes.start[near], side="right")
        rivals = lifetimes.owner[near[first < np.searchsorted(starts, lifetimes.stop[near])]]
        rivals = rivals[heads_of(rivals[1:] == rivals[:-1], len(rivals))]
        if (blocks[rivals + 1] - blocks[rivals]).sum() > _MOST_RIVALS * parcels.tile_count:
            floor, rivals, is_placed[:] = top.copy(), rivals[:0], False

        _, rival = expand(blocks[rivals], blocks[rivals + 1])
        taken = Runs(parcels.tile[rival], offset[rival], offset[rival] + parcels.size_bytes[rival])
        tiles, sizes = parcels.tile[own], parcels.size_bytes[own]
        offset[own] = _lowest_gaps(tiles, sizes, floor[tiles], taken)
        top[tiles] = np.maximum(top[tiles], offset[own] + sizes)
        is_placed[own_runs] = True
    return offset


def _lowest_gaps(tiles: Ints, sizes: Ints, floors: Ints, taken: Runs) -> Ints:
    """Where each size fits on its tile. The tiles ascend, and `taken` has tiles as its owners."""
    item = np.minimum(np.searchsorted(tiles, taken.owner), len(tiles) - 1)
    taken = taken._replace(owner=item).where(tiles[item] == taken.owner)
    every, ceilings = np.arange(len(tiles)), np.full(len(tiles), _TILE_SPAN - 1)
    walls = Runs(*map(np.append, taken, (every, ceilings, ceilings)))
    walls = walls.shifted(walls.owner * _TILE_SPAN).ascending()
    reach = np.append(0, np.maximum.accumulate(walls.stop)[:-1])
    gap = np.maximum(reach, walls.owner * _TILE_SPAN + floors[walls.owner])
    fits = np.flatnonzero(walls.start - gap >= sizes[walls.owner])
    lowest: Ints = gap[fits[np.searchsorted(walls.owner[fits], every)]]
    return lowest % _TILE_SPAN
