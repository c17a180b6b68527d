"""A graph's programs, checked and planned, but with no tiles to run on yet."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from ipupyc.diagnostics import GraphError
from ipupyc.graph.graph import Graph
from ipupyc.graph.plan import Plan
from ipupyc.program import Program
from ipupyc.targets import Target


class Executable:
    """What `compile_graph` returns, and any number of engines may run."""

    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._plan = plan
        self._streams, self._remote_buffers = dict(graph._streams), dict(graph._remote_buffers)

    @property
    def target(self) -> Target:
        return self._plan.target

    @property
    def bytes_by_tile(self) -> NDArray[np.int64]:
        """What tensors, copies and vertex state take on each tile. Python has the rest."""
        return self._plan.reserved_bytes.copy()


def compile_graph(
    graph: Graph,
    programs: Program | Iterable[Program],
    *,
    share_memory: bool = True,
    heap_bytes: int = 0,
) -> Executable:
    """Check and plan as an engine would. Later changes to the graph do not reach the result.

    A plan that leaves any tile less than `heap_bytes` for Python is a `TileMemoryError`.
    """
    if not isinstance(graph, Graph):
        raise GraphError(f"compile_graph takes a graph, not {graph!r}")
    tile_memory = graph.target.tile_memory
    if not (isinstance(heap_bytes, Integral) and 0 <= heap_bytes <= tile_memory):
        raise GraphError(f"heap_bytes is from 0 to a tile's {tile_memory:,}, not {heap_bytes!r}")
    listed = list(programs) if isinstance(programs, Iterable) else [programs]
    plan = Plan(graph, listed, share_memory)
    plan.usage.check_fit(tile_memory - heap_bytes)
    return Executable(graph, plan)
