"""What travels, between tiles and to and from the host."""

import collections
import dataclasses
import enum
import types
from array import array
from pathlib import Path

import numpy as np
import pytest
from examples import draw_examples
from hypothesis import strategies as st

from ipupyc.host.entries import compile_entry
from ipupyc.host.packing import pack
from ipupyc.host.session import Session
from ipupyc.host.settings import RunSettings
from ipupyc.host.unpacking import find_by_import, unpack
from ipupyc.targets import Target

TRAVELLERS = Path(__file__).with_name("travellers.py").read_text(encoding="utf-8")


def test_every_kind_of_value(run):
    assert run(TRAVELLERS, "--tiles=2", "--tile-memory=2M") == "all arrived\n"


def test_the_collector_may_run_at_any_point(run):
    source = """
        import tile
        class Node:
            def __init__(self, n): self.n, self.next = str(n) * 2, None
        class Boxed:
            def __reduce__(self): return list, ([str(n) * 2 for n in range(3)],)
        deep = None
        for n in range(20): deep = (Node(n), {n: deep}, Boxed())
        got = tile.allreduce([deep, lambda: deep])
        assert got[1]() is deep
        item, seen = got[2], []
        while item: seen.append(item[0].n); assert item[2][2] == "22"; [item] = item[1].values()
        print(len(seen), seen[0])
    """
    assert run(source, "--tiles=2", "--gc-stress") == "20 1919\n" * 2


def test_depth_is_limited_only_by_memory(run):
    source = """
        import tile
        value = None
        for _ in range(200_000): value = [value]
        value, depth = tile.bcast(value), 0
        while value: value, depth = value[0], depth + 1
        print(depth)
    """
    assert run(source, "--tiles=1", "--tile-memory=128M") == "200000\n"


def test_what_cannot_travel_raises_at_the_sender_and_sends_nothing(run):
    source = """
        import threading, tile
        def local():
            class Hidden: pass
            return Hidden()
        older, newer = local(), local()
        class Selfish:
            def __reduce__(self): return Selfish, (self,)
        class Meddler:
            def __reduce__(self):
                items.clear()
                return int, ()
        items = [Meddler(), 1]
        if tile.id == 0:
            for value in ([1, (n for n in "a")], threading.RLock(), older, Selfish(), items):
                try: tile.send(value, 1)
                except Exception as error: print(type(error).__name__, error)
            tile.send("only this", 1)
        else:
            print(tile.recv())
    """
    assert run(source, "--tiles=2").splitlines() == [
        "TypeError 'generator' objects cannot travel",
        "TypeError 'RLock' objects cannot travel",
        "TypeError <class '__main__.local.<locals>.Hidden'> cannot travel, since the receiver "
        "would take it for a newer class of the same name; define it only once",
        "ValueError a 'Selfish' that is made from itself cannot travel",
        "RuntimeError a list changed size while it was being sent",
        "only this",
    ]


def test_a_class_inside_a_function_is_the_receivers_own(run):
    source = """
        import collections, enum, tile
        def main(turn):
            class Point:
                def __init__(self): self.x = tile.id + turn
            class Failed(Exception): pass
            Pair, Mode = collections.namedtuple("Pair", "a b"), enum.Enum("Mode", "ON")
            got = tile.sendrecv((Pair(Point(), Mode.ON), Failed()), 1 - tile.id)
            assert [*map(type, [*got, *got[0]])] == [Pair, Failed, Point, Mode]
            return got[0].a
        kept = [main(0), main(10)]
        print([point.x for point in kept])
        if tile.id == 0:
            tile.send(type("Stranger", (), {})(), 1)
        else:
            try: tile.recv()
            except AttributeError as error: print(error)
    """
    assert run(source, "--tiles=2").splitlines() == [
        "[1, 11]",
        "[0, 10]",
        "a message needs 'Stranger', which this tile has not defined",
    ]


def test_what_does_not_fit_raises_at_the_receiver(run):
    source = """
        import gc, tile
        ballast = bytes(400_000)
        if tile.id == 0:
            for value in (ballast, "next", ballast): tile.send(value, 1)
        else:
            try: tile.recv()
            except MemoryError: print("too large")
            del ballast
            gc.collect()
            print(tile.recv(), len(tile.recv()))
    """
    assert run(source, "--tiles=2") == "too large\nnext 400000\n"


