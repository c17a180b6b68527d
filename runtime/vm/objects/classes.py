"""What Python sees of a type: calling it, its attributes, and tests against it."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, cold, inline, likely, noinline, stack, unlikely

from ..image.natives import class_method, getter, method, setter, written_in_python
from ..interpreter.caches import flush_caches, rely_on
from ..memory.heap import objects_in_arena
from ..modules.builtins import ORIGINAL_BUILTINS
from ..protocols.attributes import find_attribute
from ..protocols.calling import call_library, invoke, invoke_special
from ..protocols.descriptors import assign_through, bind, is_data_descriptor, is_descriptor
from ..protocols.specials import call_special, find_special, special_of
from ..protocols.truth import is_true
from ..tile import nested, tile
from ..values import Value, is_exactly
from .builtin import Builtin, Keywords, Rest
from .dict import new_dict
from .function import Function
from .instance import Instance, new_instance
from .list import List, new_list
from .mapping_proxy import make_mapping_proxy
from .singletons import NONE, or_none
from .str import Str, text
from .tuple import Tuple
from .type import Type, is_instance


@inline
def plain_initialiser(type: Type) -> Function | None:
    """A class's `__init__`, if calling the class only runs that, and it can only return None."""
    if type.is_builtin or not type.is_plain:
        return None
    if unlikely(type.initialiser_found_at != tile.cache_flushes + 1):
        _find_initialiser(type)
    return type.initialiser


@noinline
def _find_initialiser(type: Type) -> None:
    rely_on(type)
    type.initialiser, type.initialiser_found_at = None, tile.cache_flushes + 1
    found = special_of(type, "__init__")
    if special_of(type, "__new__") is special_of(Instance.TYPE, "__new__"):
        if isinstance(found, Function) and found.code.returns_only_none:
            type.initialiser = found


def instantiate(type: Type, arguments: Ptr[Value], count: int, names: Tuple | None) -> Value:
    """What calling a type does, unless its metaclass says otherwise."""
    if type is Type.TYPE and count == 1 and names is None:
        return arguments[0].type
    make, initialise = special_of(type, "__new__"), special_of(type, "__init__")
    does_nothing = special_of(Instance.TYPE, "__init__")
    made: Value
    if (
        make is special_of(Instance.TYPE, "__new__")
        and initialise is not does_nothing
        and type.is_plain
    ):
        made = new_instance(type)
    else:
        if count == 1 and names is None and type.is_builtin and isinstance(make, Builtin):
            pair = stack(Value, 2)
            pair[0], pair[1] = type, arguments[0]
            made = make.call(pair, 2, None)
        else:
            make = cast(Value, make) if type.is_builtin else bind(cast(Value, make), None, type)
            made = invoke(make, type, arguments, count, names)
        initialise = find_special(made, "__init__")
        if initialise is does_nothing or not is_instance(made, type):
            return made
    if made.type.is_builtin:
        result = invoke(cast(Value, initialise), made, arguments, count, names)
    else:
        result = invoke_special(cast(Value, initialise), made, arguments, count, names)
    if result is not NONE:
        raise TypeError(f"__init__() should return None, not '{result.type.name}'")
    return made


@method(Type, "__call__")
def type_call(self: Type, arguments: Rest, /, *, keywords: Keywords) -> Value:
    return instantiate(self, arguments.items, arguments.length, keywords.names)


# Attributes


def find_type_attribute(type: Type, name: Str) -> Value | None:
    from_metaclass = type.type.lookup(name)
    if from_metaclass is not None and is_data_descriptor(from_metaclass):
        return bind(from_metaclass, type, type.type)
    if (own := type.lookup(name)) is not None:
        return bind(own, None, type)
    return None if from_metaclass is None else bind(from_metaclass, type, type.type)


@cold
def no_type_attribute(type: Type, name: Str) -> NoReturn:
    raise AttributeError(f"type object '{type.name}' has no attribute '{name}'")


@method(Type, "__getattribute__")
def type_attribute(self: Type, name: Str, /) -> Value:
    found = find_type_attribute(self, name)
    if found is None:
        no_type_attribute(self, name)
    return found


@method(Type, "__setattr__", "__delattr__")
def set_type_attribute(self: Type, name: Str, value: Value | None = None, /) -> None:
    check_mutable(self, name)
    from_metaclass = self.type.lookup(name)
    if from_metaclass is None or not assign_through(from_metaclass, self, value):
        _store(self, name, value)


def check_mutable(type: Type, name: Str) -> None:
    if type.is_builtin:
        raise TypeError(f"cannot set '{name}' attribute of immutable type '{type.name}'")


def _store(type: Type, name: Str, value: Value | None) -> None:
    check_mutable(type, name)
    entry = type.dict.find_name(name)
    if entry is not None and value is not None:
        is_harmless = not is_descriptor(entry.value) and not is_descriptor(value)
        entry.value = value
        if likely(is_harmless):
            return
    elif value is not None:
        type.dict.add(name, name.hash(), value)
        if name.equals(text("__del__")):
            _give_finaliser(type)
    elif entry is not None:
        type.dict.remove_entry(entry)
    else:
        no_type_attribute(type, name)
    if type.is_cached:
        type.is_cached = False
        flush_caches()


def _give_finaliser(type: Type) -> None:
    for thing in objects_in_arena():
        if isinstance(thing, Type) and thing.serial and thing.is_subtype(type):
            thing.has_finaliser = True


