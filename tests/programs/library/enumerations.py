# ipupyc-test: no-stress
from enum import Enum, Flag, IntEnum, IntFlag, StrEnum, auto, unique


@unique
class Colour(Enum):
    RED = auto()
    GREEN = auto()

    def shout(self):
        return self.name + "!"


class Level(IntEnum):
    LOW = 1
    HIGH = 5
    TOP = 5


class Access(Flag):
    READ = auto()
    WRITE = auto()


class Mode(StrEnum):
    FAST = auto()


class Planet(Enum):
    EARTH = (6.0, 6.4)

    def __init__(self, mass, radius):
        self.mass = mass


Bits = IntFlag("Bits", "A B C")
print(list(Colour), Colour(2), Colour["RED"].shout(), Colour.RED.value, {Colour.RED: 1})
print(Level.TOP, repr(Level.TOP), Level.LOW + 1, f"{Level.HIGH:03}", list(Level.__members__))
print(Access.READ | Access.WRITE, ~Access.READ, Access.READ in Access(3), repr(Bits(5) | 8))
print(Mode.FAST, Mode("fast") is Mode.FAST, Planet.EARTH.mass)
match Colour.GREEN:
    case Colour.GREEN:
        print("matched")
try:
    Colour(7)
except ValueError as error:
    print(error)
