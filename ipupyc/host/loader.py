"""Turns the parts of a plan into what one tile array needs: memory, copies and control programs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ipupyc.graph.exchange import Moves
from ipupyc.graph.plan import Plan
from ipupyc.host.addresses import Addresses
from ipupyc.host.array import TileArray
from ipupyc.host.control import ControlPrograms, HostSide

# Copies between the tiles and an array in C order.
Copier = Callable[[NDArray[Any]], None]


class Loader:
    def __init__(self, plan: Plan, array: TileArray, addresses: Addresses) -> None:
        self._plan, self._array, self.addresses = plan, array, addresses

    def writer(self, moves: Moves) -> Copier:
        array, table = self._array, self.addresses.native_moves(moves)
        return lambda values: array.copy(table.ctypes.data, len(table), values.ctypes.data, 0)

    def reader(self, moves: Moves) -> Copier:
        array, table = self._array, self.addresses.native_moves(moves)
        return lambda values: array.copy(table.ctypes.data, len(table), 0, values.ctypes.data)

    def control_programs(self, host: HostSide) -> ControlPrograms:
        return ControlPrograms(self._plan, self.addresses, host)
