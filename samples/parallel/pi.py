"""Monte Carlo pi: every tile throws darts at a square, and one reduction counts the hits.

ipupyc run samples/parallel/pi.py
"""

import random

import tile

DARTS = 2000  # For each tile.


def hits(seed):
    """How many darts land in the quarter circle."""
    uniform = random.Random(seed).random
    return sum(uniform() ** 2 + uniform() ** 2 < 1 for _ in range(DARTS))


total = tile.reduce(hits(seed=tile.id))
if tile.id == 0:
    darts = DARTS * tile.count
    print(f"pi is about {4 * total / darts:.5f}: {total:,} hits from {darts:,} darts")
