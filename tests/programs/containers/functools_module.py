"""Partial functions, caches, wrappers, orderings and dispatch."""

import copy
from functools import *


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


def gather(*values, **named):
    "Gives its arguments."
    return values, named


print(reduce(lambda a, b: a * b, range(1, 6)), reduce(max, [], 0))
attempt(reduce, max, [])
attempt(reduce, max, 1)
twice = partial(partial(gather, 1, a=1), 2, b=2)
print(twice(3, a=0), twice.func is gather, twice.args, twice.keywords, partial(int, "7", base=8))
twice.note = "kept"
print(copy.deepcopy(twice)(), copy.copy(twice).note)
attempt(partial, 1)


@wraps(gather)
def wrapper():
    pass


print(wrapper.__name__, wrapper.__doc__, wrapper.__wrapped__ is gather)


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


print(fibonacci(150), fibonacci.cache_info(), fibonacci.__name__, fibonacci.cache_parameters())
for options in {"maxsize": 2}, {"maxsize": 0}, {"typed": True}:
    cached = lru_cache(**options)(gather)
    for value in 1, 2, 1, 3, 1, 2, 2.0, (1,):
        cached(value, 0)
    print(cached(1, a=2), cached(1, 2), cached(1, a=2), cached.cache_info())
    attempt(cached, [])
    cached.cache_clear()
    print(cached.cache_info())
attempt(lru_cache, "a")

print(sorted(["bb", "a", "ccc"], key=cmp_to_key(lambda a, b: len(b) - len(a))))
for known in "__lt__", "__le__", "__gt__", "__ge__":

    @total_ordering
    class Rank:
        def __init__(self, n):
            self.n = n

        def __eq__(self, other):
            return self.n == other.n

        vars()[known] = lambda self, other: getattr(self.n, known)(other.n)

    one = Rank(1)
    print([(one < r, one <= r, one > r, one >= r) for r in map(Rank, range(3))])
attempt(total_ordering, type("Plain", (), {}))


class Circle:
    @cached_property
    def area(self):
        print("working")
        return 3

    @lru_cache
    def scaled(self, by, extra=0):
        return self.area * by + extra

    doubled = partialmethod(scaled, 2)

    @singledispatchmethod
    def fit(self, shape):
        return "anything"

    @fit.register
    def _(self, shape: int):
        return "number"


circle = Circle()
print(circle.doubled(extra=1), Circle.doubled(circle), vars(circle), circle.fit(1), circle.fit(""))


@singledispatch
def describe(thing):
    return "thing"


describe.register(int, lambda thing: "int")
print(describe(True), describe(1.5), describe([]))
describe.register(list | float)(lambda thing: "either")
print(describe(True), describe(1.5), describe([]), len(describe.registry))
attempt(describe)
