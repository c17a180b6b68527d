"""Which variables share addresses, and what is said when a tile is full."""

import numpy as np
import pytest
from benches import Bench

import ipupyc
from ipupyc import program
from ipupyc.program import Copy, Sequence

# Three variables of this many elements fit on a tile, and four do not.
SIZE = 600


def fits(bench, steps, **options):
    try:
        ipupyc.Engine(bench.graph, steps, **options).close()
    except ipupyc.TileMemoryError:
        return False
    return True


def test_a_long_chain_of_temporaries_needs_room_for_two():
    bench = Bench(tile_memory=8192)
    x = bench.variable("x", range(SIZE), tile=0)
    chain = [x, *(bench.temporary(f"t{n}", SIZE) for n in range(20)), x]
    steps = [
        bench.execute("Reverse", input=a, output=b) for a, b in zip(chain, chain[1:], strict=False)
    ]
    assert not fits(bench, Sequence(*steps), share_memory=False)
    with ipupyc.Engine(bench.graph, program.Repeat(3, Sequence(*steps))) as engine:
        engine.run()
        np.testing.assert_array_equal(engine.read_tensor("x"), np.arange(SIZE)[::-1])


@pytest.mark.parametrize(
    ("can_share", "use"),
    [
        (True, lambda x, t, flag: [Copy(x[:9], t[:9]), Copy(x[9:], t[9:]), Copy(t, x)]),
        (False, lambda x, t, flag: [Copy(x[:9], t[:9]), Copy(x[10:], t[10:]), Copy(t, x)]),
        (True, lambda x, t, flag: [program.WriteUndef(t), Copy(x[:9], t[:9]), Copy(t, x)]),
        (True, lambda x, t, flag: [program.If(flag, Copy(x, t), Copy(x[::-1], t)), Copy(t, x)]),
        (False, lambda x, t, flag: [program.If(flag, Copy(x, t)), Copy(t, x)]),
        (False, lambda x, t, flag: [program.Repeat(0, Copy(x, t)), Copy(t, x)]),
        (True, lambda x, t, flag: [program.RepeatWhileTrue(Copy(x, t), flag, Copy(t, x))]),
        (False, lambda x, t, flag: [program.RepeatWhileTrue(Copy(t, x), flag, Copy(x, t))]),
    ],
)
def test_a_variable_shares_only_if_it_is_surely_written_before_it_is_read(can_share, use):
    bench = Bench(tile_memory=8192)
    x, flag = bench.variable("x", range(SIZE), tile=1), bench.variable("flag", 1, tile=1)
    t, large = bench.temporary("t", SIZE), bench.temporary("large", (3, SIZE))
    steps = Sequence(*use(x, t, flag), Copy(x.broadcast_to(large.shape), large), Copy(large[1], x))
    assert fits(bench, steps) == can_share


@pytest.mark.parametrize("turns", [1, 2])
def test_what_a_loop_reads_again_stays_live_throughout_it(turns):
    bench = Bench(tile_memory=8192)
    x = bench.variable("x", range(SIZE), tile=1)
    t, large = bench.temporary("t", SIZE), bench.temporary("large", (3, SIZE))
    body = Sequence(Copy(t, x), Copy(x.broadcast_to(large.shape), large), Copy(large[1], x))
    assert fits(bench, Sequence(Copy(x, t), program.Repeat(turns, body))) == (turns == 1)


def test_small_variables_take_the_place_of_a_large_one():
    bench = Bench(tile_memory=8192)
    x = bench.variable("x", range(3 * SIZE), tile=1)
    large, small = bench.temporary("large", 3 * SIZE), [bench.temporary("", SIZE) for _ in range(3)]
    steps = [Copy(x, large), Copy(large, x), *map(Copy, x.reshape(3, -1), small)]
    assert fits(bench, Sequence(*steps, Copy(ipupyc.concatenate(small), x)))


def test_a_full_tile_lists_what_is_live_at_its_worst_step():
    bench = Bench(tile_memory=8192)
    x = bench.variable("x", range(1024), tile=1)
    bench.variable("kept", range(64), tile=0)
    early, a, b = (bench.temporary(*each) for each in [("early", 1000), ("a", 1024), ("b", 1020)])
    steps = Copy(x[:1000], early), Copy(early, x[:1000]), Copy(x, a), Copy(a[4:], b), Copy(b, x[4:])
    with pytest.raises(ipupyc.TileMemoryError) as caught:
        ipupyc.Engine(bench.graph, Sequence(*steps))
    assert [" ".join(line.split()) for line in str(caught.value).splitlines()] == [
        "tile 0 needs 8,432 bytes, but has 8,192; "
        "it is fullest during Copy from 'a' to 'b', with these live:",
        "4 KiB 'a'",
        "4 KiB 'b'",
        "256 bytes 'kept'",
    ]


def test_vertices_on_a_tile_share_one_copy_of_an_input():
    bench = Bench(tile_memory=8192)
    x, distances = bench.variable("x", range(1000), tile=1), bench.variable("d", [0] * 20, "int64")
    for distance in distances:
        bench.vertex("Distance", 0, input=x[::-1], bytes=distance)
    assert len(set(np.diff(bench.result("d")))) == 1


def test_an_executable_is_planned_once_for_any_number_of_engines():
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=2, tile_memory=65536))
    x = graph.add_variable("int32", 1024, "x")
    graph.set_tile_mapping(x, 1)
    graph.create_host_read("x", x)
    fill = program.Copy(graph.add_host_to_device_fifo("in", "int32", 1024), x)
    executable = ipupyc.compile_graph(graph, fill, heap_bytes=61440)
    with pytest.raises(ipupyc.TileMemoryError, match="tile 1 needs 4,096 bytes, but has 4,095"):
        ipupyc.compile_graph(graph, fill, heap_bytes=61441)
    graph.set_tile_mapping(x, 0)
    assert executable.bytes_by_tile.tolist() == [0, 4096]
    with ipupyc.Engine(executable) as first, ipupyc.Engine(executable) as second:
        first.connect_stream("in", np.arange(1024))
        first.run()
        assert (first.read_tensor("x")[-1], second.read_tensor("x")[-1]) == (1023, 0)
    with pytest.raises(ipupyc.GraphError, match="has its programs"):
        ipupyc.Engine(executable, fill)
    with pytest.raises(ipupyc.GraphError, match="needs a program"):
        ipupyc.Engine(graph)
