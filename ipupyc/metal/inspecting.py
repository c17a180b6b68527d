"""Reads strings, frames and exceptions out of a tile's memory, as a debugger would.

So a tile needs no code to say where it is, and one that has trapped or been switched off still has
a traceback.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ipupyc.bytecode.decoder import read_line_table
from ipupyc.host.failures import CAUSE, CONTEXT, HIDDEN_PATHS, Frame
from ipupyc.metal.board import Memory
from ipupyc.metal.image import Image
from ipupyc.protocol.metal import DESK

_SPOOLED = 4
_ENCODINGS = ("latin-1", "utf-16-le", "utf-32-le")
_LONGEST_TEXT = 10_000
_MOST_FRAMES = 100_000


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

    def place_of(self, address: int, field: str) -> int:
        return address + self._offsets[field]

    def string(self, address: int) -> str:
        """Cut short if it is enormous."""
        length, state = self.follow(address, "Str.length"), self.follow(address, "Str.state")
        data = (
            self.follow(address, "Str.own")
            if state & _SPOOLED
            else address + self._offsets["Str.own"]
        )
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
