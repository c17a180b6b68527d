"""The engine: a graph's programs, planned and loaded into a tile array."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ipupyc.diagnostics import GraphError, did_you_mean
from ipupyc.graph.elements import convert
from ipupyc.graph.exchange import Moves
from ipupyc.graph.graph import Graph
from ipupyc.graph.layout import Memory
from ipupyc.graph.plan import Plan, Transfer
from ipupyc.host.array import TileArray
from ipupyc.host.capacity import check_capacity
from ipupyc.host.control import ControlPrograms
from ipupyc.host.monitor import Monitor
from ipupyc.host.output import STYLES, Printer, Style
from ipupyc.program import Program
from ipupyc.toolchain import ModuleFinder


class Engine:
    """Runs programs on a graph. Later changes to the graph do not reach the engine.

    `threads` is the number of host threads, by default the usable cores; results never depend on
    it. `output` is how text that tiles print is shown: "plain", "grouped" or "tagged".
    """

    def __init__(
        self,
        graph: Graph,
        programs: Program | Iterable[Program],
        *,
        threads: int | None = None,
        output: Style = "plain",
        gc_stress: bool = False,
    ) -> None:
        if not isinstance(graph, Graph):
            raise GraphError(f"an engine takes a graph, not {graph!r}")
        if output not in STYLES:
            raise GraphError(f"output is one of {', '.join(STYLES)}, not {output!r}")
        self._programs = list(programs) if isinstance(programs, Iterable) else [programs]
        self._lock = threading.Lock()
        self._array = TileArray(graph.target, threads, gc_stress)
        try:
            plan = Plan(graph, self._programs, Memory(self._array.base, self._array.stride))
            check_capacity(graph.target, int(plan.reserved_bytes.sum()))
            self._control = ControlPrograms(plan)
        except BaseException:
            self._array.close()
            raise
        self._writes, self._reads = plan.writes, plan.reads
        self._monitor = _monitor_for(plan, output)
        self._array.prepare(plan.reserved_bytes.ctypes.data, plan.vertex_names)
        for values, moves in plan.initial_values:
            self._load(values, moves)

    def run(self, index: int = 0, *, timeout: float | None = None) -> None:
        """Run one of the programs. A tile's failure, or the timeout in seconds, is a TileError."""
        if not isinstance(index, int | np.integer) or not 0 <= index < len(self._programs):
            count = len(self._programs)
            raise GraphError(f"there is no program {index!r}: the engine has {count}, from 0")
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            raise GraphError(f"a timeout is a positive number of seconds, not {timeout!r}")
        step = self._control.steps[self._programs[index]]
        with self._in_use():
            self._array.run(step, self._control, self._monitor, timeout and float(timeout))

    def write_tensor(self, handle: str, values: ArrayLike) -> None:
        """Fill a tensor from an array of its shape, or from a flat one."""
        tensor, moves = _find_handle(self._writes, handle, "write")
        if isinstance(values, bytes | bytearray) and tensor.dtype.itemsize == 1:
            values = np.frombuffer(values, tensor.dtype)
        array = convert(values, tensor.dtype, f"'{handle}'")
        if array.shape != tensor.shape and (array.ndim > 1 or array.size != tensor.size):
            raise GraphError(f"'{handle}' has shape {tensor.shape}, not {array.shape}")
        with self._in_use():
            self._load(array, moves)

    def read_tensor(self, handle: str) -> NDArray[Any]:
        """A copy of a tensor's elements."""
        tensor, moves = _find_handle(self._reads, handle, "read")
        values = np.empty(tensor.shape, tensor.dtype)
        with self._in_use():
            self._array.copy(moves.ctypes.data, len(moves), 0, values.ctypes.data)
        return values

    def close(self) -> None:
        """Free the tiles' memory and threads."""
        with self._lock:
            self._array.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _load(self, values: NDArray[Any], moves: Moves) -> None:
        self._array.copy(moves.ctypes.data, len(moves), values.ctypes.data, 0)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if not self._array.is_open:
                raise GraphError("the engine is closed, or belongs to another process")
            yield


def _monitor_for(plan: Plan, output: Style) -> Monitor:
    finder = ModuleFinder(
        [path for codelets in plan.codelets for path in codelets.search_paths],
        {name: module for codelets in plan.codelets for name, module in codelets.modules.items()},
    )
    sources = {path: text for codelets in plan.codelets for path, text in codelets.sources.items()}
    return Monitor(finder, Printer(output), sources, plan.vertex_names)


def _find_handle(transfers: Mapping[str, Transfer], handle: str, kind: str) -> Transfer:
    if isinstance(handle, str) and handle in transfers:
        return transfers[handle]
    hint = did_you_mean(str(handle), list(transfers)) or f"add one with create_host_{kind}"
    raise GraphError(f"there is no host {kind} named {handle!r}; {hint}")
