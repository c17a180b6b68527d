"""Where the tiles' standard input comes from."""

from __future__ import annotations

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import BuiltinFunctionType

# Gives some input: empty at the end, and None if there is none yet.
Reader = Callable[[], bytes | None]

_CHUNK_BYTES = 64 * 1024
_WAIT_SECONDS = 0.02

_claimed: Descriptor | None = None


class Descriptor:
    """Reads a file descriptor, and never waits for long, so a timeout or Ctrl-C is noticed."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._ahead = bytearray()
        self._searched_bytes = 0

    def read(self) -> bytes | None:
        try:
            if not select.select([self._number], [], [], _WAIT_SECONDS)[0]:
                return None
            return os.read(self._number, _CHUNK_BYTES)
        except BlockingIOError:
            return None
        except OSError:  # It is closed, or is a terminal that has hung up.
            return b""

    def read_line(self, most_bytes: int = _CHUNK_BYTES) -> bytes | None:
        """One line, so that readers can take turns. A longer one than `most_bytes` is in parts."""
        while not (end := self._ahead.find(b"\n", self._searched_bytes) + 1):
            end = self._searched_bytes = len(self._ahead)
            if end >= most_bytes or (chunk := self.read()) == b"":
                break
            if chunk is None:
                return None
            self._ahead += chunk
        line, self._searched_bytes = bytes(self._ahead[:end]), 0
        del self._ahead[:end]
        return line


@contextmanager
def standard_input_claimed() -> Iterator[None]:
    """For a command that reads none itself: tiles may read ahead, without `sys.stdin`."""
    global _claimed
    _claimed = None if sys.stdin is None else Descriptor(0)
    try:
        yield
    finally:
        _claimed = None


def read_standard_input() -> bytes | None:
    """Unless it is claimed, tiles share `sys.stdin` with the host program, a line at a time."""
    if _claimed is not None:
        return _claimed.read()
    if not isinstance(input, BuiltinFunctionType):  # As in a notebook, which has no `sys.stdin`.
        try:
            return f"{input()}\n".encode(errors="surrogateescape")
        except (EOFError, NotImplementedError):
            return b""
    stream = sys.stdin
    if stream is None or stream.closed:
        return b""
    # A terminal gives a line at a time, so none can be waiting unseen in the stream's buffer.
    is_terminal = stream is sys.__stdin__ and os.isatty(0)
    if is_terminal and not select.select([0], [], [], _WAIT_SECONDS)[0]:
        return None
    return stream.readline(_CHUNK_BYTES).encode(errors="surrogateescape")
