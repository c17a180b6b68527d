"""As someone who comes from ePython would write it."""

# ruff: noqa: F403, F405
from random import random

from parallel import *

DARTS = 100

hits = sum(1 for _ in range(DARTS) if random() ** 2 + random() ** 2 < 1.0)
pi = reduce(4.0 * hits / DARTS, "sum") / numcores()
if coreid() == 0:
    send(pi, 1)
elif coreid() == 1:
    print("pi is about " + str(round(recv(0), 3)))
