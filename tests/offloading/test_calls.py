"""Calls, futures, task farms, resident data and failures."""

import re
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from timeouts import with_a_timeout

import ipupyc
from ipupyc import GraphError, Resident, TileError, offload, tile


@pytest.fixture
def pool():
    with ipupyc.TilePool(ipupyc.Target(num_tiles=4)) as pool:
        yield pool


@offload
def where():
    return tile.id, tile.count, tile.allreduce(1)


def test_all_tiles_a_count_or_a_list():
    assert where() == [(each, 1472, 1472) for each in range(1472)]
    assert where.on(2)() == [(0, 2, 2), (1, 2, 2)]
    assert where.on([8, 1, 5])() == [(8, 1472, 3), (1, 1472, 3), (5, 1472, 3)]
    assert where.on([2000])() == [(2000, 2944, 1)]


@pytest.mark.parametrize("tiles", [0, -1, 2.5, [], [1, 1], [-1], "all", True, 5, [4]])
def test_tiles_that_are_refused(tiles, pool):
    with pytest.raises(GraphError, match="tile"):
        where.on(tiles, pool=pool)()


def test_more_tiles_than_the_machine_holds():
    with pytest.raises(ipupyc.TileMemoryError, match="use fewer tiles"):
        where.on(10**12)()


def test_futures_run_in_order_on_copies(pool):
    @offload(tiles=1, pool=pool)
    def note(items):
        tile.state.setdefault("seen", []).extend(items)
        return tile.state["seen"]

    items, futures = [], []
    for number in range(20):
        items[:] = [number]
        futures.append(note.submit(items))
    assert note(items=[]) == [list(range(20))]
    assert futures[1].result() == [[0, 1]]
    assert "TypeError" in str(note.submit(None).exception())


def test_map(pool):
    power = offload(lambda base, exponent: (base**exponent, tile.id), tiles=[1, 2, 3], pool=pool)
    assert power.map(range(7), [2] * 7) == [(n * n, 1 + n % 3) for n in range(7)]
    assert power.map([], []) == []
    with pytest.raises(TileError, match="ZeroDivisionError.*\nThis was item 4."):
        power.map([1, 1, 1, 1, 0], [-1] * 5)


def test_threads_share_a_pool(pool):
    add = offload(lambda n: tile.allreduce(n), pool=pool)
    with ThreadPoolExecutor(4) as threads:
        calls = threads.map(lambda n: add(n) if n % 2 else add.submit(n).result(), range(100))
        assert list(calls) == [[4 * n] * 4 for n in range(100)]


def test_methods_and_library_functions(pool):
    class Scaler:
        factor = 3
        negated = staticmethod(offload(lambda x: -x))

        @offload(tiles=1, pool=pool)
        def scale(self, x):
            return self.factor * x - self.negated(sum(total([x])))

    total = offload(list)
    assert Scaler().scale(2) == Scaler().scale.submit(2).result() == [8]
    assert offload(divmod, pool=pool).map([7], [2]) == [(3, 1)]


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32", "float64", "bool"])
@pytest.mark.parametrize("shape", [(6,), (3, 2)])
def test_numpy_arrays_go_both_ways(pool, dtype, shape):
    values = np.arange(12).astype(dtype)[::2].reshape(shape)
    [(same, length)] = offload(lambda x: (x, len(x)), tiles=1, pool=pool)(values)
    assert (same.dtype, same.tolist(), length) == (values.dtype, values.tolist(), len(values))


def test_an_array_may_fill_most_of_a_tile(pool):
    same = offload(lambda x: x, tiles=1, pool=pool)
    for _ in range(3):
        assert same(np.ones(60_000))[0].sum() == 60_000
    with pytest.raises(TileError, match="the arguments, of 800,0.. bytes, do not fit"):
        same(np.ones(100_000))


def test_resident_data(pool):
    total = Resident(0, pool=pool)

    @offload(pool=pool)
    def add(n):
        total.value += n * tile.id

    add(1), add(10)
    assert total.read() == [0, 11, 22, 33]
    total.write(-1, tiles=[2])
    total.scatter([7, 5], tiles=[3, 0])
    assert total.read() == [5, 11, -1, 7]
    with pytest.raises(AttributeError, match="use write"):
        total.value = 1
    with pytest.raises(GraphError, match="4 tiles need as many values, not 1"):
        total.scatter([1])
    with pytest.raises(TileError, match="given no value on this tile"):
        Resident(pool=pool).read()
    with pytest.raises(ipupyc.CompileError, match="'total', but a Resident cannot leave its own"):
        add.on(pool=where.pool)(1)


