"""Measures the figures of docs/performance.md, and prints them as its tables.

Each program runs on one tile and on this CPython in turn, and both must print the same. A time is
the best of several, in processor time, less that of an empty program.
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).parent
IPUPYC = [sys.executable, "-m", "ipupyc"]
ON_A_TILE = [*IPUPYC, "run", "--no-native", "--tiles", "1"]
CPYTHON = [sys.executable]
REPEATS = 5


def processor_seconds(command: list[str]) -> tuple[float, bytes]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def race(program: Path, empty: Path) -> float:
    """How many times as fast a tile is. All four commands take turns, so noise hits them alike."""
    commands = [[*peer, str(file)] for file in (program, empty) for peer in (ON_A_TILE, CPYTHON)]
    rounds = [[processor_seconds(command) for command in commands] for _ in range(REPEATS)]
    if rounds[0][0][1] != rounds[0][1][1]:
        sys.exit(f"{program.name}: the outputs differ")
    ours, theirs, our_start, their_start = (min(runs)[0] for runs in zip(*rounds, strict=True))
    return (theirs - their_start) / (ours - our_start)


def elapsed_seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def rebuild_seconds(folder: Path, edit: int) -> float:
    source = folder / "vertex.cpp"
    text = (HERE.parent / "samples/summary.cpp").read_text()
    source.write_text(text.replace(":.2f", f":.{edit}f"))
    return elapsed_seconds(*IPUPYC, "build", source, "-o", folder / "vertex.gp")


def measure_waits(folder: Path, empty: Path) -> None:
    def best(*command: str | Path) -> float:
        return min(elapsed_seconds(*command) for _ in range(REPEATS))

    waits = {
        "First use, which builds the runtime": elapsed_seconds(*ON_A_TILE, empty),
        "Rebuilding one small vertex": min(rebuild_seconds(folder, n) for n in range(REPEATS)),
        "An empty program on one tile": best(*ON_A_TILE, empty),
        "An empty program on 1,472 tiles": best(*IPUPYC, "run", empty),
        "For comparison, `python -c 'import click'`": best(sys.executable, "-c", "import click"),
    }
    print("| Wait | Seconds |\n|---|---|")
    for what, seconds in waits.items():
        print(f"| {what} | {seconds:.2f} |")


def measure_programs(empty: Path) -> None:
    ratios = []
    print("| Program | Times as fast as CPython |\n|---|---|")
    for program in sorted((HERE / "programs").glob("*.py")):
        ratios.append(race(program, empty))
        print(f"| `{program.stem}` | {ratios[-1]:.1f} |", flush=True)
    print(f"| Geometric mean | {geometric_mean(ratios):.1f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["IPUPYC_CACHE"] = str(folder / "cache")
        empty = folder / "empty.py"
        empty.write_text("pass\n")
        measure_waits(folder, empty)
        print()
        measure_programs(empty)


if __name__ == "__main__":
    main()
