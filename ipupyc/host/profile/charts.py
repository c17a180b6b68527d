"""The geometry of the report's charts. The template draws them, and escapes every word."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ipupyc.graph.runs import Ints
from ipupyc.targets import Target

SHADES = 9
PLOT_WIDTH, PLOT_HEIGHT = 960, 200

_MOST_CELLS = 6000
_MOST_COLUMNS = 480
_TICKS = 4

Format = Callable[[float], str]


class Cell(NamedTuple):
    x: int
    y: int
    shade: int  # 0 for nothing at all, and then from 1 to SHADES.
    tip: str


class TileMap(NamedTuple):
    title: str
    remark: str
    width: int
    height: int
    cells: list[Cell]
    least: str
    most: str


def tile_map(title: str, remark: str, values: Ints, target: Target, show: Format) -> TileMap:
    """Tiles in rows, with a gap after each IPU. Of very many, a cell has the greatest of a few."""
    per_cell = -(-len(values) // _MOST_CELLS)
    firsts = np.arange(0, len(values), per_cell)
    greatest = np.maximum.reduceat(values, firsts)
    # An even load takes a middle shade, not the one that means trouble.
    most = max(int(greatest.max()), 2 * int(greatest[greatest > 0].mean()))
    width = max(2 ** round(math.log2(3 * len(firsts)) / 2), min(len(firsts), 32), 16)
    cells, place = [], 0
    chip_starts = {target.tiles_on_ipu(ipu)[0] for ipu in range(1, target.num_ipus)}
    for first, value in zip(firsts.tolist(), greatest.tolist(), strict=True):
        if per_cell == 1 and first in chip_starts and target.num_tiles >= width * target.num_ipus:
            place += -place % width + width
        tiles = f"tile {first}" if per_cell == 1 else f"{per_cell} tiles from {first}, at most"
        shade = -(-value * SHADES // most)
        cells.append(Cell(place % width, place // width, shade, f"{tiles}: {show(value)}"))
        place += 1
    return TileMap(title, remark, width, cells[-1].y + 1, cells, show(0), show(most))


class Column(NamedTuple):
    """A stack of heights, from the bottom."""

    x: float
    width: float
    heights: list[float]
    tip: str


class Plot(NamedTuple):
    title: str
    series: Sequence[str]
    columns: list[Column]
    levels: list[tuple[float, str]]
    marks: list[tuple[float, str]]


def plot(
    title: str,
    series: dict[str, Ints],
    edges: Ints,
    name_column: Callable[[int], str],
    show: Format,
    marks: Sequence[tuple[float, str]],
    base: int = 10,
) -> Plot:
    """Stacked columns between edges. Of very many, only the tallest in each stretch is drawn."""
    values = np.array(list(series.values()))
    sums, extent = values.sum(axis=0), max(int(edges[-1]), 1)
    tick = _round_up(max(int(sums.max()), _TICKS) / _TICKS, base)
    top = tick * math.ceil(max(int(sums.max()), 1) / tick)
    columns = []
    for chunk in np.array_split(np.arange(len(sums)), min(len(sums), _MOST_COLUMNS)):
        index = int(chunk[np.argmax(sums[chunk])])
        left, right = (PLOT_WIDTH * int(edges[at]) / extent for at in (chunk[0], chunk[-1] + 1))
        heights = (PLOT_HEIGHT * values[:, index] / top).round(1).tolist()
        tip = f"{name_column(index)}: {show(int(sums[index]))}"
        columns.append(Column(round(left, 1), round(right - left, 1), heights, tip))
    levels = [(PLOT_HEIGHT * level / top, show(level)) for level in range(0, top + 1, tick)]
    placed = [(round(PLOT_WIDTH * at / extent, 1), label) for at, label in marks]
    return Plot(title, list(series), columns, levels, placed)


def _round_up(value: float, base: int) -> int:
    power: int = base ** math.floor(math.log(value, base))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= value)


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("\N{MICRO SIGN}s", 1e3)):
        if nanoseconds >= size:
            value = nanoseconds / size
            return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
    return f"{nanoseconds:.0f} ns" if nanoseconds else "0"
