"""Named tuples."""

from collections import namedtuple


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


Point = namedtuple("Point", "x, y z", defaults=[0])
point = Point(1, y=2)
print(
    point, point.x, point._asdict(), point._replace(z=5), Point._make("abc"), Point, Point.__doc__
)
print(Point._fields, Point._field_defaults, Point.__mro__, Point.y.__doc__, point == (1, 2, 0))
attempt(Point)
attempt(Point, 1)
attempt(Point, 1, 2, 3, 4)
attempt(Point, 1, 2, x=1)
attempt(Point, 1, 2, w=1)
attempt(namedtuple("Triple", "a b c"))
attempt(Point._make, [1])
attempt(point._replace, w=1)
attempt(setattr, point, "x", 1)
attempt(setattr, point, "w", 1)
for name, fields in ("class", ""), ("A", "1x"), ("A", "_x"), ("A", "x x"), ("A", ["def"]):
    attempt(namedtuple, name, fields)
print(namedtuple("A", "x def x _y", rename=True)._fields, namedtuple("Empty", [])())
Point.__new__.__defaults__ = (7, 8, 9)
print(Point(), Point(1, 2, 3))


class Vector(Point):
    __slots__ = ()

    def length(self):
        return abs(self.x) + abs(self.y)


match Vector(3, -4):
    case Point(x, y, z=0) | Point(x, y) as whole:
        print(x, y, whole, whole.length())
