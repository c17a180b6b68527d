"""Views, mappings and copies, run on a real tile array and compared with NumPy."""

import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import ipupyc
from ipupyc import program

TILES = 5


def small_graph(tiles=TILES, **target):
    return ipupyc.Graph(ipupyc.Target(num_tiles=tiles, **target))


def draw_view(data, tensor, array):
    """Apply the same few random operations to a tensor and to an array."""
    for _ in range(data.draw(st.integers(0, 3))):
        kind = data.draw(st.sampled_from(["index", "pick", "transpose", "reshape"]))
        if kind == "index":
            key = data.draw(arrays.basic_indices(array.shape, allow_newaxis=True))
            tensor, array = tensor[key], np.asarray(array[key])
        elif kind == "pick" and array.ndim:
            key = data.draw(st.permutations(range(len(array))))
            tensor, array = tensor[list(key)], array[list(key)]
        elif kind == "transpose":
            axes = data.draw(st.permutations(range(array.ndim)))
            tensor, array = tensor.transpose(axes), array.transpose(axes)
        else:
            shape = (2, -1) if array.size and array.size % 2 == 0 else (array.size,)
            tensor, array = tensor.reshape(shape), array.reshape(shape)
    assert tensor.shape == array.shape
    return tensor, array


def draw_variable(data, graph, dtype):
    """A variable with a random mapping, and the position of each of its elements."""
    shape = data.draw(arrays.array_shapes(max_dims=3, max_side=5))
    tensor = graph.add_variable(dtype, shape)
    positions = np.arange(tensor.size).reshape(shape)
    graph.map_linearly(tensor, grain=data.draw(st.integers(1, 4)))
    for _ in range(data.draw(st.integers(0, 3))):
        view, _ = draw_view(data, tensor, positions)
        graph.set_tile_mapping(view, data.draw(st.integers(0, TILES - 1)))
    return tensor, positions


@settings(max_examples=60)
@given(st.data(), st.sampled_from(["uint8", "int16", "float32", "int64"]))
def test_a_view_reads_and_writes_the_elements_that_numpys_would(data, dtype):
    graph = small_graph()
    graph.set_tile_mapping(graph.add_variable("int8", 3), 1)
    tensor, positions = draw_variable(data, graph, dtype)
    view, chosen = draw_view(data, tensor, positions)
    graph.set_initial_value(tensor, positions)
    graph.create_host_read("all", tensor)
    graph.create_host_read("view", view)
    graph.create_host_write("view", view)

    with ipupyc.Engine(graph, []) as engine:
        np.testing.assert_array_equal(engine.read_tensor("view"), chosen.astype(dtype), strict=True)
        engine.write_tensor("view", chosen + 125)
        expected = np.where(np.isin(positions, chosen), positions + 125, positions)
        np.testing.assert_array_equal(engine.read_tensor("all"), expected)


@settings(max_examples=60)
@given(st.data())
def test_copies_rearrange_and_may_overlap(data):
    graph = small_graph()
    variables = [draw_variable(data, graph, "int32") for _ in range(2)]
    expected = [np.arange(tensor.size) + 1000 * n for n, (tensor, _) in enumerate(variables)]
    for number, (tensor, _) in enumerate(variables):
        graph.set_initial_value(tensor.flatten(), expected[number])
        graph.create_host_read(str(number), tensor.flatten())
    steps = []
    for _ in range(3):
        source, target = data.draw(st.integers(0, 1)), data.draw(st.integers(0, 1))
        read, read_at = draw_view(data, *variables[source])
        written, written_at = draw_view(data, *variables[target])
        count = min(read.size, written.size)
        steps.append(program.Copy(read.flatten()[:count], written.flatten()[:count]))
        expected[target][written_at.ravel()[:count]] = expected[source][read_at.ravel()[:count]]

    with ipupyc.Engine(graph, program.Sequence(*steps)) as engine:
        engine.run()
        for number in (0, 1):
            np.testing.assert_array_equal(engine.read_tensor(str(number)), expected[number])


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_transposing_copy(threads):
    graph = small_graph(64)
    source, target = (graph.add_variable("float32", shape) for shape in [(300, 200), (200, 300)])
    values = np.random.default_rng(1).random(source.shape, "float32")
    graph.map_linearly(source)
    graph.map_linearly(target)
    graph.set_initial_value(source, values)
    graph.create_host_read("target", target)
    with ipupyc.Engine(graph, program.Copy(source.T, target), threads=threads) as engine:
        engine.run()
        np.testing.assert_array_equal(engine.read_tensor("target"), values.T)


def test_programs_nest_and_repeat():
    graph = small_graph()
    ring = graph.add_variable("int32", 7)
    graph.map_linearly(ring)
    graph.set_initial_value(ring, range(7))
    graph.create_host_read("ring", ring)
    turn = program.Copy(ring[[6, 0, 1, 2, 3, 4, 5]], ring)
    deep = program.Sequence()
    for _ in range(3000):
        deep = program.Sequence(deep, turn)
    nested = program.Repeat(3, program.Sequence(program.Repeat(5, turn), program.Repeat(0, turn)))

    with ipupyc.Engine(graph, [nested, deep]) as engine:
        engine.run(0)
        np.testing.assert_array_equal(engine.read_tensor("ring"), np.roll(range(7), 15))
        engine.run(1)
        np.testing.assert_array_equal(engine.read_tensor("ring"), np.roll(range(7), 3015))


