"""The members of `sys.stdout` and `sys.stderr` that few programs use."""

from __future__ import annotations

from .buffers import bytes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def __enter__(self: Any) -> Any:
    return self


def close(self: Any, *details: object) -> None:
    """All tiles share the stream, so it stays open."""
    self.flush()


def writable(self: object) -> bool:
    return True


def readable(self: object) -> bool:
    return False


def reconfigure(
    self: object,
    *,
    encoding: str | None = None,
    line_buffering: bool | None = None,
    write_through: bool | None = None,
) -> None:
    if encoding is not None and encoding.lower() not in ("utf-8", "utf_8", "utf8"):
        raise NotImplementedError("a tile's output is always UTF-8")


__exit__, seekable = close, readable
errors, mode = "strict", "w"
name = property(lambda self: "<stdout>" if self.fileno() == 1 else "<stderr>")


class BufferedWriter:
    mode, closed = "wb", False
    __enter__, __exit__, close, name = __enter__, __exit__, close, name
    readable, writable, seekable, isatty = readable, writable, readable, readable

    def __init__(self, text: Any) -> None:
        self.flush, self.fileno, self._write = text.flush, text.fileno, text._write_bytes

    def write(self, data: Any, /) -> int:
        self._write(data := bytes_of(data))
        return len(data)

    def writelines(self, lines: Any, /) -> None:
        for line in lines:
            self.write(line)


_buffers: dict[object, BufferedWriter] = {}
buffer = property(lambda self: _buffers.setdefault(self, BufferedWriter(self)))
