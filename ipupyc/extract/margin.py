"""Takes a block's margin off, line for line.

The first line of code sets the margin, and every statement must start with it. Other lines
(comments, and the rest of a string, a bracket or a continued line) lose as much of it as they have.
"""

from __future__ import annotations

from ipupyc.diagnostics import CompileError, Note
from ipupyc.extract.source import Source


def dedent(source: Source, body: range) -> list[str]:
    """The lines of the body as a Python module."""
    lines = []
    reader = _LineReader()
    margin, margin_line = None, 0
    for number in body:
        text = source.lines[number - 1]
        code = text.lstrip(" \t\f")
        if code and code[0] != "#" and not reader.is_within_statement():
            if margin is None:
                margin, margin_line = text[: len(text) - len(code)], number
            elif not text.startswith(margin):
                raise _outside_margin(source, number, margin, margin_line)
        lines.append(text[_shared_length(text, margin or "") :])
        reader.read(text)
    return lines


def _shared_length(text: str, margin: str) -> int:
    length = min(len(text), len(margin))
    for column in range(length):
        if text[column] != margin[column]:
            return column
    return length


def _outside_margin(source: Source, line: int, margin: str, margin_line: int) -> CompileError:
    text = source.lines[line - 1]
    if text[_shared_length(text, margin)] in " \t":
        message = "this line and the block's first line mix tabs and spaces in different ways"
    else:
        message = "this line is indented less than the block's first line"
    note = Note("the first line of code sets the margin", source.line_span(margin_line))
    return CompileError(message, source.line_span(line), [note])


class _LineReader:
    """Follows quotes, brackets and backslashes, to tell which lines start a statement."""

    def __init__(self) -> None:
        self._quote = ""
        self._depth = 0
        self._continued = False

    def is_within_statement(self) -> bool:
        return bool(self._quote) or self._depth > 0 or self._continued

    def read(self, text: str) -> None:
        column = 0
        while column < len(text):
            character = text[column]
            step = 1
            if character == "\\":
                step = 2
            elif self._quote:
                if text.startswith(self._quote, column):
                    step, self._quote = len(self._quote), ""
            elif character == "#":
                break
            elif character in "'\"":
                step = 3 if text.startswith(character * 3, column) else 1
                self._quote = character * step
            elif character in "([{":
                self._depth += 1
            elif character in ")]}":
                self._depth -= 1
            column += step
        self._continued = column > len(text)
        if len(self._quote) == 1 and not self._continued:
            self._quote = ""
