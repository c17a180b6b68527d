"""Gauss-Seidel with successive over-relaxation, on a rod whose ends are held at 1 and 10.

Gauss-Seidel uses new values as soon as it has them. Updating the odd cells and then the even ones
lets all tiles do so at once, since a cell's neighbours are of the other kind. This sample uses
ePython's names for the calls.

ipupyc run samples/parallel/gauss_seidel.py --tiles 16
"""

from math import pi, sin, sqrt

from parallel import coreid, numcores, recv, reduce, send

CELLS = 8  # For each core. An even number, so that every core's first cell is of the same kind.
TOLERANCE = 1e-6

me, last = coreid(), numcores() - 1
omega = 2 / (1 + sin(pi / (CELLS * numcores() + 1)))  # The best factor for this problem.
rod = [1.0 if me == 0 else 0.0, *[0.0] * CELLS, 10.0 if me == last else 0.0]


def swap_halos():
    neighbours = [(me - 1, 1, 0)] * (me > 0) + [(me + 1, -2, -1)] * (me < last)
    for core, edge, _ in neighbours:
        send(rod[edge], core)
    for core, _, halo in neighbours:
        rod[halo] = recv(core)


def residual():
    squares = sum((rod[i - 1] - 2 * rod[i] + rod[i + 1]) ** 2 for i in range(1, CELLS + 1))
    return sqrt(reduce(squares, "sum"))


sweeps = 0
while residual() >= TOLERANCE:
    for first in (1, 2):
        for i in range(first, CELLS + 1, 2):
            rod[i] += omega * ((rod[i - 1] + rod[i + 1]) / 2 - rod[i])
        swap_halos()
    sweeps += 1

if me == last:
    print(f"converged after {sweeps} sweeps; the last cell is at {rod[-2]:.5f}")
