"""Shows what tiles printed in one superstep, in tile order or with equal outputs grouped."""

from __future__ import annotations

import math
import os
import select
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import BinaryIO, Literal, NamedTuple, TextIO

Style = Literal["plain", "grouped", "tagged"]
STYLES: tuple[Style, ...] = ("plain", "grouped", "tagged")

_RANGES_NAMED = 8
# A reader that takes nothing for this long has stalled.
_STALL_SECONDS = 0.5
_POLL_MILLISECONDS = 50
# An answer is rare if at most this many tiles gave it, and at most half of them.
_MOST_RARE_TILES = 16


class Text(NamedTuple):
    """What one tile printed, as UTF-8."""

    tile: int
    data: bytes
    is_error: bool = False


class Printer:
    """Writes to whatever `sys.stdout` and `sys.stderr` are at the time.

    It waits for a stalled reader only until `deadline`, on the monotonic clock. Then it sets
    `has_lost_text`, and writes no more. A session sets `tile_count` to the number of tiles in its
    entry, and rare groups then name their tiles. Past `most_groups`, the smallest are left out.
    """

    def __init__(self, style: Style = "plain", most_groups: int | None = None) -> None:
        self.style = style
        self.most_groups = most_groups
        self.tile_count = 0
        self._is_mid_line = False
        self._is_silent = False
        self.deadline = math.inf
        self.has_lost_text = False

    @contextmanager
    def silenced(self) -> Iterator[None]:
        self._is_silent = True
        try:
            yield
        finally:
            self._is_silent = False

    def show(self, texts: Iterable[Text]) -> None:
        for is_error, batch in groupby(texts, key=lambda text: text.is_error):
            stream = sys.stderr if is_error else sys.stdout
            if stream is None or self._is_silent:
                continue
            if self.style == "grouped":
                pieces = self._grouped(batch, colour=_wants_colour(stream))
            elif self.style == "tagged":
                pieces = _tagged(batch)
            else:
                pieces = (text.data for text in batch)
            self._write(stream, b"".join(pieces))

    def end_line(self) -> None:
        """Finish a line that plain output left open, since a prompt would write over it."""
        if self._is_mid_line:
            self._write(sys.stdout, b"\n")

    def _grouped(self, texts: Iterable[Text], colour: bool) -> Iterable[bytes]:
        groups: dict[bytes, list[int]] = {}
        for tile, text, _ in texts:
            groups.setdefault(text, []).append(tile)
        hidden = sorted(groups, key=lambda text: -len(groups[text]))
        hidden = hidden[self.most_groups :] if self.most_groups else []
        hidden_tiles = sorted(tile for text in hidden for tile in groups.pop(text))
        for text, tiles in groups.items():
            header = f"---------- [{len(tiles)}x] ----------" + "-" * (4 - len(str(len(tiles))))
            if len(tiles) <= min(_MOST_RARE_TILES, self.tile_count // 2):
                header += f" tile{'s' * (len(tiles) > 1)} {', '.join(_ranges(tiles))}"
            yield (f"\x1b[1;34m{header}\x1b[0m\n" if colour else header + "\n").encode()
            yield text if text.endswith(b"\n") else text + b"\n"
        if hidden:
            answers = f"{len(hidden):,} more answer{'s' * (len(hidden) > 1)}"
            yield f"... and {answers}, from {name_tiles(hidden_tiles)}\n".encode()

    def _write(self, stream: TextIO, data: bytes) -> None:
        self._is_mid_line = not data.endswith(b"\n")
        binary = getattr(stream, "buffer", None)
        if binary is None:  # A notebook, or redirection to a StringIO.
            stream.write(data.decode(errors="replace"))
            stream.flush()
            return
        stream.flush()
        # Text left in a buffer would block the flush at exit, so the buffer is bypassed.
        file, rest = getattr(binary, "raw", binary), memoryview(data)
        # A pipe that has room takes PIPE_BUF bytes without blocking, but perhaps no more.
        most = len(data) if self.deadline == math.inf else select.PIPE_BUF
        while rest and not self.has_lost_text:
            if self._wait_for_room(file):
                rest = rest[file.write(rest[:most]) or 0 :]
            else:
                self.has_lost_text = True
        file.flush()

    def _wait_for_room(self, file: BinaryIO) -> bool:
        """An interruption may bring the deadline forward meanwhile."""
        poller, stalled = select.poll(), time.monotonic() + _STALL_SECONDS
        try:
            poller.register(file, select.POLLOUT)
        except (OSError, TypeError):  # It has no descriptor, so it is in memory.
            return True
        while time.monotonic() < max(self.deadline, stalled):
            if poller.poll(_POLL_MILLISECONDS):
                return True
        return False


def _wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def name_tiles(tiles: Sequence[int]) -> str:
    """Name ascending tile numbers briefly: `tile 3`, or `5 tiles (0-3, 7)`."""
    if len(tiles) == 1:
        return f"tile {tiles[0]}"
    return f"{len(tiles):,} tiles ({', '.join(_ranges(tiles))})"


def _ranges(tiles: Sequence[int]) -> list[str]:
    ranges: list[list[int]] = []
    for tile in tiles:
        if ranges and ranges[-1][1] == tile - 1:
            ranges[-1][1] = tile
        else:
            ranges.append([tile, tile])
    names = [f"{first}-{last}" if first < last else str(first) for first, last in ranges]
    if len(names) > _RANGES_NAMED:
        names[_RANGES_NAMED - 1 : -1] = ["..."]
    return names


def _tagged(texts: Iterable[Text]) -> Iterable[bytes]:
    for tile, text, _ in texts:
        for line in text.removesuffix(b"\n").split(b"\n"):
            yield b"[%d] %b\n" % (tile, line)
