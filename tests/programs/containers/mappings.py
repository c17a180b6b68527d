"""defaultdict, OrderedDict and Counter."""

from collections import Counter, OrderedDict, defaultdict


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


groups = defaultdict(list, a=[0])
groups["b"].append(1)
print(groups, groups.get("c"), groups.copy(), groups | {1: 2}, {1: 2} | groups, dict(groups))
groups.default_factory = None
attempt(groups.__getitem__, "c")
attempt(defaultdict, 1)

order = OrderedDict.fromkeys("abcd", 0)
order.move_to_end("b")
order.move_to_end("d", last=False)
order.label = "kept"
print(order, order.keys(), order.values(), order.items(), list(reversed(order)), vars(order))
print(
    order.popitem(),
    order.popitem(last=False),
    order.setdefault("e", 1),
    order.copy(),
    OrderedDict(),
)
swapped = OrderedDict(reversed(order.items()))
print(order == swapped, order != swapped, order == dict(swapped), order | {1: 2}, {1: 2} | order)
attempt(order.move_to_end, "z")
attempt(OrderedDict().popitem)
attempt(lambda: [order.move_to_end(key) for key in order])
order["self"] = order
print(order)


class Recent(OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.move_to_end(key)


print(Recent([(1, 1), (2, 2), (1, 3)]))

letters, others = Counter("abracadabra"), Counter(a=1, b=5, z=-2)
print(
    letters,
    letters["q"],
    letters.most_common(2),
    letters.most_common(0),
    letters.total(),
    Counter(),
)
print(letters + others, letters - others, letters | others, letters & others, +others, -others)
print(sorted(others.elements()), letters <= letters, letters > +others, Counter(a=0) == Counter())
letters.update("aa", b=2)
letters.subtract({"r": 5})
letters.subtract("c")
del letters["absent"]
print(letters, letters.copy())
for change in Counter.__iadd__, Counter.__isub__, Counter.__ior__, Counter.__iand__:
    print(change(letters.copy(), others))
attempt(Counter.fromkeys, "a")
attempt(lambda: letters + {})
