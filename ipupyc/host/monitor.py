"""The services that tiles ask of the host: finding modules, showing output, hearing of failures."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cache, partial
from itertools import groupby
from operator import attrgetter

from ipupyc.diagnostics import CompileError, DeadlockError, TileError
from ipupyc.host import failures
from ipupyc.host.accounts import read_chain, read_frames, read_raised
from ipupyc.host.deadlocks import Members, Stuck, deadlock_error
from ipupyc.host.failures import Failure
from ipupyc.host.file_modules import serve_compiling
from ipupyc.host.output import Printer, Text
from ipupyc.host.protocol import Record, read_records
from ipupyc.host.standard_input import Reader, read_standard_input
from ipupyc.protocol import ModuleKind, Op, RecordKind, Wait
from ipupyc.toolchain import ModuleFinder, Unavailable, read_python_source
from ipupyc.toolchain.files import printable_path

_WAITING = struct.Struct("=3i")

# Takes the results of each superstep, by tile, instead of their being kept until the run ends.
Watcher = Callable[[Mapping[int, list[bytes]]], None]


class Monitor:
    """Serves one tile array. `sources` has the text of paths that tracebacks may name."""

    def __init__(
        self,
        finder: ModuleFinder,
        printer: Printer,
        sources: Mapping[str, str],
        vertex_names: Sequence[str] = (),
        read_input: Reader = read_standard_input,
    ) -> None:
        self.finder = finder
        self.sources = dict(sources)
        self.read_input = read_input
        self.services: dict[str, Callable[[bytes], bytes]] = {}
        self.requests: Sequence[Callable[[int, bytes], None]] = ()
        self.multi_vertices: Container[str | None] = ()
        self.services["compile"] = partial(serve_compiling, self.sources)
        self._printer = printer
        self._vertex_names = vertex_names
        self.begin_run()

    def begin_run(self, deadline: float = math.inf) -> None:
        self.is_ending = False  # The run has its error, so a request's would only be in the way.
        self._printer.has_lost_text = False
        self.limit_waiting(deadline)
        self.failed: list[Failure] = []
        self.stopped: list[Failure] = []
        self.stuck: list[Stuck] = []
        self._members = Members()
        self.statuses: dict[int, int] = {}
        self.results: dict[int, list[bytes]] = {}
        self.watch: Watcher | None = None
        self.raised: list[Failure] = []  # By live tiles.
        self._superstep: list[Text] = []

    def limit_waiting(self, deadline: float) -> None:
        """From this time on the monotonic clock, drop output that nothing is reading."""
        self._printer.deadline = deadline

    @property
    def deadline(self) -> float:
        return self._printer.deadline

    @property
    def has_lost_output(self) -> bool:
        return self._printer.has_lost_text

    @property
    def is_output_plain(self) -> bool:
        return self._printer.style == "plain"

    @property
    def exit_status(self) -> int:
        """What the first tile that gave `sys.exit` something other than success gave it."""
        return self.statuses[min(self.statuses)] if self.statuses else 0

    def find_module(self, name: str) -> tuple[ModuleKind, bytes]:
        """A module's unit, or the reason why there is none."""
        found = self.finder.find(name)
        if isinstance(found, Unavailable):
            kind = ModuleKind.MISSING if found.missing else ModuleKind.UNUSABLE
            return kind, found.reason.encode(errors="replace")
        self.sources[printable_path(found.path)] = found.source
        return (ModuleKind.PACKAGE if found.is_package else ModuleKind.MODULE), found.unit

    def answer(self, question: bytes) -> bytes | None:
        name, _, data = question.partition(b"\0")
        service = self.services.get(name.decode(errors="replace"))
        return service(data) if service else None

    def take_report(self, report: bytes) -> None:
        """Act on some records. A report may end anywhere between one tile's and the next's."""
        accounts: list[list[Record]] = []
        shown: list[Text] = []
        for kind, records in groupby(read_records(report), attrgetter("kind")):
            if kind in (RecordKind.STDOUT, RecordKind.STDERR):
                is_error = kind == RecordKind.STDERR
                texts = [Text(tile, text, is_error) for _, tile, _, text in records]
                (shown if self.is_output_plain else self._superstep).extend(texts)
            elif kind == RecordKind.RESULT:
                for _, tile, _, text in records:
                    self.results.setdefault(tile, []).append(text)
            elif kind == RecordKind.RAISED:
                self.raised += [Failure(tile, None, read_raised(t)) for _, tile, _, t in records]
            elif kind == RecordKind.END_OF_SUPERSTEP:
                self._end_superstep()
            elif kind == RecordKind.REQUEST:
                self._printer.show(shown)
                shown = []
                for _, request, number, text in records:
                    with suppress(Exception) if self.is_ending else nullcontext():
                        self.requests[request](number, text)
            elif kind == RecordKind.EXIT:
                self.statuses.update((tile, status) for _, tile, status, _ in records)
            elif kind == RecordKind.MEMBERS:
                for _, host, _, text in records:
                    self._members = self._members.joined(host, memoryview(text).cast("q"))
            elif kind == RecordKind.STUCK:
                self.stuck += map(self._read_stuck, records)
            elif kind in (RecordKind.FAILED, RecordKind.STOPPED):
                accounts += [[record] for record in records]
            else:
                accounts[-1] += records
        for head, *details in accounts:
            vertex = self._vertex_names[head.number] if head.number >= 0 else None
            was_stopped = head.kind == RecordKind.STOPPED
            worker = memoryview(head.text).cast("q")[0] if vertex in self.multi_vertices else None
            failure = Failure(head.tile, vertex, read_chain(details, was_stopped), worker)
            (self.stopped if was_stopped else self.failed).append(failure)
        self._printer.show(shown)

    def failure(
        self, is_complete: bool, raised: Sequence[Failure] = (), subject: str = "the program"
    ) -> TileError:
        failed = _in_tile_order([*self.failed, *raised])
        return failures.tile_error(failed, self.line_reader(), is_complete, subject)

    def stoppage(self, reason: str, halted: list[Failure] | None = None) -> TileError:
        stopped = _in_tile_order(self.stopped if halted is None else halted)
        return failures.stoppage(reason, stopped, self.line_reader())

    def deadlock(self) -> DeadlockError:
        return deadlock_error(self.stuck, self._members, self.line_reader())

    def _end_superstep(self) -> None:
        texts, self._superstep = self._superstep, []
        self._printer.show(sorted(texts, key=attrgetter("is_error")))
        if self.watch and self.results:
            self.watch(self.results)
            self.results = {}

    def _read_stuck(self, record: Record) -> Stuck:
        wait, peer, op = _WAITING.unpack_from(record.text)
        vertex = self._vertex_names[record.number] if record.number >= 0 else None
        frames = read_frames(record.text[_WAITING.size :])
        return Stuck(record.tile, vertex, Wait(wait), peer, Op(op), frames)

    def line_reader(self) -> failures.LineReader:
        @cache
        def lines_of(path: str) -> list[str]:
            try:
                text = self.sources[path] if path in self.sources else read_python_source(path)
            except CompileError:
                return []
            return text.split("\n")

        return lambda path, line: "".join(lines_of(path)[line - 1 : line])


def _in_tile_order(accounts: list[Failure]) -> list[Failure]:
    return sorted(accounts, key=attrgetter("tile"))
