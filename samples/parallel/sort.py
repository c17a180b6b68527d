"""Sample sort: afterwards each tile's numbers are in order, and none is above the next tile's.

ipupyc run samples/parallel/sort.py --tiles 64
"""

import random
from bisect import bisect_left
from itertools import chain, pairwise

import tile

NUMBERS = 1000  # For each tile.
SAMPLES = 8

generator = random.Random(tile.id)
mine = [generator.randrange(10**9) for _ in range(NUMBERS)]

# Tile 0 looks at a few numbers from each tile, and chooses where one tile's share will end.
samples = tile.gather(mine[:SAMPLES])
splitters = tile.bcast(sorted(chain(*samples))[SAMPLES::SAMPLES] if tile.id == 0 else None)

mine.sort()
cuts = [0, *(bisect_left(mine, splitter) for splitter in splitters), NUMBERS]
mine = sorted(chain(*tile.exchange(mine[start:end] for start, end in pairwise(cuts))))

# A checksum that weighs every number by its place in the whole.
start = sum(tile.allgather(len(mine))[: tile.id])
checksum = tile.reduce(sum(place * number for place, number in enumerate(mine, start)))
if tile.id == 0:
    print(f"sorted {NUMBERS * tile.count:,} numbers; the least is {mine[0]}, checksum {checksum}")
