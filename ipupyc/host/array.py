"""Owns a native tile array, and waits on it while it runs.

The array runs on its own threads and never calls Python. It posts events instead, which the thread
that called `run` serves. So that thread stays free to notice Ctrl-C and the time.
"""

from __future__ import annotations

import ctypes
import math
import os
import time
import weakref
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

from ipupyc.diagnostics import GraphError, TileMemoryError
from ipupyc.host.capacity import (
    MemoryWatch,
    check_capacity,
    check_virtual_cores,
    collective_bytes,
    thread_count,
)
from ipupyc.host.host_peer import HostPeer
from ipupyc.host.monitor import Monitor
from ipupyc.host.packing import Refer
from ipupyc.host.protocol import Parcels, Step, attach_native, runtime
from ipupyc.host.shared_memory import NO_SHARED_MEMORY, SharedMemory
from ipupyc.host.tile_data import TileData
from ipupyc.host.unpacking import Find
from ipupyc.native.jobs import Job
from ipupyc.protocol import Event, ModuleKind, StepKind, Urgency
from ipupyc.protocol.native import Arithmetic
from ipupyc.targets import BARE_METAL, Target, format_size

# After a tile fails, the others get a while to end the superstep, and so to fail alike. Each
# further failure renews that while, up to a bound.
_SECONDS_AFTER_FAILURE = 2.0
_MOST_SECONDS_AFTER_FAILURE = 10.0
# Live tiles get this long to handle a KeyboardInterrupt, and then to be forced out of their entry.
# Any that are still in it are stopped, and lose their state.
_SECONDS_TO_INTERRUPT = {Urgency.ONCE: 0.4, Urgency.INSISTENT: 2.0}
_TILES_INTERRUPTED_IN_TIME = 10_000  # More tiles get longer, in proportion.
# A poll that took longer was held up, as when the process is suspended, and so were the tiles.
_LONGEST_POLL_SECONDS = 0.04

# The tables that threads which could not be stopped may still read.
_left_running: list[object] = []


