"""The builtins that make and step iterators: iter, next, reversed, enumerate, zip, map, filter.

A StopIteration from a function that one of these calls ends the iteration, as it does in CPython.
"""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import cold, likely

from ...image.natives import constructor, function, method
from ...image.types import builtin_type
from ...memory.heap import new, new_as
from ...modules.builtins import builtins
from ...protocols.calling import call, call_spread, is_callable
from ...protocols.comparing import same_or_equal
from ...protocols.items import get_item
from ...protocols.iteration import iterate, iterator_itself, next_item, note_stop, take_stop_value
from ...protocols.specials import call_special, find_special
from ...protocols.truth import is_true, length_of
from ...values import Object, Value, small_int
from ..builtin import Rest
from ..classes import subscriptable
from ..exception import ExceptionObject
from ..int import make_int
from ..numbers.arithmetic import int_add
from ..singletons import NONE
from ..tuple import Tuple, make_tuple, new_tuple
from ..type import Type
from .range_methods import plain_integer_of


@builtin_type("callable_iterator")
class CallingIterator(Object):
    source: Value | None  # None once exhausted.
    sentinel: Value


@function(builtins, "iter")
def builtin_iter(source: Value, sentinel: Value | None = None, /) -> Value:
    if sentinel is None:
        return iterate(source)
    if not is_callable(source):
        raise TypeError("iter(v, w): v must be callable")
    made = new(CallingIterator)
    made.source, made.sentinel = source, sentinel
    return made


@method(CallingIterator, "__next__")
def calling_next(self: CallingIterator, /) -> Value | None:
    if self.source is None:
        return None
    try:
        item = call(self.source)
        if not same_or_equal(self.sentinel, item):
            return item
    except StopIteration:
        pass
    self.source = None
    return None


@function(builtins, "next")
def builtin_next(iterator: Value, default: Value | None = None, /) -> Value:
    if default is not None:
        item = next_item(iterator)
        return default if item is None else item
    # The method itself is called, so that its StopIteration keeps its value.
    if (special := find_special(iterator, "__next__")) is None:
        raise TypeError(f"'{iterator.type.name}' object is not an iterator")
    return call_special(special, iterator)


@builtin_type("reversed", subclassable=True)
class Reversed(Object):
    """An iterator over a sequence, from its last item to its first."""

    source: Value
    remaining: int


@constructor(Reversed)
def reversed_new(type: Type, sequence: Value, /) -> Value:
    special = find_special(sequence, "__reversed__")
    if special is not None and special is not NONE:
        return call_special(special, sequence)
    if special is NONE or find_special(sequence, "__getitem__") is None:
        raise TypeError(f"'{sequence.type.name}' object is not reversible")
    made = new_as(Reversed, type)
    made.source, made.remaining = sequence, length_of(sequence)
    return made


@method(Reversed, "__next__")
def reversed_next(self: Reversed, /) -> Value | None:
    index, self.remaining = self.remaining - 1, 0  # Any exception ends it for good.
    if index < 0:
        return None
    try:
        item = get_item(self.source, make_int(index))
    except (IndexError, StopIteration):
        return None
    self.remaining = index
    return item


@method(Reversed, "__length_hint__")
def reversed_remaining(self: Reversed, /) -> int:
    return self.remaining if self.remaining and self.remaining <= length_of(self.source) else 0


@builtin_type("enumerate", subclassable=True)
class Enumerate(Object):
    """An iterator over pairs of a count and an item."""

    iterator: Value
    count: Value


@constructor(Enumerate)
def enumerate_new(type: Type, /, iterable: Value, start: Value | None = None) -> Enumerate:
    count, iterator = small_int(0) if start is None else plain_integer_of(start), iterate(iterable)
    made = new_as(Enumerate, type)
    made.count, made.iterator = count, iterator
    return made


@method(Enumerate, "__next__")
def enumerate_next(self: Enumerate, /) -> Value | None:
    if (item := next_item(self.iterator)) is None:
        return None
    count, self.count = self.count, int_add(self.count, small_int(1))
    return make_tuple(count, item)


def iterators_over(iterables: Rest) -> Tuple:
    made = new_tuple(iterables.length)
    for index in range(iterables.length):
        made.items[index] = iterate(iterables.items[index])
    return made


def _next_of_each(iterators: Tuple, is_strict: bool) -> Tuple | None:
    made = new_tuple(iterators.length)
    for index in range(iterators.length):
        if (item := next_item(iterators.items[index])) is None:
            if is_strict:
                _check_all_ended(iterators, index)
            return None
        made.items[index] = item
    return made


@cold
def _check_all_ended(iterators: Tuple, first_ended: int) -> None:
    if first_ended:
        _uneven(first_ended, b"shorter")
    for index in range(1, iterators.length):
        if next_item(iterators.items[index]) is not None:
            _uneven(index, b"longer")
    take_stop_value()


def _uneven(index: int, how: bytes) -> NoReturn:
    others = " " if index == 1 else "s 1-"
    raise ValueError(f"zip() argument {index + 1} is {how!s} than argument{others}{index}")


@builtin_type("zip", subclassable=True)
class Zip(Object):
    """An iterator over tuples that hold one item of each iterable."""

    iterators: Tuple
    is_strict: bool


@constructor(Zip)
def zip_new(type: Type, iterables: Rest, /, *, strict: bool = False) -> Zip:
    iterators, made = iterators_over(iterables), new_as(Zip, type)
    made.iterators, made.is_strict = iterators, strict
    return made


@method(Zip, "__next__")
def zip_next(self: Zip, /) -> Value | None:
    return _next_of_each(self.iterators, self.is_strict) if self.iterators.length else None


@builtin_type("map", subclassable=True)
class Map(Object):
    """An iterator over what a function gives for one item of each iterable."""

    function: Value
    iterators: Tuple
    has_several: bool  # The specialiser can follow this, where it cannot a tuple's length.


@constructor(Map)
def map_new(type: Type, arguments: Rest, /) -> Map:
    if arguments.length < 2:
        raise TypeError("map() must have at least two arguments.")
    iterators = iterators_over(Rest(arguments.items + 1, arguments.length - 1))
    made = new_as(Map, type)
    made.function, made.iterators = arguments.items[0], iterators
    made.has_several = arguments.length > 2
    return made


@method(Map, "__next__")
def map_next(self: Map, /) -> Value | None:
    try:
        if likely(not self.has_several):
            item = next_item(self.iterators.items[0])
            return None if item is None else call(self.function, item)
        items = _next_of_each(self.iterators, False)
        return None if items is None else call_spread(self.function, items, None)
    except StopIteration as stop:
        note_stop(cast(ExceptionObject, stop))
        return None


@builtin_type("filter", subclassable=True)
class Filter(Object):
    """An iterator over the items for which a function is true."""

    function: Value
    iterator: Value


@constructor(Filter)
def filter_new(type: Type, predicate: Value, iterable: Value, /) -> Filter:
    iterator, made = iterate(iterable), new_as(Filter, type)
    made.function, made.iterator = predicate, iterator
    return made


@method(Filter, "__next__")
def filter_next(self: Filter, /) -> Value | None:
    try:
        while (item := next_item(self.iterator)) is not None:
            if is_true(item if self.function is NONE else call(self.function, item)):
                return item
    except StopIteration as stop:
        note_stop(cast(ExceptionObject, stop))
    return None


for _cls in CallingIterator, Reversed, Enumerate, Zip, Map, Filter:
    method(_cls, "__iter__")(iterator_itself)
subscriptable(Enumerate)
builtins.add(reversed=Reversed, enumerate=Enumerate, zip=Zip, map=Map, filter=Filter)
