"""Mirrored balls on a chequered floor. This is ordinary Python, which the vertex imports."""

from math import floor, sqrt

MOST_BOUNCES = 5
MOST_SPLITS = 2
CLEARANCE = 1e-6


class Vector:
    """A point, a direction or a colour."""

    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, scale):
        return Vector(self.x * scale, self.y * scale, self.z * scale)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1 / sqrt(self.dot(self)))


class Ball:
    def __init__(self, centre, radius, colour, shine):
        self.centre, self.radius, self.colour, self.shine = centre, radius, colour, shine

    def distance(self, origin, direction):
        offset = self.centre - origin
        along = offset.dot(direction)
        inside = self.radius * self.radius - offset.dot(offset) + along * along
        return along - sqrt(inside) if inside > 0 else -1

    def surface(self, point):
        return (point - self.centre).unit(), self.colour


class Floor:
    shine = 0.2

    def distance(self, origin, direction):
        return -origin.y / direction.y if direction.y < 0 else -1

    def surface(self, point):
        is_light = (floor(point.x / 1.5) + floor(point.z / 1.5)) % 2
        return Vector(0, 1, 0), Vector(0.9, 0.9, 0.85) if is_light else Vector(0.1, 0.12, 0.16)


EYE = Vector(0, 1.5, -4)
SUN = Vector(-0.6, 0.7, -0.5).unit()
THINGS = [
    Floor(),
    Ball(Vector(0.1, 1.3, 1.6), 1.3, Vector(0.9, 0.08, 0.05), 0.25),
    Ball(Vector(-1.7, 0.7, 0), 0.7, Vector(0.05, 0.3, 0.95), 0.25),
    Ball(Vector(1.6, 0.6, -0.3), 0.6, Vector(1, 0.7, 0.05), 0.35),
]


class Camera:
    def __init__(self, width, height):
        self.width, self.height = width, height
        self.rays = 0

    def pixel(self, column, row):
        colour = self.patch(column, row, 1, MOST_SPLITS)
        return [int(255 * sqrt(min(level, 1))) for level in (colour.x, colour.y, colour.z)]

    def patch(self, left, top, size, splits):
        """The mean colour of a square. One with an edge in it is split and looked at again."""
        half = size / 2
        quarters = [(left + x, top + y) for y in (0, half) for x in (0, half)]
        colours = [self.look(x + half / 2, y + half / 2) for x, y in quarters]
        differences = (colour - colours[0] for colour in colours)
        if splits > 1 and any(each.dot(each) > 0.02 for each in differences):
            colours = [self.patch(x, y, half, splits - 1) for x, y in quarters]
        return sum(colours, Vector(0, 0, 0)) * 0.25

    def look(self, x, y):
        towards = Vector(x - self.width / 2, self.height * 0.4 - y, self.width * 0.75)
        return self.trace(EYE, towards.unit(), MOST_BOUNCES)

    def trace(self, origin, direction, bounces):
        thing, distance = self.first_hit(origin, direction)
        if thing is None:
            return Vector(0.75, 0.85, 1) - Vector(1.4, 1.1, 0.4) * min(abs(direction.y), 0.5)
        point = origin + direction * distance
        normal, colour = thing.surface(point)
        mirrored = direction - normal * (2 * direction.dot(normal))
        colour *= 0.15 + 0.85 * self.sunlight(point, normal)
        if bounces == 0:
            return colour
        return colour * (1 - thing.shine) + self.trace(point, mirrored, bounces - 1) * thing.shine

    def sunlight(self, point, normal):
        facing = normal.dot(SUN)
        return facing if facing > 0 and self.first_hit(point, SUN)[0] is None else 0

    def first_hit(self, origin, direction):
        self.rays += 1
        nearest, least = None, 1e3
        for thing in THINGS:
            distance = thing.distance(origin, direction)
            if CLEARANCE < distance < least:
                nearest, least = thing, distance
        return nearest, least
