"""Draws ratios as an SVG dot chart: a row for each program, on a logarithmic axis."""

from __future__ import annotations

import math
from collections.abc import Iterator
from html import escape

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = "#0072b2", "#56b4e9", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"
_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 760, 140, 730, 70, 24


def dot_chart(title: str, rows: dict[str, dict[str, float]]) -> str:
    height = _TOP + _ROW * (len(rows) + 1) + 10
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
        f'font-family="sans-serif" font-size="13" role="img"><title>{escape(title)}</title>'
    )
    paper = f'<rect width="{_WIDTH}" height="{height}" fill="white"/>'
    return "\n".join([head, paper, _text(10, 20, title, "start"), *_marks(rows), "</svg>\n"])


def _marks(rows: dict[str, dict[str, float]]) -> Iterator[str]:
    powers = [math.log2(ratio) for row in rows.values() for ratio in row.values()]
    lowest, highest = math.floor(min(*powers, -1)), math.ceil(max(*powers, 1))
    bottom = _TOP + _ROW * len(rows)

    def across(power: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * (power - lowest) / (highest - lowest)

    for power in range(lowest, highest + 1):
        x = across(power)
        yield _line(x, _TOP - _ROW / 2, x, bottom - _ROW / 2, "#ddd" if power else "#555")
        yield _text(x, bottom + 4, str(2**power) if power >= 0 else f"1/{2**-power}", "middle")
    x = 16
    for name, colour in zip(next(iter(rows.values())), _COLOURS, strict=False):
        yield _dot(x, 40, colour) + _text(x + 10, 40, name, "start")
        x += 36 + 7 * len(name)
    for index, (name, row) in enumerate(rows.items()):
        y = _TOP + _ROW * index
        yield _line(_LEFT, y, _RIGHT, y, "#eee") + _text(_LEFT - 12, y, name, "end")
        for ratio, colour in reversed(list(zip(row.values(), _COLOURS, strict=False))):
            yield _dot(across(math.log2(ratio)), y, colour)


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def _dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{colour}" stroke="white"/>'
