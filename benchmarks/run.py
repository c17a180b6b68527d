"""Measures the figures of docs/performance.md, and prints them as its tables."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import blocks
import click
import numeric_kernels
import waits
import whole_programs

_PARTS = "programs", "larger", "kernels", "blocks", "waits"


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option("--chart", type=Path, metavar="FILE", help="Draw the programs' speeds in this SVG.")
def main(parts: tuple[str, ...], chart: Path | None) -> None:
    """Run the parts that are named, or else all. The machine should be otherwise idle.

    The peers are whichever of pypy3, micropython and later CPythons are on the PATH, Numba if it
    can be imported, and the C++ compiler.
    """
    measures = {
        "programs": partial(whole_programs.compare, chart),
        "larger": whole_programs.compare_at_ten_times,
        "kernels": numeric_kernels.compare,
        "blocks": blocks.main,
        "waits": waits.measure,
    }
    for part in parts or _PARTS:
        measures[part]()


if __name__ == "__main__":
    main()
