"""How tuples are stored and made."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import Ptr, Tail, i32, inline, noinline, size_of

from ..image.objects import image_object
from ..image.types import builtin_type
from ..memory.heap import checked_size, move_values, new, new_inline
from ..values import Object, Value, is_exactly
from .list import List, list_of

_SHORT = 8


@builtin_type("tuple", subclassable=True)
class Tuple(Object):
    """An immutable sequence."""

    length: i32
    items: Tail[Value]

    def __iter__(self) -> Iterator[Value]:
        for index in range(self.length):
            yield self.items[index]


EMPTY_TUPLE = image_object(Tuple, "()")


@inline
def new_tuple(length: int) -> Tuple:
    """A tuple for the caller to fill before Python can see it."""
    if length == 0:
        return EMPTY_TUPLE
    made = new(Tuple, checked_size(length, size_of(Value)))
    made.length = length
    return made


def tuple_from(items: Ptr[Value], length: int) -> Tuple:
    if not 0 < length <= _SHORT:
        made = new_tuple(length)
        move_values(made.items, items, length)
        return made
    made = new_inline(Tuple, length * size_of(Value))
    made.length = length
    for index in range(length):
        made.items[index] = items[index]
    return made


@noinline
def make_tuple(first: Value, second: Value | None = None, third: Value | None = None) -> Tuple:
    length = 1 + (second is not None) + (third is not None)
    made = new_inline(Tuple, length * size_of(Value))
    made.length, made.items[0] = length, first
    if second is not None:
        made.items[1] = second
    if third is not None:
        made.items[2] = third
    return made


def tuple_of(iterable: Value) -> Tuple:
    """What `tuple(iterable)` gives."""
    if is_exactly(iterable, Tuple):
        return cast(Tuple, iterable)
    items = cast(List, iterable) if is_exactly(iterable, List) else list_of(iterable)
    return tuple_from(items.items, items.length)