class TileArray:
    """Tiles, their memory, and the threads that run them."""

    _poll_milliseconds = 20
    # Python stops at its next poll. A loop in C++ never does, and is left behind after this long.
    _seconds_to_stop = 0.5

    def __init__(
        self,
        target: Target,
        threads: int | None = None,
        gc_stress: bool = False,
        arguments: Sequence[str] = ("",),
        data: TileData | None = None,
        virtual_cores: int = 0,
        shared: SharedMemory = NO_SHARED_MEMORY,
    ) -> None:
        if target.name == BARE_METAL:
            raise GraphError(f"{BARE_METAL} runs only whole Python programs, with `ipupyc run`")
        check_capacity(target)
        shared.check(target)
        check_virtual_cores(virtual_cores)
        self.tile_count = target.num_tiles + virtual_cores
        self._host: HostPeer | None = None
        self.thread_count = threads = thread_count(threads, self.tile_count)
        self._native = native = runtime()
        packed = b"".join(argument.encode(errors="surrogatepass") + b"\0" for argument in arguments)
        self._handle = native.ipupyc_array_create(
            target.num_tiles,
            virtual_cores,
            target.num_ipus,
            target.tile_memory + shared.size_bytes,
            threads,
            gc_stress,
            packed,
            len(packed),
        )
        if not self._handle:
            raise TileMemoryError(
                f"the system refused the memory or the threads for {target.num_tiles:,} tiles of "
                f"{format_size(target.tile_memory)} on {threads} threads; use fewer of either"
            )
        native.ipupyc_array_limit_collectives(self._handle, collective_bytes())
        self._memory = MemoryWatch(self.tile_count)
        native.ipupyc_array_share_memory(self._handle, shared.size_bytes, shared.overflows)
        self.base: int = native.ipupyc_array_memory(self._handle)
        self.stride: int = native.ipupyc_array_stride(self._handle)
        self._process = os.getpid()
        self._destroy = weakref.finalize(self, _destroy, self._handle, self._process)
        self._destroy.atexit = False
        if data is not None:
            self.share_data(data, target)

    @property
    def is_open(self) -> bool:
        """A forked process has the array's memory but not its threads, so cannot use it."""
        return self._destroy.alive and os.getpid() == self._process

    def close(self) -> None:
        self._dismiss_host()
        self._destroy()

    def host_peer(self, refer: Refer | None = None, find: Find | None = None) -> HostPeer:
        """Make the host one more peer in the next run."""
        self._host = HostPeer(self._handle, self.tile_count, refer, find)
        return self._host

    def prepare(self, sizes_address: int, vertex_names: Sequence[str]) -> None:
        """Keep the start of each tile's memory from its interpreter: an int64 size for each."""
        self._names = (ctypes.c_char_p * len(vertex_names))(*map(str.encode, vertex_names))
        self._native.ipupyc_array_prepare(self._handle, sizes_address, self._names)

    def use_native(self, jobs: Sequence[Job]) -> None:
        """Before the first run: load the native code for these, and allow no other kind."""
        kinds = {Arithmetic.LOOSE if job.fast_math else Arithmetic.EXACT for job in jobs}
        self._native.ipupyc_array_allow_native(self._handle, sum(kinds))
        for job in jobs:
            if job.starts:
                attach_native(job)

    def share_data(self, data: TileData, target: Target) -> None:
        """Before the first run: give each tile its `__tiledata`."""
        shares = data.shares(target)
        check_capacity(target, sum(end - start for start, end in shares))
        shares += [(0, 0)] * (self.tile_count - len(shares))
        self.give_data(data.content, shares, data.is_text)

    def give_data(self, content: bytes, shares: list[tuple[int, int]], is_text: bool) -> None:
        self._data = Parcels(content, shares)
        self._native.ipupyc_array_share_data(self._handle, self._data.address, is_text)

    def shared_use(self) -> list[int]:
        """The bytes of shared memory that each tile has taken, at most."""
        return [
            self._native.ipupyc_array_shared_use(self._handle, n) for n in range(self.tile_count)
        ]

    def give_disk(self, *fields: int) -> None:
        """Before the first run: set the first fields of `Stripes`, which place tile 0's disk."""
        words = array("q", fields).tobytes()
        ctypes.memmove(self._native.ipupyc_array_stripes(self._handle), words, len(words))

    def copy(self, moves_address: int, count: int, source_base: int, target_base: int) -> None:
        """Make a table of moves, whose addresses count from the two bases."""
        self._native.ipupyc_array_copy(moves_address, count, source_base, target_base)

    def allow(self, channel_address: int, batch_count: int) -> None:
        """Let a stream go on until it has moved so many batches in all."""
        self._native.ipupyc_array_allow(self._handle, channel_address, batch_count)

    def attach_profile(self, address: int, owner: object) -> None:
        """Before the first run: record it in a `Profile`, whose memory the owner keeps."""
        self._profile = owner
        self._native.ipupyc_array_attach_profile(self._handle, address)

    def sample(self, rows_address: int, most_rows: int) -> int:
        """During a profiled run, on any thread: write the stacks of the running tiles."""
        return int(self._native.ipupyc_array_sample(self._handle, rows_address, most_rows))

    def run(self, step: Step, tables: object, monitor: Monitor, timeout: float | None) -> None:
        """Run a control program to its end. `tables` owns whatever the step points to."""
        deadline = time.monotonic() + (timeout or math.inf)
        monitor.begin_run(deadline)
        try:
            self._native.ipupyc_array_start(
                self._handle, ctypes.byref(step), monitor.is_output_plain
            )
            finished = self._serve_until(deadline, monitor)
        except BaseException as error:
            self._abort(error, (step, tables), monitor)
        finally:
            self._dismiss_host()
        note = "" if finished else self._stop((step, tables), monitor)
        if monitor.failed:
            raise monitor.failure(is_complete=finished)
        if monitor.stuck:
            raise monitor.deadlock()
        if not finished and time.monotonic() < deadline:
            raise monitor.stoppage(f"error: a tile failed, but could not say why{note}")
        if not finished or monitor.has_lost_output:
            cause = ", as nothing was reading the output" if monitor.has_lost_output else note
            raise monitor.stoppage(f"error: timed out after {timeout:g} s{cause}")

    def run_entry(
        self, unit: bytes, tiles: Sequence[int], parcels: Sequence[bytes], monitor: Monitor
    ) -> bool:
        """Run a unit on live tiles. Say whether the monitor's deadline came, to interrupt them."""
        chosen, table, step = array("q", tiles), Parcels.of(parcels), program_step(unit)
        tables = step, unit, chosen, table
        visible_count = len(tiles) if tiles[-1] == len(tiles) - 1 else self.tile_count
        native, handle = self._native, self._handle
        native.ipupyc_array_prepare_entry(
            handle, *chosen.buffer_info(), visible_count, table.address, table.count
        )
        try:
            native.ipupyc_array_start(handle, ctypes.byref(step), monitor.is_output_plain)
            while time.monotonic() < monitor.deadline:
                if self._serve(monitor) == Event.FINISHED:
                    return False
            self._dismiss_host()
            for urgency, seconds in _SECONDS_TO_INTERRUPT.items():
                ask = partial(native.ipupyc_array_interrupt, handle, urgency)
                patience = seconds * max(len(tiles) / _TILES_INTERRUPTED_IN_TIME, 1)
                if self._ask_to_end(ask, patience, monitor):
                    return True
        except BaseException as error:
            native.ipupyc_array_interrupt(handle, Urgency.INSISTENT)
            self._abort(error, tables, monitor)
        finally:
            self._dismiss_host()
        self._stop(tables, monitor)
        return True

    def _dismiss_host(self) -> None:
        if self._host is not None:
            self._host.close()
            self._host = None

    def _serve_until(self, deadline: float, monitor: Monitor) -> bool:
        """Whether the run ended by itself."""
        failure_count, patience = 0, math.inf
        while self._serve(monitor) != Event.FINISHED:
            now = time.monotonic()
            if (count := self._failure_count()) > failure_count:
                failure_count, patience = count, now + _SECONDS_AFTER_FAILURE
                deadline = min(deadline, now + _MOST_SECONDS_AFTER_FAILURE)
            if now > min(deadline, patience):
                return False
        return True

    def _failure_count(self) -> int:
        return int(self._native.ipupyc_array_failure_count(self._handle))

    def _message(self) -> bytes:
        size = self._native.ipupyc_array_message_bytes(self._handle)
        return ctypes.string_at(self._native.ipupyc_array_message(self._handle), size)

    def _serve(self, monitor: Monitor | None, is_ending: bool = False) -> int:
        """Wait briefly for an event and answer it. With no monitor, the answer is always no."""
        native, handle = self._native, self._handle
        event: int = native.ipupyc_array_wait(handle, self._poll_milliseconds)
        if event == Event.FINISHED:
            self._memory.end_run()
        elif not is_ending:
            self._memory.check()
        if event in (Event.NONE, Event.FINISHED):
            return event
        message = self._message()
        if event == Event.IMPORT:
            kind, data = ModuleKind.UNUSABLE, b"the run was stopped"
            if monitor:
                kind, data = monitor.find_module(message.decode(errors="replace"))
            native.ipupyc_array_reply(handle, kind, data, len(data))
        elif event == Event.QUESTION:
            self._reply(monitor.answer(message) if monitor else None)
        elif event == Event.INPUT:
            if monitor is None or is_ending:
                self._reply(None)
            elif (text := monitor.read_input()) is not None:  # Else the event will come again.
                self._reply(text)
        elif monitor:
            monitor.take_report(message)
        return event

    def _reply(self, data: bytes | None) -> None:
        self._native.ipupyc_array_reply(self._handle, data is not None, data, len(data or b""))

    def _abort(self, error: BaseException, tables: object, monitor: Monitor) -> NoReturn:
        """Stop the tiles because the host met an error, such as Ctrl-C or a closed pipe."""
        interrupted = isinstance(error, KeyboardInterrupt)
        monitor.limit_waiting(time.monotonic())
        note = self._stop(tables, monitor if interrupted else None)
        if interrupted and (monitor.stopped or note):
            error.add_note(str(monitor.stoppage(f"the run was stopped{note}")))
        raise error

    def _stop(self, tables: object, monitor: Monitor | None) -> str:
        """End the run. If that fails, give the array up, and say so in the words returned."""
        finished = False
        if monitor:
            monitor.is_ending = True
        try:
            ask = partial(self._native.ipupyc_array_stop, self._handle)
            finished = self._ask_to_end(ask, self._seconds_to_stop, monitor, reports_are_free=True)
        finally:
            if not finished:
                self._destroy.detach()
                _left_running.append((self, tables))
        return "" if finished else ", in native code that cannot be interrupted"

    def _ask_to_end(
        self,
        ask: Callable[[], object],
        seconds: float,
        monitor: Monitor | None,
        reports_are_free: bool = False,
    ) -> bool:
        """Keep asking for a while, and say whether the run ended."""
        while seconds > 0:
            began = time.monotonic()
            ask()
            event = self._serve(monitor, is_ending=True)
            if event == Event.FINISHED:
                return True
            if not (event == Event.REPORT and reports_are_free):
                seconds -= min(time.monotonic() - began, _LONGEST_POLL_SECONDS)
        return False


def program_step(unit: bytes) -> Step:
    """The step that runs a unit, which the caller must keep alive."""
    return Step(StepKind.PROGRAM, len(unit), ctypes.cast(ctypes.c_char_p(unit), ctypes.c_void_p))


def _destroy(handle: int, process: int) -> None:
    if os.getpid() == process:
        runtime().ipupyc_array_destroy(handle)
