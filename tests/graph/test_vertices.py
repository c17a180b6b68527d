"""Compute sets of C++ vertices: connections, hidden copies, state, races and failures."""

import re

import numpy as np
import pytest
from benches import Bench

import ipupyc
from ipupyc import program


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_vertex_on_every_tile(threads):
    bench = Bench(1472)
    values = np.arange(1472 * 3).reshape(1472, 3)
    x, y = bench.variable("x", values), bench.variable("y", 0 * values)
    for tile in range(1472):
        bench.vertex("Scale", tile, input=x[tile], output=y[tile], factor=tile)
    assert bench.result("y", threads=threads) == (values * np.c_[:1472]).tolist()


def test_remote_and_scattered_fields_are_copied_in_and_out():
    bench = Bench()
    values = np.arange(24).reshape(4, 6)
    x, y = bench.variable("x", values), bench.variable("y", np.full((6, 5), -1))
    for column in range(6):
        bench.vertex("Scale", column % 4, input=x[::-1, column], output=y[5 - column])
    expected = np.column_stack([2 * values[::-1, ::-1].T, [-1] * 6])
    assert bench.result("y") == expected.tolist()


def test_a_field_always_points_into_its_own_tiles_memory():
    bench = Bench(tile_memory=8192)
    x, distances = bench.variable("x", range(8), tile=3), bench.variable("d", [0] * 4, "int64")
    for tile in range(4):
        bench.vertex("Distance", tile, input=x, bytes=distances[tile])
    found = bench.result("d")
    assert all(abs(distance) < 200 for distance in found)
    # Variables lie below vertex state, and copies above it: only tile 3 needs no copy.
    assert [distance < 0 for distance in found] == [False, False, False, True]


@pytest.mark.parametrize("tile", [0, 1])
def test_an_input_keeps_its_values_while_its_own_vertex_overwrites_them(tile):
    bench = Bench()
    x = bench.variable("x", [1, 2, 3, 4], tile=0)
    bench.vertex("Reverse", tile, input=x, output=x)
    assert bench.result("x") == [4, 3, 2, 1]


def test_state_lasts_between_executions():
    bench = Bench()
    total, step = bench.variable("total", 1000, tile=2), bench.variable("step", [10], tile=3)
    bench.vertex("Count", total=total, step=step)
    assert bench.result("total", times=4) == 1000 + 10 * (1 + 2 + 3 + 4)


def test_rows_and_state_vectors():
    bench = Bench()
    x, sums = bench.variable("x", range(6), "float32"), bench.variable("s", [9] * 5, "float32")
    bench.vertex("WeighRows", 1, rows=[x[:1], x[1:1], x[1:]], weights=[1, 1, 0.5], sums=sums[:3])
    bench.vertex("WeighRows", 1, rows=x.reshape(3, 2).T, weights=[1, 10], sums=sums[3:])
    assert bench.result("s") == [0, 0, 7.5, 6, 90]


def test_templates_are_named_as_in_the_source():
    bench = Bench()
    bench.vertex("maths::Fill<float, 3>", result=bench.variable("r", 0, "float32"))
    assert bench.result("r") == 3


def test_failures_are_reported_once_for_each_kind_and_the_engine_can_run_again():
    bench = Bench(8)
    how = bench.variable("how", [0, 1, 1, 1, 0, 2, 0, 1])
    for tile in range(8):
        bench.vertex("Misbehave", tile, how=how[tile])
    with bench.engine() as engine:
        with pytest.raises(ipupyc.TileError) as caught:
            engine.run()
        engine.write_tensor("how", [0] * 8)
        engine.run()
    assert caught.value.tile == 1
    assert str(caught.value).splitlines() == [
        "error: vertex 'Misbehave' failed on 4 tiles (1-3, 7)",
        "compute() returned false",
        "",
        "error: vertex 'Misbehave' failed on tile 5",
        "uncaught C++ exception: out of luck",
    ]


def test_copies_count_against_tile_memory():
    bench = Bench(tile_memory=8192)
    x = bench.variable("x", range(4000))
    bench.vertex("Distance", 2, input=x, bytes=bench.variable("d", 0, "int64"))
    with pytest.raises(ipupyc.TileMemoryError, match=r"tile 2 (.|\n)*15.6 KiB  copies of remote"):
        bench.engine()


def two_writers(bench, x, y):
    bench.vertex("Scale", 0, input=x[:4], output=y[:4])
    bench.vertex("Scale", 1, input=x[:4], output=y[2:6])


