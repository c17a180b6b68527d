level = "global"


def counter(count):
    def step(by=1):
        nonlocal count
        count += by
        return count

    return step


step = counter(5)
print(step(), step(10), counter(0)())


def outer(z, a):
    level = "outer"

    def middle():
        def inner():
            return level, a, z

        return inner

    def declares():
        global level, promoted

        def promoted():
            return level

        return promoted

    class Between:
        level = level_seen = "class"
        through = a

        def method(self):
            return level

    class Reads:
        seen = level

    class Writes:
        nonlocal z
        z = "written"

    print(middle()(), declares()(), Between().method(), Between.through, Reads.seen)
    print(middle().__qualname__, promoted.__qualname__, Between.method.__qualname__)
    print(hasattr(Writes, "z"))


outer(1, 2)


def shadowed():
    level = "function"

    class Inner:
        level = level

    return Inner.level


print(shadowed())
del level
try:
    del level
except NameError as error:
    print(type(error).__name__)
