"""The descriptor protocol: what happens to something that is found on a class."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import inline

from ..objects.builtin import Accessor, Binding, Builtin, Deferred
from ..objects.function import Function, make_method
from ..objects.singletons import or_none
from ..objects.type import Type
from ..tile import check_native_stack
from ..values import Value, is_exactly
from .calling import call
from .specials import call_special, find_special


@inline
def is_plain_method(found: Value) -> bool:
    """Whether binding it would do no more than put the instance before the arguments."""
    if is_exactly(found, Builtin):
        return cast(Builtin, found).binding == Binding.METHOD
    return is_exactly(found, Function)


def is_descriptor(found: Value) -> bool:
    if isinstance(found, Builtin):
        return found.binding != Binding.FUNCTION
    return (
        isinstance(found, Deferred)
        or find_special(found, "__get__") is not None
        or _can_assign(found)
    )


def _can_assign(found: Value) -> bool:
    return (
        find_special(found, "__set__") is not None or find_special(found, "__delete__") is not None
    )


def is_data_descriptor(found: Value) -> bool:
    """Whether it is consulted before the instance's own attributes."""
    return _can_assign(found) and find_special(found, "__get__") is not None


def bind(found: Value, instance: Value | None, owner: Type) -> Value:
    """What a class's attribute gives when it is read from an instance, or from the class."""
    if is_plain_method(found):
        return found if instance is None else make_method(found, instance)
    if isinstance(found, Builtin):
        return make_method(found, owner) if found.binding == Binding.CLASS_METHOD else found
    check_native_stack()
    if isinstance(found, Accessor):
        return found if instance is None else call(found.getter, instance)
    if isinstance(found, Deferred):
        return bind(found.resolve(), instance, owner)
    special = find_special(found, "__get__")
    return found if special is None else call_special(special, found, or_none(instance), owner)


def assign_through(found: Value, instance: Value, value: Value | None) -> bool:
    """Let a data descriptor set an attribute, or delete it. False if it is not one."""
    if not _can_assign(found):
        return False
    special = find_special(found, "__delete__") if value is None else find_special(found, "__set__")
    if special is None:
        raise AttributeError("__delete__" if value is None else "__set__")
    call_special(special, found, instance, value)
    return True
