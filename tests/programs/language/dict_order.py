"""Dicts keep insertion order through updates, deletions, growth, copies and keyword calls."""

d = {"pear": 1, 40: 2, "fig": 3, -7: 4, (1, 2): 5, None: 6}
d[40] = "again"
del d["pear"]
d["pear"] = "last"
print(d, list(reversed(d)))
print(d.popitem(), d.pop("fig"), d.setdefault("new", []), d.setdefault(40, 0), d)
print({"b": 1, "a": 2} | {"c": 3, "b": 4}, {**{"z": 0, "y": 1}, "x": 2, "z": 3})
print({1: "int", 1.0: "float", True: "bool"}, dict.fromkeys("mississippi"))
print({"p": 1, "q": 2} == {"q": 2, "p": 1}, (lambda **kw: list(kw))(zeta=1, alpha=2, mid=3))
keys = d.keys()
d["late"] = 0
print(keys, d.copy().items())
table = {}
for i in range(3000):
    table[i * 7919 % 1009] = i
    if len(table) > 40:
        del table[next(iter(table))]
print(list(table.items())[:6], list(table)[-6:], len(table))


class Record:
    def __init__(self):
        self.third, self.first, self.second = 3, 1, 2


print(vars(Record()))
