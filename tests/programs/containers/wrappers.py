"""ChainMap, the User classes and the abstract base classes."""

# ipupyc-test: no-stress

from collections import ChainMap, UserDict, UserList, UserString, abc, deque


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


scopes = ChainMap({"a": 1}, {"a": 2, "b": 3}).new_child(c=4)
scopes["b"] = 5
print(scopes, list(scopes.items()), len(scopes), scopes.parents, scopes.get("z"), scopes | {1: 2})
attempt(scopes.pop, "a")
attempt(scopes.__delitem__, "a")
attempt(scopes.__getitem__, "z")


class Lower(UserDict):
    def __setitem__(self, key, value):
        self.data[key.lower()] = value

    def __missing__(self, key):
        return "?"


table = Lower({"A": 1}, B=2)
print(table, table["z"], table.copy(), table | {"C": 3}, table == {"a": 1, "b": 2}, table.pop("a"))

items = UserList([3, 1]) + (2,)
items.sort(reverse=True)
items += [0]
print(
    items,
    type(items[:1]),
    [9] + items,
    items * 2,
    items < [4],
    items.pop(),
    list(items),
    1 in items,
)

words = UserString("a b")
print(
    repr(words.upper()), type(words.upper()), words.split(), words + 1, "x" + words, words[0] == "a"
)
print(words.replace(UserString("a"), "c"), int(UserString(12)), words * 2, "b" in words, len(words))

names = "Hashable Iterator Reversible MutableSequence Sequence Set MutableMapping KeysView".split()
for sample in [], (), {}, set(), frozenset(), range(1), deque(), {}.keys(), iter([]), table, "":
    print([name for name in names if isinstance(sample, getattr(abc, name))])
