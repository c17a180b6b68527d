"""The built-in descriptors: property, classmethod, staticmethod, and those for `__slots__`."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import stack

from ..image.natives import constructor, getter, method, setter
from ..image.types import builtin_type
from ..memory.heap import new_as
from ..protocols.attributes import find_attribute, get_attribute, no_attribute, set_attribute
from ..protocols.calling import call, invoke
from ..protocols.specials import call_special, find_special
from ..protocols.truth import is_true
from ..values import Object, Value
from .builtin import Accessor, Builtin, Keywords, Rest
from .dict import Dict
from .function import Function, call_itself, make_method
from .instance import declare_dict, member_place, own_attribute, set_own_attribute
from .singletons import NONE, or_none
from .str import Str, text
from .type import Type, is_instance


@builtin_type("property", subclassable=True)
class Property(Object):
    """An attribute that functions get, set and delete."""

    reader: Value | None
    writer: Value | None
    deleter: Value | None
    doc: Value | None
    name: Value | None

    def read(self, instance: Value) -> Value:
        return call(self._needed(self.reader, instance, b"getter"), instance)

    def _needed(self, function: Value | None, instance: Value, role: bytes) -> Value:
        if function is None:
            name = "" if self.name is None else f" {self.name!r}"
            owner = instance.type.qualified_name
            raise AttributeError(f"property{name} of {owner!r} object has no {role!s}")
        return function


def _unless_none(value: Value) -> Value | None:
    return None if value is NONE else value


@constructor(Property)
def property_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> Property:
    return new_as(Property, type)


@method(Property, "__init__")
def property_init(
    self: Property, /, fget: Value = NONE, fset: Value = NONE, fdel: Value = NONE, doc: Value = NONE
) -> None:
    self.reader, self.writer = _unless_none(fget), _unless_none(fset)
    self.deleter, self.doc = _unless_none(fdel), _unless_none(doc)
    if self.type is not Property.TYPE and doc is NONE and fget is not NONE:
        # The subclass's own `__doc__` hides the attribute that would find the getter's.
        if (inherited := find_attribute(fget, text("__doc__"))) is not None:
            set_attribute(self, text("__doc__"), inherited)


@method(Property, "__get__")
def property_get(self: Property, instance: Value, owner: Value = NONE, /) -> Value:
    return self if instance is NONE else self.read(instance)


@method(Property, "__set__")
def property_set(self: Property, instance: Value, value: Value, /) -> None:
    call(self._needed(self.writer, instance, b"setter"), instance, value)


@method(Property, "__delete__")
def property_delete(self: Property, instance: Value, /) -> None:
    call(self._needed(self.deleter, instance, b"deleter"), instance)


@method(Property, "__set_name__")
def property_set_name(self: Property, owner: Value, name: Value, /) -> None:
    self.name = name


def _declare_part(attribute: str, decorator: str, index: int) -> None:
    @getter(Property, attribute)
    def part(self: Property, /) -> Value:
        return or_none((self.reader, self.writer, self.deleter)[index])

    @method(Property, decorator)
    def with_part(self: Property, function: Value, /) -> Value:
        parts = stack(Value, 4)
        parts[0], parts[1] = or_none(self.reader), or_none(self.writer)
        parts[2], parts[3] = or_none(self.deleter), or_none(self.doc)
        if function is not NONE:
            parts[index] = function
        made = invoke(self.type, None, parts, 4, None)
        if isinstance(made, Property):
            made.name = self.name
        return made


_declare_part("fget", "getter", 0)
_declare_part("fset", "setter", 1)
_declare_part("fdel", "deleter", 2)


@getter(Property, "__doc__")
def property_doc(self: Property, /) -> Value:
    if self.doc is None and self.reader is not None:
        return or_none(find_attribute(self.reader, text("__doc__")))
    return or_none(self.doc)


@setter(Property, "__doc__")
def set_property_doc(self: Property, value: Value | None = None, /) -> None:
    self.doc = value


def _is_abstract(function: Value | None) -> bool:
    flag = None if function is None else find_attribute(function, text("__isabstractmethod__"))
    return flag is not None and is_true(flag)


@getter(Property, "__isabstractmethod__")
def property_is_abstract(self: Property, /) -> bool:
    return _is_abstract(self.reader) or _is_abstract(self.writer) or _is_abstract(self.deleter)


class Wrapper(Object):
    wrapped: Value
    attributes: Dict | None


@builtin_type("classmethod", subclassable=True)
class ClassMethod(Wrapper):
    """A method that is given the class."""


@builtin_type("staticmethod", subclassable=True)
class StaticMethod(Wrapper):
    """A method that is given neither the instance nor the class."""


def wrap(type: Type, function: Value) -> Wrapper:
    made = new_as(Wrapper, type)
    made.wrapped = function
    return made


@constructor(ClassMethod)
@constructor(StaticMethod)
def wrapper_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> Wrapper:
    return wrap(type, NONE)


@method(ClassMethod, "__init__")
@method(StaticMethod, "__init__")
def wrapper_init(self: Wrapper, function: Value, /) -> None:
    self.wrapped = function


@getter(ClassMethod, "__func__", "__wrapped__")
@getter(StaticMethod, "__func__", "__wrapped__")
def wrapper_function(self: Wrapper, /) -> Value:
    return self.wrapped


@getter(ClassMethod, "__isabstractmethod__")
@getter(StaticMethod, "__isabstractmethod__")
def wrapper_is_abstract(self: Wrapper, /) -> bool:
    return _is_abstract(self.wrapped)


@getter(ClassMethod, "__doc__")
@getter(StaticMethod, "__doc__")
def wrapper_doc(self: Wrapper, /) -> Value:
    given = own_attribute(self, text("__doc__"))
    return or_none(find_attribute(self.wrapped, text("__doc__"))) if given is None else given


@setter(ClassMethod, "__doc__")
@setter(StaticMethod, "__doc__")
def set_wrapper_doc(self: Wrapper, value: Value = NONE, /) -> None:
    set_own_attribute(self, text("__doc__"), value)


@method(ClassMethod, "__getattr__")
@method(StaticMethod, "__getattr__")
def wrapper_attribute(self: Wrapper, name: Str, /) -> Value:
    for copied in ("__name__", "__qualname__", "__module__", "__annotations__"):
        if name.equals(text(copied)):
            return get_attribute(self.wrapped, name)
    no_attribute(self, name)


@method(ClassMethod, "__repr__")
@method(StaticMethod, "__repr__")
def wrapper_repr(self: Wrapper, /) -> str:
    return f"<{self.type.name}({self.wrapped!r})>"


declare_dict(ClassMethod)
declare_dict(StaticMethod)


@method(ClassMethod, "__get__")
def class_method_get(self: ClassMethod, instance: Value, owner: Value = NONE, /) -> Value:
    cls = instance.type if owner is NONE else owner
    wrapped = self.wrapped
    if not isinstance(wrapped, Function):
        if (special := find_special(wrapped, "__get__")) is not None:
            return call_special(special, wrapped, cls, cls)
    return make_method(wrapped, cls)


@method(StaticMethod, "__get__")
def static_method_get(self: StaticMethod, instance: Value, owner: Value = NONE, /) -> Value:
    return self.wrapped


@method(StaticMethod, "__call__")
def static_method_call(self: StaticMethod, arguments: Rest, /, *, keywords: Keywords) -> Value:
    return call_itself(self.wrapped, arguments, keywords=keywords)


@builtin_type("member_descriptor")
class Member(Object):
    """One of a class's `__slots__`."""

    owner: Type
    name: Str
    index: int

    def checked(self, instance: Value) -> Object:
        if not is_instance(instance, self.owner):
            raise TypeError(
                f"descriptor '{self.name}' for '{self.owner.name}' objects doesn't apply to a "
                f"'{instance.type.name}' object"
            )
        return cast(Object, instance)


