"""Jacobi iteration: heat spreads over a plate whose top edge is hot.

Each tile owns a band of rows, and swaps its outermost ones with its neighbours before every sweep.

ipupyc run samples/parallel/jacobi.py --tiles 16
"""

import arrays
import tile

ROWS, COLUMNS = 2, 16  # Of each tile's band.
TOLERANCE = 0.001


def swap_halos(plate):
    """Rows 0 and -1 are copies of the neighbours' rows, or else the plate's fixed edges."""
    above, below = tile.id - 1, tile.id + 1
    if above >= 0:
        tile.send(plate[1], above)
    if below < tile.count:
        plate[-1] = tile.sendrecv(plate[-2], below)
    if above >= 0:
        plate[0] = tile.recv(above)


def sweep(old, new):
    """Give every cell the mean of its neighbours, and return the largest change."""
    change = 0.0
    for i in range(1, ROWS + 1):
        up, row, down, result = old[i - 1], old[i], old[i + 1], new[i]
        for j in range(1, COLUMNS + 1):
            result[j] = (up[j] + down[j] + row[j - 1] + row[j + 1]) / 4
            change = max(change, abs(result[j] - row[j]))
    return change


plate = arrays.array(ROWS + 2, COLUMNS + 2)
if tile.id == 0:
    plate[0] = [100.0] * (COLUMNS + 2)
spare = plate.copy()

sweeps, change = 0, TOLERANCE
while change >= TOLERANCE:
    swap_halos(plate)
    change = tile.allreduce(sweep(plate, spare), "max")
    plate, spare, sweeps = spare, plate, sweeps + 1

heat = tile.reduce(sum(plate[1:-1].flat))
if tile.id == 0:
    print(f"settled after {sweeps} sweeps, with a total heat of {heat:.3f}")
