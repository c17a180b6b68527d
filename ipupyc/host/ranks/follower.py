"""The life of every rank but 0: it holds its part of each array, and does as it is told.

A follower reads no file of the user's. Programs, modules, vertex code and tables all come from
rank 0, and events go back there.
"""

from __future__ import annotations

import ctypes
import math
import mmap
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import spec_from_file_location
from typing import Any, NoReturn

from ipupyc.diagnostics import Error
from ipupyc.host.array import program_step
from ipupyc.host.protocol import Step, load_library
from ipupyc.host.ranks.job import Job, JobEndedError, Line
from ipupyc.host.ranks.member import FAILURES, MemberArray, Specification
from ipupyc.protocol import Event
from ipupyc.toolchain.cache import Entry, digest


class _ClosedError(Exception):
    """Rank 0 has no more use for the array."""


def follow(job: Job) -> NoReturn:
    """Each array has a thread, as rank 0 may use several at once."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Rank 0 hears Ctrl-C too, and acts on it.
    # The package's import never ends here. With its own spec, other threads would wait for that.
    package = sys.modules["ipupyc"]
    package.__spec__ = spec_from_file_location(package.__name__, package.__file__)
    threads: list[threading.Thread] = []
    while (opening := job.main_line.receive()) is not None:
        tag, specification = opening
        threads = [thread for thread in threads if thread.is_alive()]
        threads.append(threading.Thread(target=_hold, args=(Line(job, tag), specification)))
        threads[-1].start()
    job.has_ended = True
    for thread in threads:
        thread.join()
    job.leave()
    # Python's exit would run the user's handlers, and show what the program has printed so far.
    # C's must run, as it is there that MPICH tells the launcher that this end is no failure.
    ctypes.CDLL(None).exit(0)
    raise AssertionError("exit returned")


def _hold(line: Line, specification: Specification) -> None:
    follower: Follower | None = None

    def open_array() -> None:
        nonlocal follower
        follower = Follower(line, specification)

    try:
        with suppress(_ClosedError, JobEndedError):
            _carry_out(line, open_array)
            while (order := line.receive())[0] != "close":
                if order[0] != "stop":  # It came after the run's end.
                    _carry_out(line, getattr(follower, order[0]), *order[1])
        if follower is not None:
            follower.close()
    except BaseException:
        traceback.print_exc()
        os._exit(1)  # The launcher ends the other ranks, which would else wait for ever.


def _carry_out(line: Line, action: Callable[..., object], *arguments: object) -> None:
    try:
        reply = action(*arguments)
    except (Error, OSError, MemoryError) as error:
        reply = error
        error.add_note(f"on MPI rank {line.job.rank}")
    line.send(0, (line.job.rank, Event.FINISHED, reply))


class Follower(MemberArray):
    """Its public methods are the orders."""

    def __init__(self, line: Line, specification: Specification) -> None:
        super().__init__(line, specification)
        self._kept: list[Any] = []

    def run_unit(self, unit: bytes) -> None:
        self._kept.append(unit)
        self._run(program_step(unit))

    def run_step(self, *words: int) -> None:
        self._run(Step(*words))

    # Loading a graph

    def prepare_graph(self, sizes: bytes, vertex_names: Sequence[str]) -> None:
        self.prepare(_address_of(sizes), vertex_names)

    def place_tensors(self, reserved_bytes: Any, is_guarded: bool) -> Any:
        """Make room for this rank's tiles, and give the address of each."""
        from ipupyc.host.addresses import Addresses

        self._kept.append(addresses := Addresses(reserved_bytes, is_guarded))
        return addresses.bases

    def load_vertices(self, libraries: Sequence[tuple[bytes, dict[str, str]]]) -> dict[str, int]:
        """Each library comes with the symbol of each vertex's entry. Give their addresses."""
        found = {}
        for code, entries in libraries:
            stored = Entry("vertices", f"{digest(code)}.so")
            if stored.read() is None:
                stored.write(code)
            library = load_library(str(stored.path))
            for vertex, entry in entries.items():
                found[vertex] = ctypes.cast(library[entry], ctypes.c_void_p).value or 0
        return found

    def reserve(self, size_bytes: int) -> int:
        """The address of some memory for tables."""
        self._kept.append(memory := mmap.mmap(-1, size_bytes, mmap.MAP_PRIVATE))
        return ctypes.addressof(ctypes.c_char.from_buffer(memory))

    def fill(self, address: int, tables: bytearray) -> None:
        ctypes.memmove(address, bytes(tables), len(tables))

    def write(self, moves: bytes, move_count: int, data: bytes) -> None:
        self.copy(_address_of(moves), move_count, _address_of(data), 0)

    def read(self, moves: bytes, move_count: int, size_bytes: int) -> bytes:
        data = ctypes.create_string_buffer(size_bytes)
        self.copy(_address_of(moves), move_count, 0, ctypes.addressof(data))
        return data.raw

    # A run

    def _run(self, step: Step) -> None:
        self._is_stopping = False
        self._native.ipupyc_array_start(self._handle, ctypes.byref(step), False)
        try:
            self._relay_events()
        except (_ClosedError, JobEndedError):
            self._native.ipupyc_array_cut_link(self._handle)
            self._stop(step, None)
            raise

    def _relay_events(self) -> None:
        native, rank, failure_count = self._native, self._line.job.rank, 0
        while True:
            event = native.ipupyc_array_wait(self._handle, self._poll_milliseconds)
            if event == Event.FINISHED:
                return
            if event != Event.NONE:
                self._line.send(0, (rank, event, self._message()))
            if self._failure_count() > failure_count:
                failure_count = self._failure_count()
                self._line.send(0, (rank, FAILURES, failure_count))
            self._take_orders(is_asking=event in (Event.IMPORT, Event.QUESTION))
            if self._is_stopping:
                native.ipupyc_array_stop(self._handle)

    def _take_orders(self, is_asking: bool) -> None:
        while (order := self._line.receive(math.inf if is_asking else 0)) is not None:
            if order[0] == "close":
                raise _ClosedError
            if order[0] == "stop":
                self._is_stopping = True
            else:
                kind, data = order[1]
                self._native.ipupyc_array_reply(self._handle, kind, data, len(data))
                is_asking = False


def _address_of(data: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
