"""The services that tiles ask of the host: finding modules, showing output, hearing of failures."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from ipupyc.diagnostics import CompileError, TileError
from ipupyc.host import failures
from ipupyc.host.failures import Failure, Frame, Raised
from ipupyc.host.output import Printer, Text
from ipupyc.host.protocol import Record, read_records
from ipupyc.protocol import Link, ModuleKind, RecordKind
from ipupyc.toolchain import ModuleFinder, Unavailable, read_python_source
from ipupyc.toolchain.files import printable_path

_SENTENCES = {Link.NONE: "", Link.CAUSE: failures.CAUSE, Link.CONTEXT: failures.CONTEXT}


class Monitor:
    """Serves one tile array. `sources` has the text of paths that tracebacks may name."""

    def __init__(
        self,
        finder: ModuleFinder,
        printer: Printer,
        sources: Mapping[str, str],
        vertex_names: Sequence[str] = (),
    ) -> None:
        self._finder = finder
        self._printer = printer
        self._sources = dict(sources)
        self._vertex_names = vertex_names
        self.begin_run()

    def begin_run(self, deadline: float = math.inf) -> None:
        self._printer.has_lost_text = False
        self.limit_waiting(deadline)
        self.failed: list[Failure] = []
        self.stopped: list[Failure] = []
        self._statuses: dict[int, int] = {}
        self._superstep: list[Text] = []

    def limit_waiting(self, deadline: float) -> None:
        """From this time on the monotonic clock, drop output that nothing is reading."""
        self._printer.deadline = deadline

    @property
    def has_lost_output(self) -> bool:
        return self._printer.has_lost_text

    @property
    def is_output_plain(self) -> bool:
        return self._printer.style == "plain"

    @property
    def exit_status(self) -> int:
        """What the first tile that gave `sys.exit` something other than success gave it."""
        return self._statuses[min(self._statuses)] if self._statuses else 0

    def find_module(self, name: str) -> tuple[ModuleKind, bytes]:
        """A module's unit, or the reason why there is none."""
        found = self._finder.find(name)
        if isinstance(found, Unavailable):
            kind = ModuleKind.MISSING if found.missing else ModuleKind.UNUSABLE
            return kind, found.reason.encode(errors="replace")
        self._sources[printable_path(found.path)] = found.source
        return (ModuleKind.PACKAGE if found.is_package else ModuleKind.MODULE), found.unit

    def take_report(self, report: bytes) -> None:
        """Act on some records. A report may end anywhere between one tile's and the next's."""
        accounts: list[list[Record]] = []
        shown: list[Text] = []
        for record in read_records(report):
            if record.kind in (RecordKind.STDOUT, RecordKind.STDERR):
                text = Text(record.tile, record.text, record.kind == RecordKind.STDERR)
                (shown if self.is_output_plain else self._superstep).append(text)
            elif record.kind == RecordKind.END_OF_SUPERSTEP:
                texts, self._superstep = self._superstep, []
                self._printer.show(sorted(texts, key=lambda text: text.is_error))
            elif record.kind == RecordKind.EXIT:
                self._statuses[record.tile] = record.number
            elif record.kind in (RecordKind.FAILED, RecordKind.STOPPED):
                accounts.append([record])
            else:
                accounts[-1].append(record)
        for head, *details in accounts:
            vertex = self._vertex_names[head.number] if head.number >= 0 else None
            was_stopped = head.kind == RecordKind.STOPPED
            failure = Failure(head.tile, vertex, _read_chain(details, was_stopped))
            (self.stopped if was_stopped else self.failed).append(failure)
        self._printer.show(shown)

    def failure(self, is_complete: bool) -> TileError:
        return failures.tile_error(_in_tile_order(self.failed), self._line_reader(), is_complete)

    def stoppage(self, reason: str) -> TileError:
        return failures.stoppage(reason, _in_tile_order(self.stopped), self._line_reader())

    def _line_reader(self) -> failures.LineReader:
        @cache
        def lines_of(path: str) -> list[str]:
            try:
                text = self._sources[path] if path in self._sources else read_python_source(path)
            except CompileError:
                return []
            return text.split("\n")

        return lambda path, line: "".join(lines_of(path)[line - 1 : line])


def _in_tile_order(accounts: list[Failure]) -> list[Failure]:
    return sorted(accounts, key=lambda failure: failure.tile)


def _read_chain(records: list[Record], is_innermost_first: bool) -> tuple[Raised, ...]:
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
            frames = _read_frames(text)
            chain[-1] = chain[-1]._replace(frames=frames[::-1] if is_innermost_first else frames)
    return tuple(reversed(chain))


@lru_cache(maxsize=16)  # Thousands of tiles often report the same deep traceback.
def _read_frames(text: bytes) -> tuple[Frame, ...]:
    return tuple(
        Frame(_decode(path), int.from_bytes(line, sys.byteorder), _decode(function))
        for line, path, function in re.findall(rb"(?s)(.{8})(.*?)\0(.*?)\0", text)
    )


def _decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")
