# ruff: noqa: I001
import copy
from dataclasses import KW_ONLY, InitVar, asdict, astuple, dataclass, field, fields, replace
from dataclasses import is_dataclass, make_dataclass
from typing import ClassVar


def attempt(function, *arguments, **keywords):
    try:
        print(function(*arguments, **keywords))
    except (TypeError, ValueError, AttributeError) as error:
        print(type(error).__name__, error)


@dataclass(order=True, frozen=True)
class Point:
    x: int
    y: int = 0


@dataclass
class Path:
    made: ClassVar[int] = 0
    other: "ClassVar[str]" = ""
    name: str
    scale: InitVar[int] = 1
    points: list = field(default_factory=list, compare=False)
    size: int = field(init=False, repr=False)
    _: KW_ONLY
    closed: bool

    def __post_init__(self, scale):
        Path.made += 1
        self.size = scale * len(self.points)


@dataclass(frozen=True, slots=True)
class Raised(Point):
    z: float = field(default=1.5, metadata={"unit": "m"})


path = Path("p", 3, [Point(1), Raised(1, z=2.0)], closed=True)
print(path, path.size, Path.made, path == Path(name="p", closed=True), Path.__hash__)
print(asdict(path), astuple(path), replace(Point(1, 2), y=5), copy.deepcopy(path), sep="\n")
print(
    sorted([Point(2), Point(1, 3), Point(1, 2)]), len({Point(1), Point(1, 0)}), Point(1) == (1, 0)
)
print([each.name for each in fields(Path)], dict(fields(Raised)[2].metadata), Path.__match_args__)
print(Point.__doc__, Raised.__slots__, is_dataclass(path), is_dataclass(int))
path.points = [path]
print(path)
match Raised(1, 2):
    case Point(1, y):
        print(y)

attempt(Point)
attempt(Point, 1, 2, 3)
attempt(Point, 1, x=2)
attempt(Point, 1, w=2)
attempt(Path, "p")
attempt(setattr, Point(1), "x", 2)
attempt(delattr, Point(1), "other")
attempt(replace, path, size=1)
attempt(make_dataclass("Made", ["a", "b", ("c", int)]))
attempt(make_dataclass, "Late", [("a", int, 1), "b"])
attempt(make_dataclass, "Shared", [("a", list, [])])
attempt(make_dataclass, "Thawed", [], bases=(Point,))
