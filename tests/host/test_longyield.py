"""`longyield` suspends one worker of one vertex until that vertex's next execution."""

import re
from pathlib import Path

import numpy as np
import pytest
from benches import Bench

import ipupyc

SOURCE = Path(__file__).with_name("yielding.cpp")


@pytest.mark.parametrize("gc_stress", [False, True])
def test_each_vertex_resumes_with_fresh_fields(gc_stress):
    bench = Bench(2, SOURCE)
    x, scale = bench.variable("x", np.zeros((3, 2))), bench.variable("scale", 0)
    total, log = (
        bench.variable("total", np.zeros((3, 2))),
        bench.variable("log", np.zeros((3, 16)), "int8"),
    )
    for row, tile in enumerate([0, 0, 1]):
        bench.vertex("RunningSum", tile, x=x[row], scale=scale, total=total[row], log=log[row])

    with bench.engine(gc_stress=gc_stress) as engine:
        for _ in range(2):  # After it finishes, a vertex starts from the top.
            expected = np.zeros((3, 2), "int32")
            for lap in (1, 2, 3):
                values = np.arange(6, dtype="int32").reshape(3, 2) + 10 * lap
                engine.write_tensor("x", values)
                engine.write_tensor("scale", np.int32(lap))
                engine.run(0)
                expected += lap * values
                assert engine.read_tensor("total").tolist() == expected.tolist()
                assert engine.read_tensor("log")[1].tobytes().startswith(b"lap %d\n\0" % lap)
            engine.run(0)
            assert engine.read_tensor("total").tolist() == [[-3, -3]] * 3


def test_workers_are_suspended_one_by_one():
    bench = Bench(1, SOURCE)
    bench.vertex("Staggered", finished=bench.variable("finished", [0] * 6))
    with bench.engine() as engine:
        for executions in range(1, 14):
            engine.run(0)
            expected = [executions // (worker + 1) for worker in range(6)]
            assert engine.read_tensor("finished").tolist() == expected


@pytest.mark.parametrize("threads", [1, 2])
def test_frames_of_every_kind_survive_collections(threads, capfd):
    bench = Bench(40, SOURCE)
    rows = bench.variable("rows", [[1], [1]])
    for tile in range(40):
        for seed in range(2):
            bench.vertex("Deep", tile, rows=rows, seed=seed)
    with bench.engine(gc_stress=True, threads=threads) as engine:
        for _ in range(4):
            engine.run(0)
        assert capfd.readouterr().out == ""
        engine.run(0)
    assert capfd.readouterr().out == "['111', '000'] 0 zero\n['222', '111'] 1 one\n" * 40


def test_a_suspended_vertex_lends_nothing_and_can_fail_later(capfd):
    bench = Bench(1, SOURCE)
    bench.vertex("Lender", x=bench.variable("x", [0]))
    bench.vertex("Borrower")
    with bench.engine() as engine:
        engine.run(0)
        assert "has ended or is suspended" in capfd.readouterr().out
        with pytest.raises(ipupyc.TileError, match=r"(?s)'Lender'.*1 / x\[0\].*ZeroDivisionError"):
            engine.run(0)


def test_names_are_bound_again_whatever_became_of_them(ipupyc_command):
    options = ["--vertex=Forgetful", "-f", "count=10", "--tiles=1", "--repeat=7"]
    assert ipupyc_command("run", str(SOURCE), *options)[0] == "count = [13]\n"


def test_a_suspended_stack_must_fit_the_tile():
    bench = Bench(1, SOURCE)
    bench.vertex("Bulky")
    with bench.engine() as engine, pytest.raises(ipupyc.TileError, match="MemoryError"):
        engine.run(0)


def test_the_manuals_example(ipupyc_command):
    manual = (SOURCE.parents[2] / "docs" / "blocks.md").read_text().partition("## longyield")[2]
    source, session = re.findall(r"(?s)```\w+\n(.*?)```", manual)[:2]
    command, _, expected = session.partition("\n")
    ipupyc_command.write("primes.cpp", source)
    assert ipupyc_command(*command.split()[2:])[0] == expected


def test_in_a_whole_program_it_is_a_barrier(ipupyc_command):
    text = "print('a', __tileid)\nlongyield\nprint('b', __tileid)"
    assert ipupyc_command.program(text, "--tiles=2")[0] == "a 0\na 1\nb 0\nb 1\n"


def test_it_is_not_a_function(ipupyc_command):
    _, errors = ipupyc_command.program("longyield()", "--tiles=1", status=1)
    assert "NameError: name 'longyield' is not defined: it is a statement" in errors
