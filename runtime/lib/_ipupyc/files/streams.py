"""`open`, and the binary streams of `io`.

Reading is buffered here. Writing is not, since a file's `Contents` is a buffer already: so a file
that a program has dropped without closing reads as it would in CPython, long before a collection.
"""

from __future__ import annotations

from . import descriptors
from .descriptors import O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY, Descriptor
from .tree import TREE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...io import DEFAULT_BUFFER_SIZE, BufferedIOBase, RawIOBase, UnsupportedOperation, _limit
else:
    from io import DEFAULT_BUFFER_SIZE, BufferedIOBase, RawIOBase, UnsupportedOperation, _limit

_FLAGS = {"r": 0, "w": O_CREAT | O_TRUNC, "x": O_CREAT | O_EXCL, "a": O_CREAT | O_APPEND}
_READ_AHEAD_BYTES = 4096
_EVERYTHING = 2**40


def open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    _check_mode(mode, encoding, errors, newline)
    raw = FileIO(file, mode.replace("t", ""), closefd, opener)
    try:
        if buffering == 0:
            if "b" in mode:
                return raw
            raise ValueError("can't have unbuffered text I/O")
        kind = BufferedRandom if "+" in mode else BufferedReader if "r" in mode else BufferedWriter
        stream = kind(raw, buffering if buffering > 1 else _READ_AHEAD_BYTES)
        if "b" in mode:
            return stream
        from .text import TextIOWrapper

        text: Any = TextIOWrapper(stream, encoding, errors, newline, buffering == 1)
        text.mode = mode
        return text
    except BaseException:
        raw.close()
        raise


open.__module__ = "io"


def _check_mode(mode: str, encoding: object, errors: object, newline: object) -> None:
    if not isinstance(mode, str):
        found = "None" if mode is None else type(mode).__name__
        raise TypeError(f"open() argument 'mode' must be str, not {found}")
    if mode.strip("rwxabt+") or len(set(mode)) < len(mode):
        raise ValueError(f"invalid mode: {mode!r}")
    if "t" in mode and "b" in mode:
        raise ValueError("can't have text and binary mode at once")
    if sum(map(mode.count, "rwxa")) > 1:
        raise ValueError("must have exactly one of create/read/write/append mode")
    for value, name in (encoding, "an encoding"), (errors, "an errors"), (newline, "a newline"):
        if "b" in mode and value is not None:
            raise ValueError(f"binary mode doesn't take {name} argument")


class FileIO(RawIOBase):
    __module__ = "_io"
    _closed_message = "I/O operation on closed file"
    _is_closed = True

    def __init__(
        self, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None
    ) -> None:
        if mode.strip("rwxab+"):
            raise ValueError(f"invalid mode: {mode}")
        if (letter := mode.replace("b", "").replace("+", "", 1)) not in _FLAGS:
            raise ValueError(
                "Must have exactly one of create/read/write/append mode and at most one plus"
            )
        self._reads, self._writes = letter == "r" or "+" in mode, letter != "r" or "+" in mode
        flags = _FLAGS[letter] | (O_RDWR if "+" in mode else O_WRONLY if self._writes else O_RDONLY)
        self.name = file.__fspath__() if hasattr(type(file), "__fspath__") else file
        self.mode, self.closefd = f"{letter}b+" if "+" in mode else f"{letter}b", closefd
        if self.mode == "wb+":
            self.mode = "rb+"
        if isinstance(file, int):
            self._file = descriptors.descriptor(file)
        elif not closefd:
            raise ValueError("Cannot use closefd=False with file name")
        elif opener is None:
            self._file = descriptors.open_path(TREE, self.name, flags)
        elif isinstance(opened := opener(self.name, flags), Descriptor):
            self._file = opened
        else:
            self._file = descriptors.descriptor(opened)
        if letter == "a":
            self._file.seek(0, 2)
        self._is_closed = False

    def __repr__(self) -> str:
        if self._is_closed:
            return "<_io.FileIO [closed]>"
        return f"<_io.FileIO name={self.name!r} mode={self.mode!r} closefd={self.closefd}>"

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle '_io.FileIO' object")

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            if self.closefd:
                self._file.close()
            else:
                self._file.flush()

    __del__ = close

    def _usable(self, is_allowed: bool = True, use: str = "") -> Descriptor:
        if self._is_closed:
            raise ValueError(self._closed_message)
        if not is_allowed:
            raise UnsupportedOperation(f"File not open for {use}")
        return self._file

    def fileno(self) -> Any:
        return self._usable().number

    def readable(self) -> bool:
        self._check_open()
        return self._reads

    def writable(self) -> bool:
        self._check_open()
        return self._writes

    def seekable(self) -> bool:
        self._check_open()
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        size = _limit(size)
        return self._usable(self._reads, "reading").read(_EVERYTHING if size < 0 else size)

    def readall(self) -> bytes:
        return self.read()

    def readinto(self, buffer: Any, /) -> int:
        return BufferedIOBase.readinto(self, buffer)  # type: ignore[arg-type]

    def write(self, data: Any, /) -> int:
        return self._usable(self._writes, "writing").write(data)

    def seek(self, position: int, whence: int = 0, /) -> int:
        return self._usable().seek(position, whence)

    def truncate(self, size: int | None = None, /) -> int:
        file = self._usable(self._writes, "writing")
        file.truncate(size := file.position if size is None else size)
        return size

    def flush(self) -> None:
        self._usable().flush()


