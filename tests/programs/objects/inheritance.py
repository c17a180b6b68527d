import types


def attempt(action, *arguments):
    try:
        print(action(*arguments))
    except Exception as error:
        print(type(error).__name__)


def names(cls):
    return [each.__name__ for each in cls.__mro__]


class Base:
    def who(self):
        return "base"


class Mixin:
    def who(self):
        return "mixin"


class Middle(Base):
    pass


class Leaf(Middle):
    def who(self):
        return "leaf of " + super().who()


leaf = Leaf()
for bases in (Mixin, Base), (Base,), (Leaf,), (), (list,), (1,), (Base, Base), (Mixin,):
    attempt(setattr, Middle, "__bases__", bases)
    print(leaf.who(), names(Leaf), Middle.__base__.__name__, Mixin.__subclasses__())


class Backwards(type):
    def mro(cls):
        own, *others, last = super().mro()
        return [own, *reversed(others), last]


class Turned(Base, Mixin, metaclass=Backwards):
    pass


print(names(Turned), Turned().who())
for wrong in list, 1:
    meta = type("Meta", (type,), {"mro": lambda cls: [cls, wrong, object]})
    attempt(meta, "Wrong", (), {})


class Watchful(Mixin, type):
    def __getattribute__(cls, name):
        return object.__getattribute__(cls, name)


print(Watchful("Watched", (), {"size": 3}).size)
print(sorted(type("Meta", (Mixin, type), {})("Plain", (), {}).__dict__), dir(leaf))

# __slots__ and __class__
first, second, other, twice = (
    type("Slotted", (), {"__slots__": slots}) for slots in (("a", "b"), ("b", "a"), "c", ("a", "a"))
)
thing = first()
thing.a, thing.b = 1, 2
thing.__class__ = second
print(thing.a, thing.b, twice.a)
attempt(setattr, twice(), "__class__", other)
attempt(type, "Spaced", (), {"__slots__": ["a b"]})


class Named:
    __slots__ = ("__qualname__",)


class Lazy(types.ModuleType):
    value = property(lambda self: "lazy")


module = types.ModuleType("module")
module.value = "eager"
for cls in types.ModuleType, types.ModuleType, Lazy, types.ModuleType:
    module.__class__ = cls
    print(module.value, module)


class Scale:
    def __index__(self):
        return 2

    def __rmul__(self, other):
        return "scaled" if isinstance(other, list) else NotImplemented


print([1] * Scale(), "a" * Scale(), "a" * type("Count", (int,), {})(3))
