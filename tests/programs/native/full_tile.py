# ipupyc-test: no-stress
"""Running out of memory in native calls is an exception that every handler sees."""

import sys

open_calls = 0


class Link:
    def __init__(self, rest):
        self.rest = rest


def extend(holder, turns):
    if turns:
        return extend(holder, turns - 1)
    try:
        holder[0] = Link(holder[0])
    except MemoryError:
        return False
    return True


def descend(holder):
    global open_calls
    open_calls += 1
    try:
        holder[0] = [holder[0], 1, 2, 3, 4, 5, 6, 7]
        return descend(holder) + 1
    finally:
        open_calls -= 1


sys.setrecursionlimit(100_000)
for _ in range(2):
    holder = [None]
    while extend(holder, 3):
        pass
    holder[0] = None
    try:
        descend(holder)
    except MemoryError:
        holder[0] = None
    print(open_calls)
