class Point:
    __match_args__ = ("x", "y")
    ORIGIN = "origin"

    def __init__(self, x, y):
        self.x, self.y = x, y


def describe(subject):
    match subject:
        case None | True:
            return "singleton"
        case 0 | -1 | 2.5 | "text" | b"bytes" as literal:
            return "literal", literal
        case Point.ORIGIN:
            return "dotted"
        case []:
            return "empty"
        case [x] | [x, 0]:
            return "one", x
        case [first, [*inner], *rest] if rest:
            return "nested", first, inner, rest
        case (first, *_, last):
            return "ends", first, last
        case {"kind": "a", Point.ORIGIN: where, **rest}:
            return "mapping", where, rest
        case {}:
            return "any mapping"
        case Point(0, y=0):
            return "zero"
        case Point(x, y) if x == y:
            return "diagonal", x
        case Point(z=_):
            return "not reached"
        case int(n) | str(n):
            return "builtin", n
        case _:
            return "other"


for subject in (
    *(None, True, 1, 0, -1, 2.5, "text", b"bytes", "origin", "ab", 1.5),
    *([], (7,), [8, 0], [1, (2, 3), 4], [1, [2]], range(2, 6)),
    *({"kind": "a", "origin": 1, "more": 2}, {"kind": "a"}, Point(0, 0), Point(2, 2), Point(1, 2)),
):
    print(describe(subject))


def binding(x):
    y = "untouched"
    match x:
        case [y, 0]:
            pass
        case [x, _] if x > 5:
            pass
        case [_, _] as whole:
            print(x, y, whole)


binding([1, 2])

for wrong in (Point, len):
    try:
        match Point(1, 2):
            case wrong(_, _, _):
                pass
    except TypeError as error:
        print(error)


def with_match_args(names, base=object):
    members = {"x": 1, "y": 2} | ({} if names is None else {"__match_args__": names})
    cls = type("Made", (base,), members)
    try:
        match cls():
            case cls(first, y=second):
                return first, second
    except TypeError as error:
        return error


for names in ("x",), ("y",), ("absent",), (), ["x"], (1,), None:
    print(with_match_args(names), with_match_args(names, int))


class Keys:
    one = same = "key"


try:
    match {"key": 1, "other": 2}:
        case {Keys.one: _, Keys.same: _}:
            pass
except ValueError as error:
    print(error)
