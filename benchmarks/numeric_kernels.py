"""Races the vertices of `kernel_vertices.cpp` against their twins in C++, and against Numba.

The contestants take turns, each on its own copy of the data, and must end with the same bits.
"""

from __future__ import annotations

import ctypes
import importlib.util
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean
from types import FunctionType
from typing import Any, NamedTuple

import kernels
import numpy
from timing import HERE, print_table, timed

import ipupyc
from ipupyc import program

_FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
_ROUNDS = 5
_RANDOM = numpy.random.default_rng(1)
_N = 30_000


class Kernel(NamedTuple):
    repeats: int
    fields: dict[str, Any]  # The result is the last.
    arguments: list[str | float]  # Of the function, where a name stands for a field.


class Contestant(NamedTuple):
    run: Callable[[], object]
    result: Callable[[], Any]


def _floats(count: int) -> Any:
    return _RANDOM.random(count, dtype="float32") - 0.5


KERNELS = {
    "Saxpy": Kernel(2000, {"x": _floats(_N), "y": _floats(_N)}, [0.3, "x", "y", _N]),
    "Dot": Kernel(800, {"x": _floats(_N), "y": _floats(_N), "total": _floats(1)}, ["x", "y", _N]),
    "Jacobi": Kernel(
        2000, {"source": _floats(_N), "target": _floats(_N)}, ["source", "target", _N]
    ),
    "Mandelbrot": Kernel(25, {"counts": numpy.zeros(128 * 96, "int32")}, ["counts", 128, 96, 100]),
    "Histogram": Kernel(
        250,
        {"data": _RANDOM.integers(0, 256, 200_000, "uint8"), "bins": numpy.zeros(256, "int32")},
        ["data", "bins", 200_000],
    ),
    "Matmul": Kernel(30, {name: _floats(96 * 96) for name in "abc"}, ["a", "b", "c", 96]),
}


@contextmanager
def _on_a_tile(name: str, kernel: Kernel) -> Iterator[Contestant]:
    graph = ipupyc.Graph(ipupyc.Target("gc200"))
    graph.add_codelets(HERE / "kernel_vertices.cpp")
    tensors = {}
    for field, array in kernel.fields.items():
        tensors[field] = tensor = graph.add_variable(array.dtype.name, array.shape, field)
        graph.set_tile_mapping(tensor, 0)
        graph.set_initial_value(tensor, array)
    graph.create_host_read("result", tensor)
    step = graph.add_compute_set(name)
    graph.set_tile_mapping(graph.add_vertex(step, name, tensors), 0)
    with ipupyc.Engine(graph, [program.Repeat(kernel.repeats, program.Execute(step))]) as engine:
        yield Contestant(lambda: engine.run(0), lambda: engine.read_tensor("result"))


def _on_the_host(function: Any, kernel: Kernel, convert: Callable[[Any], object]) -> Contestant:
    copies = {field: array.copy() for field, array in kernel.fields.items()}
    arguments = [convert(copies.get(each, each)) for each in kernel.arguments]
    *_, result = copies.values()

    def run() -> None:
        for _ in range(kernel.repeats):
            returned = function(*arguments)
        if returned is not None:
            result[0] = returned

    return Contestant(run, lambda: result)


def _for_c(argument: Any) -> object:
    if isinstance(argument, numpy.ndarray):
        return argument.ctypes.data_as(ctypes.c_void_p)
    return ctypes.c_double(argument) if isinstance(argument, float) else ctypes.c_int64(argument)


def _twins() -> ctypes.CDLL:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "twins.so")
        timed(*compiler, *_FLAGS, "-shared", "-fPIC", HERE / "kernels.cpp", "-o", library)
        return ctypes.CDLL(str(library))


def _peers(name: str, kernel: Kernel, twins: ctypes.CDLL) -> dict[str, Contestant]:
    twin = getattr(twins, name.lower())
    twin.restype = ctypes.c_double if name == "Dot" else None
    peers = {"C++": _on_the_host(twin, kernel, _for_c)}
    if importlib.util.find_spec("numba") is not None:
        import numba

        # Numba's `float` leaves a float32 as it is, where Python's widens it.
        written = getattr(kernels, name.lower())
        function = FunctionType(written.__code__, {"float": numba.float64})
        for title, is_checked in ("Numba", False), ("Numba, checking bounds", True):
            compiled = numba.njit(boundscheck=is_checked)(function)
            peers[title] = _on_the_host(compiled, kernel, lambda argument: argument)
    return peers


@contextmanager
def _on_one_core() -> Iterator[None]:
    """A tile runs on a thread of its own, and virtual cores can differ in speed by half."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _race(name: str, kernel: Kernel, twins: ctypes.CDLL) -> dict[str, float]:
    """Microseconds for one call."""
    with _on_one_core(), _on_a_tile(name, kernel) as ours:
        field = {"ipupyc": ours, **_peers(name, kernel, twins)}
        best = dict.fromkeys(field, float("inf"))
        for _ in range(_ROUNDS):
            for title, contestant in field.items():
                start = time.perf_counter()
                contestant.run()
                best[title] = min(best[title], time.perf_counter() - start)
        results = {title: contestant.result().tobytes() for title, contestant in field.items()}
    if dissenters := [title for title in field if results[title] != results["C++"]]:
        sys.exit(f"{name}: the result of C++ differs from that of {', '.join(dissenters)}")
    return {title: seconds / kernel.repeats * 1e6 for title, seconds in best.items()}


def compare() -> None:
    twins = _twins()
    times = {name: _race(name, kernel, twins) for name, kernel in KERNELS.items()}
    titles = list(times["Dot"])
    times["Geometric mean"] = {t: geometric_mean(row[t] for row in times.values()) for t in titles}
    titles.remove("C++")
    print(f"Times as fast as `c++ {' '.join(_FLAGS)}`:\n")
    rows = [
        [name, *(row["C++"] / row[t] for t in titles), row["C++"]] for name, row in times.items()
    ]
    print_table(["Kernel", *titles, "C++, microseconds"], rows)
