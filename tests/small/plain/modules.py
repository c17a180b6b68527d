# ruff: noqa: F401, F403, F405, UP045
import os
import random
import sys
import time
from typing import Optional

import counter
from counter import *


def first(items: list[int], other: Optional[int] = None) -> int:
    return items[0] if other is None else other


def evens(limit):
    n = 0
    while n < limit:
        sent = yield n
        assert sent is None
        n += 2


LIMIT: int = 3
for _ in range(LIMIT):
    bump()
print(counter.count, count, STEP, counter.name(), first([1]), first([1], 2))

numbers = evens(3)
print(next(numbers), next(numbers), next(numbers, "end"), next(numbers, "still"))
print(sum(sum(i * j for j in evens(i)) for i in range(6)), any(n > 2 for n in evens(9)))

before = time.monotonic()
time.sleep(0.01)
print(time.monotonic() - before >= 0.01)

random.seed(7)
print(random.random(), random.uniform(1, 2), random.choice("abc"))
sys.stdout.write(sys.argv[1] + "\n")
if __name__ == "__main__":
    sys.exit(0)
print("not reached")
