"""Measures messages and collectives beside `multiprocessing`, and prints a table.

Times are elapsed ones, the best of a few, so the machine should be quiet and have two cores.
"""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from timing import best_in_turn

REPEATS = 5
PROCESSES = 16
MANY_TILES = 32 * 1472

REDUCE = "import tile\nassert tile.allreduce(1) == tile.count"
# Each of these prints the seconds for one of what it does, after a turn to warm up.
ALLREDUCE = """
import tile, time
for count in (10, 1000):
    start = time.perf_counter()
    for _ in range(count):
        tile.allreduce(0.5)
if tile.id == 0:
    print((time.perf_counter() - start) / count)
"""
RING = """
import sys, tile, time
size = int(sys.argv[1])
before, after = (tile.id - 1) % size, (tile.id + 1) % size
for laps in (2, 400_000 // size):
    start = time.perf_counter()
    if tile.id == 0:
        for lap in range(laps):
            tile.send(lap, after)
            tile.recv(before)
        seconds = time.perf_counter() - start
    elif tile.id < size:
        for _ in range(laps):
            tile.send(tile.recv(before), after)
tile.sync()
if tile.id == 0:
    print(seconds / (laps * size))
"""
UNEVEN = """
def work(number):
    words = {}
    for n in range(number * 7919 % 97 * (400 if number % 16 == 0 else 40)):
        words[str(n % 50)] = n
    return len(words)
"""
UNEVEN_ON_TILES = f"""{UNEVEN}
import tile, time
tile.sync()
start = time.perf_counter()
for turn in range(4):
    tile.allreduce(work(tile.id + turn))
if tile.id == 0:
    print(time.perf_counter() - start)
"""
ALLTOALL = """
for turn in range(1, 101_000):
    alltoall(turn)
    if turn in (100, 1000, 10_000, 100_000) and __tileid == 0:
        print(turn)
"""


class Run(NamedTuple):
    seconds: float
    resident_bytes: int
    output: str


@contextmanager
def started(source: str, *options: object) -> Iterator[subprocess.Popen[str]]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.py")
        program.write_text(source)
        command = [sys.executable, "-m", "ipupyc", "run", str(program), *map(str, options)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            yield process
    if process.returncode:
        sys.exit(f"this program failed:\n{source}")


def on_tiles(source: str, *options: object) -> Run:
    start = time.perf_counter()
    with started(source, *options) as process:
        output = process.stdout.read() if process.stdout else ""
        _, process.returncode, usage = os.wait4(process.pid, 0)
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024, output)


def reported(source: str, *options: object) -> float:
    return float(on_tiles(source, *options).output)


def in_processes(work: Callable[..., None], *arguments: object) -> float:
    """The seconds that the first of some processes reports."""
    result = multiprocessing.Value("d")
    processes = [
        multiprocessing.Process(target=work, args=(rank, result, *arguments))
        for rank in range(PROCESSES)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return float(result.value)


def meet(rank: int, result: Any, barrier: Any) -> None:
    for count in (10, 500):
        start = time.perf_counter()
        for _ in range(count):
            barrier.wait()
    if rank == 0:
        result.value = (time.perf_counter() - start) / count


def pass_on(rank: int, result: Any, pipes: Any) -> None:
    before, after = pipes[rank][0], pipes[(rank + 1) % PROCESSES][1]
    for laps in (1, 500):
        start = time.perf_counter()
        for lap in range(laps):
            after.send(lap if rank == 0 else before.recv())
            if rank == 0:
                before.recv()
    if rank == 0:
        result.value = (time.perf_counter() - start) / (laps * PROCESSES)


def pool_seconds(processes: int, work: Callable[[int], int], items: range) -> float:
    start = time.perf_counter()
    with multiprocessing.Pool(processes) as pool:
        sum(pool.map(work, items))
    return time.perf_counter() - start


def row(what: str, ours: str, peer: str = "", ratio: str = "") -> None:
    print(f"| {what} | {ours} | {peer} | {ratio} |", flush=True)


def starting() -> None:
    one = on_tiles(REDUCE, "--tiles", 1)
    many = min(on_tiles(REDUCE, "--ipus", 32) for _ in range(REPEATS))
    theirs = min(pool_seconds(PROCESSES, abs, range(PROCESSES)) for _ in range(REPEATS))
    ratio = theirs / PROCESSES / (many.seconds / MANY_TILES)
    row(
        f"Start {MANY_TILES:,} tiles, reduce, and end",
        f"{many.seconds:.2f} s",
        f"{theirs:.2f} s for {PROCESSES} processes",
        f"{ratio:.0f} times as fast for each",
    )
    per_tile = (many.resident_bytes - one.resident_bytes) / MANY_TILES
    row("Resident memory for each of those", f"{per_tile / 1024:.1f} KiB")


def reducing() -> None:
    meeting = partial(in_processes, meet, multiprocessing.Barrier(PROCESSES))
    ours, theirs = best_in_turn(partial(reported, ALLREDUCE), meeting, repeats=REPEATS)
    peer = f"{theirs * 1e6:.0f} µs for a `Barrier` of {PROCESSES}"
    row("`allreduce` over 1,472 tiles", f"{ours * 1e6:.0f} µs", peer, f"{ours / theirs:.2f} of it")


def hopping() -> None:
    pipes = [multiprocessing.Pipe(duplex=False) for _ in range(PROCESSES)]
    theirs, few, among, through = best_in_turn(
        partial(in_processes, pass_on, pipes),
        partial(reported, RING, "--tiles", 16, "--", 16),
        *(partial(reported, RING, "--ipus", 32, "--", size) for size in (16, MANY_TILES)),
        repeats=REPEATS,
    )
    peer = f"{theirs * 1e9:,.0f} ns through a `Pipe`"
    row("A hop in a ring of 16", f"{few * 1e9:.0f} ns", peer, f"{theirs / few:.0f} times as fast")
    for what, hop in (f"among {MANY_TILES:,} tiles", among), ("through all of those", through):
        row(f"The same, {what}", f"{hop * 1e9:.0f} ns", "", f"{hop / few:.1f} times the first")


def sharing_work() -> None:
    exec(UNEVEN, globals())
    one, two, alone, pair = best_in_turn(
        *(partial(reported, UNEVEN_ON_TILES, "--threads", count) for count in (1, 2)),
        *(partial(pool_seconds, count, globals()["work"], range(1472)) for count in (1, 2)),
        repeats=REPEATS,
    )
    peer = f"{alone / pair:.2f} times, for a `Pool`"
    row("Two threads against one, on uneven work", f"{one / two:.2f} times as fast", peer)


def lasting() -> None:
    with started(ALLTOALL, "--tiles", 100) as process:
        sizes = []
        while process.stdout and process.stdout.readline():
            pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
            sizes.append(f"{int(pages) * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f}")
    row("Resident, after 10² to 10⁵ `alltoall` calls on 100 tiles", f"{', '.join(sizes)} MiB")


if __name__ == "__main__":
    multiprocessing.set_start_method("fork")
    print("| Work | ipupyc | `multiprocessing` | Ratio |\n|---|---|---|---|")
    for measure in (starting, reducing, hopping, sharing_work, lasting):
        measure()
