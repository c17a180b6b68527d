"""`input` and `sys.stdin`. All tiles read the host's one stream, and are served in tile order."""

from __future__ import annotations

import sys

import _input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def input(prompt: object = "", /) -> str:
    for name in ("stdin", "stdout"):
        if getattr(sys, name, None) is None:
            raise RuntimeError(f"input(): lost sys.{name}")
    # The read itself shows the prompt. A flush would put this tile's turn after the other tiles'.
    print(prompt, end="", flush=sys.stdout is not sys.__stdout__ and hasattr(sys.stdout, "flush"))
    line: str = sys.stdin.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


input.__module__ = "builtins"


class BufferedReader:
    name, mode, closed = "<stdin>", "rb", False

    def _take(self, most: int, is_line: bool) -> Any:
        return _input.read(most, False, is_line)

    def read(self, size: int | None = -1, /) -> Any:
        self._check_open()
        return self._take(-1 if size is None else size, False)

    def readline(self, size: int | None = -1, /) -> Any:
        self._check_open()
        return self._take(-1 if size is None else size, True)

    def readlines(self, hint: int | None = -1, /) -> list[Any]:
        lines, total = [], 0
        for line in self:
            lines.append(line)
            total += len(line)
            if hint is not None and 0 < hint < total:
                break
        return lines

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True

    def fileno(self) -> int:
        return 0

    def readable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return False

    writable = seekable = isatty

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file.")


class TextIOWrapper(BufferedReader):
    mode, encoding, errors = "r", "utf-8", "surrogateescape"
    buffer = BufferedReader()

    def _take(self, most: int, is_line: bool) -> Any:
        return _input.read(most, True, is_line).decode(self.encoding, self.errors)


stdin = __stdin__ = TextIOWrapper()
