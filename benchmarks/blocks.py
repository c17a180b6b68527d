"""Measures what it costs to enter and leave a block, beside a C++ vertex that does nothing."""

from __future__ import annotations

import time
from pathlib import Path

import numpy
from timing import print_table

import ipupyc
from ipupyc import program

VERTICES = {
    "EmptyCpp": "A C++ vertex that does nothing",
    "EmptyBlock": "A block that does nothing",
    "ThreeArrays": "A block that binds three arrays",
    "Sum": "The same with a sum and a variable",
    "WithImport": "With `from math import sqrt`, and a call",
    "WithFunction": "With a `def`, and a call",
}
COPIES, ROUNDS, REPEATS = 500, 400, 7


def measure() -> dict[str, float]:
    """Nanoseconds for one execution of each vertex."""
    graph = ipupyc.Graph(ipupyc.Target("gc200", num_ipus=1))
    graph.add_codelets(Path(__file__).with_suffix(".cpp"))
    inputs = graph.add_variable("float32", (1,), "inputs")
    outputs = graph.add_variable("float32", (COPIES, 1), "outputs")
    for tensor in inputs, outputs:
        graph.set_tile_mapping(tensor, 0)
    graph.create_host_write("inputs", inputs)
    programs = []
    for name in VERTICES:
        step = graph.add_compute_set(name)
        for index in range(COPIES):
            fields = {"x": inputs, "y": inputs, "z": outputs[index]}
            graph.set_tile_mapping(graph.add_vertex(step, name, fields), 0)
        programs.append(program.Repeat(ROUNDS, program.Execute(step)))

    best = dict.fromkeys(VERTICES, float("inf"))
    with ipupyc.Engine(graph, programs, threads=1) as engine:
        engine.write_tensor("inputs", numpy.ones(1, "float32"))
        for _ in range(REPEATS):
            for index, name in enumerate(VERTICES):
                start = time.process_time_ns()
                engine.run(index)
                best[name] = min(best[name], (time.process_time_ns() - start) / (COPIES * ROUNDS))
    return best


def main() -> None:
    times = measure()
    rows = [[what, times[name], times[name] - times["EmptyCpp"]] for name, what in VERTICES.items()]
    print_table(["Vertex", "Nanoseconds", "More than C++"], rows)


if __name__ == "__main__":
    main()
