"""Modules."""

from __future__ import annotations

from ..image.natives import constructor, getter, method, written_in_python
from ..image.types import builtin_type
from ..memory.heap import new_as
from ..protocols.attributes import get_ordinary_attribute
from ..protocols.calling import call
from ..values import Object, Value
from .builtin import Deferred, Keywords, Rest
from .dict import Dict, new_dict
from .singletons import NONE
from .str import Str, text
from .type import Type


@builtin_type("module", subclassable=True)
class Module(Object):
    """A namespace that `import` fills."""

    attributes: Dict

    @property
    def name(self) -> Value:
        name = self.attributes.get_name(text("__name__"))
        return text("?") if name is None else name


def new_module(namespace: Dict, type: Type) -> Module:
    made = new_as(Module, type)
    made.attributes = namespace
    return made


@getter(Module, "__dict__")
def module_dict(self: Module, /) -> Dict:
    return self.attributes


@constructor(Module)
def module_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> Module:
    return new_module(new_dict(), type)


@method(Module, "__init__")
def module_init(self: Module, /, name: Str, doc: Value = NONE) -> None:
    self.attributes.set(text("__name__"), name)
    self.attributes.set(text("__doc__"), doc)
    for unknown in ("__package__", "__loader__", "__spec__"):
        self.attributes.set(text(unknown), NONE)


@method(Module, "__getattribute__")
def module_attribute(self: Module, name: Str, /) -> Value:
    found = get_ordinary_attribute(self, name)
    if isinstance(found, Deferred):
        found = found.resolve()
        self.attributes.set(name, found)
    if found is not None:
        return found
    if (fallback := self.attributes.get_name(text("__getattr__"))) is not None:
        return call(fallback, name)
    raise AttributeError(f"module '{self.name}' has no attribute '{name}'")


written_in_python(Module, "_ipupyc.introspection", "__dir__", "__repr__", prefix="module")
