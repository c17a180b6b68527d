"""Whatever a container's method or an iterator's constructor is given, it does as CPython does."""

# ipupyc-test: no-stress

import bisect
import heapq
import itertools
import operator
from collections import Counter, OrderedDict, defaultdict, deque

SUBJECTS = [
    lambda: [3, 1, 2],
    lambda: (3, 1, 2),
    lambda: {3: 0, 1: 2},
    lambda: {3: 0, 1: 2}.keys(),
    lambda: {3: 0, 1: 2}.items(),
    lambda: set([3, 1, 2]),
    lambda: frozenset([3, 1, 2]),
    lambda: range(1, 9, 2),
    lambda: deque([3, 1, 2], 4),
    lambda: defaultdict(int, {3: 0, 1: 2}),
    lambda: OrderedDict({3: 0, 1: 2}),
    lambda: Counter({3: 4, 1: 2}),
]
OTHERS = [None, True, -1, 2, 2**70, 1.5, "", slice(1, None), ((1, 2),), abs]
ARGUMENTS = SUBJECTS + [lambda other=other: other for other in OTHERS]
OPERATORS = "lt le eq ne gt ge contains getitem or_ ior and_ iand sub isub xor ixor"
FUNCTIONS = [
    *(list, tuple, dict, set, frozenset, range, slice, deque, defaultdict, OrderedDict, Counter),
    *(sum, min, max, any, all, sorted, reversed, enumerate, zip, map, filter, len, next),
    *(
        heapq.heappush,
        heapq.heappop,
        heapq.heapify,
        heapq.heapreplace,
        bisect.bisect_left,
        bisect.insort_right,
    ),
    *(getattr(itertools, name) for name in dir(itertools) if name[0] != "_" and name != "tee"),
]


def outcome(action, makers):
    try:
        result = action(*[make() for make in makers])
        if hasattr(result, "__next__"):
            result = [type(item).__name__ for item in itertools.islice(result, 5)]
        return repr(result)
    except Exception as error:
        return type(error).__name__


def rows(name, action):
    print(name, outcome(action, []))
    for first in ARGUMENTS:
        alone = outcome(action, [first])
        print(
            name,
            first(),
            alone,
            *[outcome(action, [first, other]) for other in ARGUMENTS],
            sep=" | ",
        )


for subject in SUBJECTS:

    def call_method(*arguments):
        receiver = subject()
        result = getattr(receiver, name)(*arguments)
        return result if hasattr(result, "__next__") else (result, receiver)

    for name in dir(subject()):
        # Where `add` puts None or a str depends on hashes that CPython changes from run to run.
        if name[0] != "_" and name != "add" and callable(getattr(subject(), name)):
            rows(f"{type(subject()).__name__}.{name}", call_method)
for function in FUNCTIONS + [getattr(operator, name) for name in OPERATORS.split()]:
    rows(function.__name__, function)
