"""A C++ file as text, and the places in it that a scanner finds."""

from __future__ import annotations

from ipupyc.diagnostics import CompileError, Span

START = "IPUpy_start"
END = "IPUpy_end"


class Source:
    """A file's text, with bare newlines and a last one. Lines are numbered from 1.

    Bytes that are not UTF-8 are kept as lone surrogates, so the C++ compiler gets them back.
    """

    def __init__(self, path: str, content: bytes) -> None:
        if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
            text = content.decode("utf-16", "replace")
        else:
            text = content.decode("utf-8", "surrogateescape").removeprefix("\ufeff")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.path = path
        self.text = text if text.endswith("\n") else text + "\n"
        self.lines = self.text.split("\n")[:-1]
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            at = self.span(line, self.lines[line - 1].index("\0"), 1)
            raise CompileError("this is not a text file: it holds a NUL byte", at)

    def span(self, line: int, column: int, length: int) -> Span:
        return Span(self.path, line, column, length, self.lines[line - 1])

    def line_span(self, line: int) -> Span:
        """All of a line but the space around it."""
        text = self.lines[line - 1]
        return self.span(line, len(text) - len(text.lstrip()), len(text.strip()))


class Region:
    """Lines that belong to ipupyc and not to C++: a block, or one of its pragmas out of place.

    Each part is a range of line numbers, and they follow each other. A pragma can take several
    lines. One that stands alone, whatever it is, is an `opening` with no `body` or `closing`.
    """

    def __init__(self, opening: range, body: range, closing: range, conditional: bool) -> None:
        self.opening = opening
        self.body = body
        self.closing = closing
        self.conditional = conditional