def test_nesting_has_a_limit():
    deep = program.Sequence()
    for _ in range(10_000):
        deep = program.Repeat(1, deep)
    with ipupyc.Engine(small_graph(), deep.body) as engine:
        engine.run()
    with pytest.raises(ipupyc.GraphError, match="nest at most 10,000 deep"):
        ipupyc.Engine(small_graph(), deep)


def test_an_endless_control_program_times_out_and_the_engine_lives_on():
    endless = program.Repeat(2**62, program.Sequence())
    with ipupyc.Engine(small_graph(), [endless, program.Sequence()]) as engine:
        with pytest.raises(ipupyc.TileError, match="timed out after 0.05 s"):
            engine.run(0, timeout=0.05)
        engine.run(1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_refused_rather_than_left_waiting():
    with ipupyc.Engine(small_graph(), program.Sequence()) as engine:
        if (child := os.fork()) == 0:
            try:
                engine.run()
            except ipupyc.GraphError:
                engine.close()
                os._exit(7)
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        engine.run()


def test_unmapped_elements_are_named():
    graph = small_graph()
    grid = graph.add_variable("int32", (4, 8), "grid")
    graph.set_tile_mapping(grid[:2], 0)
    graph.set_tile_mapping(grid[3, 2:], 1)
    with pytest.raises(ipupyc.GraphError, match=r"for grid\[2, 0\] to grid\[3, 1\]"):
        ipupyc.Engine(graph, [])


def test_a_tile_can_be_filled_exactly_and_no_further():
    graph = small_graph(tile_memory=8192)
    graph.set_tile_mapping(graph.add_variable("float32", 2048, "big"), 3)
    ipupyc.Engine(graph, []).close()
    graph.set_tile_mapping(graph.add_variable("int8", 1, "straw"), 3)
    with pytest.raises(ipupyc.TileMemoryError) as caught:
        ipupyc.Engine(graph, [])
    lines = [" ".join(line.split()) for line in str(caught.value).splitlines()]
    assert lines == ["tile 3 needs 8,208 bytes, but has 8,192:", "8 KiB 'big'", "1 bytes 'straw'"]


def test_an_absurd_variable_is_refused_at_once():
    with pytest.raises(ipupyc.TileMemoryError, match="all tiles together have 3 MiB"):
        small_graph().add_variable("float32", (10**6, 10**6))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g, x: g.add_variable("complex64", 3), "not an element type"),
        (lambda g, x: g.add_variable("int32", (2, -1)), "not a shape"),
        (lambda g, x: g.add_variable("int32", 2.5), "not a shape"),
        (lambda g, x: g.set_tile_mapping(x, TILES), "no tile 5: the target's are 0 to 4"),
        (lambda g, x: g.set_tile_mapping(x, -1), "no tile -1"),
        (lambda g, x: g.set_tile_mapping(np.zeros(3), 0), "expected a tensor"),
        (lambda g, x: small_graph().map_linearly(x), "another graph"),
        (lambda g, x: x[6], "cannot index <Tensor 'x' int8.6.>"),
        (lambda g, x: x.reshape(4, 2), "cannot reshape"),
        (lambda g, x: g.set_initial_value(x, [1, 2]), r"values of shape \(2,\)"),
        (lambda g, x: g.set_initial_value(x, 128), "cannot represent 128"),
        (lambda g, x: g.set_initial_value(x, 1.5), "cannot represent 1.5"),
        (lambda g, x: g.set_initial_value(x, 2**70), "cannot represent 1180591620717411303424"),
        (lambda g, x: g.set_initial_value(x, np.uint8(200)), "cannot represent 200"),
        (lambda g, x: g.set_initial_value(x, np.float32("nan")), "cannot represent nan"),
        (lambda g, x: g.set_initial_value(x, "7"), "cannot take values of type"),
        (lambda g, x: g.set_initial_value(x, x), "has no values on the host"),
        (lambda g, x: g.set_initial_value(x, np.ma.masked_equal(range(6), 2)), "masked values"),
        (lambda g, x: g.add_codelets(["a.cpp", "b.cpp"]), "the path of one file"),
        (lambda g, x: g.add_codelets("a.cpp", defines={"N": 2}), "such as .'NAME=VALUE'."),
        (lambda g, x: g.add_codelets("a.cpp", include_paths="here"), "a list of folders"),
        (lambda g, x: g.add_vertex(g.add_compute_set(), "V", [x]), "fields by name"),
        (lambda g, x: program.Copy(x, x[1:]), "same number of elements"),
        (lambda g, x: program.Repeat(-1, program.Sequence()), "Repeat takes a count"),
        (lambda g, x: program.Sequence(g.add_compute_set()), "wrap it in Execute"),
        (lambda g, x: ipupyc.Engine(g, program.Copy(x[:2], x[[4, 4]])), r"writes x\[4\] twice"),
        (lambda g, x: ipupyc.Engine(g, []).run(), "there is no program 0"),
        (lambda g, x: ipupyc.Engine(g, [], threads=0), "threads is from 1"),
        (lambda g, x: ipupyc.Engine(g, []).read_tensor("value"), "did you mean 'values'"),
        (lambda g, x: ipupyc.Engine(g, []).write_tensor("values", 1), "create_host_write"),
    ],
)
def test_mistakes_get_a_plain_message(mistake, message):
    graph = small_graph()
    x = graph.add_variable("int8", 6, "x")
    graph.map_linearly(x)
    graph.create_host_read("values", x)
    with pytest.raises(ipupyc.GraphError, match=message):
        mistake(graph, x)


