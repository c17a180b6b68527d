class Box:
    pass


def parallel():
    a, b = 1, 2
    a, b = b, a
    print(a, b)
    a, b = b, a + b
    print(a, b)
    a, b, c = b, a, a
    print(a, b, c)
    a, a = 7, 8
    print(a)
    a, a = [5, 6]
    items = [0, 1, 2]
    i = 0
    i, items[i] = 2, 9
    print(a, items)
    items[i], i = (7, 1)
    items[i], i = iter((8, 0))
    print(items, i)
    (a, b), c = (c, 0), a
    print(a, b, c)
    a = [1, 2]
    a, b = c = a
    print(a, b, c)
    box = first = Box()
    box.next = box = Box()
    print(first.next is box)


def starred():
    first, *middle, last = range(5)
    *none, only = "x"
    [(a, *b), *c] = "abc", "d"
    () = []
    print(first, middle, last, none, only, a, b, c)
    for values in ([1], [1, 2, 3, 4], 5):
        try:
            first, last = values
        except (ValueError, TypeError) as error:
            print(type(error).__name__, first, last)
        try:
            first, last, only = values
        except (ValueError, TypeError) as error:
            print(type(error).__name__, first, last)


def target_appears_in_value():
    x, y = 1, 0
    x = y or x
    x = [y, *[x], x]
    x = {"old": x, **{"again": x}}
    print(x)
    y = 2
    y = 1 < y < y + 1
    print(y)
    try:
        y = 5 and 1 // 0
    except ZeroDivisionError:
        print(y)
    y = 3
    y = [y * n for n in range(y)]
    print(y)
    y = (lambda z=y: z)()
    print(y)


def augmented():
    n = 7
    n += 300
    n -= 1
    n *= 3
    n //= 2
    n %= 100
    n **= 2
    n <<= 3
    n >>= 1
    n |= 5
    n &= 0xFF
    n ^= True
    n /= 4
    items = alias = [1]
    items += (2, 3)
    items[0] += 10
    items[1:] *= 2
    box = Box()
    box.count = 1
    box.count -= -128
    print(n, alias, box.count)


def deletion():
    box, items, name = Box(), list(range(8)), 1
    box.gone = 1
    del box.gone, items[0], (items[::3], [name])
    print(hasattr(box, "gone"), items)
    try:
        del name
    except UnboundLocalError:
        print("unbound")


parallel()
starred()
target_appears_in_value()
augmented()
deletion()
