"""The engine: a graph's programs, planned and loaded into a tile array."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ipupyc.diagnostics import GraphError, did_you_mean
from ipupyc.graph.elements import convert
from ipupyc.graph.executable import Executable, compile_graph
from ipupyc.graph.graph import Graph, list_names
from ipupyc.graph.listing import list_tile
from ipupyc.graph.outline import off_chip_side
from ipupyc.graph.plan import Plan
from ipupyc.graph.streams import DataStream
from ipupyc.host import ranks
from ipupyc.host.addresses import Addresses
from ipupyc.host.array import TileArray
from ipupyc.host.capacity import check_capacity
from ipupyc.host.control import HostSide
from ipupyc.host.loader import Loader
from ipupyc.host.monitor import Monitor
from ipupyc.host.output import STYLES, Printer, Style, Text
from ipupyc.host.streams import Request, StreamEnd, host_zeros
from ipupyc.program import Program
from ipupyc.toolchain import ModuleFinder

if TYPE_CHECKING:
    from ipupyc.host.profile.profiler import Profiler

T = TypeVar("T")


class Engine:
    """Runs programs on a graph, or those of an executable. Later changes to the graph do not count.

    `threads` is the number of host threads, by default the usable cores; results never depend on
    it. `output` is how text that tiles print is shown: "plain", "grouped" or "tagged". Without
    `native`, all Python is interpreted. With `share_memory`, variables that are never live together
    may have the same addresses. `profile` names a folder, in which closing the engine leaves a
    report and a trace of all its runs.
    """

    def __init__(
        self,
        graph: Graph | Executable,
        programs: Program | Iterable[Program] | None = None,
        *,
        threads: int | None = None,
        output: Style = "plain",
        gc_stress: bool = False,
        native: bool = True,
        share_memory: bool = True,
        profile: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(graph, Graph | Executable):
            raise GraphError(f"an engine takes a graph, not {graph!r}")
        if output not in STYLES:
            raise GraphError(f"output is one of {', '.join(STYLES)}, not {output!r}")
        if profile is not None:
            ranks.refuse("a profiled run")
        check_capacity(graph.target)
        executable = _executable_of(graph, programs, share_memory)
        self._plan = plan = executable._plan
        check_capacity(graph.target, int(plan.reserved_bytes.sum()))
        self._lock = threading.RLock()
        self._is_busy = False
        self._monitor = _monitor_for(plan, output)
        self._array = ranks.array_class()(graph.target, threads, gc_stress)
        self._profiler: Profiler | None = None
        try:
            self._array.use_native([each.job for each in plan.codelets if native])
            if profile is not None:
                from ipupyc.host.profile import profiler

                parts = _title(plan), plan.target, self._array, self._monitor, plan
                self._profiler = profiler.Profiler(profile, *parts)
            self._load(executable, _loader_for(plan, self._array))
        except BaseException:
            self._array.close()
            raise

    def run(self, index: int = 0, *, timeout: float | None = None) -> None:
        """Run one of the programs. A tile's failure, or the timeout in seconds, is a TileError."""
        index = self._program_index(index)
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            raise GraphError(f"a timeout is a positive number of seconds, not {timeout!r}")
        with self._in_use():
            for stream in self._streams_of(index):
                stream.begin_run()
            step, profiler = self._control.programs[index], self._profiler
            with profiler.recording.running(f"program {index}") if profiler else nullcontext():
                self._array.run(step, self._control, self._monitor, timeout and float(timeout))

    def write_tensor(self, handle: str, values: ArrayLike) -> None:
        """Fill a tensor from an array of its shape, or from a flat one."""
        tensor, arrange, write = _find(self._writes, handle, "host write", "create_host_write")
        array = _fitted(values, tensor.dtype, tensor.shape, handle).reshape(tensor.shape)
        with self._in_use():
            write(np.ascontiguousarray(arrange(array)))

    def read_tensor(self, handle: str) -> NDArray[Any]:
        """A copy of a tensor's elements."""
        tensor, arrange, read = _find(self._reads, handle, "host read", "create_host_read")
        values = np.empty(tensor.shape, tensor.dtype)
        view = arrange(values)
        in_order = view if view.flags.c_contiguous else np.empty(view.shape, view.dtype)
        with self._in_use():
            read(in_order)
        if in_order is not view:
            view[...] = in_order
        return values

    def connect_stream(
        self,
        handle: str,
        array_or_callable: ArrayLike | Callable[..., Any],
        *,
        prefetch: int = 0,
        wrap: bool = False,
    ) -> None:
        """Give a stream the array whose next elements each copy takes or fills, or a callback.

        The callback of an input returns the elements, and may be called for up to `prefetch`
        copies ahead. That of an output is passed them. With `wrap`, an array is a ring.
        """
        stream = _find(self._streams, handle, "stream", "add_host_to_device_fifo, or its reverse")
        with self._in_use():
            stream.connect(array_or_callable, prefetch, wrap)

    def copy_to_remote_buffer(
        self, handle: str, values: ArrayLike, index: int | None = None
    ) -> None:
        """Fill one row of a remote buffer, or all of them."""
        rows = self._remote_rows(handle, index)
        array = _fitted(values, rows.dtype, rows.shape, handle)
        with self._in_use():
            rows[...] = array.reshape(rows.shape)

    def copy_from_remote_buffer(self, handle: str, index: int | None = None) -> NDArray[Any]:
        """A copy of one row of a remote buffer, or of all of them."""
        with self._in_use():
            return self._remote_rows(handle, index).copy()

    def describe_tile(self, tile: int, index: int | None = None) -> str:
        """A tile's memory map, and its syncs, exchanges and vertices in one program or in all."""
        count = self._plan.target.num_tiles
        if not isinstance(tile, int | np.integer) or not 0 <= tile < count:
            raise GraphError(f"there is no tile {tile!r}: the target's are 0 to {count - 1}")
        every = range(len(self._control.programs))
        chosen = every if index is None else [self._program_index(index)]
        return list_tile(self._plan, int(tile), chosen)

    def close(self) -> None:
        """Free the tiles' memory and threads, and write the profile."""
        with self._alone():
            if self._array.is_open:  # Else a loop in C++ may still be using the tensors.
                self._array.close()
                self._addresses.close()
            profiler, self._profiler = self._profiler, None
            if profiler:
                profiler.write()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _load(self, executable: Executable, loader: Loader) -> None:
        plan, array, self._addresses = self._plan, self._array, loader.addresses
        requests: list[Request] = []
        self._streams = {
            handle: StreamEnd(each, array, requests) for handle, each in executable._streams.items()
        }
        self._streams_by_program: dict[int, list[StreamEnd]] = {}
        self._remote_buffers = {
            handle: host_zeros((each.repeats, each.count), each.dtype, each)
            for handle, each in executable._remote_buffers.items()
        }
        self._writes, self._reads = (
            {name: (each.tensor, each.arrangement, copier(each.moves)) for name, each in transfers}
            for transfers, copier in [
                (plan.writes.items(), loader.writer),
                (plan.reads.items(), loader.reader),
            ]
        )
        show = partial(_show, self._monitor)
        recording = self._profiler.recording if self._profiler else None
        host = HostSide(self._streams, self._remote_buffers, requests, show, recording)
        self._control = loader.control_programs(host)
        self._monitor.requests = requests

        array.prepare(plan.reserved_bytes.ctypes.data, plan.vertex_names)
        image = np.frombuffer(plan.state.data, np.int64).copy()
        place, tile, offset = plan.state.pointers.T
        image[place // image.itemsize] = self._addresses.of(tile, offset)
        for values, moves in [(image, plan.state.moves), *plan.initial_values]:
            loader.writer(moves)(np.ascontiguousarray(values))

    def _program_index(self, index: int) -> int:
        count = len(self._control.programs)
        if not isinstance(index, int | np.integer) or not 0 <= index < count:
            raise GraphError(f"there is no program {index!r}: the engine has {count}, from 0")
        return int(index)

    def _streams_of(self, index: int) -> list[StreamEnd]:
        if index not in self._streams_by_program:
            outline = self._plan.outline
            steps = outline.steps_within(outline.programs[index]) if self._streams else []
            sides = dict.fromkeys(off_chip_side(outline.steps[step]) for step in steps)
            self._streams_by_program[index] = [
                self._streams[side.handle] for side in sides if isinstance(side, DataStream)
            ]
        return self._streams_by_program[index]

    def _remote_rows(self, handle: str, index: int | None) -> NDArray[Any]:
        rows = _find(self._remote_buffers, handle, "remote buffer", "add_remote_buffer")
        if index is None:
            return rows
        if not isinstance(index, int | np.integer) or not 0 <= index < len(rows):
            raise GraphError(f"'{handle}' has no row {index!r}: its are 0 to {len(rows) - 1:,}")
        return np.asarray(rows[int(index)])

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._alone():
            if not self._array.is_open:
                raise GraphError("the engine is closed, or belongs to another process")
            yield

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._lock:
            if self._is_busy:
                raise GraphError("a stream's callback cannot use the engine, which is running")
            try:
                self._is_busy = True
                yield
            finally:
                self._is_busy = False


def _executable_of(
    graph: Graph | Executable, programs: Program | Iterable[Program] | None, share_memory: bool
) -> Executable:
    if isinstance(graph, Executable):
        if programs is not None or not share_memory:
            raise GraphError("an executable has its programs and share_memory from compile_graph")
        return graph
    if programs is None:
        raise GraphError("an engine needs a program for the graph, or a list of them")
    return compile_graph(graph, programs, share_memory=share_memory)


def _loader_for(plan: Plan, array: TileArray) -> Loader:
    if ranks.current_job() is None:
        return Loader(plan, array, Addresses(plan.reserved_bytes, plan.is_checked))
    from ipupyc.host.ranks.loader import SharedLoader

    return SharedLoader(plan, array)


def _monitor_for(plan: Plan, output: Style) -> Monitor:
    finder = ModuleFinder(
        [path for codelets in plan.codelets for path in codelets.search_paths],
        {name: module for codelets in plan.codelets for name, module in codelets.modules.items()},
    )
    sources = {path: text for codelets in plan.codelets for path, text in codelets.sources.items()}
    monitor = Monitor(finder, Printer(output), sources, plan.vertex_names)
    monitor.multi_vertices = {each.name for each in plan.vertex_types if each.workers > 1}
    return monitor


def _title(plan: Plan) -> str:
    return list_names(plan.vertex_names) or "a graph"


def _show(monitor: Monitor, text: str) -> None:
    """Print for the control program, which is no tile and so is never tagged or grouped."""
    printer = Printer()
    printer.deadline = monitor.deadline
    printer.show([Text(0, text.encode(errors="backslashreplace"))])


def _fitted(
    values: ArrayLike, dtype: np.dtype[Any], shape: tuple[int, ...], handle: str
) -> NDArray[Any]:
    if isinstance(values, bytes | bytearray) and dtype.itemsize == 1:
        values = np.frombuffer(values, dtype)
    array = convert(values, dtype, f"'{handle}'")
    if array.shape != shape and (array.ndim > 1 or array.size != np.prod(shape)):
        raise GraphError(f"'{handle}' has shape {shape}, not {array.shape}")
    return array


def _find(things: Mapping[str, T], handle: str, kind: str, maker: str) -> T:
    if isinstance(handle, str) and handle in things:
        return things[handle]
    hint = did_you_mean(str(handle), list(things)) or f"add one with {maker}"
    raise GraphError(f"there is no {kind} named {handle!r}; {hint}")
