"""Measures MPI ranks beside one process, and prints a table and a projection to a cluster.

Times are elapsed ones, the best of a few, so the machine should be quiet and have two cores.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from timing import best_in_turn

REPEATS = 5
IPU_TILES = 1472
MEGABYTES = 4
CLUSTERS = (2, 8, 32)
EFFICIENCY = 0.8
PLATE = Path(__file__).parents[1] / "samples" / "heat_plate"

# Each prints the seconds for one of what it does, after a turn to warm up.
TIMED = """
import tile, time
def step():
{step}
for count in (1, {count}):
    tile.sync()
    start = time.perf_counter()
    for _ in range(count):
        step()
if tile.id == 0:
    print((time.perf_counter() - start) / count)
"""
HEAVY = """
    words = {}
    for n in range(500):
        words[str(n % 50)] = n
    tile.allreduce(len(words))
"""
LIGHT = "    tile.allreduce(0.5)"
LARGE = f"    tile.sendrecv(bytes({MEGABYTES} * 10**6), 1 - tile.id)"
STENCIL = f"""
import runpy, time, ipupyc
build = runpy.run_path({str(PLATE / "main.py")!r})["build"]
with ipupyc.Engine(*build((256, 368), 200), threads={{threads}}) as engine:
    for _ in range(2):
        start = time.perf_counter()
        engine.run()
print((time.perf_counter() - start) / 200)
"""


class Layout(NamedTuple):
    name: str
    ranks: int
    threads: int
    environment: dict[str, str]


LOOPBACK = {"HYDRA_IFACE": "lo", "UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo"}
ONE_PROCESS = Layout("1 process, 2 threads", 1, 2, {})
SHARED_MEMORY = Layout("2 ranks, shared memory", 2, 1, LOOPBACK)
# These make MPICH treat its ranks as if they were on different machines.
APART = {"MPIR_CVAR_NOLOCAL": "1", "MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp"}
TCP = Layout("2 ranks, TCP", 2, 1, LOOPBACK | APART)
LAYOUTS = (ONE_PROCESS, SHARED_MEMORY, TCP)


def launch(layout: Layout, source: str, *options: str) -> str:
    """With options the source is a tiles' program, and without them a host's."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    mpiexec = shutil.which("mpiexec", path=folders) or sys.exit("first: pip install -e '.[mpi]'")
    launcher = [mpiexec, "-n", str(layout.ranks)] if layout.ranks > 1 else []
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(source)
        file.flush()
        run = ["-m", "ipupyc", "run", "--ipus=2", f"--threads={layout.threads}", *options]
        return subprocess.check_output(
            [*launcher, sys.executable, *(run if options else []), file.name],
            env=os.environ | layout.environment,
            stdin=subprocess.DEVNULL,
            text=True,
        )


def in_each_layout(measure: Callable[[Layout], str | float]) -> list[float]:
    def seconds(layout: Layout) -> float:
        return float(measure(layout))

    return best_in_turn(*(partial(seconds, each) for each in LAYOUTS), repeats=REPEATS)


def on_tiles(step: str, count: int, tiles: int, *options: str) -> list[float]:
    source = TIMED.format(step=step.strip("\n"), count=count)
    options = f"--tiles={tiles}", "--no-native", *options
    return in_each_layout(lambda layout: launch(layout, source, *options))


def start_up(layout: Layout) -> float:
    start = time.perf_counter()
    launch(layout, "", "--tiles=2")
    return time.perf_counter() - start


def spelled(seconds: float) -> str:
    scale, unit = (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def show(name: str, seconds: list[float]) -> list[float]:
    alone, *shared = seconds
    cells = [spelled(alone), *(f"{spelled(each)} ({alone / each:.0%})" for each in shared)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return seconds


def project(swap_seconds: float, tile_seconds: float) -> None:
    print(f"\nA swap with one rank: {spelled(swap_seconds)}. A tile: {spelled(tile_seconds)}.\n")
    print(f"| Ranks, one IPU each | Cost of a superstep | Work in it for {EFFICIENCY:.0%} |")
    print("|---|---|---|")
    for ranks in CLUSTERS:
        cost = (ranks - 1) * swap_seconds + ranks * IPU_TILES * tile_seconds
        print(f"| {ranks} | {spelled(cost)} | {spelled(cost * EFFICIENCY / (1 - EFFICIENCY))} |")


def main() -> None:
    many = 2 * IPU_TILES
    print(f"| | {' | '.join(each.name for each in LAYOUTS)} |\n|---|---|---|---|")
    show(f"A compute-heavy superstep, {many:,} tiles", on_tiles(HEAVY, 5, many))
    few = show("An `allreduce`, 2 tiles", on_tiles(LIGHT, 5000, 2))
    crowd = show(f"An `allreduce`, {many:,} tiles", on_tiles(LIGHT, 300, many))
    show(f"{MEGABYTES} MB each way", on_tiles(LARGE, 30, 2, "--tile-memory=64M"))
    stencil = in_each_layout(lambda each: launch(each, STENCIL.format(threads=each.threads)))
    show("A step of `samples/heat_plate`", stencil)
    show("An empty program", in_each_layout(start_up))
    project(few[-1], (crowd[-1] - few[-1]) / many)


if __name__ == "__main__":
    main()
