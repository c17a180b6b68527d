"""Containers behave on a tile as they do in CPython, through generated series of operations."""

import random

import pytest
from examples import draw_examples
from hypothesis import strategies as st
from tiles import run_on_cpython, run_on_tile

EXAMPLES = 200

indexes = st.integers(-12, 12)
bounds = st.none() | indexes | st.sampled_from([-(2**63), 2**31, 2**48, 2**70])
slices = st.builds(slice, bounds, bounds, st.none() | st.integers(-4, 4) | bounds)
rows = st.lists(indexes, max_size=12)
wide_ints = indexes | st.integers(-(2**50), 2**50) | st.integers(-(2**70), 2**70)
members = (
    st.integers(-3, 150)
    | st.integers(0, 9).map(lambda number: number << 40)
    | st.integers(0, 20).map(lambda number: number / 4)
    | st.tuples(st.integers(0, 3), st.integers(0, 3))
)
keys = st.integers(0, 24) | st.sampled_from(["a", "b", (1, 2), 3.0, 2**70])

# For each kind: how `x` starts, the strategies for a, b and c, and the operations on `x`.
SERIES = {
    "list": (
        "[]",
        (indexes, slices, rows),
        "x.append(a); x.extend(c); x.insert(a, 0); x.pop(a); x.remove(a); x[a]; x[b]; "
        "x.reverse(); x.__setitem__(b, c); x.__setitem__(b, x[b][::-1]); x.__delitem__(b); "
        "x.__delitem__(a); x.index(a, *c[:2]); x.count(a); x < c; x >= c; tuple(x)[b]; "
        "hash(tuple(x)); c * a; x.sort()",
    ),
    "deque": (
        "deque(maxlen=45)",
        (indexes, indexes, rows),
        "x.append(a); x.appendleft(a); x.extend(c); x.extendleft(c); x.pop(); x.popleft(); "
        "x.rotate(a); x.insert(a, b); x.__delitem__(a); x.remove(a); x[a]; x.count(a); "
        "x.reverse(); [x.popleft() for _ in range(4 * a)]; x.index(a, b); x * a; "
        "list(reversed(x))",
    ),
    "set": (
        "set()",
        (
            members,
            st.lists(members, max_size=40),
            st.sampled_from(["set", "list", "dict.fromkeys"]),
        ),
        "x.add(a); x.discard(a); x.pop(); x.update(c(b)); x.update(c(b)); "
        "x.difference_update(c(b)); x.symmetric_difference_update(c(b)); "
        "x.intersection_update(c(b + list(x)[::2])); x.copy(); x.union(c(b)); "
        "x.intersection(c(b)); x.difference(c(b)); x.symmetric_difference(c(b)); "
        "hash(frozenset(x)); set(b) - x; x >= set(b[:1]); dict.fromkeys(b).keys() & x",
    ),
    "ordered dict": (
        "OrderedDict()",
        (keys, st.booleans(), st.lists(keys, max_size=8)),
        "x.setdefault(a, b); x.update(dict.fromkeys(c, b)); x.pop(a); x.popitem(b); x.get(a); "
        "x.move_to_end(a, b); [x.move_to_end(key, b) for key in c]; list(reversed(x.items())); "
        "dict(x) | dict.fromkeys(c); x == OrderedDict(reversed(x.items()))",
    ),
    "heap": (
        "[]",
        (indexes, indexes, rows),
        "heappush(x, (a, b)); heappop(x); heapreplace(x, (a, b)); heappushpop(x, (a, b)); "
        "x.extend(zip(c, c)) or heapify(x); bisect_left(sorted(c), a); "
        "bisect_right(sorted(c), a)",
    ),
    "range": (
        "None",
        (st.tuples(wide_ints, wide_ints, wide_ints.filter(bool)), slices, wide_ints),
        "range(*a)[b]; range(*a)[c]; c in range(*a); range(*a).index(c); len(range(*a)); "
        "list(islice(range(*a), 3)); list(islice(reversed(range(*a)), 3)); b.indices(c); "
        "range(*a) == range(*a)[b]",
    ),
    "sort": (
        "None",
        (st.integers(0, 900), st.integers(1, 400), st.integers(1, 2000)),
        "order([n * n * 7919 % 10007 % c for n in range(a)], b % 2); "
        "order([n % b * c % 1000 for n in range(a)], c % 2); "
        "order([(n // b * c % 7, -n // 3) for n in range(a)], c % 2); "
        "order([n + n * c % b / 8 for n in range(a)], c % 2); "
        "order([str(n * c % b) for n in range(a)], c % 2)",
    ),
}

PROGRAM = """
from bisect import bisect_left, bisect_right
from collections import OrderedDict, deque
from heapq import heapify, heappop, heappush, heappushpop, heapreplace
from itertools import islice

def order(keys, reverse):
    places = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
    return hash(tuple(places)), sorted(keys, reverse=reverse) == [keys[n] for n in places]

def steps(numbers, a, b, c):
    for number in numbers:
        try:
            print(number, operations[number](a, b, c), x)
        except (LookupError, ValueError, OverflowError) as error:
            print(number, type(error).__name__, x)

x = {start}
operations = [{operations}]
"""


@pytest.mark.parametrize("kind", SERIES)
def test_series_of_operations(kind):
    start, strategies, listed = SERIES[kind]
    operations = listed.split("; ")
    lambdas = ", ".join(f"lambda a, b, c: {operation}" for operation in operations)
    source = PROGRAM.format(start=start, operations=lambdas)
    choose = random.Random(kind)
    for a, b, c in draw_examples(strategies, EXAMPLES):
        numbers = choose.choices(range(len(operations)), k=3)
        source += f"steps({numbers}, {a!r}, {b!r}, {c})\n"
    assert run_on_tile(source).splitlines() == run_on_cpython(source).splitlines()
