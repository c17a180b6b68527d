"""Calls that have no frames get them back, in the middle of any instruction."""

import sys

from _unseen import hidden, lines_of


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


def descend(items, depth):
    items[depth] += 1
    if depth == 0:
        return 10 // items[1]
    below = descend(items, depth - 1)
    items[depth] += below
    return below + 1


def guarded(items, depth):
    try:
        if depth:
            return guarded(items, depth - 1) + 1
        return items[7]
    except IndexError:
        return -100 * depth - 1000


def forever(n):
    return forever(n + 1) + 1


def note(log, value, scale=2, *, shift=0):
    log.append(value)
    return value * scale + shift


def inlined(log, count):
    total = 1
    for index in range(count):
        total += note(log, total, shift=index) + note(log, index, 3, shift=1)
    return total


print([factorial(n) for n in (5, 20, 21, 30)], hidden(factorial)(4.0))
print(is_even(100), is_odd(77), hidden(is_even)(6.0))
for start in 0, -1:
    cells = [start] * 6
    try:
        print(descend(cells, 5))
    except ZeroDivisionError as error:
        print(lines_of(error))
    print(cells)
print(guarded([0] * 8, 4), guarded([0], 4))
sys.setrecursionlimit(60)
try:
    forever(0)
except RecursionError as error:
    print(len(lines_of(error)[1]))
sys.setrecursionlimit(1000)
log = []
print(inlined(log, 60), len(log), log[-4:])
note.__defaults__ = (0.5,)
print(inlined([], 5))


def forgets(turns, value):
    global forgotten
    if turns == 0:
        return 0
    forgets(turns - 1, value)
    if turns == 5:
        del value
    forgotten += 1
    return value


forgotten = 0
try:
    print(forgets(5, 1))
except UnboundLocalError:
    print("forgotten", forgotten)
