"""`sum`, `any` and `all` of a generator expression, and closures made in a loop."""

import builtins

from _unseen import hidden, lines_of


def dot(left, right):
    return sum(a * b for a, b in zip(left, right))


def is_prime(n):
    return n > 1 and all(n % d for d in range(2, n) if d * d <= n)


def table(count, scale):
    rows = []
    for i in range(count):
        rows.append(sum(scale**j // (i - 7) for j in range(i) for _ in "ab"))
        rows.append(any(j * j == i for j in range(i)))
    return rows


def noisy(count):
    seen = []
    for i in range(count):
        sum(seen.append(j) or 2**62 for j in range(i))
    return seen


def adders(count):
    made = []
    for i in range(count):
        made.append(lambda n: n + i)
    return [each(1) for each in made]


for _ in range(2):
    print(dot([1.5, 2.5], [2.0, -0.0]), dot([], []), dot([2**40] * 3, [2**22] * 3))
print(hidden(dot)([1, 2], [0.5, 3]), hidden(dot)([True], [True]))
print([n for n in range(60) if is_prime(n)], table(7, 3), table(7, 2**20)[-2])
try:
    table(9, 2)
except ZeroDivisionError as error:
    print(lines_of(error))
print(noisy(5), adders(4))
hidden(setattr)(builtins, "sum", list)
print(dot([1.0, 2.0], [3.0, 4.0]))
