"""Dicts and their views."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


class Pairs:
    def keys(self):
        return "xy"

    def __getitem__(self, key):
        return key * 2


print(dict(), dict(a=1), dict([(1, 2), "ab"], c=3), dict(Pairs()), dict.fromkeys("ab"))
for source in 1, [1], [(1, 2, 3)], [((), 1), ([], 2)]:
    attempt(dict, source)
attempt(dict, {}, {})
table = {1: "a", "b": 2, (3,): None}
print(table.get(1.0), table.get(9), table.get(9, 0), table.setdefault(1), table.setdefault(4, 5))
print(table.pop("b"), table.pop("b", None), table.popitem(), table, list(reversed(table)))
attempt(table.pop, (1, 2))
attempt(table.__delitem__, 7)
attempt({}.popitem)
attempt(lambda: table | [(1, 2)])
attempt(lambda: table < table)
table |= [(8, 9)]
print(table | {1: 0}, {1: 0} | table, table == table.copy(), table != {}, {1: 1} == {1.0: True})
table["self"] = table
table["view"] = table.values()
print(table)

small = {1: 2, 3: 4}
keys, values, items = small.keys(), small.values(), small.items()
small[5] = 6
print(keys, values, items, len(items), keys.mapping[1], [list(reversed(v)) for v in (keys, items)])
print(1 in keys, 2 in values, (1, 2) in items, [1, 2] in items, (1, 3) in items)
print(keys & [1, 9], [1, 9] | keys, keys - {1}, [1, 9] - keys, keys ^ [1, 9], {1, 9} & keys)
print(items & {(1, 2)}, items ^ {1: 2, 3: 0}.items(), {1: []}.items() ^ {1: []}.items())
print(keys == {1, 3, 5}, {1} < keys, keys >= keys, keys != {1}, keys == [1, 3, 5], values == values)
print(keys.isdisjoint([2]), items.isdisjoint(items), {1: []}.items() == {1: []}.items())
attempt(hash, keys)

walker = iter(small)
next(walker)
del small[1]
small[7] = 8
attempt(list, walker)
walker = iter(small)
small.clear()
attempt(next, walker)
small.update({1: 1, 2: 2, 3: 3})
attempt(next, walker)


class Squares(dict):
    def __missing__(self, key):
        return key * key

    def __setitem__(self, key, value):
        super().__setitem__(key, [value])


squares = Squares.fromkeys([1], 0)
print(squares, squares[3], squares.get(3), type(squares).__name__, type(squares.copy()))

queue = dict.fromkeys(range(5))
for number in range(5, 60):
    del queue[next(iter(queue))]
    queue[number] = None
print(list(queue))
