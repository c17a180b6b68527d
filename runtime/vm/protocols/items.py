"""Subscripts and membership, for any container."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import noinline

from ..objects.classes import generic_alias
from ..objects.containers.set_methods import set_contains
from ..objects.dict import Dict
from ..objects.set import AnySet, FrozenSet, Set
from ..objects.singletons import NONE
from ..objects.str import text
from ..objects.type import Type
from ..values import Value, is_exactly
from .attributes import find_attribute
from .calling import call
from .comparing import same_or_equal
from .iteration import is_iterable
from .specials import call_special, find_special
from .truth import is_true


@noinline
def get_item(container: Value, key: Value) -> Value:
    if is_exactly(container, Dict):
        found = cast(Dict, container).get(key)
        if found is None:
            raise KeyError(key)
        return found
    if (special := find_special(container, "__getitem__")) is not None:
        return call_special(special, container, key)
    if not isinstance(container, Type):
        raise TypeError(f"'{container.type.name}' object is not subscriptable")
    if container is Type.TYPE:
        return generic_alias(container, key)
    subscript = find_attribute(container, text("__class_getitem__"))
    if subscript is None or subscript is NONE:
        raise TypeError(f"type '{container.name}' is not subscriptable")
    return call(subscript, key)


@noinline
def set_item(container: Value, key: Value, value: Value) -> None:
    if is_exactly(container, Dict):
        cast(Dict, container).set(key, value)
    elif (special := find_special(container, "__setitem__")) is not None:
        call_special(special, container, key, value)
    else:
        raise TypeError(f"'{container.type.name}' object does not support item assignment")


def delete_item(container: Value, key: Value) -> None:
    special = find_special(container, "__delitem__")
    if special is None:
        raise TypeError(f"'{container.type.name}' object doesn't support item deletion")
    call_special(special, container, key)


def find_item(mapping: Value, key: Value) -> Value | None:
    """An item of any mapping, or None in place of a KeyError."""
    if is_exactly(mapping, Dict):
        return cast(Dict, mapping).get(key)
    try:
        return get_item(mapping, key)
    except KeyError:
        return None


def contains(container: Value, item: Value) -> bool:
    if is_exactly(container, Dict):
        return cast(Dict, container).get(item) is not None
    if is_exactly(container, Set) or is_exactly(container, FrozenSet):
        return set_contains(cast(AnySet, container), item)
    special = find_special(container, "__contains__")
    if special is NONE:
        raise TypeError(f"'{container.type.name}' object is not a container")
    if special is not None:
        return is_true(call_special(special, container, item))
    if not is_iterable(container):
        raise TypeError(f"argument of type '{container.type.name}' is not iterable")
    for candidate in container:
        if same_or_equal(candidate, item):
            return True
    return False
