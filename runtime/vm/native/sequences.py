"""Primitives for lists, tuples, arrays, bytes and strings, and for their iterators.

A sequence is first checked to be exactly of its type, which no subclass can then override. An index
is an i64 that `position` has passed, or that a loop has counted.
"""

from __future__ import annotations

from typing import Any, cast

from ipupyc.lower.subset import Ptr, Struct, f32, i8, i16, i32, i64, inline, u8, u16, u32, u64, view

from ..objects.bytes import Bytes
from ..objects.containers.tuple_methods import TupleIterator
from ..objects.elements import ByteArray, Elements, TypedArray
from ..objects.elements_methods import ArrayIterator, ByteArrayIterator
from ..objects.list import List, ListIterator, new_list
from ..objects.range import Range, RangeIterator
from ..objects.str import Str, str_of_character
from ..objects.text.sequence import BytesIterator, StrIterator
from ..objects.tuple import Tuple, new_tuple
from ..values import Object, Value, is_exactly
from .primitives import primitive


@primitive()
def position(index: i64, length: i64) -> tuple[i64, bool]:
    """Where an index falls, counting a negative one from the end."""
    place = index + (index >> 63 & length)
    return place, u64(place) >= u64(length)


def _declare_sequence(name: str, cls: Any, reads: str = "") -> None:
    @primitive(f"as_{name}")
    def checked(value: Value) -> tuple[Object, bool]:
        return cast(Object, value), not is_exactly(value, cls)

    @primitive(f"{name}_length", reads=reads)
    def length(sequence: Object) -> i64:
        return i64(u32(view(cls, sequence).length))


_declare_sequence("list", List, reads="lists")
_declare_sequence("tuple", Tuple)
_declare_sequence("bytes", Bytes)
_declare_sequence("str", Str)


# Lists and tuples


@primitive(reads="lists")
def list_items(items: List) -> Ptr[Value]:
    return items.items


@primitive(reads="items")
def list_item(items: Ptr[Value], index: i64) -> Value:
    return items[int(index)]


@primitive(writes="items")
def set_list_item(items: Ptr[Value], index: i64, value: Value) -> None:
    items[int(index)] = value


@primitive(writes="lists items")
def append(items: List, value: Value) -> None:
    items.append(value)


@primitive()
def tuple_item(items: Tuple, index: i64) -> Value:
    return items.items[int(index)]


@primitive(is_unique=True)
def blank_list(length: i64) -> List:
    return new_list(int(length))


@primitive(is_unique=True)
def fill_list(blank: List, index: i64, value: Value) -> None:
    blank.items[int(index)] = value


@primitive(is_unique=True)
def blank_tuple(length: i64) -> Tuple:
    return new_tuple(int(length))


@primitive(is_unique=True)
def fill_tuple(blank: Tuple, index: i64, value: Value) -> Tuple:
    """Whatever reads the result must come after this."""
    blank.items[int(index)] = value
    return blank


# Strings and bytes


@primitive()
def str_item(string: Str, index: i64) -> Str:
    return str_of_character(string.at(int(index)))


@primitive()
def code_point(string: Str, index: i64) -> i64:
    return string.at(int(index))


@primitive()
def bytes_item(data: Bytes, index: i64) -> i64:
    return data.data[int(index)]


# Typed arrays and bytearrays


@primitive(reads="arrays")
def as_array(value: Value, code: i64) -> tuple[Elements, bool]:
    array = cast(Elements, value)
    is_array = is_exactly(value, TypedArray) or is_exactly(value, ByteArray)
    return array, not is_array or array.code != code or array.is_released


@primitive(reads="arrays")
def array_length(array: Elements) -> i64:
    return i64(u32(array.length))


@primitive(reads="arrays")
def array_data(array: Elements) -> Ptr[u8]:
    return array.data


@primitive(reads="arrays")
def writable_data(array: Elements) -> tuple[Ptr[u8], bool]:
    return array.data, array.is_read_only


