"""What the benchmarks share: timing commands, and printing tables."""

from __future__ import annotations

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
PROGRAMS = sorted((HERE / "programs").glob("*.py"))
IPUPYC = [sys.executable, "-m", "ipupyc"]
ON_A_TILE = [*IPUPYC, "run", "--tiles", "1"]


class Run(NamedTuple):
    processor_seconds: float
    elapsed_seconds: float
    output: bytes


def timed(*command: str | Path) -> Run:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.check_output(command, stdin=subprocess.DEVNULL)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Run(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, elapsed, output)


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """In Markdown, a row at a time, with three significant digits for each number."""
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for row in rows:
        cells = [cell if isinstance(cell, str) else _figure(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def _figure(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def best_in_turn(*measures: Callable[[], float], repeats: int) -> list[float]:
    """The least result of each. They take turns, so that a slow spell hits them alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [min(results) for results in zip(*rounds, strict=True)]
