"""A host program: heat spreads along a rod whose pieces are on different tiles.

Each vertex reads one cell from each neighbour's tile, which the engine copies in before the step.
"""

from pathlib import Path

import numpy as np

import ipupyc
from ipupyc import program

TILES = 16
CELLS_PER_TILE = 4
STEPS = 200
RATE = 0.25


def add_step(graph: ipupyc.Graph, before: ipupyc.Tensor, after: ipupyc.Tensor) -> program.Program:
    step = graph.add_compute_set("diffuse")
    for tile in range(TILES):
        start, stop = 1 + tile * CELLS_PER_TILE, 1 + (tile + 1) * CELLS_PER_TILE
        fields = {"before": before[start - 1 : stop + 1], "after": after[start:stop]}
        vertex = graph.add_vertex(step, "Diffuse", fields)
        graph.set_initial_value(vertex["rate"], RATE)
        graph.set_tile_mapping(vertex, tile)
    return program.Execute(step)


def simulate(temperatures: np.ndarray) -> np.ndarray:
    """The temperatures after STEPS steps. The two end cells keep theirs."""
    graph = ipupyc.Graph(ipupyc.Target("gc200", num_ipus=4, num_tiles=TILES))
    graph.add_codelets(Path(__file__).with_name("vertex.cpp"))
    rod, spare = (graph.add_variable("float32", len(temperatures), n) for n in ("rod", "spare"))
    for tensor in (rod, spare):
        graph.map_linearly(tensor[1:-1])
        graph.set_tile_mapping(tensor[0], 0)
        graph.set_tile_mapping(tensor[-1], TILES - 1)
    graph.create_host_write("rod", rod)
    graph.create_host_read("rod", rod)

    there_and_back = program.Sequence(add_step(graph, rod, spare), add_step(graph, spare, rod))
    run = program.Sequence(program.Copy(rod, spare), program.Repeat(STEPS // 2, there_and_back))
    with ipupyc.Engine(graph, [run]) as engine:
        engine.write_tensor("rod", temperatures)
        engine.run(0)
        return engine.read_tensor("rod")


if __name__ == "__main__":
    cold_rod = np.zeros(TILES * CELLS_PER_TILE + 2, "float32")
    cold_rod[0], cold_rod[-1] = 100, 50
    for cell, temperature in list(enumerate(simulate(cold_rod)))[::5]:
        print(f"cell {cell:2} {temperature:6.2f} {'#' * round(temperature / 2)}")
