"""Jacobi iteration: Laplace's equation along a rod, whose ends are held at two temperatures.

Each tile owns a few points, and swaps its outermost ones with its neighbours before every sweep.

ipupyc run samples/small_cores/jacobi.py --target riscv32 --tiles 16 --tile-memory 32K
"""

import tile

POINTS = 2  # On each tile. One more at each end is a neighbour's, or else an end of the rod.
LEFT_END, RIGHT_END = 1.0, 10.0
TOLERANCE = 0.01


def swap_halos(rod):
    if tile.id > 0:
        rod[0] = tile.sendrecv(rod[1], tile.id - 1)
    if tile.id < tile.count - 1:
        rod[POINTS + 1] = tile.sendrecv(rod[POINTS], tile.id + 1)


def sweep(old, new):
    """Give every point the mean of its neighbours, and return the sum of the squared changes."""
    change = 0.0
    for i in range(1, POINTS + 1):
        new[i] = (old[i - 1] + old[i + 1]) * 0.5
        difference = new[i] - old[i]
        change = change + difference * difference
    return change


rod = [0.0] * (POINTS + 2)
spare = [0.0] * (POINTS + 2)
if tile.id == 0:
    rod[0] = spare[0] = LEFT_END
if tile.id == tile.count - 1:
    rod[POINTS + 1] = spare[POINTS + 1] = RIGHT_END

sweeps = 0
change = TOLERANCE
while change >= TOLERANCE:
    swap_halos(rod)
    change = tile.allreduce(sweep(rod, spare))
    rod, spare = spare, rod
    sweeps = sweeps + 1

if tile.id == 0:
    print("settled after", sweeps, "sweeps, with a squared change of", change)
