"""A small graph with the test vertices, on which variables and steps take one line each."""

from pathlib import Path

import numpy as np

import ipupyc
from ipupyc import program

VERTICES = Path(__file__).parent / "graph" / "vertices.cpp"


class Bench:
    """A graph with one compute set, and variables that the host can read and write."""

    def __init__(self, tiles=4, codelets=VERTICES, **target):
        self.graph = ipupyc.Graph(ipupyc.Target(num_tiles=tiles, **target))
        self.graph.add_codelets(codelets)
        self.step = self.graph.add_compute_set("step")

    def variable(self, name, values, dtype="int32", tile=None):
        tensor = self.graph.add_variable(dtype, np.shape(values), name)
        if tile is None:
            self.graph.map_linearly(tensor)
        else:
            self.graph.set_tile_mapping(tensor, tile)
        self.graph.set_initial_value(tensor, values)
        self.graph.create_host_read(name, tensor)
        self.graph.create_host_write(name, tensor)
        return tensor

    def vertex(self, name, tile=0, **fields):
        vertex = self.graph.add_vertex(self.step, name, fields)
        self.graph.set_tile_mapping(vertex, tile)
        return vertex

    def engine(self, times=1, **options):
        return ipupyc.Engine(
            self.graph, program.Repeat(times, program.Execute(self.step)), **options
        )

    def result(self, name, **options):
        with self.engine(**options) as engine:
            engine.run()
            return engine.read_tensor(name).tolist()

    def temporary(self, name, size, tile=0, dtype="int32"):
        tensor = self.graph.add_variable(dtype, size, name)
        self.graph.set_tile_mapping(tensor, tile)
        return tensor

    def execute(self, name, tiles=(0,), **fields):
        """A compute set of its own, which has the vertex's name."""
        step = self.graph.add_compute_set(name)
        self.graph.add_vertex_per_tile(step, name, fields, tiles=tiles)
        return program.Execute(step)
