def say(value):
    print("evaluated", value)
    return value


def tag(name):
    print("made", name)

    def apply(thing):
        print("applied", name, "to", thing.__name__)
        return thing

    return apply


@tag("outer")
@tag("inner")
def function(a: say("a") = say(1), *, b: say("b") = say(2)) -> say("result"):
    "Its docstring."


@[tag("class")][0]
class Decorated(say(object)):
    say("body")


def local(wrap):
    name = "before"

    @wrap
    @(lambda function: name)
    def name():
        pass

    return name


print(local(str.upper), function.__doc__, local.__doc__, function.__defaults__)
print(function.__kwdefaults__)