def test_resident_data_is_replaced_and_freed(pool):
    for _ in range(3):
        large = Resident(tiles=1, pool=pool)
        for number in range(3):
            large.write(np.full(50_000, number))
        assert offload(lambda data: data.value[-1], tiles=1, pool=pool)(large) == [2]


def test_a_dict_is_not_scattered_as_its_keys(pool):
    with pytest.raises(GraphError, match="not a dict"):
        Resident(tiles=2, pool=pool).scatter({0: "a", 1: "b"})
    with pytest.raises(TypeError, match="not a dict"):
        offload(lambda: None, pool=pool).alongside(lambda host: host.exchange({0: "a"}))


def test_input_goes_through_a_notebooks_own(pool, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda answers=iter("xy"): next(answers))  # noqa: B008
    assert offload(lambda: input(), tiles=2, pool=pool)() == ["x", "y"]


def test_virtual_cores_have_room():
    with ipupyc.TilePool(ipupyc.Target(num_tiles=2), virtual_cores=1) as pool:
        assert offload(len, tiles=[2], pool=pool)(bytes(10**7)) == [10**7]
    with pytest.raises(GraphError, match="the pool is closed"):
        offload(len, pool=pool)("")


def test_the_host_is_a_peer(pool):
    class Request:
        number = 0

    @offload(tiles=2, pool=pool)
    def ask():
        request = Request()
        request.number = tile.id + 1
        return tile.sendrecv(request, tile.host).number

    def serve(host):
        for each in range(2):
            request = host.recv(each)
            request.number = int(np.square(request.number))
            host.send(request, each)
        return "served"

    assert ask.alongside(serve) == [1, 4, "served"]
    with pytest.raises(ipupyc.DeadlockError):
        ask.alongside(lambda host: None)
    with pytest.raises(ZeroDivisionError):
        ask.alongside(lambda host: 1 / 0)
    with pytest.raises(GraphError, match="the pool is busy"):
        ask.alongside(lambda host: ask())
    with pytest.raises(TileError, match="KeyError"):
        offload(lambda: {}[0], pool=pool).alongside(lambda host: host.recv())
    assert ask.alongside(serve) == [1, 4, "served"]


def test_a_failure_names_the_users_lines(pool):
    def helper(n):
        return 1 / (n - 2)

    @offload(pool=pool)
    def work():
        return tile.allreduce(helper(tile.id))

    with pytest.raises(TileError) as caught:
        work()
    line = helper.__code__.co_firstlineno + 1
    assert caught.value.tile == 2
    assert str(caught.value).splitlines() == [
        f"{__file__}:{line}: error: 'work' failed on tile 2",
        "Traceback (most recent call last):",
        f'  File "{__file__}", line {line + 4}, in work',
        "    return tile.allreduce(helper(tile.id))",
        f'  File "{__file__}", line {line}, in helper',
        "    return 1 / (n - 2)",
        "ZeroDivisionError: division by zero",
    ]
    with pytest.raises(TileError, match="called sys.exit on 4 tiles"):
        offload(sys.exit, pool=pool)()
    assert work.on(2)() == [-1.5, -1.5]


def forever():
    while True:
        pass


@with_a_timeout
def test_endless_calls_can_be_ended(pool, seconds):
    kept = Resident(5, pool=pool)
    with pytest.raises(TileError, match=f"timed out after {seconds} s; tile 0 was here"):
        offload(forever, pool=pool, timeout=seconds)()
    futures = [offload(forever, pool=pool).submit() for _ in range(3)]
    pool.interrupt()
    assert all(future.cancelled() or future.exception(timeout=60) for future in futures)
    assert kept.read() == [5] * 4


