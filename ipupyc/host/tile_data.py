"""Divides a file among the tiles, as `__tiledata`."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from ipupyc.host.capacity import machine_memory_bytes
from ipupyc.host.text_files import DataError, decode_text, read_at_most
from ipupyc.targets import Target, format_size

Mode = Literal["lines", "bytes", "broadcast", "broadcast-bytes"]
MODES: tuple[Mode, ...] = get_args(Mode)


class TileData(NamedTuple):
    """A file's content: its bytes, or its text as UTF-8 with `\\n` line ends."""

    path: str
    content: bytes
    mode: Mode

    @property
    def is_text(self) -> bool:
        return self.mode in ("lines", "broadcast")

    def shares(self, target: Target) -> list[tuple[int, int]]:
        """Where each tile's share starts and ends. One that no tile could hold is refused."""
        size, count = len(self.content), target.num_tiles
        if self.mode == "lines":
            shares = list(pairwise(_line_cuts(self.content, count)))
        elif self.mode == "bytes":
            least, extra = divmod(size, count)
            shares = list(pairwise(tile * least + min(tile, extra) for tile in range(count + 1)))
        else:
            shares = [(0, size)] * count
        tile = max(range(count), key=lambda tile: shares[tile][1] - shares[tile][0])
        start, end = shares[tile]
        length = len(self.content[start:end].decode()) if self.is_text else end - start
        if length >= target.tile_memory:
            raise DataError(self._describe_excess(tile, start, end, target))
        return shares

    def _describe_excess(self, tile: int, start: int, end: int, target: Target) -> str:
        place, advice = self.path, "use more tiles, or a larger --tile-memory"
        if self.mode.startswith("broadcast"):
            advice = "use a larger --tile-memory"
        elif self.is_text and self.content.find(b"\n", start, end - 1) < 0:
            place += ":" + str(self.content.count(b"\n", 0, start) + 1)
            advice = "it is one line, so use a larger --tile-memory, or --data-mode bytes"
        return (
            f"{place}: tile {tile}'s share of {format_size(end - start)} does not fit in its "
            f"{format_size(target.tile_memory)}; {advice}"
        )


def read_tile_data(path: str, mode: Mode, target: Target) -> TileData:
    is_text = mode in ("lines", "broadcast")
    room = target.tile_memory * (1 if mode.startswith("broadcast") else target.num_tiles)
    # A character may take twice as many bytes in a file as on a tile. Decoding makes copies.
    most_bytes = min(2 * room, machine_memory_bytes() // 8)
    limit = f"it is larger than the {format_size(min(room, most_bytes))} that the tiles can take"
    content = read_at_most(path, most_bytes, limit)
    if is_text:
        text = decode_text(content, path, "use --data-mode bytes")
        content = text.replace("\r\n", "\n").replace("\r", "\n").encode()
    return TileData(path, content, mode)


def _line_cuts(text: bytes, count: int) -> list[int]:
    """Each tile takes whole lines, as near as can be to an equal share of the bytes left."""
    cuts = [0]
    for left in range(count, 0, -1):
        start = cuts[-1]
        ideal = start + (len(text) - start) // left
        before = text.rfind(b"\n", start, ideal) + 1
        after = text.find(b"\n", ideal) + 1 or len(text)
        cuts.append(before if before and ideal - before < after - ideal else after)
    return cuts
