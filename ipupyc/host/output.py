"""Shows what tiles printed in one superstep, in tile order or with equal outputs grouped."""

from __future__ import annotations

import errno
import os
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, TextIO

Style = Literal["plain", "grouped", "tagged"]
STYLES: tuple[Style, ...] = ("plain", "grouped", "tagged")

_RANGES_NAMED = 8


class Text(NamedTuple):
    """What one tile printed, as UTF-8."""

    tile: int
    data: bytes
    is_error: bool = False


class Printer:
    """Writes to whatever `sys.stdout` and `sys.stderr` are at the time."""

    def __init__(self, style: Style = "plain") -> None:
        self.style = style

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
            _write(stream, b"".join(pieces))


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


def _write(stream: TextIO, data: bytes) -> None:
    binary = getattr(stream, "buffer", None)
    if binary is None:  # A notebook, or redirection to a StringIO.
        stream.write(data.decode(errors="replace"))
    else:
        stream.flush()
        rest = memoryview(data)
        while rest:  # An unbuffered stream may take only a part.
            written = binary.write(rest)
            if written is None:
                raise BlockingIOError(errno.EAGAIN, "the output stream would block")
            rest = rest[written:]
    stream.flush()
