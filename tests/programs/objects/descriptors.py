import abc
import pickle
import types


class Documented(property):
    "The class's own."


class Loud:
    def __get__(self, instance, owner):
        return lambda: ("chained", instance.__name__)


class Thing:
    @Documented
    def size(self):
        "The getter's."

    @size.setter
    def size(self, value): ...

    @types.DynamicClassAttribute
    def colour(self):
        "A colour."

    @staticmethod
    def helper():
        "Helps."

    chained = classmethod(Loud())


print(Thing.size.__doc__, vars(Thing)["colour"].__doc__, vars(Thing)["helper"].__doc__)
print(Thing.chained(), Thing.size.getter(None).fget is Thing.size.fget)
print(str.upper.__get__("bound")(), list.append.__objclass__, hasattr(len, "__get__"))
for each in len, str.upper, ..., NotImplemented:
    print(pickle.loads(pickle.dumps(each)) is each)


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...


Shape.area = lambda self: 1
print(abc.update_abstractmethods(Shape)().area())
