"""The services that tiles ask of the host: finding modules, showing output, hearing of failures."""

from __future__ import annotations

import math
import re
import struct
import sys
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cache, lru_cache, partial

from ipupyc.diagnostics import CompileError, DeadlockError, TileError
from ipupyc.host import failures
from ipupyc.host.deadlocks import Members, Stuck, deadlock_error
from ipupyc.host.failures import Failure, Frame, Raised
from ipupyc.host.file_modules import serve_compiling
from ipupyc.host.output import Printer, Text
from ipupyc.host.protocol import Record, read_records
from ipupyc.host.standard_input import Reader, read_standard_input
from ipupyc.protocol import Link, ModuleKind, Op, RecordKind, Wait
from ipupyc.toolchain import ModuleFinder, Unavailable, read_python_source
from ipupyc.toolchain.files import printable_path

_SENTENCES = {Link.NONE: "", Link.CAUSE: failures.CAUSE, Link.CONTEXT: failures.CONTEXT}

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
        service = self.services.get(_decode(name))
        return service(data) if service else None

    def take_report(self, report: bytes) -> None:
        """Act on some records. A report may end anywhere between one tile's and the next's."""
        accounts: list[list[Record]] = []
        shown: list[Text] = []
        for record in read_records(report):
            if record.kind in (RecordKind.STDOUT, RecordKind.STDERR):
                text = Text(record.tile, record.text, record.kind == RecordKind.STDERR)
                (shown if self.is_output_plain else self._superstep).append(text)
            elif record.kind == RecordKind.RESULT:
                self.results.setdefault(record.tile, []).append(record.text)
            elif record.kind == RecordKind.RAISED:
                self.raised.append(Failure(record.tile, None, _read_raised(record.text)))
            elif record.kind == RecordKind.END_OF_SUPERSTEP:
                texts, self._superstep = self._superstep, []
                self._printer.show(sorted(texts, key=lambda text: text.is_error))
                if self.watch and self.results:
                    self.watch(self.results)
                    self.results = {}
            elif record.kind == RecordKind.REQUEST:
                self._printer.show(shown)
                shown = []
                with suppress(Exception) if self.is_ending else nullcontext():
                    self.requests[record.tile](record.number, record.text)
            elif record.kind == RecordKind.EXIT:
                self.statuses[record.tile] = record.number
            elif record.kind == RecordKind.MEMBERS:
                self._members = self._members.joined(record.tile, memoryview(record.text).cast("q"))
            elif record.kind == RecordKind.STUCK:
                self.stuck.append(self._read_stuck(record))
            elif record.kind in (RecordKind.FAILED, RecordKind.STOPPED):
                accounts.append([record])
            else:
                accounts[-1].append(record)
        for head, *details in accounts:
            vertex = self._vertex_names[head.number] if head.number >= 0 else None
            was_stopped = head.kind == RecordKind.STOPPED
            worker = memoryview(head.text).cast("q")[0] if vertex in self.multi_vertices else None
            failure = Failure(head.tile, vertex, _read_chain(details, was_stopped), worker)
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
    return sorted(accounts, key=lambda failure: failure.tile)


@lru_cache(maxsize=16)  # Thousands of tiles often fail alike.
def _read_raised(records: bytes) -> tuple[Raised, ...]:
    return _read_chain(read_records(records), is_innermost_first=False)


def _read_chain(records: Iterable[Record], is_innermost_first: bool) -> tuple[Raised, ...]:
    """Tiles report the latest exception first, and a traceback shows it last."""
    chain: list[Raised] = []
    for kind, _, number, text in records:
        if kind == RecordKind.EXCEPTION:
            chain.append(Raised(_decode(text), link=_SENTENCES[Link(number)]))
        elif kind == RecordKind.MESSAGE:
            chain[-1] = chain[-1]._replace(message=_decode(text))
        elif kind == RecordKind.NOTE:
            chain[-1] = chain[-1]._replace(notes=(*chain[-1].notes, _decode(text)))
        else:
            frames = read_frames(text)
            chain[-1] = chain[-1]._replace(frames=frames[::-1] if is_innermost_first else frames)
    return tuple(reversed(chain))


@lru_cache(maxsize=16)  # Thousands of tiles often report the same deep traceback.
def read_frames(text: bytes) -> tuple[Frame, ...]:
    frames = (
        Frame(_decode(path), int.from_bytes(line, sys.byteorder), _decode(function))
        for line, path, function in re.findall(rb"(?s)(.{8})(.*?)\0(.*?)\0", text)
    )
    return tuple(frame for frame in frames if not frame.path.startswith(failures.HIDDEN_PATHS))


def _decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")
