"""Measures planning, a stencil, exchanges and control flow, each beside its peer.

Every result is checked. A time is elapsed time, and the best of several unless it is planning's.
"""

from __future__ import annotations

import ctypes
import os
import runpy
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_in_turn

import ipupyc
from ipupyc import program

HERE = Path(__file__).parent
THREADS = len(os.sched_getaffinity(0))
REPEATS = 5


def race(*contenders: Callable[[], object]) -> list[float]:
    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return best_in_turn(*(partial(seconds, each) for each in contenders), repeats=REPEATS)


def new_graph() -> ipupyc.Graph:
    graph = ipupyc.Graph(ipupyc.Target("gc200"))
    graph.add_codelets(HERE / "graph_vertices.cpp")
    return graph


def compile_seconds(vertex_count: int) -> float:
    """From the first variable to a loaded engine. Each vertex has an input on another tile."""
    graph, layers = new_graph(), 10
    width, tiles = vertex_count // layers, graph.target.num_tiles
    start = time.perf_counter()
    values = [graph.add_variable("float32", (width, 4)) for _ in range(layers + 1)]
    graph.map_linearly(values[0], grain=4)
    steps = program.Sequence()
    for before, after in zip(values, values[1:], strict=False):
        compute_set = graph.add_compute_set()
        for row in range(width):
            near, far, result = before[row], before[row - width // 2], after[row]
            fields = {"near": near, "far": far, "result": result, "weight": 0.5}
            graph.set_tile_mapping(
                graph.add_vertex(compute_set, "Blend", fields), row * tiles // width
            )
            graph.set_tile_mapping(result, row * tiles // width)
        steps.add(program.Execute(compute_set))
    expected = np.random.default_rng(0).random((width, 4), "float32")
    graph.set_initial_value(values[0], expected)
    graph.create_host_read("result", values[-1])
    with ipupyc.Engine(graph, steps) as engine:
        seconds = time.perf_counter() - start
        engine.run()
        for _ in range(layers):
            expected = expected + 0.5 * np.roll(expected, width // 2, axis=0)
        np.testing.assert_allclose(engine.read_tensor("result"), expected, rtol=1e-5)
    return seconds


def measure_compiling() -> None:
    small, large = compile_seconds(100_000), compile_seconds(1_000_000)
    print(f"| Building and compiling 100,000 vertices | {small:.1f} s | |")
    print(f"| The same for 1,000,000 | {large:.1f} s | {large / small:.1f} times as long |")


def measure_transposing(side: int) -> None:
    """Nearly every element goes between a different pair of tiles."""
    graph = new_graph()
    source, target = (graph.add_variable("float32", (side, side)) for _ in range(2))
    values = np.random.default_rng(0).random(source.shape, "float32")
    for tensor in (source, target):
        graph.map_linearly(tensor)
    graph.set_initial_value(source, values)
    graph.create_host_read("target", target)
    start = time.perf_counter()
    with ipupyc.Engine(graph, program.Copy(source.T, target)) as engine:
        planning = time.perf_counter() - start
        ours, theirs = race(engine.run, values.T.copy)
        assert (engine.read_tensor("target") == values.T).all()
    print(
        f"| Transposing {side:,} by {side:,} floats | {planning:.1f} s to plan, "
        f"{1e3 * ours:.0f} ms to run | {ours / theirs:.2f} times as long as NumPy |"
    )


def measure_stencil(side: int, steps: int) -> None:
    sample = runpy.run_path(str(HERE.parent / "samples/heat_plate/main.py"))
    shape = side * sample["DOWN"], side * sample["ACROSS"]
    with tempfile.TemporaryDirectory() as folder:
        compiler, library = shlex.split(os.environ.get("CXX", "c++")), f"{folder}/plain.so"
        flags = "-std=c++17", "-O2", "-shared", "-fPIC", "-pthread"
        subprocess.run([*compiler, *flags, HERE / "plain_stencil.cpp", "-o", library], check=True)
        simulate = ctypes.CDLL(library).simulate
    size = ctypes.c_size_t
    simulate.argtypes = [ctypes.c_void_p, ctypes.c_void_p, size, size, ctypes.c_float, size, size]
    plate = np.random.default_rng(0).random(shape, "float32")
    spare = plate.copy()
    arguments = plate.ctypes.data, spare.ctypes.data, *shape, sample["RATE"], steps, THREADS
    with ipupyc.Engine(*sample["build"](shape, steps)) as engine:
        engine.write_tensor("plate", plate)
        ours, plain = race(engine.run, lambda: simulate(*arguments))
        np.testing.assert_allclose(engine.read_tensor("plate"), plate, rtol=1e-5)
    print(
        f"| A stencil on {shape[0]:,} by {shape[1]:,} cells | {1e3 * ours / steps:.2f} ms a sweep "
        f"| {ours / plain:.2f} times as long as plain C++ on {THREADS} threads |"
    )


def measure_exchange(name: str, piece: int, threads: int) -> None:
    """Every tile sends all of its 64 KiB, in pieces of so many floats, to other tiles."""
    graph = new_graph()
    tiles, turns = graph.target.num_tiles, 4
    source, target = (graph.add_variable("float32", (tiles, 16_384)) for _ in range(2))
    values = np.random.default_rng(0).random(source.shape, "float32")
    order = np.random.default_rng(1).permutation(source.size // piece)
    for tensor in (source, target):
        graph.map_linearly(tensor)
    graph.set_initial_value(source, values)
    graph.create_host_read("target", target)
    copy = program.Copy(source.reshape(-1, piece)[order], target)
    copied = np.empty_like(values)

    def memcpy() -> None:
        for _ in range(turns):
            ctypes.memmove(copied.ctypes.data, values.ctypes.data, values.nbytes)

    with ipupyc.Engine(graph, program.Repeat(turns, copy), threads=threads) as engine:
        ours, theirs = race(engine.run, memcpy)
        assert (
            engine.read_tensor("target").reshape(-1, piece) == values.reshape(-1, piece)[order]
        ).all()
    rate = turns * values.nbytes / ours / 1e9
    print(f"| {name} | {rate:.1f} GB/s | {theirs / ours:.2f} of one `memcpy`'s rate |")


def measure_turns() -> None:
    graph, turns = new_graph(), 2_000_000
    count = graph.add_variable("int64", 1)
    tick = graph.add_compute_set()
    graph.add_vertex_per_tile(tick, "Tick", {"count": count})
    graph.create_host_read("count", count)
    with ipupyc.Engine(graph, program.Repeat(turns, program.Execute(tick))) as engine:
        (seconds,) = race(engine.run)
        assert engine.read_tensor("count") == REPEATS * turns
    print(f"| A `Repeat` of one empty vertex | {1e9 * seconds / turns:.0f} ns a turn | |")


def main() -> None:
    print("| Measure | Result | Compared |\n|---|---|---|")
    for side, steps in (64, 10), (32, 30), (16, 100), (8, 300):
        measure_stencil(side, steps)
    measure_exchange("Exchanging 92 MiB in pieces of 64 KiB, on one thread", 16_384, 1)
    measure_exchange(f"The same on {THREADS} threads", 16_384, THREADS)
    measure_exchange(f"In pieces of 1 KiB, on {THREADS} threads", 256, THREADS)
    measure_transposing(2048)
    measure_turns()
    measure_compiling()


if __name__ == "__main__":
    main()
