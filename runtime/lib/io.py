"""Streams in memory, and the base classes of streams. Those of files are loaded on first use."""

from __future__ import annotations

from _ipupyc.buffers import bytes_of as _bytes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

SEEK_SET, SEEK_CUR, SEEK_END = range(3)
DEFAULT_BUFFER_SIZE = 8192

_PRIVATE = ("_BytesIO__", "_StringIO__")
_LINE_ENDS = "\r", "\n", "\r\n"
_LOOSE_PIECES = 64  # How many small writes may wait before they are joined to save memory.


class UnsupportedOperation(OSError, ValueError):
    pass


def __getattr__(name: str) -> Any:
    binary = "open", "FileIO", "BufferedReader", "BufferedWriter", "BufferedRandom"
    if name == "__all__":
        own = [each for each in globals() if each[0].isupper() and each != "TYPE_CHECKING"]
        return [*own, *binary, "TextIOWrapper"]
    if name in binary:
        return getattr(__import__("_ipupyc.files.streams").files.streams, name)
    if name == "TextIOWrapper":
        return __import__("_ipupyc.files.text").files.text.TextIOWrapper
    raise AttributeError(f"module 'io' has no attribute '{name}'")


def text_encoding(encoding: str | None, stacklevel: int = 2, /) -> str:
    return "utf-8" if encoding is None else encoding


def _integer(number: Any) -> int:
    return range(number).stop


def _limit(size: Any) -> int:
    """A count of what to read. Negative for no limit."""
    if size is not None and not hasattr(size, "__index__"):
        raise TypeError(f"argument should be integer or None, not '{type(size).__name__}'")
    return -1 if size is None else _integer(size)


class IOBase:
    _is_closed = False
    _closed_message = "I/O operation on closed file."

    @property
    def closed(self) -> bool:
        return self._is_closed

    def close(self) -> None:
        try:
            if not self._is_closed:
                self.flush()
        finally:
            self._is_closed = True

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError(self._closed_message)

    def __enter__(self) -> Any:
        IOBase.flush(self)
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def flush(self) -> None:
        if self.closed:
            raise ValueError(IOBase._closed_message)

    def readable(self) -> bool:
        return False

    writable = seekable = readable

    def isatty(self) -> bool:
        IOBase.flush(self)
        return False

    def fileno(self) -> int:
        raise UnsupportedOperation("fileno")

    def seek(self, position: int, whence: int = SEEK_SET, /) -> int:
        raise UnsupportedOperation("seek")

    def tell(self) -> int:
        return self.seek(0, SEEK_CUR)

    def truncate(self, size: int | None = None, /) -> int:
        raise UnsupportedOperation("truncate")

    def readline(self: Any, size: int | None = -1, /) -> Any:
        line, size = bytearray(), _limit(size)
        while len(line) != size and not line.endswith(b"\n") and (byte := self.read(1)):
            line += byte
        return bytes(line)

    def readlines(self, hint: int | None = -1, /) -> list[Any]:
        lines, total, hint = [], 0, _limit(hint)
        for line in self:
            lines.append(line)
            total += len(line)
            if 0 < hint < total + isinstance(self, BytesIO):
                break
        return lines

    def writelines(self: Any, lines: Iterable[Any], /) -> None:
        IOBase.flush(self)
        for line in lines:
            self.write(line)

    def __iter__(self) -> Any:
        IOBase.flush(self)
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration


class RawIOBase(IOBase):
    def read(self: Any, size: int = -1, /) -> Any:
        if size < 0:
            return self.readall()
        count = self.readinto(buffer := bytearray(size))
        return None if count is None else bytes(buffer[:count])

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(DEFAULT_BUFFER_SIZE) or b"", b""))


class _CookedIOBase(IOBase):
    def read(self, size: int | None = -1, /) -> Any:
        raise UnsupportedOperation("read")

    def write(self, data: Any, /) -> int:
        raise UnsupportedOperation("write")

    def detach(self) -> Any:
        raise UnsupportedOperation("detach")


