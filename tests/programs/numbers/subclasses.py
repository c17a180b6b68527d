"""Subclasses of the numeric types, and the methods that make other objects numbers."""

import math


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


class Count(int):
    pass


class Length(float):
    def __float__(self):
        return 1.0


class Point(complex):
    pass


for value in Count(), Count(-5), Count("f" * 20, 16), Length(2.5), Point(1, 2):
    value.note = "kept"
    print(
        value,
        type(+value),
        value * 2,
        -value,
        bool(value),
        hash(value),
        value == value + 0,
        value.note,
    )
print([1, 2, 3][Count(-1)], Count(0) << 70, Count(7) & 3, float(Length(2.5)), math.sqrt(Length(4)))
print(type(Count.from_bytes(b"a")), type(Length.fromhex("1")), f"{Count(5):03} {Length(2):.1f}")


def having(name, result):
    return type("Thing", (), {name: lambda self, *others: result})()


for name in "__int__", "__index__", "__float__", "__complex__":
    for result in 3, 2.5, 1j:
        for convert in int, float, complex, math.sqrt, hex:
            show(convert, having(name, result))
for name, convert in ("__trunc__", math.trunc), ("__floor__", math.floor), ("__round__", round):
    show(convert, having(name, "mine"))
    show(convert, None)
show(pow, having("__pow__", "mine"), 1, 2)
show(divmod, 1, having("__rdivmod__", "mine"))

for method in int.__add__, int.__lshift__, float.__lt__, complex.__mul__:
    try:
        print(method("text", 1) is NotImplemented)
    except TypeError:
        print(True)
