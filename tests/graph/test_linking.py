"""Codelets that are added separately find each other's symbols when the engine is built."""

import pytest

import ipupyc
from ipupyc import program
from ipupyc.toolchain.codelets import BuildOptions, build_archive, gather_recipes

FILES = {
    "common.hpp": """
        #include <poplar/Vertex.hpp>
        #ifndef STEP
        #define STEP 1
        #endif
        struct Shared : poplar::Vertex { poplar::InOut<int> x; void compute() { *x += STEP; } };
    """,
    "caller.cpp": """
        #include "common.hpp"
        int scaled(int);
        struct Caller : poplar::Vertex {
          poplar::InOut<int> x;
          void compute() {
            *x = scaled(*x);
            #pragma IPUpy_start [x]
            x[0] += 100
            #pragma IPUpy_end
          }
        };
    """,
    "callee.cpp": """
        #include "common.hpp"
        int scaled(int x) { return FACTOR * x; }
    """,
}


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return ipupyc.Graph(ipupyc.Target(num_tiles=1))


def result(graph, *names):
    x, steps = graph.add_variable("int32", 1), [graph.add_compute_set() for _ in names]
    graph.create_host_read("x", x)
    for step, name in zip(steps, names, strict=True):
        graph.add_vertex_per_tile(step, name, {"x": x})
    with ipupyc.Engine(graph, program.Sequence(*map(program.Execute, steps))) as engine:
        engine.run()
        return engine.read_tensor("x").item()


def test_a_missing_symbol_is_refused_by_the_engine_until_it_is_added(graph, tmp_path):
    assert graph.add_codelets("caller.cpp") == ["Shared", "Caller"]
    with pytest.raises(ipupyc.CompileError, match=r"^caller.cpp:3:.*'scaled\(int\)' is used but"):
        ipupyc.Engine(graph, [])
    graph.add_codelets("callee.cpp", defines=["FACTOR=7"])
    for name in FILES:
        (tmp_path / name).unlink()
    assert result(graph, "Shared", "Caller") == 107


def test_a_file_that_was_built_without_linking_may_come_last(graph, tmp_path):
    built = build_archive(gather_recipes(["caller.cpp"], BuildOptions()), links=False)
    (tmp_path / "caller.gp").write_bytes(built.content)
    graph.add_codelets("callee.cpp", defines=["FACTOR=7"])
    graph.add_codelets("caller.gp")
    assert result(graph, "Shared", "Caller") == 107


def test_a_headers_vertex_may_come_twice_unless_a_macro_changes_it(graph):
    graph.add_codelets("callee.cpp", defines=["FACTOR=7"])
    graph.add_codelets("callee.cpp", defines=["FACTOR=8"])
    with pytest.raises(ipupyc.GraphError, match="vertex 'Shared', which the graph already has"):
        graph.add_codelets("callee.cpp", defines=["FACTOR=7", "STEP=2"])
    assert result(graph, "Shared") == 1
