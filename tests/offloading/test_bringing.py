"""An offloaded function brings what it uses. The same function on the host is the oracle."""

import abc
import collections
import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import io
import math
import operator
import re
import time
import typing
from math import sqrt as root

import numpy as np
import pytest

import ipupyc
from ipupyc import CompileError, offload

SCALE = 3
MISSING = object()
PATTERN = re.compile(r"\d+")
SHAPES = {}


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def doubled(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return 2 * function(*arguments)

    return wrapper


@doubled
def scaled(x: np.ndarray, by=SCALE, *, extra=MISSING) -> np.ndarray:
    return x * by + (extra is MISSING)


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@contextlib.contextmanager
def noting(log):
    yield log.append("in")
    log.append("out")


@functools.singledispatch
def describe(value):
    return "other"


describe.register(int, lambda value: "int")
OPERATIONS = {
    "+": lambda a, b: a + b,
    "*": lambda a, b: a * b,
    "-": functools.partial(operator.sub),
}


class Shape(abc.ABC):
    def __init_subclass__(cls, name):
        SHAPES[name] = cls

    @abc.abstractmethod
    def area(self): ...

    def __repr__(self):
        return f"<{type(self).__qualname__} {self.area()}>"


@functools.total_ordering
class Square(Shape, name="square"):
    sides = 4

    def __init__(self, side):
        super().__init__()
        self.__side = side

    def area(self):
        return self.__side**2

    @property
    def side(self):
        return self.__side

    @functools.cached_property
    def around(self):
        return self.sides * self.side

    @classmethod
    def unit(cls):
        return cls(UNIT.side)

    def __eq__(self, other):
        return self.side == other.side

    def __lt__(self, other):
        return self.side < other.side

    def __hash__(self):
        return hash(self.side)


UNIT = Square(1)
Square.known = {UNIT}


class Colour(enum.Enum):
    RED = 1
    BLUE = 2

    def other(self):
        return Colour(3 - self.value)


@dataclasses.dataclass(order=True)
class Item:
    kinds: typing.ClassVar[int] = 7
    name: str
    colour: Colour = Colour.RED
    tags: list = dataclasses.field(default_factory=list, repr=False)
    shout: dataclasses.InitVar[bool] = False

    def __post_init__(self, shout):
        self.name = self.name.upper() if shout else self.name


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    x: int = 0


class Point(typing.NamedTuple):
    x: int
    y: int = 5

    def norm(self):
        return math.hypot(*self)


class Box(typing.Generic[typing.AnyStr]):
    __slots__ = ("content",)

    class Empty(LookupError):
        pass


class Options(typing.TypedDict):
    size: int


Pair = collections.namedtuple("Pair", "left right")


def make_counter():
    count = 0

    def step():
        nonlocal count
        count += 1

    return step, lambda: count


def closures():
    step, read = COUNTER
    before = read()
    step()
    return read() - before


COUNTER = make_counter()


def managed():
    with noting(log := []):
        log.append("body")
    return log


def abstract():
    try:
        Shape()
    except TypeError:
        return "refused"


def boxed():
    box = Box[str]()
    box.content = 1
    return hasattr(box, "__dict__"), repr(Box.Empty(box.content)), Box.Empty.__qualname__


@typing.runtime_checkable
class Sized2D(typing.Protocol):
    width: int

    def area(self): ...


class Flat(abc.ABC):  # noqa: B024
    pass


@collections.abc.Sequence.register
@Flat.register
class Sheet:
    width = 1

    def area(self):
        return 1


class Poster(Sized2D):
    width = 2


Metres = typing.NewType("Metres", int)
Element = typing.TypeVar("Element")

CASES = {
    "protocols": lambda: [isinstance(each, Sized2D) for each in (Sheet(), Poster(), UNIT)],
    "virtual subclasses": lambda: [
        isinstance(Sheet(), each) for each in (Flat, collections.abc.Sequence, collections.abc.Set)
    ],
    "hints": lambda: (Metres(3), typing.cast(Element, 4)),
    "times": lambda: (datetime.datetime.fromisoformat("2020-01-01T00:00+01:00"), time.gmtime(9)),
    "recursion": lambda: (is_even(10), fibonacci(80)),
    "modules": lambda: (math.floor(root(SCALE * 12)), PATTERN.findall("a12b3")),
    "decorators": lambda: (scaled(5), scaled.__name__, managed(), describe(1), describe("")),
    "tables": lambda: [operation(7, 2) for operation in OPERATIONS.values()],
    "nested lambdas": (lambda: lambda: [(lambda: 1)(), (lambda: 2).__qualname__])(),
    "closures": closures,
    "classes": lambda: (repr(Square.unit()), Square(2) >= UNIT, Square(3).around, Square.known),
    "registry": lambda: (SHAPES["square"](4), list(SHAPES), abstract()),
    "enums": lambda: (Colour.RED.other(), [each.name for each in Colour]),
    "dataclasses": lambda: (Item("a", shout=True), repr(Item("b")), Item("a") < Item("b")),
    "frozen": lambda: ({Frozen(2)}, Item.kinds, dataclasses.asdict(Frozen())),
    "tuples": lambda: (Point(12).norm(), Point(1), repr(Pair(1, 2)), Options(size=1)),
    "slots": boxed,
}


@pytest.fixture
def pool():
    with ipupyc.TilePool(ipupyc.Target(num_tiles=2)) as pool:
        yield pool


@pytest.mark.parametrize("name", CASES)
def test_a_tile_agrees_with_the_host(name, pool):
    function = offload(CASES[name], pool=pool)
    assert function() == function() == [CASES[name]()] * 2


def test_arguments_bring_their_own_code(pool):
    class Local:
        def __init__(self, value):
            self.value = value

    values = [Square(2), Item("a", tags=[1]), Frozen(1), Point(1), Colour.BLUE, MISSING]
    apply = offload(lambda function, value: function(value), tiles=1, pool=pool)
    assert apply(lambda each: each, values[:-1]) == [values[:-1]]
    assert apply(lambda each: each is MISSING, MISSING) == [True]
    [made] = apply(lambda local: type(local)(local.value + 1), Local(1))
    assert (type(made), made.value) == (Local, 2)
    assert apply(lambda each: each, is_even) == [is_even]


def test_each_tile_has_its_own_random_numbers_and_streams(pool, capsys):
    from random import random
    from sys import stderr

    assert len(set(offload(lambda: print(1, file=stderr) or random(), pool=pool)())) == 2
    assert capsys.readouterr().err == "1\n1\n"


def test_an_object_that_is_reached_twice_stays_one(pool):
    nil, log = Box(), []
    table = {"log": log, "self": None}
    table["self"] = table

    @offload(tiles=1, pool=pool)
    def check(given, default=nil):
        log.append(1)
        return given[0] is default is nil, len(table["self"]["log"])

    assert check([nil]) + check([nil]) == [(True, 1), (True, 2)]
    table["more"] = 1
    assert check([nil]) + check([Box()]) == [(True, 1), (False, 2)]


def test_a_long_chain_of_functions(project):
    chain = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(500))
    package = project("bringing_d", __init__=chain + "def f500(): return type(None)")
    with ipupyc.TilePool(ipupyc.Target(num_tiles=1, tile_memory=2**22)) as pool:
        assert offload(lambda cls: package.f0() is cls, pool=pool)(type(None)) == [True]


