"""Ray tracing on all 1,472 tiles of a GC200, with one character of the terminal for each.

A tile that sees only sky traces eight rays. One on the edge of a mirror traces hundreds.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

import ipupyc
from ipupyc import program

COLUMNS, ROWS = 64, 23
SHADES = "@%#*+=-:. "


def render() -> tuple[np.ndarray, np.ndarray, float]:
    """Each cell's two colours, each tile's count of rays, and the seconds that the tiles took."""
    graph = ipupyc.Graph(ipupyc.Target("gc200"))
    graph.add_codelets(Path(__file__).with_name("vertex.cpp"))
    colours = graph.add_variable("uint8", (ROWS * COLUMNS, 6), "colours")
    rays = graph.add_variable("int32", ROWS * COLUMNS, "rays")
    paint = graph.add_compute_set("paint")
    for tile in range(ROWS * COLUMNS):
        fields = {"colours": colours[tile], "rays": rays[tile], "columns": COLUMNS, "rows": ROWS}
        graph.set_tile_mapping(graph.add_vertex(paint, "PaintCell", fields), tile)
    graph.map_linearly(colours)
    graph.map_linearly(rays)
    graph.create_host_read("colours", colours.reshape(ROWS, COLUMNS, 2, 3))
    graph.create_host_read("rays", rays)

    with ipupyc.Engine(graph, [program.Execute(paint)]) as engine:
        start = time.perf_counter()
        engine.run(0)
        seconds = time.perf_counter() - start
        return engine.read_tensor("colours"), engine.read_tensor("rays"), seconds


def in_colour(row: np.ndarray) -> str:
    cell = "\x1b[38;2;{};{};{}m\x1b[48;2;{};{};{}m\N{UPPER HALF BLOCK}"
    return "".join(cell.format(*pixels.flat) for pixels in row) + "\x1b[0m"


def in_shades(row: np.ndarray) -> str:
    return "".join(SHADES[int(pixels.mean()) * len(SHADES) // 256] for pixels in row)


if __name__ == "__main__":
    picture, counts, seconds = render()
    draw = in_colour if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else in_shades
    print("\n".join(map(draw, picture)))
    print(
        f"{counts.size:,} tiles traced {counts.sum():,} rays in {seconds:.2f} s, "
        f"from {counts.min()} to {counts.max()} each."
    )
