"""Loads a plan into a shared array. Each follower gets only what concerns its own tiles."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ipupyc.graph.exchange import SOURCE_TILE, TARGET_TILE, Moves
from ipupyc.graph.plan import Plan
from ipupyc.host.addresses import Addresses
from ipupyc.host.array import TileArray
from ipupyc.host.control import ControlPrograms, HostSide
from ipupyc.host.loader import Copier, Loader
from ipupyc.host.ranks.leader import SharedArray, SharedStep
from ipupyc.host.ranks.programs import FollowerPrograms, LeaderPrograms
from ipupyc.host.ranks.routes import Route, Router


class SharedLoader(Loader):
    """Its `addresses` give each tile's in the process that holds the tile."""

    def __init__(self, plan: Plan, array: TileArray) -> None:
        assert isinstance(array, SharedArray)
        sizes, is_guarded = plan.reserved_bytes, plan.is_checked
        shares = {rank: (sizes[array.tiles_of(rank)], is_guarded) for rank in array.followers}
        addresses = Addresses(sizes[array.tiles_of(0)], is_guarded)
        addresses.extend(array.order("place_tensors", shares).values())
        super().__init__(plan, array, addresses)
        self._shared, self._router = array, Router(array.bounds, addresses)

    def writer(self, moves: Moves) -> Copier:
        own_moves, routes = self._divide(moves, TARGET_TILE)
        write_own, array = super().writer(own_moves), self._shared

        def write(values: NDArray[Any]) -> None:
            orders = {}
            for rank, (size_bytes, outward, inward) in routes.items():
                data = np.empty(size_bytes, np.uint8)
                array.copy(outward.ctypes.data, len(outward), values.ctypes.data, data.ctypes.data)
                orders[rank] = inward.tobytes(), len(inward), data.tobytes()
            write_own(values)
            array.order("write", orders)

        return write

    def reader(self, moves: Moves) -> Copier:
        own_moves, routes = self._divide(moves, SOURCE_TILE)
        read_own, array = super().reader(own_moves), self._shared
        orders = {
            rank: (outward.tobytes(), len(outward), size_bytes)
            for rank, (size_bytes, outward, _) in routes.items()
        }

        def read(values: NDArray[Any]) -> None:
            for rank, reply in array.order("read", orders).items():
                data, inward = np.frombuffer(reply, np.uint8), routes[rank].inward
                array.copy(inward.ctypes.data, len(inward), data.ctypes.data, values.ctypes.data)
            read_own(values)

        return read

    def control_programs(self, host: HostSide) -> ControlPrograms:
        plan, array, router = self._plan, self._shared, self._router
        own = LeaderPrograms(plan, router, host)
        entries = array.order_all("load_vertices", _libraries(plan))
        others = {
            rank: FollowerPrograms(plan, router, host, array, rank, entries[rank]).programs
            for rank in array.followers
        }
        for index, step in enumerate(own.programs):
            own.programs[index] = shared = SharedStep(step.kind, step.count, step.items)
            steps = {rank: programs[index] for rank, programs in others.items()}
            shared.counterparts = {rank: (s.kind, s.count, s.items) for rank, s in steps.items()}
        return own

    def _divide(self, moves: Moves, tile_column: int) -> tuple[Moves, dict[int, Route]]:
        """Moves between tiles and the host: rank 0's own, and a route for each other's."""
        holder = self._router.rank_of(moves[:, tile_column])
        others = np.unique(holder[holder != 0]).tolist()
        return moves[holder == 0], {r: self._router.route(moves[holder == r]) for r in others}


def _libraries(plan: Plan) -> list[tuple[bytes, dict[str, str]]]:
    return [
        (each.library.read_bytes(), {name: kind.entry for name, kind in each.vertices.items()})
        for each in plan.codelets
    ]
