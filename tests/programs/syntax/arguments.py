def every(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more


print(every(1, d=4))
print(every(1, 2, 3, 4, 5, d=6, f=7, a=8))
print(every(*[1, 2], *(3, 4), **{"d": 0}, e=1, **{"z": 2}))
print(every(*"ab", c=1, d=2))
print(every(d=1, *range(3)))

for call in (
    lambda: every(1),
    lambda: every(d=1),
    lambda: every(1, 2, 3, c=4, d=5),
    lambda: every(1, d=1, **{"d": 2}),
    lambda: every(1, **{"d": 1}, **{"d": 2}),
    lambda: every(*1),
    lambda: every(1, **[]),
):
    try:
        call()
    except TypeError:
        print("TypeError")


def shared(item, items=[]):
    items.append(item)
    return items


print(shared(1), shared(2), shared(3, []))


class Taker:
    def take(self, *values, **named):
        return values, named

    @staticmethod
    def plain(*values, **named):
        return values, named


def counts(a, b, c, d, e):
    taker = Taker()
    for method in ("take", "plain"):
        print(getattr(taker, method)(a, b, c, d, e), getattr(taker, method)(e, d, c, b, a=a))
    print(taker.take(), taker.take(a), taker.take(a, b, c), taker.take(a, b, c, d))
    print(taker.plain(), taker.plain(a, b, c), taker.plain(a, b, c, d), taker.plain(key=e))


counts(1, 2, 3, 4, 5)
print((lambda *, only=1: only)(), (lambda x, y=2: x + y)(y=5, x=1))
