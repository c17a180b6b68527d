"""The module `builtins`, and its functions about objects in general. Each type adds its own."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ..image.natives import BuiltinModule, function, written_in_python
from ..interpreter.frames import calling_frame
from ..objects.classes import check_against
from ..objects.descriptors import ClassMethod, Property, StaticMethod
from ..objects.dict import Dict
from ..objects.instance import Instance
from ..objects.singletons import ELLIPSIS, NOT_IMPLEMENTED
from ..objects.str import Str, text
from ..objects.super import Super
from ..objects.type import Type
from ..protocols.attributes import find_attribute, get_attribute, set_attribute
from ..protocols.calling import call_library, is_callable
from ..protocols.hashing import hash_of, identity_of
from ..protocols.showing import repr_of
from ..values import Value

builtins: BuiltinModule = BuiltinModule("builtins")
ORIGINAL_BUILTINS: Dict = builtins.image

builtins.add(object=Instance, type=Type, super=Super, property=Property)
builtins.add(classmethod=ClassMethod, staticmethod=StaticMethod)
builtins.add(Ellipsis=ELLIPSIS, NotImplemented=NOT_IMPLEMENTED)
builtins.add(**{"None": None, "True": True, "False": False, "__debug__": True})
written_in_python(builtins, "_ipupyc.async_generators", "aiter", "anext")
written_in_python(builtins, "_ipupyc.files.streams", "open")
written_in_python(builtins, "_ipupyc.standard_input", "input")
written_in_python(Instance, "_ipupyc.introspection", "__dir__", "__sizeof__", prefix="object")
written_in_python(Type, "_ipupyc.introspection", "__dir__", prefix="type")


@function(builtins, "repr")
def show(value: Value, /) -> Str:
    return repr_of(value)


@function(builtins, "hash")
def hash_value(value: Value, /) -> i64:
    return hash_of(value)


@function(builtins, "id")
def identity(value: Value, /) -> i64:
    return identity_of(value)


@function(builtins, "callable")
def can_call(value: Value, /) -> bool:
    return is_callable(value)


@function(builtins, "isinstance")
def test_instance(value: Value, classes: Value, /) -> bool:
    return check_against(value, classes, wants_subclass=False)


@function(builtins, "issubclass")
def test_subclass(cls: Value, classes: Value, /) -> bool:
    return check_against(cls, classes, wants_subclass=True)


def attribute_name(name: Value) -> Str:
    if not isinstance(name, Str):
        raise TypeError(f"attribute name must be string, not '{name.type.name}'")
    return name


@function(builtins, "getattr")
def get_named(owner: Value, name: Value, default: Value | None = None, /) -> Value:
    if default is None:
        return get_attribute(owner, attribute_name(name))
    found = find_attribute(owner, attribute_name(name))
    return default if found is None else found


@function(builtins, "hasattr")
def has_named(owner: Value, name: Value, /) -> bool:
    return find_attribute(owner, attribute_name(name)) is not None


@function(builtins, "setattr")
def set_named(owner: Value, name: Value, value: Value, /) -> None:
    set_attribute(owner, attribute_name(name), value)


@function(builtins, "delattr")
def delete_named(owner: Value, name: Value, /) -> None:
    set_attribute(owner, attribute_name(name), None)


@function(builtins, "globals")
def current_globals() -> Dict:
    return calling_frame().globals


@function(builtins, "locals")
def current_locals() -> Value:
    """Only the top level gets here: in a function, the compiler expands a direct call itself."""
    namespace = calling_frame().namespace
    if namespace is None:
        raise NotImplementedError(
            "in a function, a tile has locals() only when called by that name"
        )
    return namespace


@function(builtins, "vars")
def variables(owner: Value | None = None, /) -> Value:
    found = current_locals() if owner is None else find_attribute(owner, text("__dict__"))
    if found is None:
        raise TypeError("vars() argument must have __dict__ attribute")
    return found


@function(builtins, "dir")
def directory(owner: Value | None = None, /) -> Value:
    if owner is None:
        return call_library(text("builtins"), text("sorted"), current_locals())
    return call_library(text("_ipupyc.introspection"), text("sorted_names"), owner)
