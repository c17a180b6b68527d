"""Shows what tiles printed in one superstep, in tile order or with equal outputs grouped."""

from __future__ import annotations

import math
import os
import select
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import BinaryIO, Literal, NamedTuple, TextIO

Style = Literal["plain", "grouped", "tagged"]
STYLES: tuple[Style, ...] = ("plain", "grouped", "tagged")

_RANGES_NAMED = 8
# A reader that takes nothing for this long has stalled.
_STALL_SECONDS = 0.5
_LONGEST_POLL_SECONDS = 60.0


class Text(NamedTuple):
    """What one tile printed, as UTF-8."""

    tile: int
    data: bytes
    is_error: bool = False


class Printer:
    """Writes to whatever `sys.stdout` and `sys.stderr` are at the time.

    It waits for a stalled reader only until `deadline`, on the monotonic clock. Then it sets
    `has_lost_text`, and writes no more.
    """

    def __init__(self, style: Style = "plain") -> None:
        self.style = style
        self.deadline = math.inf
        self.has_lost_text = False

    def show(self, texts: Iterable[Text]) -> None:
        for is_error, batch in groupby(texts, key=lambda text: text.is_error):
            stream = sys.stderr if is_error else sys.stdout
            if stream is None:
                continue
            if self.style == "grouped":
                pieces = _grouped(batch, colour=_wants_colour(stream))
            elif self.style == "tagged":
                pieces = _tagged(batch)
            else:
                pieces = (text.data for text in batch)
            self._write(stream, b"".join(pieces))

    def _write(self, stream: TextIO, data: bytes) -> None:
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
            if _wait_for_room(file, max(self.deadline, time.monotonic() + _STALL_SECONDS)):
                rest = rest[file.write(rest[:most]) or 0 :]
            else:
                self.has_lost_text = True
        file.flush()


def _wait_for_room(file: BinaryIO, deadline: float) -> bool:
    poller = select.poll()
    try:
        poller.register(file, select.POLLOUT)
    except (OSError, TypeError):  # It has no descriptor, so it is in memory.
        return True
    while (seconds := deadline - time.monotonic()) > 0:
        if poller.poll(1000 * min(seconds, _LONGEST_POLL_SECONDS)):
            return True
    return False


def _wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def name_tiles(tiles: Sequence[int]) -> str:
    """Name ascending tile numbers briefly: `tile 3`, or `5 tiles (0-3, 7)`."""
    if len(tiles) == 1:
        return f"tile {tiles[0]}"
    ranges: list[list[int]] = []
    for tile in tiles:
        if ranges and ranges[-1][1] == tile - 1:
            ranges[-1][1] = tile
        else:
            ranges.append([tile, tile])
    names = [f"{first}-{last}" if first < last else str(first) for first, last in ranges]
    if len(names) > _RANGES_NAMED:
        names[_RANGES_NAMED - 1 : -1] = ["..."]
    return f"{len(tiles):,} tiles ({', '.join(names)})"


def _grouped(texts: Iterable[Text], colour: bool) -> Iterable[bytes]:
    for text, count in Counter(each.data for each in texts).items():
        header = f"---------- [{count}x] ----------" + "-" * (4 - len(str(count)))
        yield (f"\x1b[1;34m{header}\x1b[0m\n" if colour else header + "\n").encode()
        yield text if text.endswith(b"\n") else text + b"\n"


def _tagged(texts: Iterable[Text]) -> Iterable[bytes]:
    for tile, text, _ in texts:
        for line in text.removesuffix(b"\n").split(b"\n"):
            yield b"[%d] %b\n" % (tile, line)
