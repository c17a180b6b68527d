"""Every tool of itertools."""

from itertools import *


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


def show(iterator):
    attempt(lambda: list(islice(iterator, 14)))


print(count(), count(2.5, 2), count(1, 1.0), repeat("a"), repeat(1, -1), chain[int])
for iterator in (
    count(2**48 - 2),
    count(step=-0.5),
    cycle("abc"),
    cycle(""),
    repeat(1, times=2),
    chain("ab", [], range(2)),
    chain.from_iterable(["a", 1]),
    zip_longest("abc", [1], fillvalue="-"),
    zip_longest(),
    islice(count(), 2, 11, 3),
    islice("abc", None),
    filterfalse(None, [0, 1, ""]),
    dropwhile(str.islower, "abCd"),
    takewhile(str.islower, "abCd"),
    starmap(pow, [(2, 3), [3, 2]]),
    compress("abcd", [1, 0, 1]),
    accumulate([1, 2, 3]),
    accumulate([1, 5, 3], max, initial=2),
    pairwise("abc"),
    pairwise("a"),
    product("ab", [1, 2]),
    product("ab", repeat=2),
    product(),
    product("a", ""),
    permutations(range(4), 2),
    permutations("abc"),
    permutations("a", 2),
    permutations("", 0),
    combinations("abcd", 2),
    combinations("ab", 10**12 // 10**6),
    combinations_with_replacement("abc", 2),
    combinations_with_replacement("", 1),
):
    show(iterator)

print([(key, "".join(run)) for key, run in groupby("aAbccC", str.lower)])
print([(key, list(run)) for key, run in list(groupby([1, 1, 2]))])
source = iter(range(10))
print(list(islice(source, 1, 5, 3)), next(source))
first, second = tee(source)
print(next(first), list(second), [list(twin) for twin in tee(first, 2)], tee("a", 0))
for arguments in (-1,), ("a",), (-1, 2), (0, -2), (0, 1, 0):
    attempt(islice, "abc", *arguments)
attempt(count, "a")
attempt(combinations, "a", -1)
attempt(permutations, "a", 1.0)
attempt(product, "a", repeat=-1)
attempt(tee, "a", -1)
