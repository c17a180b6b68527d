"""A session of live tiles, which run one entry after another and keep their state.

The multi-REPL, the notebook kernel and offloading stand on this. One thread at a time runs entries,
and any thread may interrupt them.
"""

from __future__ import annotations

import math
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple, Self

from ipupyc.diagnostics import Error, GraphError
from ipupyc.host import failures, ranks
from ipupyc.host.array import TileArray
from ipupyc.host.entries import Echo, compile_entry
from ipupyc.host.file_modules import is_unit
from ipupyc.host.monitor import Monitor, Watcher
from ipupyc.host.output import Printer, name_tiles
from ipupyc.host.settings import RunSettings
from ipupyc.host.standard_input import Reader, read_standard_input
from ipupyc.host.warming import Warmer
from ipupyc.native.jobs import Job, Start
from ipupyc.toolchain import Module, ModuleFinder
from ipupyc.toolchain.native import make_job

if TYPE_CHECKING:
    from ipupyc.host.disks.mounting import Disk

_SECONDS_TO_COMPLETE = 1.0
_ENTRIES_REMEMBERED = 200  # For what they say of the types in a later one.


class Outcome(NamedTuple):
    """How an entry went. What it printed has already gone to the session's printer."""

    error: Error | None  # Exceptions, a deadlock or an interruption, ready to be shown.
    results: Mapping[int, list[bytes]]  # What each tile gave to `_host.answer`.
    statuses: Mapping[int, int]  # Of the tiles that called `sys.exit`.
    was_interrupted: bool  # By `interrupt` or Ctrl-C, rather than by the timeout.


