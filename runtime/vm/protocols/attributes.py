"""Gets, sets and deletes the attributes of any value."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import cold

from ..objects.classes import find_type_attribute, no_type_attribute
from ..objects.exception import ExceptionObject
from ..objects.exception_details import note_missing_attribute
from ..objects.instance import Instance, own_attribute, own_dict, set_own_attribute
from ..objects.str import Str
from ..objects.type import Type
from ..values import Object, Value
from .descriptors import assign_through, bind, is_data_descriptor
from .specials import call_special, find_special, special_of


def has_ordinary_attributes(type: Type, is_assigning: bool) -> bool:
    """Whether a type leaves its instances' attributes to `object`."""
    if is_assigning:
        return special_of(type, "__setattr__") is special_of(Instance.TYPE, "__setattr__")
    return special_of(type, "__getattribute__") is special_of(Instance.TYPE, "__getattribute__")


def get_ordinary_attribute(value: Value, name: Str) -> Value | None:
    type = value.type
    inherited = type.lookup(name)
    if type.has_dict and (inherited is None or not is_data_descriptor(inherited)):
        if (own := own_attribute(cast(Object, value), name)) is not None:
            return own
    return None if inherited is None else bind(inherited, value, type)


def _look(value: Value, name: Str) -> Value | None:
    """None for an attribute that is plainly missing, which spares making an AttributeError."""
    type = value.type
    first, fallback = special_of(type, "__getattribute__"), special_of(type, "__getattr__")
    found: Value | None = None
    try:
        if first is special_of(Instance.TYPE, "__getattribute__"):
            found = get_ordinary_attribute(value, name)
        elif first is special_of(Type.TYPE, "__getattribute__") and isinstance(value, Type):
            found = find_type_attribute(value, name)
        else:
            found = call_special(cast(Value, first), value, name)
    except AttributeError:
        if fallback is None:
            raise
    return call_special(fallback, value, name) if found is None and fallback is not None else found


def get_attribute(value: Value, name: Str) -> Value:
    try:
        found = _look(value, name)
        if found is None:
            no_attribute(value, name)
        return found
    except AttributeError as error:
        note_missing_attribute(cast(ExceptionObject, error), value, name)
        raise


def find_attribute(value: Value, name: Str) -> Value | None:
    """An attribute, or None in place of an AttributeError."""
    try:
        return _look(value, name)
    except AttributeError:
        return None


@cold
def no_attribute(value: Value, name: Str) -> NoReturn:
    if isinstance(value, Type):
        no_type_attribute(value, name)
    raise AttributeError(f"'{value.type.name}' object has no attribute '{name}'")


def set_ordinary_attribute(owner: Value, name: Str, value: Value | None) -> None:
    type = owner.type
    if isinstance(owner, Type):
        raise TypeError(f"can't apply this __setattr__ to {type.name} object")
    inherited = type.lookup(name)
    if inherited is not None and assign_through(inherited, owner, value):
        return
    if not type.has_dict:
        if inherited is not None:
            raise AttributeError(f"'{type.name}' object attribute '{name}' is read-only")
        no_attribute(owner, name)
    if value is not None:
        set_own_attribute(cast(Object, owner), name, value)
    elif own_dict(cast(Object, owner)).remove(name) is None:
        no_attribute(owner, name)


def set_attribute(owner: Value, name: Str, value: Value | None) -> None:
    """Assign an attribute, or with no value, delete it."""
    if value is None:
        call_special(cast(Value, find_special(owner, "__delattr__")), owner, name)
    elif has_ordinary_attributes(owner.type, is_assigning=True):
        set_ordinary_attribute(owner, name, value)
    else:
        call_special(cast(Value, find_special(owner, "__setattr__")), owner, name, value)
