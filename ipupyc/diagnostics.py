"""Errors, and how they point at the author's text.

A diagnostic is data until it is printed. This module also runs on tiles, so it imports nothing.
"""

from __future__ import annotations

_SHOWN_COLUMNS = 160


class Error(Exception):
    """The base of every error that ipupyc raises."""


class Span:
    """A stretch of one line of the author's file. Lines count from 1, columns from 0."""

    def __init__(self, path: str, line: int, column: int, length: int, line_text: str) -> None:
        self.path = path
        self.line = line
        self.column = column
        self.length = length
        self.line_text = line_text

    def render(self, severity: str, message: str, hint: str | None = None) -> str:
        """The location and message, then the line with a caret under this span."""
        text = self.line_text.rstrip("\r\n")
        start = max(min(self.column, len(text)) - _SHOWN_COLUMNS // 2, 0)
        if len(text) <= _SHOWN_COLUMNS:
            start = 0
        column = self.column - start
        text = text[start : start + _SHOWN_COLUMNS]
        text = "".join([c if c == "\t" or c.isprintable() else "?" for c in text])
        indent = "".join(["\t" if c == "\t" else " " for c in text[:column]])
        caret = "^" + "~" * (min(self.length, len(text) - column) - 1)
        gutter = f"{self.line:5} | "
        return (
            f"{self.path}:{self.line}:{self.column + 1}: {severity}: {message}\n"
            f"{gutter}{text}\n"
            f"{'| '.rjust(len(gutter))}{indent}{caret}{' ' + hint if hint else ''}"
        )


class Note:
    """A second place that helps to explain an error."""

    def __init__(self, message: str, at: Span) -> None:
        self.message = message
        self.at = at


class CompileError(Error):
    """A mistake in a source, or a build that could not be finished."""

    def __init__(
        self,
        message: str,
        at: Span | None = None,
        notes: list[Note] | None = None,
        hint: str | None = None,
    ) -> None:
        super().__init__(message, at, notes, hint)
        self.message = message
        self.at = at
        self.notes = notes or []
        self.hint = hint

    def __str__(self) -> str:
        if self.at is None:
            first = f"{self.message}; {self.hint}" if self.hint else self.message
        else:
            first = self.at.render("error", self.message, self.hint)
        return "\n".join([first] + [note.at.render("note", note.message) for note in self.notes])


class GraphError(Error):
    """A graph or program that cannot run as it was described."""


class TileMemoryError(Error):
    """The tensors and vertices placed on a tile do not fit in its memory."""


class TileError(Error):
    """A tile failed. `tile` is the first that did, and `traceback` is its report."""

    def __init__(self, message: str, tile: int, traceback: str) -> None:
        super().__init__(message, tile, traceback)
        self.message = message
        self.tile = tile
        self.traceback = traceback

    def __str__(self) -> str:
        return self.message


class DeadlockError(Error):
    """Every tile that is still running waits for another."""


def did_you_mean(name: str, known: list[str]) -> str | None:
    """A hint that names the known spelling closest to name, if any is close."""
    best, best_distance = None, max(len(name) // 3, 1) + 1
    for candidate in known:
        if abs(len(candidate) - len(name)) < best_distance:
            distance = _edit_distance(name.lower(), candidate.lower())
            if distance < best_distance:
                best, best_distance = candidate, distance
    return None if best is None else f"did you mean '{best}'?"


def _edit_distance(a: str, b: str) -> int:
    """How many insertions, deletions, changes and swaps of neighbours turn a into b."""
    older: list[int] = []
    old = list(range(len(b) + 1))
    for i in range(len(a)):
        row = [i + 1]
        for j in range(len(b)):
            cost = min(old[j + 1] + 1, row[j] + 1, old[j] + (a[i] != b[j]))
            if i and j and a[i] == b[j - 1] and a[i - 1] == b[j]:
                cost = min(cost, older[j - 1] + 1)
            row.append(cost)
        older, old = old, row
    return old[-1]