def start(tmp_path, text, *command):
    (tmp_path / "script.py").write_text("import ipupyc\n" + textwrap.dedent(text))
    pipe = subprocess.PIPE
    command = [sys.executable, *command, tmp_path / "script.py"]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def test_a_script_shares_its_streams_and_exits_cleanly(tmp_path):
    script = """
        import os

        @ipupyc.offload(tiles=2)
        def echo():
            print(input())

        print(input()), echo(), print(input(), flush=True)
        if os.fork() == 0:
            raise SystemExit(ipupyc.offload(abs, tiles=1)(-7)[0])
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        echo.submit(), echo.on(1).submit()
        """
    with start(tmp_path, script, "-W", "ignore") as process:
        output = process.communicate("\n".join("abcdefg"), timeout=120)
    assert output == ("a\nb\nc\nd\n7\ne\nf\ng\n", "") and process.returncode == 0


def test_a_script_that_fails_does_not_wait_for_its_calls(tmp_path):
    script = """
        @ipupyc.offload
        def forever():
            while True: pass

        forever.submit(), forever.submit(), 1 / 0
        """
    with start(tmp_path, script) as process:
        _, errors = process.communicate(timeout=120)
    assert errors.endswith("ZeroDivisionError: division by zero\n")


def test_a_pool_finishes_its_calls_unless_its_block_fails():
    with ipupyc.TilePool(ipupyc.Target(num_tiles=1)) as pool:
        futures = [offload(abs, pool=pool).submit(-number) for number in range(20)]
    assert [future.result() for future in futures] == [[number] for number in range(20)]
    with pytest.raises(KeyError), ipupyc.TilePool(ipupyc.Target(num_tiles=1)) as pool:
        raise KeyError(future := offload(forever, pool=pool).submit())
    assert future.done()


def test_running_out_of_memory_comes_with_advice(pool):
    with pytest.raises(TileError, match="also hold what earlier calls imported"):
        offload(bytes, pool=pool)(10**6)


def test_a_class_made_on_the_tiles_stays_among_them(pool):
    @offload(pool=pool)
    def neighbour(is_unwrapped):
        class Box:
            def __init__(self):
                self.number = tile.id

        box = tile.sendrecv(Box(), tile.id ^ 1)
        return box.number if is_unwrapped and isinstance(box, Box) else box

    assert neighbour(True) == neighbour(True) == [1, 0, 3, 2]
    with pytest.raises(TypeError, match="Box was made on a tile, so cannot reach the host"):
        neighbour(False)


def test_the_smallest_target_has_room_to_work(tmp_path):
    script = """
        from ipupyc import tile
        pool = ipupyc.TilePool(ipupyc.Target("epiphany3"))
        print(ipupyc.offload(lambda n: tile.allreduce(sum([n] * 200)), pool=pool)(2)[15])
        """
    with start(tmp_path, script) as process:
        assert process.communicate(timeout=120) == ("6400\n", "")


def test_ctrl_c_is_a_keyboard_interrupt(tmp_path):
    script = """
        @ipupyc.offload(tiles=1)
        def forever():
            print("begun")
            while True: pass
        try:
            forever()
        except KeyboardInterrupt as interrupt:
            print(interrupt.__notes__[0].split(":")[0], ipupyc.offload(abs, tiles=1)(-1))
        """
    with start(tmp_path, script) as process:
        assert process.stdout.readline() == "begun\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("tile 0 was here [1]\n", "")


def test_redefinition_in_ipython(tmp_path):
    script = """
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), ipython_dir=HERE)
        for cell in [
            "import ipupyc, math\\nclass A: n = 1\\ndef g(): return math.floor(A.n)\\nold = A()",
            "@ipupyc.offload(tiles=1)\\ndef f(x): return g(), x.n\\nprint(f(old))",
            "class A: n = 2\\nprint(f(old))",
            "def g(): return -A.n\\nprint(f(A()))",
        ]:
            shell.run_cell(cell, store_history=True).raise_error()
        """.replace("HERE", repr(str(tmp_path)))
    with start(tmp_path, script) as process:
        assert process.communicate(timeout=120) == ("[(1, 1)]\n[(2, 1)]\n[(-2, 2)]\n", "")


def test_the_manuals_examples(tmp_path):
    page = Path(__file__).parents[2].joinpath("docs/offload.md").read_text()
    script = "\n".join(re.findall(r"(?s)```python\n(.*?)```", page))
    shown = "".join(re.findall(r"print\(.*  # (.*\n)", script))
    with start(tmp_path, script) as process:
        assert process.communicate(timeout=120) == (shown, "")
