"""The loop variable keeps its last value, and changing it or the bound does not steer the loop."""


def last(start, stop, step):
    i, turns = "untouched", 0
    for i in range(start, stop, step):
        turns += 1
    return i, turns


def meddle(n):
    total = 0
    for i in range(n):
        total += i
        i += 1000
        n -= 1
        for i in range(i % 3):
            total += i
    return i, n, total


def search(n, wanted):
    for i in range(n):
        square = i * i
        if square == wanted:
            break
    else:
        return "missing", i, square
    return "found", i, square


for args in (
    (0, 5000, 1),
    (1, 9000, 7),
    (5000, -5, -3),
    (9, 9, 1),
    (2**31 - 4000, 2**31 - 1, 3),
    (2**63 - 4000, 2**63 - 1, 3),
    (2**63 - 2000, 2**63 + 2000, 1),
    (-(2**63) + 4000, -(2**63), -7),
):
    print(last(*args))
print(meddle(4000), search(4000, 3210**2), search(4000, 7))
for check in (lambda: search(0, 0), lambda: last(0, 5000, 0), lambda: last(0, 5000.0, 1)):
    try:
        print(check())
    except Exception as e:
        print(type(e).__name__)
