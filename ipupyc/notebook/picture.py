"""A picture with one pixel for each tile, in rows from the top left."""

from __future__ import annotations

import math
import struct
import zlib

import numpy as np

_SHOWN_PIXELS = 480  # A smaller picture is enlarged to about this width.
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TRUE_COLOUR = 2


class Picture:
    """As square as the tiles can fill, if that is no more than twice as wide as it is high."""

    def __init__(self, tile_count: int) -> None:
        side = math.isqrt(tile_count)
        heights = (each for each in range(side, 0, -1) if tile_count <= 2 * each**2)
        self.height = next((each for each in heights if tile_count % each == 0), side)
        self.width = -(-tile_count // self.height)
        self._pixels = bytearray(3 * self.width * self.height)

    def set(self, tile: int, colour: bytes) -> None:
        self._pixels[3 * tile : 3 * tile + 3] = colour

    def png(self) -> bytes:
        scale = max(_SHOWN_PIXELS // self.width, 1)
        pixels = np.frombuffer(self._pixels, np.uint8).reshape(self.height, self.width, 3)
        rows = pixels.repeat(scale, axis=0).repeat(scale, axis=1)
        header = struct.pack(">2I5B", self.width * scale, len(rows), 8, _TRUE_COLOUR, 0, 0, 0)
        data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows), level=3)
        return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