class Session:
    """Tiles with a lasting `__main__`.

    `search_paths` are the folders of the user's modules. Three tables may be added to: `modules`
    to import, the `services` that `_host.ask` reaches, and the `sources` that tracebacks show.
    """

    def __init__(
        self,
        settings: RunSettings,
        search_paths: Sequence[str] = ("",),
        printer: Printer | None = None,
        read_input: Reader = read_standard_input,
    ) -> None:
        ranks.refuse("a live session (the REPL, the shell, a notebook or offloading)")
        self.search_paths = search_paths
        self.modules: dict[str, Module] = {}
        self.printer = printer or Printer(settings.output)
        self.array = TileArray(
            settings.target,
            settings.threads,
            settings.gc_stress,
            data=settings.data,
            virtual_cores=settings.virtual_cores,
        )
        self.tiles = range(self.array.tile_count)
        self._timeout = settings.timeout
        self._read_input = read_input
        self._monitor = Monitor(ModuleFinder(()), self.printer, {}, read_input=self._read)
        self.services, self.sources = self._monitor.services, self._monitor.sources
        self._history = deque[bytes](maxlen=_ENTRIES_REMEMBERED)
        self._warmer = Warmer(lambda: self.search_paths) if settings.native else None
        self._warming = ExitStack()  # Holds the warmer's watches until the entry ends.
        self.services["compile"] = partial(self._compile_file, self.services["compile"])
        self.array.use_native([Job((), ())] if settings.native else [])
        self._entry_count = 0
        self._was_interrupted = False
        self._is_reading = False
        self._target = settings.target
        self.disk: Disk | None = None
        if settings.disk is not None:
            self.mount(settings.disk)

    def mount(self, path: str | None) -> Disk:
        """Before the first entry: give tile 0 an image, or with no path a disk that is not kept."""
        from ipupyc.host.disks.mounting import Disk

        self.disk = Disk(path, self.array, self._target)
        return self.disk

    def run(
        self,
        source: str,
        *,
        path: str | None = None,
        first_line: int = 1,
        echo: Echo = "all",
        tiles: Sequence[int] | None = None,
    ) -> Outcome:
        """Run some text, which tracebacks will call `path`. A mistake in it is a CompileError."""
        self._entry_count += 1
        path = path or f"<entry {self._entry_count}>"
        source = source.replace("\r\n", "\n").replace("\r", "\n")
        unit = compile_entry(source, path, echo, first_line)
        above = self.sources.get(path, "") if first_line > 1 else ""
        self.sources[path] = above + "\n" * (first_line - 1 - above.count("\n")) + source
        return self.run_unit(unit, tiles=tiles, timeout=self._timeout, job=self.next_job(unit))

    def next_job(self, unit: bytes) -> Job:
        """The native code for a user's entry, which follows all that were asked about before."""
        history = tuple(self._history)
        self._history.append(unit)
        return make_job([Start(unit)], [], fast_math=False)._replace(history=history)

    def run_unit(
        self,
        unit: bytes,
        *,
        tiles: Sequence[int] | None = None,
        parcels: Sequence[bytes] = (),
        timeout: float | None = None,
        subject: str = "the entry",
        watch: Watcher | None = None,
        job: Job | None = None,
    ) -> Outcome:
        """Run compiled code on some tiles, in ascending order. `_host.parcel` reads `parcels`.

        If it takes a while, `job` is compiled meanwhile.
        """
        if not self.array.is_open:
            raise GraphError("the tiles are closed, or belong to another process")
        tiles = self.tiles if tiles is None else tiles
        monitor, self._was_interrupted, self._last_file = self._monitor, False, b""
        monitor.finder = ModuleFinder(self.search_paths, self.modules)
        monitor.begin_run(time.monotonic() + (timeout or math.inf))
        monitor.watch, self.printer.tile_count = watch, len(tiles)
        with self._hearing_ctrl_c(), self._warming:
            self._warm(job)
            was_cut_short = self.array.run_entry(unit, tiles, parcels, monitor)
        reason = None
        if was_cut_short or monitor.has_lost_output:
            timed_out = timeout is not None and not self._was_interrupted
            reason = f"error: timed out after {timeout:g} s" if timed_out else "KeyboardInterrupt"
        error = self._error(subject, reason)
        return Outcome(error, monitor.results, monitor.statuses, self._was_interrupted)

    def names(self, owner: str, stem: str) -> list[str]:
        """What could complete `owner.stem`; with no owner, builtins and any tile's globals."""
        root = owner.partition(".")[0]
        with self.printer.silenced():
            found = self._ask("answer_globals", self.tiles, root or stem)
            holders = [tile for tile, names in found.items() if root in names] or [0]
            members = self._ask("answer_members", holders[:1], owner)
        lists = [*members.values(), *(() if owner else set(found.values()))]
        names = {name for names in lists for name in names if name.startswith(stem)}
        return sorted(name for name in names if stem or not name.startswith("_"))

    def interrupt(self) -> None:
        """Raise KeyboardInterrupt in the tiles of the entry that is running."""
        self._was_interrupted = True
        self._monitor.limit_waiting(min(self._monitor.deadline, time.monotonic()))

    def close(self) -> None:
        disk, self.disk = self.disk, None
        with ExitStack() as held:
            held.callback(self.array.close)
            if disk is not None and self.array.is_open:
                held.callback(disk.close)
                flush = "__import__('os').sync()"  # For the files that were left open.
                if error := self.run(flush, path=failures.HOST_CALL_PATH, tiles=[0]).error:
                    raise error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _warm(self, job: Job | None) -> None:
        if job and self._warmer:
            self._warming.enter_context(self._warmer.watching(job))

    def _compile_file(self, compile_file: Callable[[bytes], bytes], request: bytes) -> bytes:
        """A script or module from a tile's disk. Every tile may ask for the same one."""
        reply = compile_file(request)
        if is_unit(reply) and reply is not self._last_file:
            self._last_file = reply
            self._warm(make_job([Start(reply)], [], fast_math=False))
        return reply

    def _ask(self, function: str, tiles: Sequence[int], text: str) -> dict[int, tuple[str, ...]]:
        outcome = self.run_unit(
            library_call("completing", function),
            tiles=tiles,
            parcels=[text.encode(errors="replace")],
            timeout=_SECONDS_TO_COMPLETE,
        )
        answers = sorted(outcome.results.items())
        return {tile: tuple(names.decode().split()) for tile, (names,) in answers}

    def _error(self, subject: str, interruption: str | None) -> Error | None:
        monitor = self._monitor
        errors: list[Error] = []
        raised, halted = monitor.raised, list(monitor.stopped)
        if interruption:
            halted += [each for each in raised if each.is_interruption]
            raised = [each for each in raised if not each.is_interruption]
        if raised or monitor.failed:
            errors.append(monitor.failure(is_complete=True, raised=raised, subject=subject))
        if monitor.stuck and not interruption:
            errors.append(monitor.deadlock())
        if interruption and (halted or not self._was_interrupted):
            errors.append(monitor.stoppage(interruption, halted))
        if not errors:
            return None
        notes = [str(error) for error in errors[1:]]
        if monitor.stopped:
            lost = name_tiles(sorted(each.tile for each in monitor.stopped))
            notes.append(f"note: {lost} would not stop, and will start afresh")
        return failures.with_notes(errors[0], notes)

    def _read(self) -> bytes | None:
        try:
            self._is_reading = True
            try:
                return self._read_input()
            finally:
                self._is_reading = False
        except KeyboardInterrupt:
            self.interrupt()
            return None

    @contextmanager
    def _hearing_ctrl_c(self) -> Iterator[None]:
        """Turn Ctrl-C into `interrupt`, since an exception could strike between any two reports."""

        def hear(*details: object) -> None:
            self.interrupt()
            if self._is_reading:
                raise KeyboardInterrupt

        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, hear)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@cache
def library_call(module: str, function: str) -> bytes:
    """An entry that calls a function of the tiles' package `_ipupyc`, and sets no globals."""
    source = f"__import__('_ipupyc.{module}').{module}.{function}(globals())"
    return compile_entry(source, failures.HOST_CALL_PATH, "none")
