"""A user's threads compile and run at the same time, and leave the process as they found it."""

import gc
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from threading import Barrier
from types import ModuleType

import numpy as np
import pytest

import ipupyc
from ipupyc import program
from ipupyc.compiler.driver import compile_module

THREADS = 4
PADDING = "".join(f"def unused_{n}(x):\n    return [x + {n}, {{x: (x, -x)}}]\n" for n in range(100))

VERTEX = """
#include <poplar/Vertex.hpp>
struct Scale : poplar::Vertex {
  poplar::InOut<poplar::Vector<int>> values;
  bool compute() {
    #pragma IPUpy_start [values]
    for i in range(len(values)):
        values[i] *= FACTOR
    #pragma IPUpy_end
    return true;
  }
};
"""


def settings():
    return gc.isenabled(), sys.getrecursionlimit(), list(warnings.filters)


def yield_the_processor(phase, details):
    time.sleep(0.0001)


def in_threads(work):
    """Each result of work(number), with a switch of threads in every collection, as finalisers
    cause, and at nearly every other chance. Each thread calls from a depth of its own."""
    start, before, interval = Barrier(THREADS), settings(), sys.getswitchinterval()

    def descend(number, depth):
        if depth:
            return descend(number, depth - 1)
        start.wait()
        return work(number)

    gc.callbacks.append(yield_the_processor)
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(THREADS) as threads:
            results = list(threads.map(descend, range(THREADS), range(THREADS)))
    finally:
        sys.setswitchinterval(interval)
        gc.callbacks.remove(yield_the_processor)
    assert settings() == before
    return results


def test_modules():
    sources = [PADDING + f"total = {n}{' + n' * (100 + n)}\n" for n in range(THREADS)]
    alone = [compile_module(source, "module.py") for source in sources]
    assert in_threads(lambda n: compile_module(sources[n], "module.py")) == alone


@pytest.mark.parametrize("is_collecting", [True, False])
def test_the_collector_stays_as_the_user_set_it(is_collecting):
    (gc.enable if is_collecting else gc.disable)()
    try:
        with pytest.raises(ipupyc.CompileError):
            compile_module("def", "module.py")
        assert gc.isenabled() == is_collecting
    finally:
        gc.enable()


def test_first_calls_of_offloaded_functions(tmp_path):
    functions = []
    for number in range(THREADS):
        path, space = tmp_path / f"work{number}.py", {"__name__": "__main__"}
        path.write_text(PADDING + f"def work(x):\n    return x * {number}\n")
        exec(compile(path.read_text(), path, "exec"), space)
        functions.append(space["work"])
    with ipupyc.TilePool(ipupyc.Target(num_tiles=2)) as pool:
        offload = ipupyc.offload(pool=pool)
        assert in_threads(lambda n: offload(functions[n])(7)) == [
            [7 * n] * 2 for n in range(THREADS)
        ]


def test_a_call_while_another_thread_imports_numpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", ModuleType("numpy"))
    with ipupyc.TilePool(ipupyc.Target(num_tiles=1)) as pool:
        assert ipupyc.offload(lambda x: -x, pool=pool)(Fraction(1, 2)) == [Fraction(-1, 2)]


def test_graphs(tmp_path):
    def scale(factor):
        path = tmp_path / f"scale{factor}.cpp"
        path.write_text(VERTEX.replace("FACTOR", str(factor)))
        graph = ipupyc.Graph(ipupyc.Target(num_tiles=2))
        graph.add_codelets(path)
        values, step = graph.add_variable("int32", (2, 2), "values"), graph.add_compute_set("step")
        graph.add_vertex_per_tile(step, "Scale", {"values": values})
        graph.create_host_write("in", values)
        graph.create_host_read("out", values)
        with ipupyc.Engine(graph, [program.Execute(step)]) as engine:
            engine.write_tensor("in", np.arange(4))
            engine.run(0)
            return engine.read_tensor("out").ravel().tolist()

    assert in_threads(scale) == [[0, n, 2 * n, 3 * n] for n in range(THREADS)]


def test_models():
    x = np.arange(12, dtype="float32").reshape(3, 4)
    with ipupyc.Device(1, tiles_per_ipu=4) as device:
        results = in_threads(lambda n: device.compile_model(lambda x: x @ x.T + n, (x,))(x))
    assert [each.tolist() for each in results] == [(x @ x.T + n).tolist() for n in range(THREADS)]
