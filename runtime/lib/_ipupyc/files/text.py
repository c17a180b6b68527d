"""`io.TextIOWrapper`: characters and lines over a binary stream.

Text is decoded a chunk at a time, and keeps its line ends until it is handed over. What `tell`
gives is a position in bytes, unless the decoder has a state there:

    | characters to skip | decoder's flags 64 | position 64 |
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...io import TextIOBase, UnsupportedOperation, _limit
else:
    from io import TextIOBase, UnsupportedOperation, _limit

_CHUNK_BYTES = 8192  # As in CPython, where a write after a read lands at the chunk's end.
_LINE_ENDS = "\r", "\n", "\r\n"
_EVERYTHING = 2**40
_WORD = 2**64 - 1
# These need no `codecs`, which would take a tenth of a tile.
_PLAIN = {
    "utf8": "utf-8",
    "ascii": "ascii",
    "usascii": "ascii",
    "latin1": "latin-1",
    "iso88591": "latin-1",
}


class _PlainCodec:
    """An incremental encoder and decoder for an encoding that has no state."""

    def __init__(self, encoding: str, errors: str) -> None:
        self._encoding, self._errors, self._waiting = encoding, errors, b""

    def encode(self, text: str) -> bytes:
        return text.encode(self._encoding, self._errors)

    def decode(self, data: bytes, final: bool = False) -> str:
        data = self._waiting + data if self._waiting else data
        stop = len(data)
        if not final and self._encoding == "utf-8":
            for count in range(1, min(stop, 3) + 1):
                if (byte := data[-count]) >> 6 != 2:
                    stop -= count if byte >= (0xC2, 0xE0, 0xF0)[count - 1] and byte < 0xF5 else 0
                    break
        text = data[:stop].decode(self._encoding, self._errors)
        self._waiting = data[stop:]
        return text

    def getstate(self) -> tuple[bytes, int]:
        return self._waiting, 0

    def setstate(self, state: Any) -> None:
        self._waiting = state[0] if state else b""

    def reset(self) -> None:
        self._waiting = b""


class TextIOWrapper(TextIOBase):
    __module__ = "_io"

    def __init__(
        self,
        buffer: Any,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        line_buffering: bool = False,
        write_through: bool = False,
    ) -> None:
        self.buffer, self.line_buffering, self.write_through = buffer, line_buffering, write_through
        self._reads, self._writes = buffer.readable(), buffer.writable()
        self._seen: tuple[str, ...] = ()
        self._configure(encoding or "locale", errors or "strict", newline)

    def _configure(self, encoding: str, errors: str, newline: str | None) -> None:
        if not isinstance(newline, (str, type(None))):
            raise TypeError(f"argument 'newline' must be str or None, not {type(newline).__name__}")
        if newline and newline not in _LINE_ENDS:
            raise ValueError(f"illegal newline value: {newline}")
        encoding = "utf-8" if encoding == "locale" else encoding
        self._encoder: Any
        self._decoder: Any
        if plain := _PLAIN.get(str.lower(encoding).replace("-", "").replace("_", "")):
            self._encoder = self._decoder = _PlainCodec(plain, errors)
        else:
            import codecs

            "".encode(encoding)  # For the LookupError of one that is not for text.
            self._encoder = codecs.getincrementalencoder(encoding)(errors)
            self._decoder = codecs.getincrementaldecoder(encoding)(errors)
            if self._writes and self.buffer.seekable() and self.buffer.tell():
                self._encoder.setstate(0)  # No byte order mark.
        self.encoding, self.errors, self._newline = encoding, errors, newline  # type: ignore[assignment]
        self._drop_chunk()

    def reconfigure(self, **settings: Any) -> None:
        for name in "line_buffering", "write_through":
            if (value := settings.pop(name, None)) is not None:
                setattr(self, name, bool(value))
        if settings and self._source:
            raise UnsupportedOperation(
                "It is not possible to set the encoding or newline of stream after the first read"
            )
        if settings.get("encoding"):
            settings["errors"] = settings.get("errors") or "strict"
        present: Any = {"encoding": self.encoding, "errors": self.errors}
        chosen = {name: value or present.get(name, value) for name, value in settings.items()}
        if chosen:
            self._configure(**{**present, "newline": self._newline, **chosen})

    def __repr__(self) -> str:
        known = [name for name in ("name", "mode", "encoding") if hasattr(self, name)]
        return f"<_io.TextIOWrapper {' '.join([f'{n}={getattr(self, n)!r}' for n in known])}>"

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle '_io.TextIOWrapper' object")

    @property
    def name(self) -> Any:
        return self.buffer.name

    @property
    def closed(self) -> Any:
        if self.buffer is None:
            raise ValueError("underlying buffer has been detached")
        return self.buffer.closed

    @property
    def newlines(self) -> Any:
        return self._seen[0] if len(self._seen) == 1 else self._seen or None

    def close(self) -> None:
        if not self.closed:
            self._drop_chunk()
            self.buffer.close()

    def detach(self) -> Any:
        self.flush()
        buffer, self.buffer = self.buffer, None
        return buffer

    def flush(self) -> None:
        self._check_open()
        self.buffer.flush()

    def fileno(self) -> Any:
        return self.buffer.fileno()

    def readable(self) -> Any:
        return self.buffer.readable()

    def writable(self) -> Any:
        return self.buffer.writable()

    def seekable(self) -> Any:
        return self.buffer.seekable()

    def truncate(self, size: int | None = None, /) -> Any:
        self._check_open()
        return self.buffer.truncate(size)

    def write(self, text: str, /) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._check_open()
        if not self._writes:
            raise UnsupportedOperation("not writable")
        newline = self._newline
        self.buffer.write(self._encoder.encode(text.replace("\n", newline) if newline else text))
        if self.line_buffering and ("\n" in text or "\r" in text):
            self.buffer.flush()
        if self._source:
            self._drop_chunk()
            self._decoder.reset()
        return len(text)

    # Reading

    def _drop_chunk(self) -> None:
        self._text, self._at = "", 0
        self._source, self._flags = b"", 0  # The bytes of the text, and the decoder before them.
        self._has_returns = False

    def _has_more(self, size: int = _CHUNK_BYTES) -> bool:
        """Once the chunk is used up, decode another."""
        while self._at == len(self._text):
            waiting, flags = self._decoder.getstate()
            read = self.buffer.read if size < 0 else getattr(self.buffer, "read1", self.buffer.read)
            self._drop_chunk()
            data = read(size)
            self._text = text = self._decoder.decode(data, not data or size < 0)
            self._source, self._flags = waiting + data if waiting else data, flags
            self._has_returns = "\r" in text
            if not self._newline and len(self._seen) < 3:
                self._note_line_ends(text)
            if not data:
                break
        return self._at < len(self._text)

    def _note_line_ends(self, text: str, found: str = "") -> None:
        """A return at the chunk's end is noted when `_take` has seen what follows it."""
        others = text.removesuffix("\r").replace("\r\n", "") if self._has_returns else text
        self._seen = tuple(
            [
                end
                for end in _LINE_ENDS
                if end in self._seen or end == found or end in (text if end[1:] else others)
            ]
        )

    def _take(self, stop: int, is_whole: bool = True) -> str:
        """Hand over text as far as stop. If `is_whole`, CR LF is never taken apart."""
        piece = self._text[self._at : stop]
        self._at += len(piece)
        if not self._has_returns or self._newline in ("\r", "\n"):
            return piece
        if piece.endswith("\r") and is_whole:
            seen, is_at_end = self._seen, self._at == len(self._text)
            if self._has_more() and self._text[self._at] == "\n":
                piece += "\n"
                self._at += 1
            if is_at_end and not self._newline:
                self._seen = seen
                self._note_line_ends(self._text[self._at :], "\r\n" if piece[-1] == "\n" else "\r")
        return piece.replace("\r\n", "\n").replace("\r", "\n") if self._newline is None else piece

    def _begin_reading(self, size: int | None) -> int:
        self._check_open()
        if not self._reads:
            raise UnsupportedOperation("not readable")
        count = -1 if size == -1 else _limit(size)
        return _EVERYTHING if count < 0 else count

    def read(self, size: int | None = -1, /) -> str:
        left, pieces = self._begin_reading(size), []
        while left and self._has_more(-1 if left > _EVERYTHING // 2 else max(left, _CHUNK_BYTES)):
            pieces.append(self._take(self._at + left, is_whole=self._newline is None))
            left -= len(pieces[-1])
        return pieces[0] if len(pieces) == 1 else "".join(pieces)

    def readline(self, size: int | None = -1, /) -> str:
        line: list[str] = []
        left, newline = self._begin_reading(size), self._newline
        end = newline or "\n"
        while left and self._has_more():
            text, start = self._text, self._at
            found = text.find(end, start)
            stop = len(text) if found < 0 else found + len(end)
            if self._has_returns and not newline and (at := text.find("\r", start, stop)) >= 0:
                stop = at + 1
            stop = min(stop, start + left)
            piece = self._take(stop, is_whole=newline is None or stop < start + left)
            if piece.endswith(end) or not newline and piece[-1] == "\r":
                return "".join([*line, piece]) if line else piece
            line.append(piece)
            left -= len(piece)
        return "".join(line)

    # Positions

    def tell(self) -> int:
        self._check_open()
        position: int = self.buffer.tell()
        if not self._source:
            return position
        decoder, start = self._decoder, position - len(self._source)
        state = decoder.getstate()
        if self._at == len(self._text):
            return int(state[1] << 64 | position - len(state[0]))
        try:
            low, high = self._at // 8, len(self._source)
            while low < high:  # Find the fewest bytes that give all the characters taken.
                middle = (low + high) // 2
                low, high = (low, middle) if self._count(middle) >= self._at else (middle + 1, high)
            if self._count(low) != self._at:
                return self._at << 128 | self._flags << 64 | start
            waiting, flags = decoder.getstate()
            return int(flags << 64 | start + low - len(waiting))
        finally:
            decoder.setstate(state)

    def _count(self, size: int) -> int:
        self._decoder.setstate((b"", self._flags))
        return len(self._decoder.decode(self._source[:size]))

    def seek(self, cookie: int, whence: int = 0, /) -> int:
        self._check_open()
        if not 0 <= whence <= 2:
            raise ValueError(f"invalid whence ({whence}, should be 0, 1 or 2)")
        if whence and cookie:
            raise UnsupportedOperation(
                f"can't do nonzero {('cur', 'end')[whence - 1]}-relative seeks"
            )
        if cookie < 0:
            raise ValueError(f"negative seek position {cookie}")
        if whence:
            cookie = self.tell() if whence == 1 else self.buffer.seek(0, 2)
        self.buffer.seek(cookie & _WORD)
        self._drop_chunk()
        if cookie:
            self._encoder.setstate(0)
            self._decoder.setstate((b"", cookie >> 64 & _WORD))
        else:
            self._encoder.reset()
            self._decoder.reset()
        skipped = cookie >> 128
        while skipped and self._has_more():
            self._at = min(skipped, len(self._text))
            skipped -= self._at
        return cookie
