"""Lets `copy` and `pickle` take apart the iterators that objects most often hold."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import build_time

from ...image.natives import method
from ...image.objects import image_value
from ...modules.builtins import builtins
from ...values import Value, small_int
from ..int import make_int
from ..list import ListIterator, list_of
from ..range import RangeIterator
from ..singletons import make_bool
from ..tuple import EMPTY_TUPLE, Tuple, make_tuple, tuple_from, tuple_of
from .iterators import Enumerate, Filter, Map, Zip
from .range_methods import make_range
from .tuple_methods import TupleIterator


@build_time
def _iter() -> Value:
    return cast(Value, image_value(builtins.members["iter"]))


@method(ListIterator, "__reduce__")
def reduce_list_iterator(self: ListIterator, /) -> Tuple:
    if self.source is None:
        return make_tuple(_iter(), make_tuple(EMPTY_TUPLE))
    return make_tuple(_iter(), make_tuple(self.source), small_int(self.index))


@method(ListIterator, "__setstate__")
def restore_list_iterator(self: ListIterator, index: int, /) -> None:
    if self.source is not None:
        self.index = min(max(index, 0), self.source.length)


@method(TupleIterator, "__reduce__")
def reduce_tuple_iterator(self: TupleIterator, /) -> Tuple:
    rest = tuple_from(self.source.items + self.index, self.source.length - self.index)
    return make_tuple(_iter(), make_tuple(rest))


@method(RangeIterator, "__reduce__")
def reduce_range_iterator(self: RangeIterator, /) -> Tuple:
    start, stop = self.upcoming, self.upcoming + self.remaining * self.step
    rest = make_range(make_int(start), make_int(stop), make_int(self.step))
    return make_tuple(_iter(), make_tuple(rest))


@method(Enumerate, "__reduce__")
def reduce_enumerate(self: Enumerate, /) -> Tuple:
    return make_tuple(self.type, make_tuple(self.iterator, self.count))


@method(Filter, "__reduce__")
def reduce_filter(self: Filter, /) -> Tuple:
    return make_tuple(self.type, make_tuple(self.function, self.iterator))


@method(Map, "__reduce__")
def reduce_map(self: Map, /) -> Tuple:
    arguments = list_of(make_tuple(self.function))
    arguments.extend(self.iterators)
    return make_tuple(self.type, tuple_of(arguments))


@method(Zip, "__reduce__")
def reduce_zip(self: Zip, /) -> Tuple:
    return make_tuple(self.type, self.iterators, make_bool(self.is_strict))


@method(Zip, "__setstate__")
def restore_zip(self: Zip, is_strict: bool, /) -> None:
    self.is_strict = is_strict