@method(Member, "__get__")
def member_get(self: Member, instance: Value, owner: Value = NONE, /) -> Value:
    if instance is NONE:
        return self
    value = member_place(self.checked(instance), self.index)[0]
    if value is None:
        no_attribute(instance, self.name)
    return value


@method(Member, "__set__")
def member_set(self: Member, instance: Value, value: Value, /) -> None:
    member_place(self.checked(instance), self.index)[0] = value


@method(Member, "__delete__")
def member_delete(self: Member, instance: Value, /) -> None:
    place = member_place(self.checked(instance), self.index)
    if place[0] is None:
        raise AttributeError(self.name)
    place[0] = None


@method(Member, "__repr__")
def member_repr(self: Member, /) -> str:
    return f"<member '{self.name}' of '{self.owner.name}' objects>"


@getter(Member, "__name__")
def member_name(self: Member, /) -> Str:
    return self.name


@getter(Member, "__objclass__")
def member_owner(self: Member, /) -> Type:
    return self.owner


@method(Accessor, "__get__")
def accessor_get(self: Accessor, instance: Value, owner: Value = NONE, /) -> Value:
    return self if instance is NONE else call(self.getter, instance)


@method(Accessor, "__set__", "__delete__")
def accessor_set(self: Accessor, instance: Value, value: Value | None = None, /) -> None:
    writer: Builtin | None = self.setter
    if writer is None or (value is None and writer.minimum > 1):
        raise AttributeError(
            f"attribute '{self.getter.name}' of '{instance.type.name}' objects is not writable"
        )
    call(writer, instance, value)
