"""Method lookup and super() follow the linearised order of the instance's own class."""


class Shape:
    sides = 0

    def __init__(self, **rest):
        self.trail = ["Shape", rest]

    def describe(self):
        return ["shape"]

    @classmethod
    def make(cls):
        return cls.__name__


class Filled(Shape):
    def __init__(self, colour="red", **rest):
        super().__init__(**rest)
        self.trail.append(colour)

    def describe(self):
        return ["filled"] + [w.upper() for w in super().describe()]


class Square(Shape):
    sides = 4

    def __init__(self, size=1, **rest):
        super().__init__(**rest)
        self.trail.append(size)

    def describe(self):
        return ["square"] + super().describe()

    @classmethod
    def make(cls):
        return "via Square " + super().make()


class Loud:
    def describe(self):
        return super().describe() + ["!"]


class Tile(Loud, Filled, Square):
    pass


t = Tile(size=3, colour="blue", extra=0)
print([c.__name__ for c in Tile.__mro__], t.trail, t.sides, t.describe(), Tile.make())
print(super(Filled, t).describe(), Filled().describe(), isinstance(t, (int, Square)))
Square.describe = lambda self: ["patched"]
print(t.describe())
try:

    class Impossible(Shape, Square):
        pass
except Exception as e:
    print(type(e).__name__)
