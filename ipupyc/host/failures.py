"""Turns the failures of many tiles into one report, with tracebacks laid out as CPython's are."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ipupyc import paths
from ipupyc.diagnostics import Error, TileError
from ipupyc.host.output import name_tiles

_KINDS_SHOWN = 5
_OTHER_MESSAGES_SHOWN = 3
_REPEATS_SHOWN = 3
_LONGEST_CYCLE = 8
_LONGEST_SOURCE_LINE = 400

CAUSE = "The above exception was the direct cause of the following exception:"
CONTEXT = "During handling of the above exception, another exception occurred:"

HOST_CALL_PATH = "<host>"
# Code that stands where CPython has C, and so no frames.
HIDDEN_PATHS = (
    HOST_CALL_PATH,
    *(
        f"{paths.LIBRARY}/_ipupyc/{start}"
        for start in """
            files/ local_classes notebook offload packing shell/ standard_input unpacking
        """.split()
    ),
)

LineReader = Callable[[str, int], str]

_HOW_IT_FAILED = attrgetter("vertex", "chain")  # Thousands of tiles in a row often fail alike.


class Frame(NamedTuple):
    path: str
    line: int
    function: str


class Raised(NamedTuple):
    """One exception. `link` is the sentence that joins it to the next, later one."""

    type_name: str
    message: str = ""
    frames: tuple[Frame, ...] = ()
    notes: tuple[str, ...] = ()
    link: str = ""

    @property
    def summary(self) -> str:
        return f"{self.type_name}: {self.message}" if self.message else self.type_name


class Failure(NamedTuple):
    """Why a tile failed: exceptions from earliest to latest, and the vertex that was running."""

    tile: int
    vertex: str | None
    chain: tuple[Raised, ...]
    worker: int | None = None  # If the vertex has several.

    @property
    def is_interruption(self) -> bool:
        return self.chain[-1].type_name == "KeyboardInterrupt"


def tile_error(
    failures: Sequence[Failure], read_line: LineReader, is_complete: bool, subject: str
) -> TileError:
    """Tiles that raised the same types at the same places failed alike, and are shown once."""
    kinds: dict[object, list[Failure]] = {}
    for (vertex, chain), alike in groupby(failures, _HOW_IT_FAILED):
        key = vertex, *[(raised.type_name, raised.frames) for raised in chain]
        kinds.setdefault(key, []).extend(alike)
    groups = list(kinds.values())
    reports = [_report(group, read_line, subject) for group in groups[:_KINDS_SHOWN]]
    if hidden := sorted(failure.tile for group in groups[_KINDS_SHOWN:] for failure in group):
        reports.append(f"{name_tiles(hidden)} failed in other ways")
    if not is_complete:
        reports.append("tiles that were still running were stopped, so more might have failed")
    first = failures[0]
    return TileError("\n\n".join(reports), first.tile, "\n".join(_traceback(first, read_line)))


def stoppage(reason: str, stopped: Sequence[Failure], read_line: LineReader) -> TileError:
    """The error for a run that the host ended. It shows where one of the tiles had got to."""
    if not stopped:
        return TileError(reason, 0, "")
    first = stopped[0]
    frames = first.chain[-1].frames if first.chain else ()
    traceback = "\n".join(_frames(frames, read_line))
    worker = "" if first.worker is None else f"worker {first.worker} of "
    place = f"tile {first.tile}" + (f", in {worker}vertex '{first.vertex}'," * bool(first.vertex))
    where = f"{place} was here:\n{traceback}" if frames else f"{place} was running"
    return TileError(f"{reason}; {where}", first.tile, traceback)


def with_notes(error: Error, notes: Sequence[str]) -> Error:
    message = "\n".join([str(error), *notes])
    if isinstance(error, TileError):
        return TileError(message, error.tile, error.traceback)
    return type(error)(message)


def _report(group: list[Failure], read_line: LineReader, subject: str) -> str:
    first, last_raised = group[0], group[0].chain[-1]
    own_frames = [frame for frame in last_raised.frames if not is_library(frame.path)]
    place = "".join(f"{frame.path}:{frame.line}: " for frame in own_frames[-1:])
    subject = subject if first.vertex is None else f"vertex '{first.vertex}'"
    heading = f"{place}error: {subject} failed on {name_tiles([each.tile for each in group])}"
    if workers := sorted({str(each.worker) for each in group if each.worker is not None}):
        heading += f", in worker{'s' * (len(workers) > 1)} {', '.join(workers)}"

    others: dict[str, list[int]] = {}
    for (_, chain), alike in groupby(group, _HOW_IT_FAILED):
        others.setdefault(chain[-1].summary, []).extend(failure.tile for failure in alike)
    del others[last_raised.summary]
    if not others:
        return "\n".join([heading, *_traceback(first, read_line)])
    lines = [f"{heading}; this is tile {first.tile}", *_traceback(first, read_line)]
    for summary, tiles in list(others.items())[:_OTHER_MESSAGES_SHOWN]:
        lines.append(f"  on {name_tiles(tiles)}: {summary}")
    if len(others) > _OTHER_MESSAGES_SHOWN:
        lines.append(f"  and {len(others) - _OTHER_MESSAGES_SHOWN:,} more messages")
    return "\n".join(lines)


def is_library(path: str) -> bool:
    folders = (str(paths.LIBRARY) + os.sep, os.path.dirname(os.__file__) + os.sep)
    return path.startswith(folders) or "site-packages" in path.split(os.sep)


def _traceback(failure: Failure, read_line: LineReader) -> Iterator[str]:
    for raised in failure.chain:
        if raised.frames:
            yield "Traceback (most recent call last):"
            yield from _frames(raised.frames, read_line)
        yield raised.summary
        yield from raised.notes
        if raised.link:
            yield f"\n{raised.link}\n"


def _frames(frames: tuple[Frame, ...], read_line: LineReader) -> Iterator[str]:
    """Show frames, and count the repeats of a frame or a short cycle of frames."""
    start = 0
    while start < len(frames):
        period, repeats = _cycle_at(frames, start)
        for frame in frames[start : start + period * min(repeats, _REPEATS_SHOWN)]:
            yield f'  File "{frame.path}", line {frame.line}, in {frame.function}'
            if text := read_line(frame.path, frame.line).strip():
                yield f"    {text[:_LONGEST_SOURCE_LINE]}"
        if (more := repeats - _REPEATS_SHOWN) > 0:
            lines = "line" if period == 1 else f"{period} lines"
            yield f"  [Previous {lines} repeated {more} more time{'s' if more > 1 else ''}]"
        start += period * repeats


def _cycle_at(frames: tuple[Frame, ...], start: int) -> tuple[int, int]:
    """The length and count of a cycle worth collapsing that begins at start, or else (1, 1)."""
    for period in range(1, _LONGEST_CYCLE + 1):
        turns = (frames[at : at + period] for at in range(start, len(frames), period))
        repeats = sum(1 for _ in next(groupby(turns))[1])
        if repeats > _REPEATS_SHOWN:
            return period, repeats
    return 1, 1
