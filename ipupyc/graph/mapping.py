"""Which tile each element is on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ipupyc.graph.numbering import runs_of, unordered_runs_of
from ipupyc.graph.runs import Ints, Runs, distinct, heads_of, ints, joined
from ipupyc.graph.tensor import Tensor

UNMAPPED = -1


class _Entry(NamedTuple):
    """Runs whose owners are tiles, all of them between two element numbers."""

    runs: Runs
    start: int
    stop: int


class TileMapping:
    """A log of mappings. The latest holds, or for an element with none, the earliest suggestion."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._suggestions: list[_Entry] = []
        # Mappings to one tile are many and small, so they wait here to be numbered together.
        self._tensors: list[Tensor] = []
        self._tiles: list[int] = []

    def assign(self, tensor: Tensor, tile: int) -> None:
        self._tensors.append(tensor)
        self._tiles.append(tile)

    def spread(self, tensor: Tensor, starts: Ints, tiles: Ints, is_firm: bool = True) -> None:
        """Put the tensor's elements from each of the ascending positions on the matching tile."""
        runs = runs_of([tensor])
        positions = runs.in_sequence()._replace(owner=np.arange(len(runs.owner)))
        pieces, share = positions.cut(starts)
        pieces = pieces.shifted((runs.start - positions.start)[pieces.owner])
        if is_firm:
            self._flush()
        _log(self._entries if is_firm else self._suggestions, pieces._replace(owner=tiles[share]))

    def segments(self, edges: Ints) -> Runs:
        """Ascending runs from the first edge to the last, and cut at all, with tiles as owners."""
        self._flush()
        start, stop = edges[0], edges[-1]
        entries = [*reversed(self._suggestions), *self._entries]
        runs = joined(each.runs for each in entries if each.start < stop and each.stop > start)
        runs = Runs(runs.owner, np.maximum(runs.start, start), np.minimum(runs.stop, stop))
        runs = runs.where(runs.length > 0)
        cuts = distinct(np.concatenate([edges, runs.start, runs.stop]))
        pieces, stretch = runs._replace(owner=np.arange(len(runs.owner))).cut(cuts)
        latest = np.full(len(cuts) - 1, -1)
        np.maximum.at(latest, stretch, pieces.owner)
        tile = np.append(runs.owner, UNMAPPED)[latest]
        is_edge = np.zeros(len(cuts), bool)
        is_edge[np.searchsorted(cuts, edges)] = True
        heads = heads_of((tile[1:] == tile[:-1]) & ~is_edge[1:-1], len(tile))
        return Runs(tile[heads], cuts[heads], np.append(cuts[heads], stop)[1:])

    def tiles_of(self, tensor: Tensor) -> Ints:
        if not tensor.size:
            return np.empty(tensor.shape, np.int64)
        runs = runs_of([tensor])
        segments = self.segments(ints([runs.start.min(), runs.stop.max()]))
        pieces, segment = runs.cut(segments.start)
        return np.repeat(segments.owner[segment], pieces.length).reshape(tensor.shape)

    def _flush(self) -> None:
        if self._tensors:
            _log(self._entries, unordered_runs_of(self._tensors).handed_to(ints(self._tiles)))
            self._tensors, self._tiles = [], []


def _log(entries: list[_Entry], runs: Runs) -> None:
    if len(runs.owner):
        entries.append(_Entry(runs, int(runs.start.min()), int(runs.stop.max())))
