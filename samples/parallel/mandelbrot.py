"""The Mandelbrot set. This is a program for the host, which has the tiles work out the rows.

python samples/parallel/mandelbrot.py mandelbrot.png
"""

import struct
import sys
import zlib
from pathlib import Path

import ipupyc

WIDTH, HEIGHT = 900, 600
MOST_STEPS = 255


def steps_to_escape(x, y):
    real = imaginary = 0.0
    for step in range(MOST_STEPS):
        if real * real + imaginary * imaginary > 4:
            return step
        real, imaginary = real * real - imaginary * imaginary + x, 2 * real * imaginary + y
    return MOST_STEPS


@ipupyc.offload(tiles=HEIGHT)
def row(number):
    y = 1 - 2 * number / HEIGHT
    return bytes(steps_to_escape(3 * column / WIDTH - 2.2, y) for column in range(WIDTH))


def png(rows):
    """An image with a palette, in which a pixel's byte is its count of steps."""
    glow = [(step / MOST_STEPS) ** 0.4 for step in range(MOST_STEPS)] + [0]
    palette = bytes(round(255 * level**power) for level in glow for power in (1.2, 2, 0.6))
    chunks = {
        b"IHDR": struct.pack(">2I5B", WIDTH, HEIGHT, 8, 3, 0, 0, 0),
        b"PLTE": palette,
        b"IDAT": zlib.compress(b"".join(b"\0" + pixels for pixels in rows)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


if __name__ == "__main__":
    path = Path(sys.argv[1] if len(sys.argv) > 1 else "mandelbrot.png")
    path.write_bytes(png(row.map(range(HEIGHT))))
    print(f"wrote {path}, {WIDTH} by {HEIGHT}")
