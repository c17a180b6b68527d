"""Branches, loops, printing and aborting, and the listing of what a tile does."""

import re

import numpy as np
import pytest
from benches import Bench

import ipupyc
from ipupyc import program
from ipupyc.program import Copy, PrintTensor, Sequence


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64", "uint64"])
def test_switch_finds_each_case_and_the_default(dtype):
    bench, limits = Bench(), np.iinfo(dtype)
    values = sorted({limits.min, limits.min + 2, 0, 5, 100, limits.max})
    control, taken = bench.variable("control", 0, dtype, tile=3), bench.variable("taken", 0)
    numbers = bench.variable("numbers", range(len(values) + 1))
    cases = {value: Copy(numbers[index], taken) for index, value in enumerate(values)}
    with ipupyc.Engine(
        bench.graph, program.Switch(control, cases, Copy(numbers[-1], taken))
    ) as engine:
        for index, value in enumerate([*values, limits.max - 1]):
            engine.write_tensor("control", value)
            engine.run()
            assert engine.read_tensor("taken") == index


def test_a_loop_runs_its_preamble_once_more_than_its_body(capsys):
    bench = Bench()
    queue = bench.variable("queue", [3, 256, 0, 7])
    shift = Copy(queue[1:], queue[:-1])
    loop = program.RepeatWhileTrue(PrintTensor("head", queue[0]), queue[0], shift)
    after = program.If(queue[0], PrintTensor("wrong", queue), PrintTensor(queue.reshape(2, 2)))
    with ipupyc.Engine(bench.graph, Sequence(loop, after), output="tagged") as engine:
        engine.run()
    assert (
        capsys.readouterr().out == "head: 3\nhead: 256\nhead: 0\nqueue: [[0, 7],\n        [7, 7]]\n"
    )


def test_tensors_and_tiles_print_in_the_order_of_the_program(capsys):
    bench = Bench()
    show, say = PrintTensor(bench.variable("x", [1])), bench.execute("Say", [1, 2], word=8)
    with ipupyc.Engine(bench.graph, program.Repeat(2, Sequence(say, show))) as engine:
        engine.run()
    assert capsys.readouterr().out == 2 * "8\n8\nx: [1]\n"


def test_abort_ends_the_run_where_it_stands():
    bench = Bench()
    flag, x = bench.variable("flag", True, "bool"), bench.variable("x", [1, 2, 3])
    steps = Copy(x[0], x[1]), program.AbortOnCondition(flag, "diverged"), Copy(x[0], x[2])
    with ipupyc.Engine(bench.graph, Sequence(*steps)) as engine:
        with pytest.raises(ipupyc.TileError, match="^error: the program was aborted: diverged$"):
            engine.run()
        assert engine.read_tensor("x").tolist() == [1, 1, 3]
        engine.write_tensor("flag", False)
        engine.run()
        assert engine.read_tensor("x").tolist() == [1, 1, 1]


def test_functions_that_call_each_other_twice_are_planned_and_listed_once():
    bench = Bench()
    x = bench.variable("x", [1, 2])
    function = bench.graph.add_function(Copy(x[::-1], x))
    for _ in range(60):
        function = bench.graph.add_function(
            Sequence(program.Call(function), program.Call(function))
        )
    with ipupyc.Engine(bench.graph, function) as engine:
        assert engine.describe_tile(0).count("Copy from 'x' to 'x'") == 2


def test_a_tiles_listing():
    bench = Bench(2)
    x, y = bench.variable("x", range(8)), bench.temporary("y", 4, tile=1)
    flag, out = bench.variable("flag", 1), bench.graph.add_device_to_host_fifo("out", "int32", 2)
    scale = bench.execute("Scale", [1], input=x[2:6], output=y)
    whole = program.Repeat(3, Sequence(scale, program.If(flag, Copy(y[::2], out))))
    with ipupyc.Engine(bench.graph, whole) as engine:
        assert engine.describe_tile(1).splitlines() == [
            "tile 1: 96 of 638,976 bytes",
            "  0x00000        16  'x'",
            "  0x00010        48  vertex state",
            "  0x00040        16  'y', in steps 0-2",
            "  0x00050        16  copies of remote or scattered elements, in step 0",
            "",
            "program 0:",
            "  repeat 3 times:",
            "    step 0: compute set 'Scale'",
            "      sync",
            "      exchange: receive 8 bytes from tile 0 at 0x00008 to a copy at 0x00050",
            "      exchange: copy 8 bytes from 'x' at 0x00000 to a copy at 0x00058",
            "      sync",
            "      compute Scale, with state at 0x00010",
            "    step 1: If on 'flag', at 0x00010 on tile 0",
            "      case 0:",
            "      otherwise:",
            "        step 2: Copy from 'y' to stream 'out'",
            "          sync",
            "          exchange: send 8 bytes in 2 pieces from 'y' at 0x00040 to the host",
        ]


def containing_itself():
    steps = Sequence()
    steps.add(program.Repeat(2, steps))
    return steps


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b, x, c: program.If(x, Sequence()), "If tests a tensor of one bool or integer"),
        (lambda b, x, c: program.If(True, Sequence()), "If tests a tensor"),
        (lambda b, x, c: program.If(x[0], b.step), "If takes programs"),
        (lambda b, x, c: 1 if x[0] else 2, "to branch on it, use program.If"),
        (lambda b, x, c: program.Switch(x[0], {2**31: Sequence()}), "cannot hold"),
        (lambda b, x, c: program.Switch(x[0], [(1, Sequence())] * 2), "two cases for 1"),
        (lambda b, x, c: program.Switch(x[0], [Sequence()]), "a dict of programs by number"),
        (lambda b, x, c: containing_itself(), "cannot contain itself"),
        (
            lambda b, x, c: Copy(x[:2], c[1:3]),
            "Copy from 'x' to 'c' writes c[1] to c[2], which is constant",
        ),
        (
            lambda b, x, c: b.execute("Scale", input=x, output=c),
            "field 'output' of vertex 'Scale' on tile 0 in compute set 'Scale' writes all of 'c'",
        ),
        (lambda b, x, c: b.graph.create_host_write("c", c), "host write 'c' writes all of 'c'"),
        (lambda b, x, c: Copy(c, x[1].broadcast_to(4)), "writes x[1] twice"),
        (lambda b, x, c: Copy(Bench().variable("z", range(4)), x), "belongs to another graph"),
    ],
)
def test_mistakes_get_a_plain_message(mistake, message):
    bench = Bench()
    x, c = bench.variable("x", range(4)), bench.graph.add_constant("int32", 4, 7, "c")
    bench.graph.set_tile_mapping(c, 0)
    with pytest.raises(ipupyc.GraphError, match=re.escape(message)):
        ipupyc.Engine(bench.graph, mistake(bench, x, c) or [])
