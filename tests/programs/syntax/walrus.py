def rebinding():
    x = 1
    print(x + (x := 10), x)
    print((x, x := x + 1, x), [x, (x := 0)])
    x += (x := 5)
    print(x)
    items = [0, 1, 2]
    items[(x := 1)] = x
    print(items, x < (x := 3) <= x)
    print(x, [(x := n) for n in range(3)], x)
    call = abs
    print(call((call := -4)), call)


def escaping():
    total = 0
    sums = (total := total + n for n in range(5))
    print(total, list(sums), total)
    print([[last := a * b for a in (1, 2)] for b in (3, 4)], last)
    values = iter([3, 2, 0, 1])
    while value := next(values):
        print(value)
    [(never := n) for n in ()]
    try:
        print(never)
    except UnboundLocalError:
        print("unbound")


def declared():
    global found
    print(any((found := n) > 2 for n in range(9)))


rebinding()
escaping()
declared()
print(found, [top := n for n in "ab"], top, (lambda y: y + (y := 2) + y)(1))