def test_a_tile_sees_the_hosts_changes_and_keeps_its_own(pool, monkeypatch):
    @offload(tiles=1, pool=pool)
    def grow():
        global SCALE
        SCALE += step
        return SCALE

    step = 1
    assert grow() + grow() == [4, 5] and SCALE == 3
    step = 10
    assert grow() == [15]
    monkeypatch.setitem(globals(), "SCALE", 100)
    assert grow() == [110]
    monkeypatch.delitem(globals(), "SCALE")
    with pytest.raises(ipupyc.TileError, match="name 'SCALE' is not defined"):
        grow()


def test_members_that_the_host_removes_go_from_the_tile(pool):
    class Base:
        kind = "base"

    class Derived(Base):
        pass

    def look():
        kind = Derived().kind
        return kind() if callable(kind) else kind, vars(look)

    def method(self):
        return "method"

    for member in "data", None, "data", method, "data", method, None, method, None:
        if member is None:
            del Derived.kind, look.note
        else:
            Derived.kind, look.note = member, 1
        assert offload(look, pool=pool)() == [look()] * 2


def test_a_global_that_is_bound_anew_starts_anew(pool, monkeypatch):
    grow = offload(lambda: SCALE.append(1) or len(SCALE), tiles=1, pool=pool)
    for _ in range(3):
        monkeypatch.setitem(globals(), "SCALE", [])
        assert grow() + grow() == [1, 2]


def test_a_cache_lasts_until_what_its_function_uses_changes(pool):
    @functools.cache
    def cost(n):
        return rate + cost(n - 1) if n else 0

    ask = offload(lambda: (cost(2), cost.cache_info().hits, unrelated), tiles=1, pool=pool)
    rate, unrelated = 1, 0
    assert ask() == [(2, 0, 0)]
    unrelated = 1
    assert ask() == [(2, 1, 1)]
    rate = 5
    assert ask() == [(10, 0, 1)]


