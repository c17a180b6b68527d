"""A matrix times a vector. Each tile keeps a few rows, and is sent the whole vector."""

from pathlib import Path

import numpy as np

import ipupyc
from ipupyc import program


def multiply(matrix: np.ndarray, vector: np.ndarray, vertex_class: str = "Multiply") -> np.ndarray:
    graph = ipupyc.Graph(ipupyc.Target("gc200"))
    graph.add_codelets(Path(__file__).with_name("vertex.cpp"))
    a = graph.add_constant("float32", matrix.shape, matrix, "a")
    x = graph.add_variable("float32", len(vector), "x")
    y = graph.add_variable("float32", len(matrix), "y")
    step = graph.add_compute_set("multiply")
    graph.add_vertex_per_tile(
        step, vertex_class, {"rows": a, "products": y}, broadcast={"vector": x}
    )
    graph.create_host_write("x", x)
    graph.create_host_read("y", y)

    with ipupyc.Engine(graph, program.Execute(step)) as engine:
        engine.write_tensor("x", vector)
        engine.run()
        return engine.read_tensor("y")


if __name__ == "__main__":
    random = np.random.default_rng(0)
    matrix, vector = random.random((4000, 250), "float32"), random.random(250, "float32")
    expected = matrix.astype("float64") @ vector
    for name in ("Multiply", "MultiplyInPython"):
        error = abs(multiply(matrix, vector, name) - expected).max()
        print(f"{name}: {len(matrix):,} rows, at most {error:.1e} from NumPy's answer")