def _declare_integers(code: str, pointer: Any) -> None:
    @primitive(f"element_{code}", reads="elements")
    def load(data: Ptr[u8], index: i64) -> i64:
        return i64(view(pointer, data)[int(index)])

    @primitive(f"set_element_{code}", writes="elements")
    def store(data: Ptr[u8], index: i64, number: i64) -> None:
        view(pointer, data)[int(index)] = number


def _declare_floats(code: str, pointer: Any) -> None:
    @primitive(f"element_{code}", reads="elements")
    def load(data: Ptr[u8], index: i64) -> float:
        return float(view(pointer, data)[int(index)])

    @primitive(f"set_element_{code}", writes="elements")
    def store(data: Ptr[u8], index: i64, number: float) -> None:
        view(pointer, data)[int(index)] = number


for _codes, _pointer in ("b", Ptr[i8]), ("B?", Ptr[u8]), ("h", Ptr[i16]), ("H", Ptr[u16]):
    for _code in _codes:
        _declare_integers(_code, _pointer)
_declare_integers("i", Ptr[i32])
_declare_integers("q", Ptr[i64])
_declare_integers("Q", Ptr[i64])
_declare_floats("f", Ptr[f32])
_declare_floats("d", Ptr[float])


@primitive(reads="elements")
def element_I(data: Ptr[u8], index: i64) -> i64:
    return cast(Ptr[u32], data)[int(index)]


@primitive(writes="elements")
def set_element_I(data: Ptr[u8], index: i64, number: i64) -> None:
    cast(Ptr[u32], data)[int(index)] = u32(number)


# Ranges


@primitive()
def range_count(start: i64, stop: i64, step: i64) -> tuple[i64, bool]:
    """Of a range whose three numbers are small ints."""
    if step == 0:
        return i64(0), True
    distance = stop - start if step > 0 else start - stop
    return i64(u64(max(distance + abs(step) - 1, 0)) // u64(abs(step))), False


@primitive()
def as_range(value: Value) -> tuple[Range, bool]:
    return cast(Range, value), not is_exactly(value, Range)


@primitive()
def range_part(whole: Range, index: i64) -> Value:
    return whole.start if index == 0 else whole.stop if index == 1 else whole.step


# The iterator of a loop that the interpreter began


class _Walker(Struct):
    """How the iterator of every sequence is laid out."""

    header: Object
    source: Value | None
    index: int


_WALKERS = (
    ListIterator,
    TupleIterator,
    ArrayIterator,
    ByteArrayIterator,
    StrIterator,
    BytesIterator,
)


@primitive()
def as_counter(value: Value) -> tuple[RangeIterator, bool]:
    return cast(RangeIterator, value), not is_exactly(value, RangeIterator)


@primitive(is_unique=True)
def counter_part(counter: RangeIterator, index: i64) -> i64:
    return counter.upcoming if index == 0 else counter.step if index == 1 else counter.remaining


@primitive(is_unique=True)
def walker_source(value: Value) -> Value | None:
    for cls in _WALKERS:
        if is_exactly(value, cls):
            return cast(_Walker, value).source
    return None


@inline
def _is_counter(iterator: Value) -> bool:
    return cast(Object, iterator).shape is RangeIterator.TYPE


@primitive(is_unique=True)
def iterator_position(iterator: Value) -> i64:
    """A sequence's iterator stands at an index. A range's counts up to zero."""
    if _is_counter(iterator):
        return -cast(RangeIterator, iterator).remaining
    walker = cast(_Walker, iterator)
    return i64(-1) if walker.source is None else i64(walker.index)


@primitive(is_unique=True)
def move_iterator(iterator: Value, new_position: i64) -> None:
    if _is_counter(iterator):
        counter = cast(RangeIterator, iterator)
        counter.upcoming += (counter.remaining + new_position) * counter.step
        counter.remaining = -new_position
    else:
        cast(_Walker, iterator).index = int(new_position)
