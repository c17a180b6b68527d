def search(rows, wanted):
    for row in rows:
        for item in row:
            if item < 0:
                continue
            if item == wanted:
                break
        else:
            print("not in", row)
            continue
        print("in", row)
        break
    else:
        print("nowhere")


search([[1, -2], [], [3, 4], [3]], 3)
search([[1]], 3)


def countdown(n):
    while n:
        n -= 1
        if n == 5:
            break
        if n % 2:
            continue
        print(n)
    else:
        print("ran out")
    while True:
        n += 1
        if n > 3:
            return n


print(countdown(3), countdown(8))


def targets():
    table = {}
    for table["key"], (first, *rest) in [(1, "ab"), (2, "cde")]:
        print(table, first, rest)
    for first in ():
        pass
    for rest in rest:
        print(first, rest)
    for absent in ():
        pass
    try:
        print(absent)
    except UnboundLocalError:
        print("unbound")


targets()
