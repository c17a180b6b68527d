class Base:
    """A docstring."""

    __hidden = "base"

    def __init__(self, __size=1, *, __flag=False):
        self.__size = __size, __flag

    def describe(self, *extra, **named):
        return self.__hidden, self.__size, extra, named

    @classmethod
    def make(cls):
        return cls.__name__

    class __Nested:
        __deep = 1


class _Derived(Base):
    __hidden = "derived"

    def describe(self):
        parent = super()
        print(parent.describe(1), super().describe(1, 2, 3, 4), super().describe(key=1))
        return super().describe(*[self.__hidden]), __class__.__name__

    def captured(self):
        return (lambda: self)() is self, super().make()

    @classmethod
    def make(cls):
        return "derived " + super().make()


print(_Derived().describe(), _Derived().captured(), _Derived.make())
print(
    _Derived._Derived__hidden, Base(_Base__flag=True)._Base__size, Base._Base__Nested._Nested__deep
)
print(Base.__doc__, _Derived.__doc__, Base.__module__, Base._Base__Nested.__qualname__)


class Recorder(type):
    @classmethod
    def __prepare__(cls, name, bases, **options):
        return {"given": options}

    def __new__(cls, name, bases, namespace, **options):
        print(name, list(namespace), namespace["given"])
        return super().__new__(cls, name, bases, namespace)


class Plain(metaclass=Recorder, colour="red"):
    first = 1
    second = first + 1
    del first


class Starred(*[Base], **{"metaclass": Recorder}, size=2):
    def method(self):
        return __class__


print(Starred().method() is Starred)
