"""Descriptors, slots, metaclasses, abstract classes and their errors."""

import abc
import types


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Meta(type):
    @classmethod
    def __prepare__(cls, name, bases, **keywords):
        return {"prepared": keywords}

    def __new__(cls, name, bases, namespace, **keywords):
        return super().__new__(cls, name, bases, namespace)

    def __call__(cls, *arguments):
        return ("made", super().__call__(), arguments)[::2]


class WithMeta(metaclass=Meta, flag=1):
    pass


class Named:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        return self.name, instance is None, owner.__name__


class Slotted:
    __slots__ = ("a", "__b")
    field = Named()

    def __init_subclass__(cls, tag=None):
        cls.tag = tag


class Open(Slotted, tag="t"):
    pass


class Counted(list):
    __slots__ = ("count",)


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...


print(WithMeta.prepared, WithMeta(1, 2), Slotted.field, Open().field, Open.tag)
attempt(lambda: Slotted().a)
attempt(lambda: setattr(Slotted(), "c", 1))
attempt(lambda: [name for name in dir(Slotted) if not name.endswith("__")])
counted = Counted([1])
counted.count = 5
print(counted, counted.count, Slotted.__subclasses__(), Open.__mro__)
attempt(Shape)
print(Shape.register(tuple), isinstance((), Shape), issubclass(list, Shape))
attempt(lambda: type("X", (int, str), {}))
attempt(lambda: type("X", (bool,), {}))
attempt(lambda: type("X", (Slotted, Open), {}))
attempt(lambda: type("X", (Open, Open), {}))
attempt(lambda: object.__new__(list))
attempt(lambda: object(1))
attempt(lambda: setattr(int, "x", 1))
attempt(lambda: super(Open, 1))
attempt(lambda: isinstance(1, 2))
print(list[int], dict[str, list[int]], int | None, isinstance(None, int | None))
print(types.SimpleNamespace(a=1), types.new_class("Made", (Open,), {"tag": 2}).tag)
attempt(lambda: OSError(2, "gone", "file").__class__)
attempt(lambda: str(OSError(2, "gone", "file")))


def signature(a, b, /, c, d=1, *, e, f=2): ...


for arguments, keywords in [
    ((), {}),
    ((1, 2, 3), {}),
    ((1, 2, 3, 4, 5), {"e": 1}),
    ((1, 2, 3), {"c": 1}),
    ((1,), {"b": 1}),
    ((1, 2, 3), {"g": 1}),
]:
    attempt(lambda: signature(*arguments, **keywords))
