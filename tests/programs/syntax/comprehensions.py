x = "global"
print([x for x in range(3)], x)
print({k: v for k, v in zip("abc", range(3)) if v}, sorted({n % 3 for n in range(9)}))
print([(a, b) for a in range(4) if a if a != 2 for b in range(a)])
print([[row * column for column in range(row)] for row in range(4)])


def shadowing(x):
    return [x for x in x], [x for x in [x for x in x]], x


print(shadowing("ab"))


def closures():
    rounds = []
    for start in (0, 10):
        rounds.append([lambda: n for n in range(start, start + 3)])
    print([[function() for function in functions] for functions in rounds])
    print(rounds[0][0].__qualname__)


closures()


def stale():
    for rows in ([1], [2]):
        try:
            print([b for a in rows for b in ([a] if a == 1 else [b])])
        except UnboundLocalError:
            print("unbound")


stale()


def in_class():
    size = "function"

    class Table:
        size = 2
        x = "class"
        cells = [(size, x) for _ in range(size)]
        lazy = list((size, x) for _ in range(size))

    print(Table.cells, Table.lazy, hasattr(Table, "_"))


in_class()


def say(value):
    print("evaluated", value)
    return value


lazy = (say(n) for n in say([1, 2]))
print("made", lazy.__name__)
print(list(lazy), {say("key"): say("value") for _ in [0]})
try:
    (n for n in 5)
except TypeError:
    print("the first iterable is checked at once")
