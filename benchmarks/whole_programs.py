"""Races `programs/` on one tile against every other Python that is installed.

The contestants take turns, so noise hits them alike, and all must print the same. A time is the
processor's: the best of a few, less that of an empty program.
"""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from chart import dot_chart
from timing import ON_A_TILE, PROGRAMS, print_table, timed

Contestants = dict[str, list[str]]
Times = dict[str, dict[str, float]]  # By program, and then by contestant.

OURS, BASELINE = "ipupyc", f"CPython {platform.python_version().rpartition('.')[0]}"
_ROUNDS = 3
_PATIENCE_SECONDS = 1.5  # A contestant that has spent this long on a program sits out the rest.
_SHORTEST_SECONDS = 0.01  # Below this, the noise in starting would pass for speed.


def contestants() -> Contestants:
    peers = {"PyPy": ["pypy3"]}
    for minor in range(sys.version_info.minor + 1, 30):
        peers[f"CPython 3.{minor}"] = [f"python3.{minor}"]
    peers["MicroPython"] = ["micropython", "-X", "heapsize=400K"]
    return {
        OURS: ON_A_TILE,
        "ipupyc --no-native": [*ON_A_TILE, "--no-native"],
        **{name: command for name, command in peers.items() if _is_installed(command)},
        BASELINE: [sys.executable],
    }


def _is_installed(command: list[str]) -> bool:
    """A version manager may have put a name on the path that leads nowhere."""
    if shutil.which(command[0]) is None:
        return False
    return subprocess.run([*command, "-c", "pass"], capture_output=True).returncode == 0


def _race(program: Path, field: Contestants) -> dict[str, float]:
    timed(*field[OURS], program)  # This compiles it. `waits.py` says how long that takes.
    times: dict[str, list[float]] = {name: [] for name in field}
    outputs = {}
    for _ in range(_ROUNDS):
        for name, command in field.items():
            if sum(times[name]) < _PATIENCE_SECONDS:
                seconds, _, outputs[name] = timed(*command, program)
                times[name].append(seconds)
    if dissenters := [name for name in field if outputs[name] != outputs[OURS]]:
        sys.exit(f"{program.name}: ipupyc's output differs from that of {', '.join(dissenters)}")
    return {name: min(runs) for name, runs in times.items()}


def _measure(programs: list[Path], field: Contestants) -> Times:
    """Starting is timed all through: if timed in one slow spell, it would flatter every program."""
    times, starts = {}, []
    with tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty.py")
        empty.write_text("pass\n")
        for program in programs:
            starts.append(_race(empty, field))
            times[program.stem] = _race(program, field)
    least = {name: min(each[name] for each in starts) for name in field}
    return {
        program: {name: max(row[name] - least[name], _SHORTEST_SECONDS) for name in field}
        for program, row in times.items()
    }


def _with_mean(table: Times) -> Times:
    columns = next(iter(table.values()))
    means = {name: geometric_mean(row[name] for row in table.values()) for name in columns}
    return {**table, "Geometric mean": means}


def compare(chart: Path | None) -> None:
    field = contestants()
    times = _with_mean(_measure(PROGRAMS, field))
    others = [name for name in field if name != BASELINE]
    speeds = {
        program: {name: row[BASELINE] / row[name] for name in others}
        for program, row in times.items()
    }
    title = f"Times as fast as {BASELINE}"
    print(f"{title}:\n")
    rows = [[name, *speeds[name].values(), times[name][BASELINE]] for name in times]
    print_table(["Program", *others, f"{BASELINE}, seconds"], rows)
    if chart is not None:
        chart.write_text(dot_chart(title, speeds), encoding="utf-8")


def _enlarged(folder: Path, factor: int) -> Iterator[Path]:
    for program in PROGRAMS:
        text, count = re.subn(
            r"(?m)^ROUNDS = (\d+)$",
            lambda found: f"ROUNDS = {int(found[1]) * factor}",
            program.read_text(encoding="utf-8"),
        )
        assert count == 1, f"{program.name} must set ROUNDS"
        (folder / program.name).write_text(text, encoding="utf-8")
        yield folder / program.name


def compare_at_ten_times() -> None:
    """Only against the fastest peer, which by then has warmed up."""
    field = contestants()
    peer = "PyPy" if "PyPy" in field else BASELINE
    with tempfile.TemporaryDirectory() as folder:
        programs = list(_enlarged(Path(folder), 10))
        times = _measure(programs, {OURS: field[OURS], peer: field[peer]})
    rows = [[name, *row.values(), row[peer] / row[OURS]] for name, row in _with_mean(times).items()]
    print("With ten times the rounds:\n")
    print_table(["Program", "ipupyc, seconds", f"{peer}, seconds", "Times as fast"], rows)
