"""Entries from a pipe or a file: each statement of the top level is one.

An entry runs as soon as it is whole, and `input()` reads the lines after it. Unlike at a prompt, a
block may hold empty lines, and needs none after it.
"""

from __future__ import annotations

import codecs
import math
import re
import time
from collections import deque
from collections.abc import Iterator

from ipupyc.diagnostics import CompileError
from ipupyc.host.standard_input import Descriptor
from ipupyc.repl.loop import Entry
from ipupyc.repl.syntax import continues_block, is_unfinished, opens_block
from ipupyc.toolchain.files import MAX_SOURCE_BYTES

_PATH = "<stdin>"
_LINE_END = re.compile(rb"\r\n?")
# A program that writes a block and an empty line may be waiting for the answer.
_SECONDS_AFTER_EMPTY_LINE = 0.25
# Past this many lines, an entry is not parsed again after each item of a list.
_SHORT_ENTRY_LINES = 50


class Script:
    def __init__(self, source: Descriptor) -> None:
        self._source = source
        self._ahead: deque[bytes] = deque()
        self._lines_taken = 0
        self._has_returns = False  # Its lines end in CR or CRLF, and so do those that it reads.

    def __iter__(self) -> Iterator[Entry]:
        while line := self.take_line():
            if _is_code(line):
                first_line = self._lines_taken
                yield Entry(self._read_entry(line), _PATH, first_line)

    def read_input(self) -> bytes | None:
        line = self._ahead.popleft() if self._ahead else self._source.read_line()
        if line and self._has_returns:
            line = _LINE_END.sub(b"\n", line)
        if line and line.endswith(b"\n"):
            self._lines_taken += 1
        return line

    def _read_entry(self, first: str) -> str:
        lines, is_block = [first], opens_block(first)
        while True:
            if is_block and (count := self._lines_to_continuation()):
                lines += [self.take_line() for _ in range(count)]
                continue
            is_item = len(lines) > _SHORT_ENTRY_LINES and lines[-1].rstrip().endswith(",")
            if not is_item and not is_unfinished("".join(lines) + "\n" * is_block):
                break
            if not (line := self.take_line()):
                break
            lines.append(line)
        if is_block and self._ahead and not self._ahead[0].strip():
            self.take_line()  # The empty line that ends a block is not input.
        return "".join(lines)

    def _lines_to_continuation(self) -> int:
        """How many lines lead up to the block's next line of code, with it. 0 if there is none."""
        index, seconds = 0, math.inf
        while line := self._peek(index, seconds):
            index += 1
            if _is_code(line):
                return index if continues_block(line) else 0
            if not line.strip():
                seconds = _SECONDS_AFTER_EMPTY_LINE
        return 0

    def take_line(self) -> str:
        line = self._peek(0, math.inf)
        if line:
            self._ahead.popleft()
            self._lines_taken += 1
        return line

    def _peek(self, index: int, seconds: float) -> str:
        """A line that has not been taken. Empty at the end, or if it does not come in time."""
        deadline = time.monotonic() + seconds
        while len(self._ahead) <= index:
            line = self._source.read_line(MAX_SOURCE_BYTES)
            if line:
                self._ahead += self._checked(line).splitlines(keepends=True)
            elif line is not None or time.monotonic() > deadline:
                return ""
        return _LINE_END.sub(b"\n", self._ahead[index]).decode(errors="surrogateescape")

    def _checked(self, line: bytes) -> bytes:
        number = self._lines_taken + len(self._ahead) + 1
        if len(line) >= MAX_SOURCE_BYTES:
            limit = f"{MAX_SOURCE_BYTES >> 20} MiB"
            raise CompileError(f"{_PATH}:{number}: error: a line may have at most {limit}")
        if number > 1:
            return line
        self._has_returns = b"\r" in line
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise CompileError(f"{_PATH}:1: error: the text is in UTF-16", hint="save it as UTF-8")
        return line.removeprefix(codecs.BOM_UTF8) or b"\n"


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")
