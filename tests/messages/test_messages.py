"""Messages and collectives in whole programs."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from tiles import IPUPYC

CASES = sorted(Path(__file__).with_name("cases").glob("*.py"))


@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(run, case, threads):
    source = case.read_text(encoding="utf-8")
    options = shlex.split(re.search(r"(?m)^# ipupyc: (.*)", source)[1])
    expected = case.with_suffix(".expected").read_text(encoding="utf-8")
    assert run(source, *options, f"--threads={threads}", native=threads == 2) == expected


def test_native_loops_can_wait_read_and_write(run):
    source = """
        import os, tile
        os.VfsLfs2.mkfs(disk := os.RamDisk(32 * 1024)), os.mount(disk, "/")
        def talk(turns):
            mean, count = 0.0, 0
            with open("log", "w") as log:
                for turn in range(turns):
                    mean += tile.allreduce(turn * 0.5) / turns
                    count += tile.sendrecv(turn * tile.id, 1 - tile.id)
                    count += tile.allreduce(turn, lambda a, b: a - b + 1)
                    log.write(f"{turn}\\n")
                    try: count += int(input())
                    except EOFError: count += 1
            return round(mean, 6), count, sum(map(int, open("log")))
        print(*talk(200))
    """
    assert run(source, "--tiles=2", native=True) == "99.5 20300 19900\n99.5 400 19900\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_messages_arrive_by_superstep_source_and_sequence(run, threads):
    source = """
        import tile
        if tile.id == 1: tile.probe()
        for n in range(2): tile.send((tile.id, n), 0)
        tile.sync()
        if tile.id == 0:
            print(tile.recv(3), tile.probe(3), *[tile.recv() for _ in range(7)], tile.probe())
    """
    output = run(source, "--tiles=4", f"--threads={threads}")
    assert output == "(3, 0) True (0, 0) (0, 1) (2, 0) (2, 1) (3, 1) (1, 0) (1, 1) False\n"


def test_any_source_is_found_among_many(run):
    source = """
        import tile
        for n in range(3): tile.send(n * tile.id, 0)
        if tile.id == 0:
            print(all(tile.recv(s) == n * s for n in range(3) for s in range(tile.count)[::-1]))
    """
    assert run(source, "--tiles=5000") == "True\n"


def test_a_sender_waits_for_a_slow_receiver(run):
    source = """
        import tile
        for n in range(40):
            if tile.id == 0:
                tile.send(bytes(100_000), 1)
                print("+", end="")
            else:
                tile.recv(0)
                print("-", end="")
    """
    trace = run(source, "--tiles=2")
    ahead = [2 * trace.count("+", 0, end) - end for end in range(len(trace) + 1)]
    assert len(trace) == 80 and max(ahead) == 3


@pytest.mark.parametrize("waiting", ["", "while not tile.probe(0): pass"])
def test_room_is_granted_when_nothing_else_can_go_on(run, waiting):
    source = f"""
        import tile
        if tile.id == 0:
            for n in range(50): tile.send(bytes(100_000), 1)
            tile.send("go", 2)
        elif tile.id == 1:
            print(tile.recv(2), sum(len(tile.recv(0)) for n in range(50)))
        else:
            {waiting}
            tile.send(tile.recv(0), 1)
    """
    assert run(source, "--tiles=3") == "go 5000000\n"


def test_endless_talk_leaves_memory_flat(tmp_path):
    (tmp_path / "p.py").write_text(
        "import sys, tile\n"
        "for _ in range(int(sys.argv[1])):\n"
        "    alltoall(tile.sendrecv(bytes(5000), tile.id ^ 1))"
    )

    def peak_kib(turns):
        options = "--tiles=4", "--no-native", "--", turns
        process = subprocess.Popen([*IPUPYC, "run", tmp_path / "p.py", *options])
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        return usage.ru_maxrss

    assert peak_kib("8000") < peak_kib("200") + 4096


def test_sync_is_among_the_tiles_still_running(run):
    source = """
        import tile
        for turn in range(tile.id):
            tile.sync()
            print(turn, tile.id)
    """
    assert run(source, "--tiles=4").split("\n") == ["0 1", "0 2", "0 3", "1 2", "1 3", "2 3", ""]


def test_reductions_are_pythons(run):
    source = """
        import functools, operator, tile
        nan = float("nan")
        ROWS = [(1, 2, 3), (2**47, 2**47, 5), (2**30, -2**30, 2**30), (1, 2.5, True),
                (0.0, -0.0, 0),
                (nan, 1, 2), (1, nan, 0), (1e308, 1e308, -1), (1, 1.0, 1), (10**30, 1, 0.5)]
        OPS = {"sum": operator.add, "prod": operator.mul, "min": min, "max": max}
        for row in ROWS:
            for name, op in OPS.items():
                wanted = repr(functools.reduce(op, row))
                assert repr(tile.allreduce(row[tile.id], name)) == wanted, (row, name)
                got = tile.reduce(row[tile.id], op=name, root=2)
                assert repr(got) == (wanted if tile.id == 2 else "None"), (row, name)
        try: tile.allreduce("a" if tile.id == 1 else 1)
        except TypeError as error: print(tile.allreduce([tile.id]), error)
    """
    line = "[0, 1, 2] unsupported operand type(s) for +: 'int' and 'str'\n"
    assert run(source, "--tiles=3") == line * 3


def test_a_collective_may_be_called_while_another_is_unpacked(run):
    source = """
        import tile
        class Chatty:
            def __reduce__(self): return tile.allgather, (tile.allreduce(1),)
        print(tile.allgather([Chatty(), "end"]))
    """
    assert run(source, "--tiles=2") == "[[[2, 2], 'end'], [[2, 2], 'end']]\n" * 2


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("send(1, 2)", "ValueError: there is no tile 2: the tiles are 0 to 1"),
        ("recv(-1)", "ValueError: there is no tile -1"),
        ("bcast(1, 2)", "ValueError: the root must be one of the tiles in this run, and 2 is not"),
        ("exchange([1])", "ValueError: exchange() needs a value for each of 2 tiles, but got 1"),
        (
            "exchange({0: 5, 1: 6})",
            "TypeError: exchange() takes a value for each tile in order, not a dict",
        ),
        ("scatter(range(3))", "ValueError: scatter() got more values than there are tiles: 2"),
        ("allreduce(1, 'add')", "ValueError: op must be 'sum', 'prod', 'min', 'max' or a function"),
    ],
)
def test_mistakes(run, call, error):
    errors = run(f"import tile\ntile.{call}", "--tiles=2", status=1)
    assert errors.startswith("p.py:2: error:") and error in errors and "deadlock" not in errors


def test_virtual_cores(run):
    source = """
        import parallel, tile
        room = len(bytes(50_000_000)) if parallel.ishost() else 0
        print(tile.id, tile.count, tile.ipu, parallel.isdevice(), parallel.reduce(room, "sum"))
    """
    assert run(source, "--tiles=2", "--ipus=2", "--virtual-cores=2").splitlines() == [
        "0 4 0 True 100000000",
        "1 4 1 True 100000000",
        "2 4 None False 100000000",
        "3 4 None False 100000000",
    ]


def test_epythons_messages(run):
    source = """
        from parallel import *
        other = 1 - coreid()
        print(sendrecv([coreid(), 8, 9], other, 2), bcast(coreid(), 1), reduce(numcores(), "prod"))
        if coreid() == 0:
            nonblocking_send("a", 1)
            print(test_sent(1))
            sync()
            wait_sent(1)
            print(test_sent(1))
        else:
            sync()
            print(probe(0), recv(0))
    """
    assert run(source, "--tiles=2") == "[1, 8] 1 4\n[0, 8] 1 4\nFalse\nTrue a\nTrue\n"


def test_epythons_task_farm(run):
    source = """
        from parallel import coreid
        from taskfarm import *
        initTaskFarm(1)
        if coreid() == 1:
            execFunction(0, lambda a, b: (coreid(), a, b), None, [1])
            execFunction(2, pow, 2, 5)
            while not testFunctionFinish(2): pass
            print(waitFunctionFinish(2), waitFunctionFinish(0), waitFunctionFinish(0))
            shutdownTaskFarm()
        else:
            worker()
    """
    assert run(source, "--tiles=4") == "32 (0, None, [1]) None\n"


def test_arrays_of_several_dimensions(run):
    source = """
        from arrays import *
        a = array(2, 3, 4, typecode="i")
        a[1][2][3] = 7
        a[0, -1] = range(4)
        a[1, 0, 0] = 5
        print(shape(a), ndim(a), size(a), nbytes(a), len(a), a[0][2], a[-1, 2, 3], flatten(a)[12])
        b = array(4, 6)
        arraycopy(b, a)
        b[:1] = b[3:]
        print(b[:2], b == b.copy(), shape([1, 2]), size(3), array(2))
        for bad in ("a[2]", "a[0, 3]", "a[0, 0, 0, 0]", "a[0, :]", "a.__setitem__(0, [1])",
                    "array(2, -1)", "arraycopy(a, [1])", "a[0][0].append(1)"):
            try: eval(bad)
            except Exception as error: print(type(error).__name__, end=" ")
    """
    assert run(source, "--tiles=1").splitlines() == [
        "(2, 3, 4) 3 24 96 2 array('i', [0, 1, 2, 3]) 7 5",
        "Array('d', [[0.0, 0.0, 0.0, 0.0, 0.0, 7.0], [0.0, 0.0, 0.0, 1.0, 2.0, 3.0]]) True (2,) 0 "
        "array('d', [0.0, 0.0])",
        "IndexError IndexError IndexError TypeError ValueError ValueError ValueError BufferError ",
    ]
