def say(value):
    print("evaluated", value)
    return value


def function(a: say(1), /, b: say(2), *c: *[say(3)], d: say(4), **e: say(5)) -> say(6):
    local: say("never") = 7
    declared: int
    try:
        declared
    except UnboundLocalError:
        return local


print(function.__annotations__, function(0, 0, d=0))
function.__annotations__["added"] = 0
print(list(function.__annotations__))
del function.__annotations__
print(function.__annotations__)

count: int = say(1)
bare: say("bare")
(wrapped): say("not stored") = 2
say([0])[say(0)]: say("subscript")
print(__annotations__)


class Point:
    x: float = 0.0
    if x:
        y: float
    __z: "private"


print(Point.__annotations__, list(__annotations__))
