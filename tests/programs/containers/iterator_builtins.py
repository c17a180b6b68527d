"""The builtins that make, step and sum up iterators."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


class Squares:
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return [0, 1, 4][index]


def finishing():
    return "result"
    yield


print(list(iter(iter([1, 2, 3]).__next__, 3)), list(iter(Squares())), list(reversed(Squares())))
attempt(iter, 1)
attempt(iter, 1, 2)
attempt(next, [])
attempt(next, [], 0)
attempt(next, finishing())
attempt(reversed, {1})
print(
    next(iter(()), "default"),
    list(enumerate("ab", 2**48 - 1)),
    list(enumerate(iterable="a", start=True)),
)
attempt(enumerate, "a", 1.0)
print(list(zip()), list(zip("abc", range(2))), list(map(pow, [2, 3], [3, 2, 1])))
for rows in ("ab", "a"), ("a", "ab"), ("a", "b", ""), ("a", "b", "cd"), ("a", "b"):
    attempt(list, zip(*rows, strict=True))
attempt(map, str)
print(list(filter(None, [0, 1, "", "a"])), list(filter(str.isdigit, "a1")))
print(list(map(next, [iter("a"), iter(""), iter("b")])))

print(sum([]), sum([1, 2.5]), sum([True, True]), sum([2**48 - 1] * 3), sum([[1], [2]], start=[]))
print(sum([0.1] * 10), sum([-0.0], -0.0), sum(n for n in range(5)))
for start in "", b"", bytearray(), None:
    attempt(sum, [1], start)
print(
    min(1, 1.0), max(1.0, 1), min("ab", "c", key=len), max([], default=None), max("abc", key=None)
)
attempt(min)
attempt(min, 1)
attempt(max, [])
attempt(max, 1, 2, default=0)
attempt(max, 1, "a")
print(any([]), all([]), any([0, "a"]), all(iter([1, 0])), len({1: 2}))
attempt(len, 1)


class Numbered(enumerate):
    def __next__(self):
        return "%d. %s" % super().__next__()


print(list(Numbered("ab", 1)))
