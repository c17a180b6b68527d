"""Times what a user waits for, in a cache that starts empty. Every time is elapsed time."""

from __future__ import annotations

import compileall
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from timing import HERE, IPUPYC, ON_A_TILE, PROGRAMS, print_table, timed

_REPEATS = 7


def _rebuild_seconds(folder: Path, edit: int) -> float:
    source = folder / "vertex.cpp"
    text = (HERE.parent / "samples/summary.cpp").read_text(encoding="utf-8")
    source.write_text(text.replace(":.2f", f":.{edit}f"), encoding="utf-8")
    return timed(*IPUPYC, "build", source, "-o", folder / "vertex.gp").elapsed_seconds


def _commands(folder: Path) -> Iterator[list[str | float]]:
    hello = folder / "hello.py"
    hello.write_text('print("hello")\n')
    first_use = timed(*ON_A_TILE, hello).elapsed_seconds
    commands: dict[str, list[str | Path]] = {
        "`python -c 'import click'`": [sys.executable, "-c", "import click"],
        "Hello on one tile": [*ON_A_TILE, hello],
        "Hello on 1,472 tiles": [*IPUPYC, "run", hello],
    }
    rounds = [[timed(*each).elapsed_seconds for each in commands.values()] for _ in range(_REPEATS)]
    waits = dict(zip(commands, map(min, zip(*rounds, strict=True)), strict=True))
    waits["Rebuilding a small vertex"] = min(_rebuild_seconds(folder, edit) for edit in range(3))
    waits["First use, which builds the runtime"] = first_use
    yardstick = next(iter(waits.values()))
    for what, seconds in waits.items():
        yield [what, seconds, seconds / yardstick]


def _first_and_later_runs() -> Iterator[list[str | float]]:
    for program in PROGRAMS:
        cold, *warm = (timed(*ON_A_TILE, program).elapsed_seconds for _ in range(3))
        size = int(timed(*IPUPYC, "dis", "--size", program).output)
        yield [program.stem, cold, min(warm), max(cold - min(warm), 0), size]


def measure() -> None:
    # As pip does. Under PYTHONDONTWRITEBYTECODE, a clone would be compiled at every start.
    compileall.compile_dir(HERE.parent / "ipupyc", quiet=1)
    with tempfile.TemporaryDirectory() as name:
        with mock.patch.dict(os.environ, IPUPYC_CACHE=os.path.join(name, "cache")):
            print_table(["Wait", "Seconds", "Times the first"], _commands(Path(name)))
            rows = list(_first_and_later_runs())
    totals = [sum(map(float, column)) for column in list(zip(*rows, strict=True))[1:]]
    heads = ["Program", "First run, seconds", "Later runs", "Compiling", "Bytes of bytecode"]
    print_table(heads, [*rows, ["Total", *totals]])
