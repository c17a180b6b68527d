"""Standard input for bare-metal tiles, which is handed out between supersteps, in tile order."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass

from ipupyc.host.standard_input import Reader

_CHARACTER = (
    rb"(?:[\xf0-\xff][\x80-\xbf]{0,3}|[\xe0-\xef][\x80-\xbf]{0,2}|[\xc0-\xdf][\x80-\xbf]?|.)"
)


@dataclass
class Reading:
    most: int  # Bytes or characters. Negative for no limit.
    is_text: bool
    is_line: bool
    text: bytes | None = None  # It stays so if a tile could not hold the answer.


class Input:
    def __init__(self, read: Reader, tile_memory: int) -> None:
        self._read = read
        self._tile_memory = tile_memory
        self._held = bytearray()
        self._has_ended = False
        self._wanted: dict[int, Reading] = {}

    def ask(self, tile: int, most: int, is_text: bool, is_line: bool) -> Reading:
        reading = self._wanted[tile] = Reading(most, is_text, is_line)
        return reading

    def serve(self, deadline: float) -> None:
        """Raises TimeoutError if the monotonic clock gets to the deadline first."""
        for tile in sorted(self._wanted):
            reading = self._wanted.pop(tile)
            while (size := self._measure(reading)) is None:
                if time.monotonic() > deadline:
                    raise TimeoutError
                text = self._read()
                self._held += text or b""
                self._has_ended = text == b""
            if size <= self._tile_memory:
                reading.text = bytes(self._held[:size])
                del self._held[:size]

    def _measure(self, reading: Reading) -> int | None:
        """The bytes of the answer, or None if that takes more input to tell."""
        held = self._held
        end = held.find(b"\n") + 1 if reading.is_line else 0
        if 0 <= reading.most <= (end or len(held)):
            unit = _CHARACTER if reading.is_text else b"."
            found = re.compile(b"(?s)(?>%b){%d}" % (unit, reading.most)).match(
                held, 0, end or len(held)
            )
            if found and (found.end() < len(held) or not reading.is_text or held[-1:] < b"\x80"):
                return found.end()
        return end or (len(held) if self._has_ended or len(held) > self._tile_memory else None)
