"""Heat spreads over an insulated plate, which is cut into a block for each of 1,472 tiles.

The halos are only views of the plate. From them the engine works out the exchange before each step.
`python main.py DIR` also writes a profile there, and `mpiexec -n 4 python main.py` shares the work.
"""

import sys
from pathlib import Path

import numpy as np

import ipupyc
from ipupyc import Tensor, program

DOWN, ACROSS = 32, 46
IPUS = 4  # So that as many MPI ranks can share the plate.
RATE = 0.2
SHADES = " .:-=+*#%@"


def blocks(plate: Tensor) -> Tensor:
    """A view whose first index chooses a block. A block is at least two cells wide."""
    height, width = plate.shape[0] // DOWN, plate.shape[1] // ACROSS
    grid = plate.reshape(DOWN, height, ACROSS, width).transpose(0, 2, 1, 3)
    return grid.reshape(DOWN * ACROSS, height, width)


def add_step(graph: ipupyc.Graph, before: Tensor, after: Tensor) -> program.Program:
    # Beyond the plate's edge, a cell's neighbour is itself.
    tall = ipupyc.concatenate([before[:1], before, before[-1:]], axis=0)
    wide = ipupyc.concatenate([before[:, :1], before, before[:, -1:]], axis=1)
    fields = {
        "before": blocks(before),
        "after": blocks(after),
        "north": blocks(tall[:-2])[:, 0],
        "south": blocks(tall[2:])[:, -1],
        "west": blocks(wide[:, :-2])[:, :, 0],
        "east": blocks(wide[:, 2:])[:, :, -1],
        "rate": RATE,
    }
    step = graph.add_compute_set(f"{before.name} to {after.name}")
    graph.add_vertex_per_tile(step, "Diffuse", fields)
    return program.Execute(step)


def build(shape: tuple[int, ...], steps: int) -> tuple[ipupyc.Graph, program.Program]:
    graph = ipupyc.Graph(ipupyc.Target("gc200", num_ipus=IPUS, num_tiles=DOWN * ACROSS))
    graph.add_codelets(Path(__file__).with_name("vertex.cpp"))
    plate, spare = (graph.add_variable("float32", shape, name) for name in ("plate", "spare"))
    graph.create_host_write("plate", plate)
    graph.create_host_read("plate", plate)
    there_and_back = program.Sequence(add_step(graph, plate, spare), add_step(graph, spare, plate))
    return graph, program.Repeat(steps // 2, there_and_back)


def simulate(temperatures: np.ndarray, steps: int, profile: str | None = None) -> np.ndarray:
    """The temperatures after an even number of steps."""
    with ipupyc.Engine(*build(temperatures.shape, steps), profile=profile) as engine:
        engine.write_tensor("plate", temperatures)
        engine.run()
        return engine.read_tensor("plate")


if __name__ == "__main__":
    start = np.zeros((8 * DOWN, 8 * ACROSS), "float32")
    start[50:130, 60:140], start[150:200, 200:340] = 100, 70
    result = simulate(start, 600, *sys.argv[1:2])
    for row in result[::12, ::5]:
        print("".join(SHADES[int(cell / 100.1 * len(SHADES))] for cell in row).rstrip())
    print(f"mean temperature {start.mean():.2f} before, {result.mean():.2f} after")
