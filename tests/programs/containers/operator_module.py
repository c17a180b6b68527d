"""The functions and getters of operator."""

import operator


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


for name in "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift".split():
    print(getattr(operator, name)(13, 3), getattr(operator, f"__i{name.strip('_')}__")(13, 3))
print([getattr(operator, name)(1, 2) for name in "lt le eq ne gt ge is_ is_not".split()])
print([getattr(operator, name)(-2) for name in "neg pos inv invert abs not_ truth index".split()])
items = [1, 2]
print(operator.iadd(items, "a") is items, operator.iconcat(items, [2]), operator.concat("a", "b"))
operator.setitem(items, 0, 9)
operator.delitem(items, 1)
print(operator.getitem(items, -1), operator.contains(items, 9), operator.call(int, "11", base=2))
print(operator.countOf(items, 2), operator.indexOf(items, "a"), operator.length_hint(iter(items)))
print(operator.length_hint(map(str, items), 7))
attempt(operator.matmul, 1, 2)
attempt(operator.concat, 1, 2)
attempt(operator.index, 1.0)
attempt(operator.indexOf, [], 1)
for getter in (
    operator.itemgetter(1),
    operator.itemgetter(0, slice(1, None)),
    operator.itemgetter(5),
    operator.attrgetter("__class__.__name__"),
    operator.attrgetter("__class__", "missing"),
    operator.methodcaller("count", 1),
):
    print(getter)
    attempt(getter, (1, 2))
attempt(operator.attrgetter, 1)


class Folder:
    combine = operator.add


print(Folder().combine(1, 2))
