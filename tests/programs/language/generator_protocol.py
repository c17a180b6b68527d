"""Generators honour send, throw, close, return values and delegation."""


def adder():
    total = 0
    try:
        while True:
            try:
                step = yield total
            except KeyError:
                step = -total
            if step is None:
                return total
            total += step
    finally:
        print("adder done", total)


def outer():
    try:
        yield ("result", (yield from adder()))
    finally:
        print("outer done")


def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


g = outer()
print(next(g), g.send(4), g.throw(KeyError("k")), g.send(6), next(g), next(g, "empty"), list(g))
g = outer()
print(next(g), g.send(3), g.close(), g.close())
s, selfish = stubborn(), (next(selfish) for _ in "a")
next(s)
for check in (
    s.close,
    lambda: adder().send(1),
    lambda: adder().throw(KeyError()),
    lambda: next(g),
    lambda: list(next(iter([])) for _ in "a"),
    lambda: next(selfish),
):
    try:
        print(check())
    except Exception as e:
        print(type(e).__name__)


class Thrown:
    def __iter__(self):
        return self

    def __next__(self):
        return 1

    def throw(self, *given):
        return given


def relay(levels):
    yield from relay(levels - 1) if levels else Thrown()


relayed = relay(2)
next(relayed)
print(relayed.throw(ValueError), relayed.throw(ValueError, "why"), relayed.throw(KeyError(1)))