def reader_and_writer(bench, x, y):
    bench.vertex("Scale", 0, input=x[:4], output=x[:2])
    bench.vertex("Scale", 1, input=y[:2], output=x[3:5])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b, x, y: b.vertex("Scael"), "no vertex 'Scael'; did you mean 'Scale'?"),
        (lambda b, x, y: b.vertex("Fill"), "did you mean 'maths::Fill<float,3>'?"),
        (lambda b, x, y: b.vertex("Scale", inptu=x), "no field 'inptu'; did you mean 'input'?"),
        (
            lambda b, x, y: b.vertex("Scale", 2, input=x),
            "field 'output' of vertex 'Scale' on tile 2 in compute set 'step' is not connected",
        ),
        (
            lambda b, x, y: b.vertex("Scale", input=b.variable("z", [1], "int64")),
            "holds int32, but 'z' is int64",
        ),
        (lambda b, x, y: b.vertex("Scale", input=x.reshape(2, 4)), "takes one dimension"),
        (lambda b, x, y: b.vertex("Scale", input=np.zeros(3)), "takes a tensor"),
        (lambda b, x, y: b.vertex("Count", total=x), "takes one element"),
        (lambda b, x, y: b.vertex("WeighRows", rows=x), "a list of rows"),
        (lambda b, x, y: b.vertex("Scale", factor=x), "is state"),
        (lambda b, x, y: b.vertex("Scale", factor=2**31), "cannot represent 2147483648"),
        (lambda b, x, y: b.vertex("Scale", factor=[1, 2]), "takes one number"),
        (lambda b, x, y: b.graph.connect(b.vertex("Scale", input=x)["input"], y), "already"),
        (lambda b, x, y: b.graph.set_initial_value(b.vertex("Scale")["input"], 1), "is not state"),
        (
            lambda b, x, y: b.graph.add_vertex(b.step, "Scale", {"input": x, "output": y}),
            "no tile is mapped for vertex 'Scale'",
        ),
        (
            two_writers,
            "field 'output' of vertex 'Scale' on tile 1 in compute set 'step' also writes "
            "y[2] to y[3], which field 'output' of vertex 'Scale' on tile 0",
        ),
        (reader_and_writer, "reads x[3], which field 'output' of vertex 'Scale' on tile 1"),
    ],
)
def test_mistakes_get_a_plain_message(mistake, message):
    bench = Bench()
    x, y = bench.variable("x", range(8)), bench.variable("y", range(8))
    with pytest.raises(ipupyc.GraphError, match=re.escape(message)):
        mistake(bench, x, y)
        bench.engine()


def test_a_later_compute_set_may_read_what_an_earlier_one_wrote():
    bench = Bench()
    x, y = bench.variable("x", range(4)), bench.variable("y", [0] * 4)
    bench.vertex("Scale", 0, input=x, output=y)
    first, bench.step = bench.step, bench.graph.add_compute_set("back")
    bench.vertex("Reverse", 0, input=y, output=x)
    both = program.Sequence(program.Execute(first), program.Execute(bench.step))
    with ipupyc.Engine(bench.graph, program.Repeat(3, both)) as engine:
        engine.run()
        assert engine.read_tensor("x").tolist() == [24, 16, 8, 0]


def test_each_row_is_aligned_as_its_field_asks():
    bench = Bench()
    bench.variable("before", range(3), tile=1)
    x, far = bench.variable("x", range(40), tile=1), bench.variable("far", range(3), tile=2)
    bench.vertex(
        "Misalignment", 1, rows=[far, x, x[1:], x[16:], x[4:9]], bits=bench.variable("b", 1)
    )
    assert bench.result("b") == 0


def test_rows_and_elements_can_be_given_one_by_one():
    bench = Bench()
    graph = bench.graph
    x, sums = bench.variable("x", range(6), "float32"), bench.variable("s", [9, 9], "float32")
    vertex = bench.vertex("WeighRows")
    graph.set_field_size(vertex["rows"], 2)
    graph.set_field_size(vertex["weights"], 2)
    for row in (1, 0):
        with pytest.raises(ipupyc.GraphError, match=r"field 'rows\[0\]' .* is not connected"):
            bench.engine()
        graph.connect(vertex["rows"][row], x[row::2])
        graph.connect(vertex["sums"][row], sums[1 - row])
        graph.set_initial_value(vertex["weights"][row], 10**row)
    assert bench.result("s") == [90, 6]


def test_a_vector_field_takes_a_list_of_elements():
    bench = Bench()
    x, y = bench.variable("x", [1, 2, 3]), bench.variable("y", [0, 0, 0])
    bench.vertex("Scale", input=[x[2], x[:1]], output=(y[0], y[2]))
    bench.vertex("Scale", input=[], output=[])
    assert bench.result("y") == [6, 0, 2]


def test_a_vertex_per_tile_takes_its_share_and_maps_what_has_no_mapping():
    bench = Bench(6)
    values, graph = np.arange(14).reshape(7, 2), bench.graph
    x, y = bench.variable("x", values, tile=0), graph.add_variable("int32", (7, 2), "y")
    graph.create_host_read("y", y)
    graph.set_tile_mapping(y[0, 1], 2)
    fields = {"input": x, "output": y, "factor": lambda rows: 10**rows.start}
    vertices = graph.add_vertex_per_tile(bench.step, "Scale", fields, tiles=[5, 1, 3])
    assert len(vertices) == 3
    assert graph.get_tile_mapping(y).T.tolist() == [[5, 5, 5, 1, 1, 3, 3], [2, 5, 5, 1, 1, 3, 3]]
    assert bench.result("y") == (values * 10 ** np.c_[[0, 0, 0, 3, 3, 5, 5]]).tolist()


def test_fields_of_different_lengths_cannot_be_split_together():
    bench = Bench()
    with pytest.raises(ipupyc.GraphError, match=r"'output' has shape \(3,\); pass in `broadcast`"):
        bench.execute("Scale", input=bench.temporary("x", 4), output=bench.temporary("y", 3))
