"""Whether a value is true, and how long it is."""

from __future__ import annotations

from typing import Any, cast

from ipupyc.lower.subset import build_time, inline, noinline, view

from ..modules.collections.deque import Deque
from ..objects.dict import Dict
from ..objects.int import clamped_index_of
from ..objects.list import List
from ..objects.set import Set
from ..objects.singletons import FALSE, NONE, TRUE
from ..objects.str import Str
from ..objects.tuple import Tuple
from ..values import Value, is_exactly
from .specials import call_special, find_special


@build_time
def _with_lengths() -> tuple[Any, ...]:
    """The commonest structs whose `len` is their field of that name."""
    return List, Str, Tuple, Dict, Set, Deque


@inline
def is_true(value: Value) -> bool:
    if value is TRUE:
        return True
    if value is FALSE or value is NONE:
        return False
    return value.small != 0 if value.is_small else _is_other_true(value)


@noinline
def _is_other_true(value: Value) -> bool:
    if value.is_double:
        return value.double != 0
    for cls in _with_lengths():
        if is_exactly(value, cls):
            return cast(int, view(cls, value).length) != 0
    if (special := find_special(value, "__bool__")) is not None:
        result = call_special(special, value)
        if result is not TRUE and result is not FALSE:
            raise TypeError(f"__bool__ should return bool, returned {result.type.name}")
        return result is TRUE
    return find_special(value, "__len__") is None or length_of(value) != 0


def length_of(value: Value) -> int:
    for cls in _with_lengths():
        if is_exactly(value, cls):
            return cast(int, view(cls, value).length)
    special = find_special(value, "__len__")
    if special is None:
        raise TypeError(f"object of type '{value.type.name}' has no len()")
    length, fits = clamped_index_of(call_special(special, value))
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    if not fits or int(length) != length:
        raise OverflowError("cannot fit 'int' into an index-sized integer")
    return int(length)
