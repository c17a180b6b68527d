"""Master and workers: tile 0 hands out ranges of numbers, and gives more to whoever answers.

The job is to find the number whose Collatz sequence is longest.

ipupyc run samples/parallel/master_workers.py --tiles 16
"""

import sys

import tile

LIMIT, BATCH = 30_000, 250


def steps(number):
    count = 0
    while number != 1:
        number, count = 3 * number + 1 if number % 2 else number // 2, count + 1
    return count


def master():
    batches = (range(start, min(start + BATCH, LIMIT)) for start in range(1, LIMIT, BATCH))
    best, working = (0, 1), tile.count - 1
    while working:
        worker, result = tile.recv()
        best = max(best, result)
        batch = next(batches, None)
        tile.send(batch, worker)
        working -= batch is None
    print(f"below {LIMIT:,}, {best[1]:,} takes the most steps: {best[0]}")


def work():
    result = (0, 1)
    while batch := tile.sendrecv((tile.id, result), 0):
        result = max((steps(number), number) for number in batch)


if tile.count < 2:
    sys.exit("this needs a master and at least one worker")
if tile.id == 0:
    master()
else:
    work()
