"""Splits a move between two ranks into one that fills a buffer, and one that empties it."""

from __future__ import annotations

from collections.abc import Sequence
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
from ipupyc.graph.runs import Ints, ints, starts_of
from ipupyc.host.addresses import Addresses


class Route(NamedTuple):
    """Native moves into a buffer, for the sending rank, and out of it, for the receiving one."""

    size_bytes: int
    outward: Ints
    inward: Ints


class Router:
    def __init__(self, bounds: Sequence[int], addresses: Addresses) -> None:
        self.addresses, self.rank_count = addresses, len(bounds) - 1
        self._stops = ints(list(bounds[1:]))

    def rank_of(self, tile: Ints) -> Ints:
        """The host is rank 0's."""
        return np.searchsorted(self._stops, tile, side="right")

    def ends_of(self, moves: Moves) -> tuple[Ints, Ints]:
        """The rank that each move leaves, and the one that it reaches."""
        return self.rank_of(moves[:, SOURCE_TILE]), self.rank_of(moves[:, TARGET_TILE])

    def route(self, moves: Moves) -> Route:
        return Route(int(moves[:, SIZE_BYTES].sum()), self.outward(moves), self.inward(moves))

    def outward(self, moves: Moves) -> Ints:
        return self._with_buffer(moves, TARGET_TILE, TARGET_OFFSET)

    def inward(self, moves: Moves) -> Ints:
        return self._with_buffer(moves, SOURCE_TILE, SOURCE_OFFSET)

    def _with_buffer(self, moves: Moves, tile_column: int, offset_column: int) -> Ints:
        half = moves.copy()
        half[:, tile_column], half[:, offset_column] = HOST, starts_of(moves[:, SIZE_BYTES])
        return self.addresses.native_moves(half)
