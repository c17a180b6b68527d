"""The iterators that make items, or join those of others."""

from __future__ import annotations

from typing import cast

from ...image.natives import class_method, constructor, method
from ...memory.heap import new_as
from ...objects.builtin import Rest
from ...objects.classes import subscriptable
from ...objects.containers.iterators import iterators_over
from ...objects.int import has_index, index_of, is_int, make_int
from ...objects.list import List, list_of, new_list
from ...objects.numbers.big import exact_int
from ...objects.singletons import NONE, TRUE, or_none
from ...objects.str import Str
from ...objects.tuple import Tuple, make_tuple, new_tuple, tuple_from
from ...objects.type import Type, check_constructible
from ...protocols.iteration import iterate, next_item
from ...protocols.operators import ADD, operate
from ...protocols.specials import find_special
from ...values import Object, Value, small_int
from . import tool


def _short_name(type: Type) -> Str:
    return type.qualified_name if type.is_builtin else type.name


@tool("count")
class Count(Object):
    """An iterator over evenly spaced numbers, without end."""

    upcoming: Value
    step: Value


def _number_or(value: Value | None, default: int) -> Value:
    if value is None:
        return small_int(default)
    if (
        not has_index(value)
        and find_special(value, "__int__") is None
        and find_special(value, "__float__") is None
        and find_special(value, "__complex__") is None
    ):
        raise TypeError("a number is required")
    return value


@constructor(Count)
def count_new(type: Type, /, start: Value | None = None, step: Value | None = None) -> Count:
    start, step, made = _number_or(start, 0), _number_or(step, 1), new_as(Count, type)
    is_plain = is_int(start) and (step is small_int(1) or step is TRUE)
    made.upcoming, made.step = start, step
    if is_plain:
        made.upcoming, made.step = exact_int(start), small_int(1)
    return made


@method(Count, "__next__")
def count_next(self: Count, /) -> Value | None:
    item = self.upcoming
    if item.is_small and self.step.is_small:
        self.upcoming = make_int(item.small + self.step.small)
    else:
        self.upcoming = operate(ADD, item, self.step)
    return item


@method(Count, "__reduce__")
def count_reduce(self: Count, /) -> Tuple:
    return make_tuple(self.type, make_tuple(self.upcoming, self.step))


@method(Count, "__repr__")
def count_repr(self: Count, /) -> str:
    if self.step is small_int(1):
        return f"{_short_name(self.type)}({self.upcoming!r})"
    return f"{_short_name(self.type)}({self.upcoming!r}, {self.step!r})"


@tool("repeat")
class Repeat(Object):
    """An iterator that gives one item, so many times or without end."""

    item: Value
    remaining: int  # Or -1.


@constructor(Repeat)
def repeat_new(type: Type, /, object: Value, times: Value | None = None) -> Repeat:
    remaining, made = -1 if times is None else max(index_of(times), 0), new_as(Repeat, type)
    made.item, made.remaining = object, remaining
    return made


@method(Repeat, "__next__")
def repeat_next(self: Repeat, /) -> Value | None:
    if self.remaining == 0:
        return None
    self.remaining -= self.remaining > 0
    return self.item


@method(Repeat, "__length_hint__")
def repeat_remaining(self: Repeat, /) -> int:
    if self.remaining < 0:
        raise TypeError("len() of unsized object")
    return self.remaining


@method(Repeat, "__reduce__")
def repeat_reduce(self: Repeat, /) -> Tuple:
    times = None if self.remaining < 0 else make_int(self.remaining)
    return make_tuple(self.type, make_tuple(self.item, times))


@method(Repeat, "__repr__")
def repeat_repr(self: Repeat, /) -> str:
    if self.remaining < 0:
        return f"{_short_name(self.type)}({self.item!r})"
    return f"{_short_name(self.type)}({self.item!r}, {self.remaining})"


@tool("cycle")
class Cycle(Object):
    """An iterator that gives the items of another over and over."""

    iterator: Value | None  # None after the first round.
    seen: List
    index: int


@constructor(Cycle)
def cycle_new(type: Type, iterable: Value, /) -> Cycle:
    iterator, seen, made = iterate(iterable), new_list(), new_as(Cycle, type)
    made.iterator, made.seen = iterator, seen
    return made


@method(Cycle, "__next__")
def cycle_next(self: Cycle, /) -> Value | None:
    if self.iterator is not None and (item := next_item(self.iterator)) is not None:
        self.seen.append(item)
        return item
    self.iterator = None
    if self.seen.length == 0:
        return None
    index = self.index if self.index < self.seen.length else 0
    self.index = index + 1
    return self.seen.items[index]


@method(Cycle, "__reduce__")
def cycle_reduce(self: Cycle, /) -> Tuple:
    source = cast(Value, new_tuple(0)) if self.iterator is None else self.iterator
    return make_tuple(self.type, make_tuple(source), make_tuple(self.seen, small_int(self.index)))


@method(Cycle, "__setstate__")
def cycle_restore(self: Cycle, state: Tuple, /) -> None:
    if state.length != 2:
        raise TypeError("state is not a pair")
    self.seen, self.index = list_of(state.items[0]), max(index_of(state.items[1]), 0)


@tool("chain")
class Chain(Object):
    """An iterator over the items of one iterable after another."""

    iterables: Value | None  # An iterator, or None once exhausted.
    current: Value | None


subscriptable(Chain)


@constructor(Chain)
def chain_new(type: Type, iterables: Rest, /) -> Chain:
    return from_iterable(type, tuple_from(iterables.items, iterables.length))


@class_method(Chain)
def from_iterable(type: Value, iterables: Value, /) -> Chain:
    check_constructible(Chain.TYPE, type)
    made = new_as(Chain, cast(Type, type))
    made.iterables = iterate(iterables)
    return made


@method(Chain, "__next__")
def chain_next(self: Chain, /) -> Value | None:
    while self.current is None or (item := next_item(self.current)) is None:
        iterables, self.iterables, self.current = self.iterables, None, None
        if iterables is None or (iterable := next_item(iterables)) is None:
            return None
        self.current, self.iterables = iterate(iterable), iterables
    return item


@tool("zip_longest")
class ZipLongest(Object):
    """As zip, but it fills in for the iterables that end before the longest."""

    iterators: Tuple  # Python's None stands for one that has ended.
    active: int
    filler: Value


@constructor(ZipLongest)
def zip_longest_new(
    type: Type, iterables: Rest, /, *, fillvalue: Value | None = None
) -> ZipLongest:
    iterators, made = iterators_over(iterables), new_as(ZipLongest, type)
    made.iterators, made.active, made.filler = iterators, iterators.length, or_none(fillvalue)
    return made


@method(ZipLongest, "__next__")
def zip_longest_next(self: ZipLongest, /) -> Value | None:
    iterators = self.iterators.items
    made = new_tuple(self.iterators.length)
    for index in range(made.length):
        item = None if iterators[index] is NONE else next_item(iterators[index])
        if item is None and iterators[index] is not NONE:
            iterators[index] = NONE
            self.active -= 1
        made.items[index] = self.filler if item is None else item
    return made if self.active else None
