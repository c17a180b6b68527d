"""Iteration. Inside the VM an exhausted iterator gives None, and no StopIteration is made."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import inline, noinline

from ..image.natives import method
from ..image.types import builtin_type, type_of
from ..memory.heap import new
from ..objects.containers.list_methods import list_iterate
from ..objects.containers.range_methods import range_iterate
from ..objects.containers.tuple_methods import tuple_iterate
from ..objects.exception import ExceptionObject, new_exception
from ..objects.exception_details import stop_value
from ..objects.generator import Generator
from ..objects.list import List
from ..objects.range import Range
from ..objects.singletons import NONE, or_none
from ..objects.tuple import Tuple
from ..tile import check_native_stack, poll, tile
from ..values import Object, Value, is_exactly, small_int
from .items import get_item
from .specials import call_special, find_special


@builtin_type("iterator")
class IndexingIterator(Object):
    """Walks anything that has `__getitem__`, until an IndexError."""

    source: Value | None
    index: int


def is_iterable(value: Value) -> bool:
    if is_exactly(value, List) or is_exactly(value, Tuple):
        return True
    special = find_special(value, "__iter__")
    if special is None:
        return find_special(value, "__getitem__") is not None
    return special is not NONE


def iterate(iterable: Value) -> Value:
    """What `iter(iterable)` gives."""
    if is_exactly(iterable, List):
        return list_iterate(cast(List, iterable))
    if is_exactly(iterable, Range):
        return range_iterate(cast(Range, iterable))
    if is_exactly(iterable, Tuple):
        return tuple_iterate(cast(Tuple, iterable))
    if is_exactly(iterable, Generator):
        return iterable
    special = find_special(iterable, "__iter__")
    if special is not None and special is not NONE:
        iterator = call_special(special, iterable)
        if find_special(iterator, "__next__") is None:
            raise TypeError(f"iter() returned non-iterator of type '{iterator.type.name}'")
        return iterator
    if not is_iterable(iterable):
        raise TypeError(f"'{iterable.type.name}' object is not iterable")
    made = new(IndexingIterator)
    made.source = iterable
    return made


def next_item(iterator: Value) -> Value | None:
    poll()
    check_native_stack()  # Built-in iterators can wrap each other to any depth.
    tile.stop_value = None
    return step_once(iterator)


@inline
def step_once(iterator: Value) -> Value | None:
    """As `next_item`, for a loop that polls by itself and has no use for a StopIteration."""
    step = iterator.type.next
    return _call_next(iterator) if step is None else step(iterator)


def note_stop(stop: ExceptionObject) -> None:
    """Keep the value of a StopIteration that an iterator is about to report as None."""
    tile.stop_value = stop_value(stop)


def take_stop_value() -> Value:
    """What the iterator that has just given None would have put in its StopIteration."""
    value, tile.stop_value = or_none(tile.stop_value), None
    return value


@noinline
def raise_stop() -> NoReturn:
    value = take_stop_value()
    raise new_exception(type_of(StopIteration), None if value is NONE else value)


@noinline
def _call_next(iterator: Value) -> Value | None:
    special = find_special(iterator, "__next__")
    if special is None:
        raise TypeError(f"'{iterator.type.name}' object is not an iterator")
    try:
        return call_special(special, iterator)
    except StopIteration as stop:
        note_stop(cast(ExceptionObject, stop))
        return None


@inline
def iterator_itself(self: Value, /) -> Value:
    """An iterator's `__iter__`: declare it with `method(Class, "__iter__")(iterator_itself)`."""
    return self


method(IndexingIterator, "__iter__")(iterator_itself)


@method(IndexingIterator, "__next__")
def indexing_next(self: IndexingIterator, /) -> Value | None:
    if self.source is None:
        return None
    try:
        item = get_item(self.source, small_int(self.index))
    except (IndexError, StopIteration):
        self.source = None
        return None
    self.index += 1
    return item
