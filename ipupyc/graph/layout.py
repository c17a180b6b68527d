"""Where each element of each variable lies in tile memory.

A tile's share of a variable is stored in one piece, in the variable's own order. So a column that
is mapped to one tile is contiguous there, although it is not in the variable.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.graph import Graph
from ipupyc.graph.runs import Ints, Runs, heads_of, ints, runs_of, starts_of, starts_within, totals

ALIGNMENT = 16
_UNMAPPED = -1


class Memory(NamedTuple):
    """Tile t's memory begins at the address `base + t * stride`."""

    base: int
    stride: int

    def address(self, tile: Ints, offset: Ints) -> Ints:
        return self.base + tile * self.stride + offset


class Pieces(NamedTuple):
    """Stretches of tile memory. Each owner's come together, in the order of its elements."""

    owner: Ints
    tile: Ints
    address: Ints
    size_bytes: Ints

    def where(self, chosen: Ints | np.typing.NDArray[np.bool_]) -> Pieces:
        return Pieces(*(column[chosen] for column in self))


class Layout:
    """The graph's elements as segments: runs of one variable that lie on one tile."""

    def __init__(self, graph: Graph, memory: Memory) -> None:
        self._variables = [variable for variable in graph._variables if variable.size]
        self._firsts = [variable.first for variable in self._variables]
        edges, tile = _resolve_mappings(graph, ints(self._firsts))
        variable = np.searchsorted(self._firsts, edges[:-1], side="right") - 1
        heads = heads_of((tile[1:] == tile[:-1]) & (variable[1:] == variable[:-1]), len(tile))
        edges = np.append(edges[heads], edges[-1])
        self._start, self._tile, self._variable = edges[:-1], tile[heads], variable[heads]
        for segment in np.flatnonzero(self._tile == _UNMAPPED)[:1]:
            raise GraphError(
                f"no tile is mapped for {self.name_elements(*edges[segment : segment + 2])}; "
                "use set_tile_mapping or map_linearly"
            )
        self._item_bytes = ints([each.dtype.itemsize for each in self._variables])[self._variable]
        self._bytes = np.diff(edges) * self._item_bytes

        tile_count = graph.target.num_tiles
        shares, share = np.unique(self._variable * tile_count + self._tile, return_inverse=True)
        share_bytes = aligned(totals(share, self._bytes, len(shares)))
        share_offset = starts_within(shares % tile_count, share_bytes)
        offset = share_offset[share] + starts_within(share, self._bytes)
        self._address = memory.address(self._tile, offset)
        self.bytes_on_tile = totals(shares % tile_count, share_bytes, tile_count)

    def locate(self, runs: Runs) -> Pieces:
        """The memory that holds the runs, in as few pieces as possible."""
        cut, segment = runs.cut(self._start)
        item_bytes, tile = self._item_bytes[segment], self._tile[segment]
        address = self._address[segment] + (cut.start - self._start[segment]) * item_bytes
        size = (cut.stop - cut.start) * item_bytes
        touches = (address[1:] == (address + size)[:-1]) & (tile[1:] == tile[:-1])
        heads = heads_of(touches & (cut.owner[1:] == cut.owner[:-1]), len(size))
        size = np.diff(starts_of(size)[heads], append=size.sum())
        return Pieces(cut.owner[heads], tile[heads], address[heads], size)

    def name_elements(self, start: int, stop: int) -> str:
        return self._variables[bisect_right(self._firsts, start) - 1].name_elements(start, stop)

    def variables_on(self, tile: int) -> list[tuple[str, int]]:
        """The name of each variable with elements on a tile, and their size in bytes."""
        here = self._tile == tile
        sizes = totals(self._variable[here], self._bytes[here], len(self._variables))
        return [(self._variables[index].name, int(sizes[index])) for index in np.flatnonzero(sizes)]


def aligned(size_bytes: Ints, alignment: int = ALIGNMENT) -> Ints:
    return -(-size_bytes // alignment) * alignment


def _resolve_mappings(graph: Graph, variable_firsts: Ints) -> tuple[Ints, Ints]:
    """Edges that cut the elements wherever a mapping does, and the tile between each pair."""
    runs = runs_of(graph._mapped)
    all_edges = [variable_firsts, ints([graph._element_count]), runs.start, runs.stop]
    edges = np.unique(np.concatenate(all_edges))
    pieces, stretch = runs.cut(edges)
    latest = np.full(len(edges) - 1, -1)
    np.maximum.at(latest, stretch, pieces.owner)
    return edges, ints([*graph._mapped_to, _UNMAPPED])[latest]