@pytest.fixture(scope="module")
def echo():
    """Sends values to a tile, and gives the repr of each there and what comes back."""
    with Session(RunSettings(Target(num_tiles=1, tile_memory=2**24))) as session:
        session.run("import _host, _tile, enum, collections\nclass Point: pass")
        session.run("class Failed(Exception):\n  def __init__(self): pass")
        session.run("Pair = collections.namedtuple('Pair', 'a b'); Mode = enum.Enum('Mode', 'ON')")
        source = "v = _tile.unpack(_host.parcel(0)); _host.answer(_tile.pack((repr(v), v)))"
        unit = compile_entry(source, "<echo>", "none")

        def refer(thing):
            return ("__main__", thing.__name__) if thing in (Point, Pair, Mode, Failed) else None

        def find(module, name):
            return globals()[name] if module == "__main__" else find_by_import(module, name)

        def echo(value):
            outcome = session.run_unit(unit, parcels=[pack(value, refer)])
            assert outcome.error is None, str(outcome.error)
            return unpack(outcome.results[0][0], find)

        yield echo


@dataclasses.dataclass
class Point:
    x: object


class Failed(Exception):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code


Pair = collections.namedtuple("Pair", "a b")
Mode = enum.Enum("Mode", "ON")

ATOMS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text("a'\\\0\xe9\xff\u0100\u2603\ud800\udc00\U0001f600"),
    st.binary(),
)
DATA = st.recursive(
    ATOMS,
    lambda part: st.lists(part) | st.tuples(part, part) | st.dictionaries(st.text("ab"), part),
    max_leaves=20,
)


def test_plain_data_is_the_same_on_both_sides(echo):
    for (value,) in draw_examples([DATA], 100):
        shown, back = echo(value)
        assert shown == repr(back) == repr(value)


def test_objects_and_cycles_come_back(echo):
    point = Point(([],))
    point.x[0].extend([point.x, point])
    back = echo([point, Pair(1, {2}), Mode.ON, ValueError("v"), collections.deque([1])])[1]
    assert back[0].x[0][0] is back[0].x and back[0].x[0][1] is back[0]
    assert repr(back[1:]) == "[Pair(a=1, b={2}), <Mode.ON: 1>, ValueError('v'), deque([1])]"


def test_what_is_native_to_the_host_but_python_on_a_tile(echo):
    values = [list[int], *tuple[int, ...], int | None, types.SimpleNamespace(a=1), range(3)]
    assert echo(values) == (repr(values), values)


def test_an_exception_is_not_initialised_again(echo):
    back = echo(Failed(3))[1]
    assert (type(back), str(back), back.code) == (Failed, "code 3", 3)


@pytest.mark.parametrize("dtype", "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 >i4".split())
@pytest.mark.parametrize("shape", [(6,), (2, 3), (0, 2), (1, 2, 3)])
def test_numpy_arrays(echo, dtype, shape):
    values = np.arange(np.prod(shape)).reshape(shape).astype(dtype).T
    shown, back = echo(values)
    assert str(values.tolist()) in shown and back.shape == values.shape
    assert back.dtype == values.dtype.newbyteorder("=") and (back == values).all()


def test_numpy_scalars_become_numbers(echo):
    assert echo([np.float32(0.5), np.int8(3), np.bool_(1), np.array(2)])[0] == "[0.5, 3, True, 2]"
    assert echo(array("u", "é"))[1] == array("u", "é")


@pytest.mark.parametrize(
    "value", [np.zeros(2, complex), np.array([["a"]]), np.ma.array([1]), lambda: 0, (n for n in "")]
)
def test_the_host_refuses_what_cannot_travel(value):
    with pytest.raises(TypeError, match="cannot travel"):
        pack(value)


def test_the_host_does_not_recurse():
    value = None
    for _ in range(20_000):
        value = (value,)
    assert pack(unpack(packed := pack(value))) == packed