def full_name(type: Type) -> Str:
    """A type's name as its repr shows it."""
    module = type_module(type)
    if isinstance(module, Str) and not module.equals(text("builtins")):
        return text(f"{module}.{type.qualified_name}")
    return type.qualified_name


@method(Type, "__repr__")
def type_repr(self: Type, /) -> str:
    return f"<class '{full_name(self)}'>"


@getter(Type, "__name__")
def type_name(self: Type, /) -> Str:
    return self.qualified_name if self.is_builtin else self.name


@setter(Type, "__name__")
def set_type_name(self: Type, name: Str, /) -> None:
    check_mutable(self, text("__name__"))
    self.name = name


@getter(Type, "__qualname__")
def type_qualified_name(self: Type, /) -> Str:
    return self.qualified_name


@setter(Type, "__qualname__")
def set_type_qualified_name(self: Type, name: Str, /) -> None:
    check_mutable(self, text("__qualname__"))
    self.qualified_name = name


@getter(Type, "__module__")
def type_module(self: Type, /) -> Value:
    return self.module if self.is_builtin else or_none(self.dict.get_name(text("__module__")))


@setter(Type, "__module__")
def set_type_module(self: Type, value: Value, /) -> None:
    _store(self, text("__module__"), value)


@getter(Type, "__annotations__")
def type_annotations(self: Type, /) -> Value:
    name = text("__annotations__")
    if self.is_builtin:
        no_type_attribute(self, name)
    if self.dict.find_name(name) is None:
        _store(self, name, new_dict())
    return or_none(self.dict.get_name(name))


@setter(Type, "__annotations__")
def set_type_annotations(self: Type, value: Value | None = None, /) -> None:
    _store(self, text("__annotations__"), value)


@getter(Type, "__abstractmethods__")
def type_abstract_methods(self: Type, /) -> Value:
    found = None if self.is_builtin else self.dict.get_name(text("__abstractmethods__"))
    if found is None:
        raise AttributeError("__abstractmethods__")
    return found


@setter(Type, "__abstractmethods__")
def set_type_abstract_methods(self: Type, names: Value, /) -> None:
    _store(self, text("__abstractmethods__"), names)
    self.is_abstract = is_true(names)


@getter(Type, "__dict__")
def type_dict(self: Type, /) -> Value:
    return make_mapping_proxy(self.dict)


@getter(Type, "__base__")
def type_base(self: Type, /) -> Value:
    return or_none(self.base)


@getter(Type, "__bases__")
def type_bases(self: Type, /) -> Tuple:
    return self.bases


@getter(Type, "__mro__")
def type_mro(self: Type, /) -> Tuple:
    return self.mro


@method(Type, "__subclasses__")
def type_subclasses(self: Type, /) -> List:
    """Found by searching the arena, so that a base never keeps a subclass alive."""
    found = new_list()
    if self.is_builtin:
        for name, member in ORIGINAL_BUILTINS.items():
            if isinstance(member, Type) and member.base is self:
                if member.name.equals(cast(Str, name)):
                    found.append(member)
    for thing in objects_in_arena():
        if isinstance(thing, Type) and thing.serial > 0:
            for base in thing.bases:
                if base is self:
                    found.append(thing)
    for end in range(1, found.length):
        newest, index = found.items[end], end
        while index and cast(Type, found.items[index - 1]).serial > cast(Type, newest).serial:
            found.items[index] = found.items[index - 1]
            index -= 1
        found.items[index] = newest
    return found


written_in_python(Type, "_ipupyc.types", "__or__", "__ror__", prefix="type")


def generic_alias(cls: Type, parameters: Value, /) -> Value:
    return call_library(text("_ipupyc.types"), text("GenericAlias"), cls, parameters)


def subscriptable(owner: type) -> None:
    """Let a built-in type be written as `list[int]`."""
    class_method(owner, "__class_getitem__")(generic_alias)


# isinstance and issubclass


@method(Type, "__instancecheck__")
def type_has_instance(self: Type, value: Value, /) -> bool:
    if is_instance(value, self):
        return True
    claimed = None if value.type.is_builtin else find_attribute(value, text("__class__"))
    return isinstance(claimed, Type) and claimed.is_subtype(self)


@method(Type, "__subclasscheck__")
def type_has_subclass(self: Type, candidate: Value, /) -> bool:
    if not isinstance(candidate, Type):
        raise TypeError("issubclass() arg 1 must be a class")
    return candidate.is_subtype(self)


def check_against(value: Value, classes: Value, wants_subclass: bool) -> bool:
    """`isinstance`, or else `issubclass`."""
    if not wants_subclass and value.type is classes:
        return True
    if is_exactly(classes, Type):
        cls = cast(Type, classes)
        return type_has_subclass(cls, value) if wants_subclass else type_has_instance(cls, value)
    with nested(b"in __instancecheck__"):
        if isinstance(classes, Tuple):
            for each in classes:
                if check_against(value, each, wants_subclass):
                    return True
            return False
        check = classes.type.lookup(
            text("__subclasscheck__" if wants_subclass else "__instancecheck__")
        )
        if check is not None:
            return is_true(call_special(check, classes, value))
    if wants_subclass:
        raise TypeError("issubclass() arg 2 must be a class, a tuple of classes, or a union")
    raise TypeError("isinstance() arg 2 must be a type, a tuple of types, or a union")
