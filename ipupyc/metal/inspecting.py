"""Reads strings, frames and exceptions out of a tile's memory, as a debugger would.

So a tile needs no code to say where it is, and one that has trapped or been switched off still has
a traceback.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress

from ipupyc.bytecode import format
from ipupyc.bytecode.decoder import read_line_table
from ipupyc.host.failures import CAUSE, CONTEXT, HIDDEN_PATHS, Frame
from ipupyc.metal.board import Memory
from ipupyc.metal.image import Image
from ipupyc.protocol.metal import DESK

# As runtime/vm/values.py boxes numbers.
_FLOAT_OFFSET, _SMALL_TAG, _SMALL_BITS = 1 << 49, 0xFFFE << 48, 49
_DEEPEST_TUPLE = 8
_SPOOLED = 4
_ENCODINGS = ("latin-1", "utf-16-le", "utf-32-le")
_LONGEST_TEXT = 10_000
_MOST_FRAMES = 100_000


class _Described(str):
    """What stands for a value that the host does not read."""

    __repr__ = str.__str__


class Inspector:
    """An address that leads nowhere raises IndexError."""

    def __init__(self, memory: Memory, image: Image) -> None:
        self._memory = memory
        self._offsets = image.facts.offsets
        self._host_data = image.elf.sections.get(".ipupyc.host")

    def read(self, address: int, size_bytes: int) -> bytes:
        """From the tile, or from the part of the image that stays on the host."""
        kept = self._host_data
        if kept and 0 <= (start := address - kept.address) < len(kept.content):
            return kept.content[start : start + size_bytes]
        return self._memory.read(address, size_bytes)

    def follow(self, address: int, *fields: str) -> int:
        """The word in a field such as `Frame.code`. Each further field is of what that leads to."""
        for field in fields:
            address = int.from_bytes(self.read(address + self._offsets[field], 4), "little")
        return address

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, 8), "little")

    def value(self, word: int, depth: int = 0) -> object:
        """A number, a string, None or a tuple. Anything else is only described."""
        if word >= _SMALL_TAG:
            number = word % (1 << _SMALL_BITS)
            return number - (number >> _SMALL_BITS - 1 << _SMALL_BITS)
        if word >= _FLOAT_OFFSET:
            return struct.unpack("<d", struct.pack("<Q", word - _FLOAT_OFFSET))[0]
        match name := self.type_name(word):
            case "NoneType":
                return None
            case "str":
                return self.string(word, is_whole=True)
            case "bool":
                return self.follow(word, "Int.length") != 0
            case "int":
                size_bytes = 8 * self.follow(word, "Int.length")
                digits = self.read(word + self._offsets["Int.digits"], size_bytes)
                sign = -1 if self.follow(word, "Int.is_negative") & 1 else 1
                return sign * int.from_bytes(digits, "little")
            case "tuple" if depth < _DEEPEST_TUPLE:
                first = word + self._offsets["Tuple.items"]
                places = range(first, first + 8 * self.follow(word, "Tuple.length"), 8)
                return tuple(self.value(self.word(place), depth + 1) for place in places)
            case "type":
                return _Described(f"<class '{self.string(self.follow(word, 'Type.name'))}'>")
        return _Described(f"<{name} object>")

    def string(self, address: int, is_whole: bool = False) -> str:
        """Unless it must be whole, it is cut short if it is enormous, and made fit to print."""
        length, state = self.follow(address, "Str.length"), self.follow(address, "Str.state")
        data = (
            self.follow(address, "Str.own")
            if state & _SPOOLED
            else address + self._offsets["Str.own"]
        )
        if is_whole:
            stored = self.read(data, length << (state & 3))
            return "".join(map(chr, memoryview(stored).cast("BHI"[state & 3])))  # type: ignore[call-overload]
        stored = self.read(data, min(length, _LONGEST_TEXT) << (state & 3))
        text = stored.decode(_ENCODINGS[state & 3], "backslashreplace")
        return text + "..." * (length > _LONGEST_TEXT)

    def running_frames(self) -> tuple[Frame, ...]:
        """Outermost first. A tile that was cut off may show only the innermost ones, or none."""
        frames: list[Frame] = []
        with suppress(IndexError, ValueError):
            innermost = self.follow(DESK, "Desk.tile", "Tile.frame")
            for frame in self._chain(innermost, "Frame.caller"):
                if code := self.follow(frame, "Frame.code"):
                    end = self.follow(frame, "Frame.pc") - self.follow(code, "Code.instructions")
                    frames.append(self._place(code, end - 1))
        return _visible(frames[::-1])

    def is_in_generator(self) -> bool:
        frames = self._chain(self.follow(DESK, "Desk.tile", "Tile.frame"), "Frame.caller")
        codes = filter(None, (self.follow(frame, "Frame.code") for frame in frames))
        return any(self.follow(code, "Code.flavour") & 0xFF == format.GENERATOR for code in codes)

    def traceback(self, error: int) -> tuple[Frame, ...]:
        entries = self._chain(self.follow(error, "ExceptionObject.traceback"), "Traceback.next")
        frames = []
        for entry in entries:
            code = self.follow(entry, "Traceback.function", "Function.code")
            frames.append(self._place(code, self.follow(entry, "Traceback.offset")))
        return _visible(frames)

    def type_name(self, thing: int) -> str:
        return self.string(self.follow(thing, "Shape.shape", "Shape.owner", "Type.qualified_name"))

    def earlier_exception(self, error: int) -> tuple[int, str]:
        """The one that led to this, or 0, and the sentence that joins them."""
        cause = self.follow(error, "ExceptionObject.cause")
        if cause or self.follow(error, "ExceptionObject.hides_context") & 1:
            return cause, CAUSE
        return self.follow(error, "ExceptionObject.context"), CONTEXT

    def _chain(self, first: int, field: str) -> Iterator[int]:
        for _ in range(_MOST_FRAMES):
            if not first:
                return
            yield first
            first = self.follow(first, field)

    def _place(self, code: int, offset: int) -> Frame:
        line = self.follow(code, "Code.first_line")
        for start, later_line in read_line_table(self._blob(self.follow(code, "Code.lines")), line):
            if start <= offset < 1 << 31:
                line = later_line
        path = self.string(self.follow(code, "Code.unit", "Unit.path"))
        return Frame(path, line, self.string(self.follow(code, "Code.name")))

    def _blob(self, address: int) -> bytes:
        size_bytes = shift = 0
        while True:
            (byte,), address = self.read(address, 1), address + 1
            size_bytes, shift = size_bytes | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return self.read(address, size_bytes)


def _visible(frames: list[Frame]) -> tuple[Frame, ...]:
    return tuple(frame for frame in frames if not frame.path.startswith(HIDDEN_PATHS))