@pytest.mark.parametrize("dtype", [">i2", "<u8", ">f4", "bool"])
def test_host_writes_take_any_strides_and_byte_order(dtype):
    graph = small_graph()
    x = graph.add_variable("int32", (2, 3))
    graph.map_linearly(x)
    graph.create_host_write("x", x)
    graph.create_host_read("x", x)
    values = np.arange(12).reshape(3, 4).astype(dtype).T[::-2]
    with ipupyc.Engine(graph, iter([program.Sequence()]), threads=np.int8(2)) as engine:
        engine.write_tensor("x", values)
        engine.run(timeout=np.float32(60))
        assert engine.read_tensor("x").tolist() == values.tolist()


def test_raw_bytes_cannot_make_a_bool_that_is_neither_true_nor_false():
    graph = small_graph()
    flags = graph.add_variable("bool", 3)
    graph.map_linearly(flags)
    graph.create_host_write("flags", flags)
    with ipupyc.Engine(graph, []) as engine:
        with pytest.raises(ipupyc.GraphError, match=r"cannot represent 2 \(element 2\)"):
            engine.write_tensor("flags", b"\0\1\2")


def test_host_writes_check_shapes_and_values_and_a_closed_engine_says_so():
    graph = small_graph()
    x = graph.add_variable("uint64", (2, 3))
    graph.map_linearly(x)
    graph.create_host_write("x", x)
    graph.create_host_read("x", x)
    with ipupyc.Engine(graph, []) as engine:
        engine.write_tensor("x", [0, 1, 2, 3, 4, 2**64 - 1])
        with pytest.raises(ipupyc.GraphError, match=r"has shape \(2, 3\), not \(3, 2\)"):
            engine.write_tensor("x", np.zeros((3, 2)))
        with pytest.raises(ipupyc.GraphError, match=r"cannot represent -1 \(element 1\)"):
            engine.write_tensor("x", np.array([0, -1, 0, 0, 0, 0]))
        assert engine.read_tensor("x").tolist() == [[0, 1, 2], [3, 4, 2**64 - 1]]
    with pytest.raises(ipupyc.GraphError, match="the engine is closed"):
        engine.read_tensor("x")


def test_a_copy_in_too_many_pieces_is_refused_at_once():
    graph = small_graph(1472)
    x, y = (graph.add_variable("int8", (20_000, 20_000)) for _ in range(2))
    graph.map_linearly(ipupyc.concatenate([x, y]))
    with pytest.raises(ipupyc.GraphError, match="400,000,000 separate pieces"):
        ipupyc.Engine(graph, program.Copy(x.T, y))


def test_views_of_a_tensor_too_large_to_number_cost_nothing():
    graph = ipupyc.Graph(ipupyc.Target(num_ipus=64, tile_memory=2**30))
    x = graph.add_variable("int8", (10**6, 10**6))
    graph.map_linearly(x, grain=10**6, tiles=range(1000))
    view = ipupyc.concatenate([x.T, x[::-1]], axis=1)[[5, 7]].flatten()
    assert view.shape == (4 * 10**6,)
    assert graph.get_tile_mapping(view[10**6 - 1 :: 1500_000]).tolist() == [999, 499, 999]


@pytest.mark.parametrize("is_mapped_as_viewed", [False, True])
def test_a_large_rearranged_view_crosses_to_the_host_in_few_moves(is_mapped_as_viewed):
    def view_of(thing):
        return thing[::-1].transpose(2, 0, 1)

    graph = ipupyc.Graph(ipupyc.Target(num_tiles=4))
    x, values = graph.add_variable("int16", (10, 20, 32)), np.arange(6400).reshape(32, 10, 20)
    graph.map_linearly(view_of(x) if is_mapped_as_viewed else x)
    graph.set_initial_value(view_of(x), -values)
    graph.create_host_write("view", view_of(x))
    graph.create_host_read("view", view_of(x))
    graph.create_host_read("x", x)
    with ipupyc.Engine(graph, []) as engine:
        assert (view_of(engine.read_tensor("x")) == -values).all()
        engine.write_tensor("view", values.ravel())
        assert (view_of(engine.read_tensor("x")) == values).all()
        assert (engine.read_tensor("view") == values).all()
        assert len(engine._plan.reads["view"].moves) == (800 if is_mapped_as_viewed else 4)
