"""A pipeline that finds primes. Numbers flow from each tile to the next.

Tile 0 counts. Every other tile keeps the first number that reaches it, which is a prime, and passes
on only what that does not divide. A tile that gets ahead is made to wait, so nothing piles up.

ipupyc run samples/parallel/pipeline.py
"""

from itertools import count, islice

import tile

BATCH = 100


def incoming():
    """The numbers from the stage before, which ends them with an empty batch."""
    while batch := tile.recv(tile.id - 1):
        yield from batch


def pass_on(numbers):
    while batch := list(islice(numbers, BATCH)):
        if tile.id + 1 < tile.count:
            tile.send(batch, tile.id + 1)
    if tile.id + 1 < tile.count:
        tile.send([], tile.id + 1)


if tile.id == 0:
    prime = None
    pass_on(islice(count(2), tile.count * tile.count.bit_length()))  # Enough for every stage.
else:
    numbers = incoming()
    prime = next(numbers)
    pass_on(number for number in numbers if number % prime)

primes = tile.gather(prime)
if tile.id == 0:
    print(f"{len(primes) - 1:,} primes, which end with {primes[1:][-3:]}")
