"""Runs entries on every tile, and reports what went wrong."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ipupyc.diagnostics import CompileError
from ipupyc.host.output import name_tiles
from ipupyc.host.session import Session


class Entry(NamedTuple):
    text: str
    path: str | None = None
    first_line: int = 1


def run_entries(session: Session, entries: Iterable[Entry], tiles: Sequence[int] = ()) -> int:
    """Go on to the end, or until every tile calls `sys.exit`, and return the exit status."""
    tiles = tiles or session.tiles
    for entry in entries:
        try:
            outcome = session.run(
                entry.text, path=entry.path, first_line=entry.first_line, tiles=tiles
            )
        except CompileError as error:
            _complain(error)
            continue
        except KeyboardInterrupt:  # It was still being compiled.
            _complain("KeyboardInterrupt")
            continue
        if outcome.was_interrupted and sys.stderr.isatty():
            _complain("")  # The terminal has echoed ^C.
        if outcome.error is not None:
            _complain(outcome.error)
        statuses = outcome.statuses
        if len(statuses) == len(tiles):
            return next((statuses[tile] for tile in tiles if statuses[tile]), 0)
        if statuses:
            _complain(f"note: sys.exit ended only the entry, on {name_tiles(sorted(statuses))}")
    return 0


def exit_on_hang_up() -> None:
    """So that closing the terminal saves a disk."""
    for ending in signal.SIGHUP, signal.SIGTERM:
        signal.signal(ending, lambda number, frame: sys.exit(128 + number))


def _complain(message: object) -> None:
    print(message, file=sys.stderr, flush=True)
