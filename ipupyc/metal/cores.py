"""The host's end of one tile's window: it reads the log, and answers on the desk."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import NamedTuple

from ipupyc.metal.board import Memory
from ipupyc.metal.image import Image, as_item
from ipupyc.metal.inspecting import Inspector
from ipupyc.protocol.metal import DESK, FIRST_QUESTION, LOG_BYTES, Limit, Request

_HEADER = struct.Struct("<iiiI")


class Record(NamedTuple):
    request: int
    first: int = 0
    second: int = 0
    data: bytes = b""


class Core:
    """When the hart is to be woken, its number is added to `to_wake`."""

    def __init__(self, tile: int, memory: Memory, image: Image, to_wake: list[int]) -> None:
        self.tile = tile
        self.memory = memory
        self.inspector = Inspector(memory, image)
        self.has_rung = False
        self._offsets = image.facts.offsets
        self._to_wake = to_wake
        self._unread = bytearray()
        self._taken_bytes = 0
        self._has_overflowed = False

    def get(self, field: str) -> int:
        return int.from_bytes(self.memory.read(DESK + self._offsets[f"Desk.{field}"], 4), "little")

    def set(self, **fields: int) -> None:
        for field, value in fields.items():
            word = (value & 0xFFFF_FFFF).to_bytes(4, "little")
            self.memory.write(DESK + self._offsets[f"Desk.{field}"], word)

    def next_record(self) -> Record | None:
        """None if the tile has yet to finish one. After a question, `answer` must be called."""
        if self._has_overflowed:
            return Record(Request.GIVE_UP, Limit.SCRATCH)
        if (record := self._whole_record()) is None:
            length = self.get("length")
            start = DESK + self._offsets["Desk.log"] + self._taken_bytes
            self._unread += self.memory.read(start, length - self._taken_bytes)
            self._taken_bytes = length
            record = self._whole_record()
        if record is None:
            if self.has_rung and self._taken_bytes == LOG_BYTES and not self.has_trapped:
                self._resume()
        elif record.request < FIRST_QUESTION or self.has_rung:
            del self._unread[: _HEADER.size + len(record.data)]
            return record
        return None

    @property
    def has_trapped(self) -> bool:
        return self.has_rung and self.get("trap_cause") != 0

    def answer(self, number: int = 0, items: Iterable[bytes] | None = None) -> None:
        if items is not None:
            block, top = b"".join(map(as_item, items)), self.get("scratch_top")
            if top + len(block) > self.get("scratch_end"):
                self._has_overflowed = True
                return
            self.memory.write(top, block)
            blocks = self.get("scratch_blocks") + 1
            self.set(items=top, scratch_top=top + len(block) + 7 & -8, scratch_blocks=blocks)
        self.set(answer=number)
        self._resume()

    def _whole_record(self) -> Record | None:
        if len(self._unread) >= _HEADER.size:
            request, first, second, size_bytes = _HEADER.unpack_from(self._unread)
            if len(self._unread) >= (end := _HEADER.size + size_bytes):
                return Record(request, first, second, bytes(self._unread[_HEADER.size : end]))
        return None

    def _resume(self) -> None:
        self.has_rung, self._taken_bytes = False, 0
        self.set(length=0, is_asleep=0)
        self._to_wake.append(self.tile)
