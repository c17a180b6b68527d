"""Calling a class: when the instance appears, and what changes the way that it is made."""


class Fussy:
    def __init__(self, size):
        if size < 0:
            raise ValueError(size)
        self.size = size


def keeps_the_old_one():
    made = Fussy(1)
    try:
        made = Fussy(-1)
    except ValueError:
        pass
    return made.size


class Rebinder:
    def __init__(self, inner=None):
        self.inner = inner
        self = None
        self = [str(number) for number in range(50)]


def wraps(cls):
    made = None
    for _ in range(3):
        made = cls(made)
    return [type(made.inner.inner).__name__, cls().inner, cls(inner=4).inner]


print(keeps_the_old_one(), wraps(Rebinder))


class Base:
    def __init__(self):
        self.by = "base"


class Derived(Base):
    pass


def make():
    try:
        return vars(Derived())
    except TypeError as error:
        return error


def yielding(self):
    yield


print(make(), make())
Base.__init__ = lambda self: setattr(self, "by", "lambda")
print(make())
Derived.__init__ = lambda self: 5
print(make())
Derived.__init__ = yielding
print(make())
del Derived.__init__
print(make())
Base.__new__ = lambda cls: Fussy(7)
print(make())


class Tools:
    @staticmethod
    def plain(value):
        return "plain", value

    @classmethod
    def named(cls, value):
        return cls.__name__, value


class MoreTools(Tools):
    pass


def use(owners):
    return [(owner.plain(1), owner.named(2)) for owner in owners for _ in range(2)]


shadowed = Tools()
shadowed.plain = shadowed.named = str
OWNERS = [Tools, MoreTools, Tools(), MoreTools(), shadowed]
print(use(OWNERS))
Tools.plain, MoreTools.named = Tools.__dict__["named"], staticmethod(abs)
print(use(OWNERS))
