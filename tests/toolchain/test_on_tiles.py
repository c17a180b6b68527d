"""What the toolchain builds, run on tiles."""

from pathlib import Path

import numpy as np
import pytest

import ipupyc
from ipupyc.toolchain import BuildOptions
from ipupyc.toolchain.codelets import build_archive, gather_recipes
from ipupyc.toolchain.preprocess import preprocess

GOOD = sorted((Path(__file__).parents[1] / "sources" / "ok").glob("*.cpp"))
VALUES = [-7, 0, 3, 1000]

SPREAD_OUT = {
    "twice.cpp": """
#include "multiply.h"
struct Twice : poplar::Vertex {
  poplar::Input<poplar::Vector<int>> input;
  poplar::Output<poplar::Vector<int>> output;
  void compute() {
    float factor[1];
    #pragma IPUpy_start [factor]
    from settings.numbers import FACTOR
    factor[0] = FACTOR
    #pragma IPUpy_end
    multiply(input, output, int(factor[0]));
  }
};
""",
    "multiply.h": """
#include <poplar/Vertex.hpp>
template <class From, class To> void multiply(const From &from, To &to, int factor) {
  #pragma IPUpy_start [source=from, to, factor]
  for i, value in enumerate(source):
      to[i] = factor * value
  #pragma IPUpy_end
}
""",
    "settings/__init__.py": "ONE = 1",
    "settings/numbers.py": "from . import ONE\nFACTOR = ONE + ONE",
}


def run_twice(path):
    graph = ipupyc.Graph(ipupyc.Target("gc200"))
    graph.add_codelets(path)
    x, y = (graph.add_variable("int32", (len(VALUES),), name) for name in "xy")
    step = graph.add_compute_set("twice")
    for thing in (x, y, graph.add_vertex(step, "Twice", {"input": x, "output": y})):
        graph.set_tile_mapping(thing, 0)
    graph.create_host_write("x", x)
    graph.create_host_read("y", y)
    with ipupyc.Engine(graph, [ipupyc.program.Execute(step)]) as engine:
        engine.write_tensor("x", np.array(VALUES, "int32"))
        engine.run(0)
        return engine.read_tensor("y").tolist()


@pytest.mark.parametrize("source", GOOD, ids=lambda path: path.stem)
def test_good_sources(source):
    assert run_twice(source) == [2 * value for value in VALUES]


@pytest.mark.parametrize("preprocessed", [False, True])
def test_an_archive_runs_once_its_sources_are_gone(tmp_path, each_compiler, preprocessed):
    files = [tmp_path / name for name in SPREAD_OUT]
    for file, text in zip(files, SPREAD_OUT.values(), strict=True):
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
    if preprocessed:
        for file in reversed(files[:2]):
            file.write_bytes(preprocess(str(file), BuildOptions()))
    archive = build_archive(gather_recipes([str(files[0])], BuildOptions())).content
    for file in files:
        file.unlink()
    (tmp_path / "twice.gp").write_bytes(archive)
    assert run_twice(tmp_path / "twice.gp") == [2 * value for value in VALUES]
