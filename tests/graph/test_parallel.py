"""Branches that run at the same time, and give what a sequence would."""

import re

import numpy as np
import pytest
from benches import Bench

import ipupyc
from ipupyc.program import Copy, Parallel, PrintTensor, Repeat, Sequence


def test_branches_on_different_ipus_are_under_way_together():
    bench, arrived = Bench(6, num_ipus=3), np.zeros(1, "int32")
    fields = {"counter": arrived.ctypes.data, "parties": 3}
    tiles = [bench.graph.target.tiles_on_ipu(ipu)[:1] for ipu in range(3)]
    first, *others = (bench.execute("Meet", each, **fields) for each in tiles)
    with ipupyc.Engine(bench.graph, Parallel(first, Parallel(*others)), threads=2) as engine:
        engine.run(timeout=60)
    assert arrived == 3


def test_a_stream_moves_while_other_tiles_compute():
    bench, arrived = Bench(), np.zeros(1, "int32")
    x = bench.variable("x", [0, 0], tile=3)
    stream = bench.graph.add_host_to_device_fifo("in", "int32", 2)
    waiting = bench.execute("Meet", counter=arrived.ctypes.data, parties=2)

    def supply():
        while not arrived:
            pass
        arrived[0] = 2
        return [5, 6]

    with ipupyc.Engine(bench.graph, Parallel(waiting, Copy(stream, x)), threads=1) as engine:
        engine.connect_stream("in", supply)
        engine.run(timeout=60)
        assert engine.read_tensor("x").tolist() == [5, 6]


@pytest.mark.parametrize("threads", [1, 4])
def test_output_comes_in_the_order_of_the_branches(threads, capsys):
    bench = Bench(80)
    says = [bench.execute("Say", [n], word=n, effort=3000 // (n + 1)) for n in range(79)]
    last = PrintTensor(bench.variable("x", [1, 2], tile=79))
    whole = Parallel(Repeat(2, says[0]), Parallel(*says[1:4]), *says[4:], last)
    with ipupyc.Engine(bench.graph, Repeat(2, whole), threads=threads) as engine:
        engine.run()
    assert capsys.readouterr().out.splitlines() == 2 * ["0", *map(str, range(79)), "x: [1, 2]"]


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_branch_has_collectives_of_its_own(threads):
    bench = Bench(120, num_ipus=3)
    expected = np.arange(120).reshape(3, 40)
    x = bench.variable("x", expected)
    totals = [
        bench.execute("Total", bench.graph.target.tiles_on_ipu(n), value=x[n]) for n in range(3)
    ]
    turns = [Copy(x[n, ::-1], x[n]) for n in range(3)]
    branches = [Repeat(5 + n, Sequence(totals[n], turns[n])) for n in range(3)]
    for n in range(3):
        for _ in range(5 + n):
            expected[n] = expected[n].sum() % 1000
    with ipupyc.Engine(bench.graph, Parallel(*branches), threads=threads) as engine:
        engine.run()
        assert engine.read_tensor("x").tolist() == expected.tolist()


def test_a_failure_in_one_branch_ends_the_others():
    bench = Bench()
    how = bench.variable("how", [2], tile=1)
    endless = Repeat(2**62, bench.execute("Misbehave", how=bench.temporary("fine", 1)))
    failing = bench.execute("Misbehave", [1], how=how)
    with ipupyc.Engine(bench.graph, [Parallel(endless, failing), failing]) as engine:
        with pytest.raises(ipupyc.TileError, match="on tile 1\n.*out of luck"):
            engine.run(0, timeout=60)
        engine.write_tensor("how", [0])
        engine.run(1)


@pytest.mark.parametrize(
    ("branches", "message"),
    [
        (
            lambda x, y, out: (Copy(y[0], x[0]), Copy(y[1], x[1]), Copy(x[0], y[2])),
            "branches 0 and 2 of a Parallel cannot run together: "
            "Copy from 'x' to 'y' reads x[0], which Copy from 'y' to 'x' writes",
        ),
        (lambda x, y, out: (Copy(y[0], x[0]), Copy(y[1], x[0])), "also writes x[0]"),
        (
            lambda x, y, out: (PrintTensor(x[3]), PrintTensor(y[3])),
            "PrintTensor of 'x' and PrintTensor of 'y' both use tile 3",
        ),
        (lambda x, y, out: (Copy(x[0], out), Copy(x[1], out)), "both use <DataStream 'out'"),
    ],
)
def test_branches_may_share_nothing(branches, message):
    bench = Bench()
    x, y = bench.variable("x", range(4)), bench.variable("y", range(4))
    out = bench.graph.add_device_to_host_fifo("out", "int32", 1)
    with pytest.raises(ipupyc.GraphError, match=re.escape(message)):
        ipupyc.Engine(bench.graph, Parallel(*branches(x, y, out)))
