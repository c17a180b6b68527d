"""Constructors, operators and subscripts of the program's own classes."""

import random

from _unseen import hidden, lines_of


class Vector:
    def __init__(self, x, y=0.0):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __mul__(self, factor):
        if factor == 13:
            return NotImplemented
        return Vector(self.x * factor, self.y * factor)


class Marked(Vector):
    def __radd__(self, other):
        return Vector(-1.0, -1.0)


class Grid:
    __slots__ = ("cells", "width")

    def __init__(self, width):
        self.cells, self.width = [0] * width * width, width

    def __getitem__(self, place):
        row, column = place
        return self.cells[row * self.width + column]

    def __setitem__(self, place, value):
        row, column = place
        self.cells[row * self.width + column] = value
        self.cells[0] += value * value


def drift(steps, count):
    position = Vector(0.0)
    for turn in range(count):
        for step in steps:
            position += step * turn
        position = position + steps[-1]
    return position.x, position.y


def fill(grid, count):
    for row in range(1, count):
        for column in range(grid.width):
            grid[row, column] = grid[row - 1, column] * 1000 + column + 1


def darts(count):
    hits = 0
    for _ in range(count):
        hits += random.random() ** 2 + random.random() ** 2 <= 1
    return hits


print(drift([Vector(1.0, 2.0), Vector(0.5)], 12))
print(hidden(drift)([Vector(1, 2), Marked(0.5)], 12))
try:
    drift([Vector(1.0)], 20)
except TypeError as error:
    print(error, lines_of(error))
grid = Grid(6)
try:
    fill(grid, 7)
except IndexError as error:
    print(lines_of(error))
print(grid.cells[::5])
random.seed(5)
print(darts(300), random.random())
