"""Monte Carlo pi: every tile throws darts at a square, and one reduction counts the hits.

ipupyc run samples/small_cores/pi.py --target riscv32 --tiles 16 --tile-memory 32K
"""

import tile

DARTS = 2000  # For each tile.
MODULUS = 2147483647

state = 12345 + 7919 * tile.id


def uniform():
    """A number between 0 and 1, from Park and Miller's generator."""
    global state
    state = state * 16807 % MODULUS
    return state / MODULUS


hits = 0
for _ in range(DARTS):
    x = uniform()
    y = uniform()
    if x * x + y * y < 1.0:
        hits += 1

total = tile.reduce(hits)
if tile.id == 0:
    print("pi is about", 4 * total / (DARTS * tile.count))
