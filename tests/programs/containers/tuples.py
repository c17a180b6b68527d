"""Tuples: operators, identity, subclasses and CPython's hashes."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


row = (1, "a", 2.5, None)
print((), (1,), row, row[::-1], row[1:3], row + row, row * 2, 0 * row, tuple("ab"))
print(row[:] is row, tuple(row) is row, row * 1 is row, row + () is row, tuple([]) is tuple())
print(row.count(1), row.index(None), "a" in row, 3 in row, (1, 2) < (1, 2, 0), (2,) >= (1, 9))
print([hash(each) for each in [(), (0,), (1, 2), (-1, (2, 3)), (2**80, 1.5, True)]])
attempt(row.index, 7)
attempt(row.__getitem__, 4)
attempt(row.__getitem__, "a")
attempt(hash, (1, []))
attempt(lambda: row + [1])
attempt(lambda: (1, "a") < (1, 2))
inner = []
loop = (inner,)
inner.append(loop)
print(loop)


class Pair(tuple):
    def __new__(cls, left, right):
        return super().__new__(cls, (left, right))


class Labelled(tuple):
    def __init__(self, items, label):
        self.label = label


print(Labelled([1], label="a").label)
attempt(tuple, iterable=[])
pair = Pair(1, 2)
pair.note = "kept"
print(pair, pair.note, pair == (1, 2), {(1, 2): "found"}[pair], type(pair[:]), type(pair * 1))
walker = iter(pair)
print(next(walker), walker.__length_hint__(), list(walker), list(reversed(pair)))