def test_the_decimal_context_comes(pool):
    third = offload(lambda one: one / 3, tiles=1, pool=pool)
    with decimal.localcontext(prec=3, rounding=decimal.ROUND_UP):
        assert third(decimal.Decimal(1)) == [decimal.Decimal("0.334")]
    assert third(decimal.Decimal(1)) == [decimal.Decimal(1) / 3]


def test_streams_in_memory_go_both_ways(pool):
    def read_on(stream, moment):
        return stream.read(1), stream, moment.tm_zone

    for stream in io.BytesIO(b"abc"), io.StringIO("abc"):
        first, stream.label = stream.read(1), "mine"
        [(second, copy, zone)] = offload(read_on, tiles=1, pool=pool)(stream, time.gmtime(0))
        assert (first + second + copy.read(), copy.label) == (stream.getvalue(), "mine")
        assert zone == time.gmtime(0).tm_zone


def test_tiles_forget_what_the_host_has_dropped(pool):
    @offload(tiles=1, pool=pool)
    def used_bytes(function):
        import gc

        gc.collect()
        return gc.mem_alloc()

    sizes = [used_bytes(lambda table=bytes(10_000): table)[0] for _ in range(200)]
    assert max(sizes) < sizes[0] + 50_000


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def load(name, **files):
        (tmp_path / name).mkdir()
        for file, text in files.items():
            (tmp_path / name / f"{file}.py").write_bytes(text.encode())
        return __import__(name)

    return load


def test_only_the_used_part_of_a_module_comes(pool, project):
    helpers = (
        "\ufeffimport numpy\r\nK = 1\r\ndef f():\r\n\tfrom .extra import x\r\n\treturn K + x\r\n"
    )
    package = project(
        "bringing_a", __init__="from . import helpers", helpers=helpers, extra="x = 5"
    )
    package.helpers.K = 2
    assert offload(lambda: package.helpers.f(), pool=pool)() == [7, 7]


def test_a_module_runs_on_the_tile_if_more_of_it_is_needed(pool, project):
    package = project("bringing_b", __init__="a, b = 1, 2")
    package.a = 10
    assert offload(lambda name: package.a + getattr(package, name), pool=pool)("b") == [12, 12]


def test_a_module_that_is_passed_on_has_the_hosts_values(pool, project, monkeypatch):
    def look(module):
        return module.size

    first, second = (project(f"bringing_{name}", __init__="size = 1") for name in "fg")
    first.size, second.size = 2, 3
    monkeypatch.setitem(globals(), "SCALE", second)
    assert offload(look, pool=pool)(first) == [2, 2]
    assert offload(lambda: look(SCALE), pool=pool)() == [3, 3]


def test_a_module_written_for_offloading_is_imported_on_a_tile(pool, project):
    source = """
import ipupyc
from ipupyc import tile
from ipupyc.tile import allreduce

@ipupyc.offload(tiles=2)
def where():
    return tile.id, allreduce(1)

@ipupyc.offload
def count():
    return ipupyc.tile.count
"""
    project("bringing_work", __init__="", work=source)

    def run():
        from bringing_work import work

        return work.where(), work.count()

    assert offload(run, pool=pool)() == [((0, 2), 2), ((1, 2), 2)]


def test_a_tile_has_only_part_of_the_package(pool):
    assert offload(lambda: ipupyc.tile.id, pool=pool)() == [0, 1]
    with pytest.raises(ipupyc.TileError, match="no attribute 'Graph' on a tile"):
        offload(lambda: ipupyc.Graph, pool=pool)()


def test_an_edited_file_is_noticed(pool, project, tmp_path):
    package = project("bringing_c", __init__="def f(): return 1\ndef g(): return 1")
    (tmp_path / "bringing_c/__init__.py").write_text("def f(): return 1\ndef g(): return 1.0")
    assert offload(package.f, pool=pool)() == [1, 1]
    with pytest.raises(CompileError, match="py:2: error: the source of 'g' has changed"):
        offload(package.g, pool=pool)()


def test_a_function_with_no_source(pool):
    with pytest.raises(CompileError, match="the source of '<lambda>' cannot be found"):
        offload(eval("lambda: 1"), pool=pool)()


def test_what_cannot_travel_is_named(pool):
    numbers = (n for n in range(3))
    with pytest.raises(CompileError, match=r"(?s)py:\d+:\d+: error: .* uses 'np', but NumPy.*\^~"):
        offload(lambda: np.zeros(3), pool=pool)()
    with pytest.raises(CompileError, match="uses 'numbers', but .*'generator' object"):
        offload(lambda: next(numbers), pool=pool)()
    with pytest.raises(TypeError, match="'generator' objects? cannot travel"):
        offload(len, pool=pool)(numbers)
    with pytest.raises(ipupyc.TileError, match="'generator' objects? cannot travel"):
        offload(lambda: (n for n in ""), pool=pool)()
