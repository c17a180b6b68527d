"""Every kind of value goes from tile 0 to tile 1, which checks what came."""

import collections
import dataclasses
import enum
import functools
import math
import re
from array import array

import arrays
import tile

Pair = collections.namedtuple("Renamed", "left right")
SCALE = 10 * (tile.id + 1)


class Colour(enum.Enum):
    RED = 1


class Plain:
    class Inner:
        pass

    def __init__(self, **attributes):
        for name, value in attributes.items():
            setattr(self, name, value)

    def total(self):
        return self.x + self.y


class Slotted:
    __slots__ = ("a", "__b", "unset")

    def __init__(self, a):
        self.a, self.__b = a, self


class Stateful:
    def __getstate__(self):
        return "packed"

    def __setstate__(self, state):
        self.state = state


class Reduced:
    def __reduce__(self):
        return divmod, (7, 2)


class Stack(list):
    pass


class Refusal(Exception):
    def __init__(self, who, why):
        super().__init__(f"{who} refused")
        self.why = why


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    x: int
    y: tuple = ()


def counter():
    count = 0

    def step(by=1, *, times=1):
        nonlocal count
        count += by * times

    return step, lambda: count


def factorial():
    def inner(n):
        return n * inner(n - 1) if n else 1

    return inner


def cycles():
    through_tuple = ([], {})
    through_tuple[0].append(through_tuple)
    through_tuple[1]["again"] = through_tuple
    node = Plain()
    node.group = frozenset([node])
    return through_tuple, node.group


def nested(depth):
    value = ()
    for level in range(depth):
        value = [value] if level % 2 else (value,)
    return value


def depth_of(value):
    depth = 0
    while value:
        value, depth = value[0], depth + 1
    return depth


def executed():
    space = {}
    exec("import math\nk = 3\ndef f(x): return g(x) * k\ndef g(x): return math.isqrt(x)", space)
    return space["f"], space["g"]


def holey():
    table = dict.fromkeys(range(20), "x")
    for key in range(0, 20, 3):
        del table[key]
    return table


def stack():
    made = Stack([1])
    made.append(made)
    made.label = "mine"
    return made


def grid():
    made = arrays.array(2, 3, typecode="h")
    made[1] = 4, 5, 6
    return made


SAME = [
    *(None, True, False, ..., NotImplemented, 0, -1, 2**48 - 1, -(2**48), 2**48, -(2**64), 7**90),
    *(-0.0, math.inf, math.nan, 1.5 - 2j, "", "a", "é", "\ud800\udc00", "🙂x", b"", b"\0\xff"),
    *(bytearray(b"ab"), array("d", [1.5]), array("l"), array("u", "é🙂"), range(1, 9, 2)),
    *((), [], {}, set(), frozenset(), {1, 2.5}, frozenset([(1, 2)]), holey(), slice(1, None)),
    *(collections.deque([1], 3), collections.OrderedDict(b=1, a=2), collections.Counter("aab")),
    *(collections.defaultdict(list, a=[1]), Pair(1, [2]), Frozen(1, (2,)), re.compile("a+", re.I)),
    *(KeyError("k"), Refusal(1, 2), OSError(2, "gone", "file"), grid()),
]
IDENTICAL = [int, Plain, Plain.Inner, Pair, Colour.RED, math, math.sqrt, len, type(None), re.match]


def check_counter(pair):
    pair[0](2, times=3)
    pair[0]()
    return pair[1]() == 7 and pair[0].__qualname__ == "counter.<locals>.step"


CHECKS = [
    (lambda: Plain(x=1, y=2), lambda v: type(v) is Plain and vars(v) == {"x": 1, "y": 2}),
    (lambda: Plain(**{f"a{n}": n for n in range(150)}), lambda v: sum(vars(v).values()) == 11175),
    (lambda: Plain(x=1, y=2).total, lambda v: v() == 3),
    (lambda: [3, 1].index, lambda v: v(1) == 1),
    (lambda: str.upper, lambda v: v("a") == "A"),
    (lambda: Slotted(1), lambda v: v.a == 1 and v._Slotted__b is v and not hasattr(v, "unset")),
    (Stateful, lambda v: v.state == "packed"),
    (lambda: Refusal("a", "b"), lambda v: (str(v), v.why) == ("a refused", "b")),
    (lambda: UnicodeDecodeError("ascii", b"\xff", 0, 1, "no"), lambda v: v.reason == "no"),
    (lambda: ExceptionGroup("both", [KeyError()]), lambda v: len(v.exceptions) == 1),
    (Reduced, lambda v: v == (3, 1)),
    (stack, lambda v: type(v) is Stack and v[1] is v and v.label == "mine"),
    (cycles, lambda v: v[0][0][0] is v[0] is v[0][1]["again"] and [*v[1]][0].group is v[1]),
    (lambda: nested(300), lambda v: depth_of(v) == 300),
    (counter, check_counter),
    (factorial, lambda v: v(5) == 120),
    (lambda: lambda: SCALE, lambda v: v() == 20),
    (lambda: functools.partial(pow, exp=2), lambda v: v(3) == 9),
    (executed, lambda v: v[0](16) == 12 and v[0].__globals__["g"] is v[1]),
    (lambda: memoryview(array("i", [1, 2, 3]))[::2], lambda v: v == array("i", [1, 3])),
    (lambda: grid()[1], lambda v: v == array("h", [4, 5, 6])),
]

if tile.id == 0:
    for value in SAME + IDENTICAL:
        tile.send(value, 1)
    for make, _ in CHECKS:
        tile.send(make(), 1)
else:
    for value in SAME:
        got = tile.recv(0)
        assert type(got) is type(value) and repr(got) == repr(value), (got, value)
    for value in IDENTICAL:
        assert tile.recv(0) is value, value
    for number, (_, check) in enumerate(CHECKS):
        assert check(tile.recv(0)), number
    print("all arrived")
