"""Shallow and deep copies of built-in and user-defined objects."""

from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from copy import copy, deepcopy
from itertools import count, cycle, islice, repeat


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


Pair = namedtuple("Pair", "left right")
inner = [1]
for original in (
    *(1, "a", None, len, int, range(3), 2**70, 1j, b"a", bytearray(b"a"), slice(inner), (1, 2)),
    *([inner], (inner,), {1: inner}, {1}, frozenset([1]), Pair(inner, 2), deque([inner], 3)),
    *(OrderedDict(a=inner), defaultdict(list, a=inner), Counter("aab"), KeyError(inner)),
):
    shallow, deep = copy(original), deepcopy(original)
    inner.append(2)
    print(repr(shallow), repr(deep), shallow is original, deep is original)
    inner.pop()

loop = [inner, inner]
loop.append((loop,))
twin = deepcopy(loop)
print(twin[0] is twin[1], twin[0] is inner, twin[2][0] is twin)

for base, content in (
    (int, 5),
    (float, 1.5),
    (complex, 1j),
    (str, "a"),
    (bytes, b"a"),
    (tuple, [1]),
    (list, [1]),
    (dict, {1: 2}),
    (set, [1]),
    (bytearray, b"a"),
):
    original = type("Derived", (base,), {})(content)
    original.note = inner
    twin = deepcopy(original)
    print(type(twin).__name__, twin == original, twin.note, twin.note is inner)


class Slotted:
    __slots__ = "plain", "__hidden", "unset"

    def __init__(self):
        self.plain, self.__hidden = inner, 2


class Stateful:
    def __getstate__(self):
        return "state"

    def __setstate__(self, state):
        print("restoring", state)

    def method(self):
        return self


class Custom:
    def __copy__(self):
        return "shallow"

    def __deepcopy__(self, memo):
        return "deep"


class Reduced:
    def __reduce__(self):
        return list, ("ab",), None, iter("c")


print(deepcopy(Slotted()).__getstate__(), copy(Slotted()).plain is inner, type(copy(object())))
stateful = Stateful()
print(
    deepcopy(stateful.method)() is stateful, copy(Custom()), deepcopy([Custom()]), copy(Reduced())
)
attempt(copy, (n for n in ()))
print(Custom().__reduce__()[1:], stateful.__reduce_ex__(0)[1:], stateful.__reduce_ex__(2)[1:])

for iterator in (
    *(iter([1, 2, 3]), iter((1, 2, 3)), iter(range(9, 0, -3)), enumerate([5, 6]), count(True)),
    *(zip([1, 2], [3, 4]), map(abs, [1, -2]), filter(None, [1, 0, 2]), repeat(1, 2), cycle([1, 2])),
):
    next(iterator)
    print(list(islice(deepcopy(iterator), 4)), list(islice(iterator, 4)))
