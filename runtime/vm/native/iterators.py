"""Primitives by which native code takes over the iterator of a loop that the interpreter began.

Each kind has a *position*, which grows by one with each item: an index, a count, or else minus the
number of items that are left.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Struct, i64, inline, noinline

from ..objects.containers.iterators import Enumerate, Reversed, Zip
from ..objects.containers.list_methods import ReverseListIterator
from ..objects.containers.tuple_methods import TupleIterator
from ..objects.elements_methods import ArrayIterator, ByteArrayIterator
from ..objects.list import ListIterator
from ..objects.range import RangeIterator
from ..objects.text.sequence import BytesIterator, StrIterator
from ..objects.tuple import Tuple
from ..values import Object, Value, is_exactly, small_int
from .primitives import primitive

_WALKERS = ListIterator, TupleIterator, ArrayIterator, ByteArrayIterator, StrIterator, BytesIterator
_LARGEST_COUNT = 2**47  # So that it stays a small int.
_ENDED = -(2**62)


class _Walker(Struct):
    """How the iterator of every sequence is laid out, forwards or backwards."""

    header: Object
    source: Value | None
    index: int


@primitive(is_unique=True)
def range_source(value: Value) -> RangeIterator | None:
    return cast(RangeIterator, value) if is_exactly(value, RangeIterator) else None


@primitive(is_unique=True)
def counter_part(counter: RangeIterator, index: i64) -> i64:
    return counter.upcoming if index == 0 else counter.step


@primitive(is_unique=True)
def sequence_source(value: Value) -> Value | None:
    return _sequence_source(value)


@noinline
def _sequence_source(value: Value) -> Value | None:
    for cls in _WALKERS:
        if is_exactly(value, cls):
            return cast(_Walker, value).source
    return None


@primitive(is_unique=True)
def reversed_source(value: Value) -> Value | None:
    is_reversed = is_exactly(value, Reversed) or is_exactly(value, ReverseListIterator)
    return cast(_Walker, value).source if is_reversed else None


@primitive(is_unique=True)
def enumerate_source(value: Value) -> Value | None:
    counted = cast(Enumerate, value)
    if not is_exactly(value, Enumerate) or not counted.count.is_small:
        return None
    return counted.iterator if counted.count.small < _LARGEST_COUNT else None


@primitive(is_unique=True)
def zip_sources(value: Value, count: i64) -> Tuple | None:
    if is_exactly(value, Zip) and cast(Zip, value).iterators.length == count:
        return cast(Zip, value).iterators
    return None


@inline
def _is(iterator: Value, cls: type[Object]) -> bool:
    return cast(Object, iterator).shape is cls.TYPE


@primitive(is_unique=True)
def iterator_position(iterator: Value) -> i64:
    if _is(iterator, RangeIterator):
        return -cast(RangeIterator, iterator).remaining
    return _other_position(iterator)


@noinline
def _other_position(iterator: Value) -> i64:
    if _is(iterator, Enumerate):
        count = cast(Enumerate, iterator).count
        return count.small if count.is_small else i64(_ENDED)
    walker = cast(_Walker, iterator)
    if walker.source is None:
        return i64(_ENDED)
    if _is(iterator, ReverseListIterator):
        return i64(-1 - walker.index)
    return i64(-walker.index if _is(iterator, Reversed) else walker.index)


@primitive(is_unique=True)
def move_iterator(iterator: Value, position: i64) -> None:
    if _is(iterator, RangeIterator):
        counter = cast(RangeIterator, iterator)
        counter.upcoming += (counter.remaining + position) * counter.step
        counter.remaining = -position
    else:
        _move_other(iterator, position)


@noinline
def _move_other(iterator: Value, position: i64) -> None:
    if _is(iterator, Enumerate):
        cast(Enumerate, iterator).count = small_int(position)
    elif _is(iterator, ReverseListIterator):
        cast(_Walker, iterator).index = int(-1 - position)
    else:
        cast(_Walker, iterator).index = int(-position if _is(iterator, Reversed) else position)