class BufferedIOBase(_CookedIOBase):
    def readinto(self, buffer: Any, /) -> int:
        target = memoryview(buffer).cast("B")
        if target.readonly:
            found = type(buffer).__name__
            raise TypeError(
                f"readinto() argument must be read-write bytes-like object, not {found}"
            )
        data = self.read(len(target))
        target[: len(data)] = data
        return len(data)

    readinto1 = readinto


class TextIOBase(_CookedIOBase):
    encoding = errors = None
    newlines: Any = None


class _InMemory(IOBase):
    _position = 0

    def readable(self) -> bool:
        self._check_open()
        return True

    writable = seekable = readable

    def tell(self) -> int:
        self._check_open()
        return self._position

    def _added_attributes(self) -> dict[str, Any] | None:
        """The last part of a state. States are as CPython's, so that streams can go to the host."""
        own = ("_position", "_is_closed", "newlines")
        added = {k: v for k, v in vars(self).items() if k not in own and not k.startswith(_PRIVATE)}
        return added or None

    def _take(self, data: Any, size: int | None, stop: int) -> Any:
        """Read as far as stop, but no more than size."""
        start, size = self._position, _limit(size)
        taken = data[start : stop if size < 0 else min(stop, start + size)]
        self._position += len(taken)
        return taken


class BytesIO(_InMemory, BufferedIOBase):
    def __init__(self, initial_bytes: Any = None) -> None:
        self.__data = bytearray()
        if initial_bytes is not None:
            BytesIO.write(self, initial_bytes)
        self._position = 0

    def close(self) -> None:
        self._is_closed, self.__data = True, bytearray()

    def __getstate__(self) -> tuple[Any, ...]:
        return BytesIO.getvalue(self), self._position, self._added_attributes()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.__data, self._position = bytearray(state[0]), state[1]
        vars(self).update(state[2] or ())

    def getvalue(self) -> bytes:
        self._check_open()
        return bytes(self.__data)

    def getbuffer(self) -> memoryview:
        self._check_open()
        return memoryview(self.__data)

    def read(self, size: int | None = -1, /) -> bytes:
        self._check_open()
        return bytes(self._take(self.__data, size, len(self.__data)))

    read1 = read

    def readline(self, size: int | None = -1, /) -> bytes:
        self._check_open()
        stop = self.__data.find(10, self._position) + 1 or len(self.__data)
        return bytes(self._take(self.__data, size, stop))

    def write(self, data: Any, /) -> int:
        self._check_open()
        if type(data) is not bytes:
            data = _bytes_of(data)
        if data:
            self.__data += bytes(max(self._position - len(self.__data), 0))
            self.__data[self._position : self._position + len(data)] = data
            self._position += len(data)
        return len(data)

    def seek(self, position: int, whence: int = SEEK_SET, /) -> int:
        position, whence = _integer(position), _integer(whence)
        self._check_open()
        if position < 0 and whence == SEEK_SET:
            raise ValueError(f"negative seek value {position}")
        if not SEEK_SET <= whence <= SEEK_END:
            raise ValueError(f"invalid whence ({whence}, should be 0, 1 or 2)")
        self._position = max(position + (0, self._position, len(self.__data))[whence], 0)
        return self._position

    def truncate(self, size: int | None = None, /) -> int:
        self._check_open()
        if (size := self._position if size is None else _limit(size)) < 0:
            raise ValueError(f"negative size value {size}")
        del self.__data[size:]
        return size


