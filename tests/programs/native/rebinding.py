"""Globals, builtins, attributes and classes may change under a running loop."""

import builtins
import math
import sys

from _unseen import hidden

main, STEP = hidden(sys.modules[__name__]), 3


class Counter:
    unit = 1

    def __init__(self, start):
        self.count = start

    def bump(self):
        self.count += self.unit
        return self.count

    @property
    def double(self):
        return self.count * 2


class Slow(Counter):
    def bump(self):
        return super().bump() - 1


def weight(n):
    return n + STEP


def peek():
    return total


CHANGES = hidden(
    {
        3: lambda: setattr(main, "STEP", 2.5),
        6: lambda: setattr(main, "weight", lambda n: -n),
        9: lambda: setattr(builtins, "abs", lambda n: 1000),
        12: lambda: setattr(math, "floor", math.ceil),
        15: lambda: setattr(Counter, "unit", 10),
        18: lambda: setattr(counters[0], "unit", 7),
        21: lambda: setattr(Counter, "bump", lambda self: 0),
        24: lambda: setattr(main, "total", 0.25),
        27: lambda: setattr(counters[1], "__class__", Counter),
        30: lambda: setattr(Counter, "double", 5),
        33: lambda: print(peek(), index),
    }
)
counters, total = [Counter(1), Slow(2)], 0
for index in range(40):
    total += weight(index) + abs(-index) + math.floor(index / 2)
    for counter in counters:
        total += counter.bump() + counter.double
    if index in CHANGES:
        CHANGES[index]()
print(total, index, [counter.count for counter in counters])

try:
    for index in range(20):
        latest = index * 2
        if index == 9:
            hidden(delattr)(main, "STEP")
        total += STEP
except NameError as error:
    print(error, index, latest, total)
