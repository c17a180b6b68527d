"""Subscripts and membership, for any container."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import inline, noinline

from ..memory.heap import move_values
from ..objects.bytes import Bytes
from ..objects.classes import generic_alias
from ..objects.containers.set_methods import set_contains
from ..objects.dict import Dict
from ..objects.list import List, new_list
from ..objects.set import AnySet, FrozenSet, Set
from ..objects.singletons import NONE
from ..objects.slice import clamp_bound, make_slice, subscript_of
from ..objects.str import Str, text
from ..objects.text.searching import find_character
from ..objects.type import Type
from ..values import Value, is_exactly, small_int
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
    if key.is_small and is_exactly(container, Bytes):
        if 0 <= key.small < cast(Bytes, container).length:
            return small_int(cast(Bytes, container).data[int(key.small)])
    return _get_by_method(container, key)


@noinline
def _get_by_method(container: Value, key: Value) -> Value:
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
def get_slice(container: Value, start: Value, stop: Value) -> Value:
    """What `container[start:stop]` gives."""
    if (start.is_small or start is NONE) and (stop.is_small or stop is NONE):
        if is_exactly(container, Str):
            string = cast(Str, container)
            first, count = _span(start, stop, string.length)
            return string if count == string.length else string.slice(first, first + count)
        if is_exactly(container, List):
            first, count = _span(start, stop, cast(List, container).length)
            made = new_list(count)
            move_values(made.items, cast(List, container).items + first, count)
            return made
    return get_item(container, make_slice(start, stop, NONE))


@inline
def _span(start: Value, stop: Value, length: int) -> tuple[int, int]:
    first = 0 if start is NONE else clamp_bound(subscript_of(start, b""), length)
    end = length if stop is NONE else clamp_bound(subscript_of(stop, b""), length)
    return first, max(end - first, 0)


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
    if is_exactly(container, Str) and is_exactly(item, Str):
        string, wanted = cast(Str, container), cast(Str, item)
        if wanted.length == 1 and string.shift | wanted.shift == 0:
            return find_character(string.data, wanted.data[0], 0, string.length) >= 0
    return _contains_by_method(container, item)


@noinline
def _contains_by_method(container: Value, item: Value) -> bool:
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
