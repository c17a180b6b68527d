"""`super`: finds attributes further along an object's MRO."""

from __future__ import annotations

from typing import cast

from ..image.natives import constructor, getter, method
from ..image.types import builtin_type
from ..memory.heap import new, new_as
from ..protocols.attributes import find_attribute, get_ordinary_attribute, no_attribute
from ..protocols.calling import call
from ..protocols.descriptors import bind
from ..values import Object, Value
from .builtin import Keywords, Rest
from .singletons import NONE, or_none
from .str import Str, text
from .type import Type


@builtin_type("super", subclassable=True)
class Super(Object):
    """A proxy for the classes that follow one in an MRO."""

    start: Type | None
    instance: Value | None
    type_searched: Type | None

    def aim(self, start: Type, instance: Value) -> None:
        searched: Value | None = instance.type
        if isinstance(instance, Type) and instance.is_subtype(start):
            searched = instance
        elif not instance.type.is_subtype(start):
            searched = find_attribute(instance, text("__class__"))
        if not isinstance(searched, Type) or not searched.is_subtype(start):
            raise TypeError("super(type, obj): obj must be an instance or subtype of type")
        self.start, self.instance, self.type_searched = start, instance, searched

    def position(self) -> int:
        """Where the class that is skipped stands in the MRO."""
        mro, index = cast(Type, self.type_searched).mro, 0
        while index < mro.length and mro.items[index] is not self.start:
            index += 1
        return index


def make_super(start: Type, instance: Value) -> Super:
    made = new(Super)
    made.aim(start, instance)
    return made


@constructor(Super)
def super_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> Super:
    return new_as(Super, type)


@method(Super, "__init__")
def super_init(self: Super, start: Type | None = None, instance: Value = NONE, /) -> None:
    if start is None:
        raise RuntimeError("super(): no arguments")
    self.start, self.instance, self.type_searched = start, None, None
    if instance is not NONE:
        self.aim(start, instance)


@method(Super, "__getattribute__")
def super_attribute(self: Super, name: Str, /) -> Value:
    searched = self.type_searched
    if searched is not None and not name.equals(text("__class__")):
        if (place := searched.locate(name, self.position() + 1)) is not None:
            return bind(place[0], None if self.instance is searched else self.instance, searched)
    found = get_ordinary_attribute(self, name)
    if found is None:
        no_attribute(self, name)
    return found


@method(Super, "__get__")
def super_get(self: Super, instance: Value, owner: Value = NONE, /) -> Value:
    if instance is NONE or self.instance is not None or self.start is None:
        return self
    return call(self.type, self.start, instance)


@method(Super, "__repr__")
def super_repr(self: Super, /) -> str:
    start = text("NULL") if self.start is None else self.start.name
    bound = "NULL" if self.type_searched is None else f"<{self.type_searched.name} object>"
    return f"<super: <class '{start}'>, {bound}>"


@getter(Super, "__thisclass__")
def super_start(self: Super, /) -> Value:
    return or_none(self.start)


@getter(Super, "__self__")
def super_instance(self: Super, /) -> Value:
    return or_none(self.instance)


@getter(Super, "__self_class__")
def super_type_searched(self: Super, /) -> Value:
    return or_none(self.type_searched)