class StringIO(_InMemory, TextIOBase):
    """A run of writes is kept in pieces, and goes into the text only when that is next needed."""

    _closed_message = "I/O operation on closed file"
    line_buffering = False

    def __init__(self, initial_value: str | None = "", newline: str | None = "\n") -> None:
        if not isinstance(newline, (str, type(None))):
            raise TypeError(f"newline must be str or None, not {type(newline).__name__}")
        if newline and newline not in _LINE_ENDS:
            raise ValueError(f"illegal newline value: {newline!r}")
        if not isinstance(initial_value, (str, type(None))):
            found = type(initial_value).__name__
            raise TypeError(f"initial_value must be str or None, not {found}")
        self.__newline = newline
        self.__seen: set[str] | tuple[()] = ()
        self._position = 0
        self.__hold("")
        StringIO.write(self, initial_value or "")
        self._position = 0

    def __getstate__(self) -> tuple[Any, ...]:
        return self.__text(), self.__newline, self._position, self._added_attributes()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        StringIO.__init__(self, "", state[1])
        self.__hold(state[0])
        self._position = state[2]
        vars(self).update(state[3] or ())

    def __hold(self, text: str) -> None:
        self.__old = text
        self.__start = self.__stop = 0  # What the pieces take the place of, in the old text.
        self.__pieces: list[str] = []
        self.__loose = 0

    def close(self) -> None:
        self._is_closed = True
        self.__hold("")

    def flush(self) -> None:
        """There is nothing to send on."""

    def getvalue(self) -> str:
        self._check_open()
        if self.__pieces:
            before = self.__old[: self.__start].ljust(self.__start, "\0")
            self.__hold("".join([before, *self.__pieces, self.__old[self.__stop :]]))
        return self.__old

    __text = getvalue

    def read(self, size: int | None = -1, /) -> Any:
        text = self.__text()
        return self._take(text, size, len(text))

    def readline(self, size: int | None = -1, /) -> Any:
        text, start = self.__text(), self._position
        end = self.__newline or "\n"
        found = text.find(end, start)
        stop = len(text) if found < 0 else found + len(end)
        if self.__newline == "" and (found := text.find("\r", start, stop)) >= 0:
            stop = found + 1 + text.startswith("\n", found + 1)
        return self._take(text, size, stop)

    def __translated(self, text: str) -> str:
        if self.__newline:
            return text.replace("\n", self.__newline)
        others = text.replace("\r\n", "")
        seen = [end for end in _LINE_ENDS if end in (text if end == "\r\n" else others)]
        self.__seen = {*self.__seen, *seen}
        ends = tuple(end for end in _LINE_ENDS if end in self.__seen)
        self.newlines = ends[0] if len(ends) == 1 else ends or None
        return text if self.__newline == "" else text.replace("\r\n", "\n").replace("\r", "\n")

    def write(self, text: str, /) -> int:
        if not isinstance(text, str):
            raise TypeError(f"string argument expected, got '{type(text).__name__}'")
        self._check_open()
        if not text:
            return 0
        if self._position != self.__stop:
            self.__text()
            self.__start = self._position
        stored = text if self.__newline == "\n" else self.__translated(text)
        self.__pieces.append(stored)
        self._position = self.__stop = self._position + len(stored)
        self.__loose += 1
        if self.__loose == _LOOSE_PIECES:
            self.__tidy()
        return len(text)

    def __tidy(self) -> None:
        """Keep the pieces few, each longer than all after it, so they do not litter the heap."""
        pieces, self.__loose = self.__pieces, 0
        first = len(pieces) - _LOOSE_PIECES
        length = sum(map(len, pieces[first:]))
        while first and len(pieces[first - 1]) <= length:
            first -= 1
            length += len(pieces[first])
        pieces[first:] = ["".join(pieces[first:])]

    def seek(self, position: int, whence: int = SEEK_SET, /) -> int:
        position, whence = _integer(position), _integer(whence)
        self._check_open()
        if not SEEK_SET <= whence <= SEEK_END:
            raise ValueError(f"Invalid whence ({whence}, should be 0, 1 or 2)")
        if position < 0 and whence == SEEK_SET:
            raise ValueError(f"Negative seek position {position}")
        if position and whence != SEEK_SET:
            raise OSError("Can't do nonzero cur-relative seeks")
        self._position = (position, self._position, max(len(self.__old), self.__stop))[whence]
        return self._position

    def truncate(self, size: int | None = None, /) -> int:
        text = self.__text()
        if (size := self._position if size is None else _limit(size)) < 0:
            raise ValueError(f"Negative size value {size}")
        self.__hold(text[:size])
        return size