class _Buffered(BufferedIOBase):
    _reads = _writes = True

    def __init__(self, raw: Any, buffer_size: int = DEFAULT_BUFFER_SIZE) -> None:
        if self._reads and not raw.readable():
            raise UnsupportedOperation("File or stream is not readable.")
        if self._writes and not raw.writable():
            raise UnsupportedOperation("File or stream is not writable.")
        if buffer_size <= 0:
            raise ValueError("buffer size must be strictly positive")
        self.raw, self._size = raw, buffer_size
        self._ahead, self._at = b"", 0

    def __repr__(self) -> str:
        name = f" name={self.name!r}" if hasattr(self.raw, "name") else ""
        return f"<_io.{type(self).__name__}{name}>"

    def __reduce__(self) -> Any:
        raise TypeError(f"cannot pickle '_io.{type(self).__name__}' object")

    def __getattr__(self, name: str) -> Any:
        if name in ("name", "mode"):
            return getattr(self.raw, name)
        raise AttributeError(f"'_io.{type(self).__name__}' object has no attribute '{name}'")

    @property
    def closed(self) -> Any:
        if self.raw is None:
            raise ValueError("raw stream has been detached")
        return self.raw.closed

    def _require(self, is_allowed: bool, use: str, closed: str = "") -> None:
        if not is_allowed:
            raise UnsupportedOperation(use)
        if self.closed:
            raise ValueError(closed or f"{use} of closed file")

    def close(self) -> None:
        if not self.closed:
            self._ahead = b""
            self.raw.close()

    def detach(self) -> Any:
        self.flush()
        raw, self.raw = self.raw, None
        return raw

    def flush(self) -> None:
        self._require(True, "flush")
        if self._writes:
            self._give_back()
            self.raw.flush()

    def fileno(self) -> Any:
        return self.raw.fileno()

    def readable(self) -> bool:
        return self._reads and self.raw.readable()

    def writable(self) -> bool:
        return self._writes and self.raw.writable()

    def seekable(self) -> Any:
        return self.raw.seekable()

    def _take(self, stop: int) -> bytes:
        taken = self._ahead[self._at : stop]
        self._at += len(taken)
        return taken

    def _has_more(self) -> bool:
        if self._at >= len(self._ahead):
            self._ahead, self._at = self.raw.read(self._size) or b"", 0
        return bool(self._ahead)

    def _give_back(self) -> None:
        """Put the raw stream where the reader is."""
        if self._at < len(self._ahead):
            self.raw.seek(self._at - len(self._ahead), 1)
        self._ahead, self._at = b"", 0

    def read(self, size: int | None = -1, /) -> bytes:
        self._require(self._reads, "read")
        if (size := _limit(size)) < -1:
            raise ValueError("read length must be non-negative or -1")
        if size < 0:
            ahead, rest = self._take(len(self._ahead)), self.raw.read() or b""
            return ahead + rest if ahead else rest
        if self._at + size <= len(self._ahead):
            return self._take(self._at + size)
        pieces = []
        while size and (size >= self._size or self._has_more()) and (piece := self.read1(size)):
            pieces.append(piece)
            size -= len(piece)
        return pieces[0] if len(pieces) == 1 else b"".join(pieces)

    def read1(self, size: int = -1, /) -> bytes:
        self._require(self._reads, "read")
        size = self._size if size < 0 else size
        return self._take(self._at + size) or self.raw.read(size) or b""

    def peek(self, size: int = 0, /) -> bytes:
        self._require(self._reads, "peek")
        return self._ahead[self._at :] if self._has_more() else b""

    def readline(self, size: int | None = -1, /) -> bytes:
        self._require(self._reads, "read", "readline of closed file")
        left, line = _EVERYTHING if _limit(size) < 0 else _limit(size), []
        while left and self._has_more():
            stop = self._ahead.find(10, self._at) + 1 or len(self._ahead)
            line.append(piece := self._take(min(stop, self._at + left)))
            left = 0 if piece[-1] == 10 else left - len(piece)
        return b"".join(line)

    def write(self, data: Any, /) -> Any:
        self._require(self._writes, "write", "write to closed file")
        if self._ahead:
            self._give_back()
        if type(self.raw) is FileIO:
            return self.raw.write(data)
        rest = whole = memoryview(data).cast("B")
        while rest:
            rest = rest[self.raw.write(rest) :]
        return len(whole)

    def seek(self, position: int, whence: int = 0, /) -> Any:
        if not 0 <= whence <= 2:
            raise ValueError(f"whence value {whence} unsupported")
        self._require(True, "seek")
        self._give_back()
        return self.raw.seek(position, whence)

    def tell(self) -> Any:
        return self.raw.tell() - (len(self._ahead) - self._at)

    def truncate(self, size: int | None = None, /) -> Any:
        self._require(self._writes, "truncate")
        self._give_back()
        return self.raw.truncate(size)


class BufferedReader(_Buffered):
    __module__ = "_io"
    _writes = False


class BufferedWriter(_Buffered):
    __module__ = "_io"
    _reads = False


class BufferedRandom(_Buffered):
    __module__ = "_io"
