"""The graph and the program that a lowering adds to, and the choice of tiles."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from ipupyc import ComputeSet, Graph, Target, Tensor, program
from ipupyc.device.lowering.blocks import Work
from ipupyc.device.nodes import INT, Shape
from ipupyc.device.options import Options
from ipupyc.device.places import Place
from ipupyc.diagnostics import TileMemoryError

LATEST_RISK = "latest risk"

_VERTICES = Path(__file__).parent.parent / "vertices" / "vertices.cpp"
# The least that a vertex's state takes. It stays on the tile, which bounds the number of passes.
_STATE_BYTES = 128
_MOST_PASSES = 1024
# A small array is not spread in pieces of less than this share of a tile.
_LEAST_PIECE = 1 / 128


class TooManyPassesError(TileMemoryError):
    """A step has so little memory that the vertices of its passes would not fit."""

    def __init__(self, name: str, most_bytes: int) -> None:
        super().__init__(f"{name} cannot be done in {most_bytes:,} bytes of each tile")


class Builder:
    """`step_bytes` and `product_bytes` bound what one step may take on a tile for its own use."""

    def __init__(
        self, target: Target, step_bytes: int, product_bytes: int, options: Options
    ) -> None:
        self.graph = Graph(target)
        self.graph.add_codelets(_VERTICES)
        self.steps: list[program.Program] = []
        self.target = target
        self.step_bytes, self.product_bytes = step_bytes, product_bytes
        self.options = options
        self.most_passes = min(target.tile_memory // _STATE_BYTES, _MOST_PASSES)

        self.product_bytes_used = self.compute_set_count = 0
        self.vertices_by_tile = np.zeros(target.num_tiles, int)
        self.weight_bytes_by_tile = np.zeros(target.num_tiles, int)

        # Consecutive tiles of this order are on different IPUs, so that every step uses them all.
        places = [range(len(target.tiles_on_ipu(ipu))) for ipu in range(target.num_ipus)]
        self._order = np.argsort(np.concatenate(places), kind="stable")
        self._turn = 0

        # The places of the steps that can fail, and which of them began last.
        self.risks: list[Place] = []
        self._latest_risk = self.spread(self.graph.add_variable(INT, 1, LATEST_RISK))
        self.graph.create_host_read(LATEST_RISK, self._latest_risk)

    def next_tiles(self, count: int) -> list[int]:
        """Tiles take turns, which evens out their work and the arrays that they hold."""
        turns = np.arange(self._turn, self._turn + count)
        self._turn += count
        tiles: list[int] = self._order.take(turns, mode="wrap").tolist()
        return tiles

    def spread(self, tensor: Tensor, is_weight: bool = False) -> Tensor:
        """Weights stay for good, so they go to the tiles that have the fewest."""
        wanted = math.ceil(tensor.nbytes / (self.target.tile_memory * _LEAST_PIECE))
        count = min(wanted, self.target.num_tiles, tensor.size)
        if is_weight:
            emptiest = np.argsort(self.weight_bytes_by_tile[self._order], kind="stable")
            tiles = self._order[emptiest[:count]].tolist()
        else:
            tiles = self.next_tiles(count)
        self.map_evenly(tensor, tiles)
        if is_weight:
            size, extra = divmod(tensor.size, count)
            shares = size + (np.arange(count) < extra)
            self.weight_bytes_by_tile[tiles] += shares * tensor.dtype.itemsize
        return tensor

    def map_evenly(self, tensor: Tensor, tiles: list[int]) -> None:
        if len(tiles) == 1:  # Much the quicker, and a long model has thousands of small steps.
            self.graph.set_tile_mapping(tensor, tiles[0])
        else:
            self.graph.map_linearly(tensor, tiles=tiles)

    def note_risk(self, place: Place) -> None:
        """If a tile fails in the coming steps, the host will find this place."""
        number = self.spread(self.graph.add_constant(INT, 1, len(self.risks)))
        self.steps.append(program.Copy(number, self._latest_risk))
        self.risks.append(place)

    def passes_for(self, work: Work, share: Shape, most_bytes: int, name: str) -> Shape:
        cuts = work.into_passes(share, most_bytes)
        if cuts is None or math.prod(cuts) > self.most_passes:
            raise TooManyPassesError(name, most_bytes)
        return cuts

    def new_compute_set(self, name: str) -> ComputeSet:
        compute_set = self.graph.add_compute_set(name)
        self.steps.append(program.Execute(compute_set))
        self.compute_set_count += 1
        return compute_set

    def add_vertex(self, step: ComputeSet, name: str, tile: int, fields: dict[str, Any]) -> None:
        self.graph.set_tile_mapping(self.graph.add_vertex(step, name, fields), tile)
        self.vertices_by_tile[tile] += 1
