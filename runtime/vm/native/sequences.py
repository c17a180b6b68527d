"""Primitives for lists, tuples, arrays, bytes and strings, and for their iterators.

A sequence is first checked to be exactly of its type, which no subclass can then override. An index
is an i64 that `position` has passed, or that a loop has counted.
"""

from __future__ import annotations

from typing import Any, cast

from ipupyc.lower.subset import (
    Ptr,
    f32,
    i8,
    i16,
    i32,
    i64,
    inline,
    likely,
    noinline,
    u8,
    u16,
    u32,
    u64,
    view,
)

from ..objects.bytes import Bytes
from ..objects.elements import ByteArray, Elements, TypedArray, load_element, try_store_element
from ..objects.halves import float_from_half, half_from_float
from ..objects.list import List, new_list
from ..objects.range import Range
from ..objects.singletons import NONE
from ..objects.str import Str, str_of_character
from ..objects.tuple import Tuple, new_tuple
from ..values import Object, Value, is_exactly, make_float, small_int
from .primitives import Failed, primitive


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
def fill_tuple(blank: Tuple, index: i64, value: Value) -> None:
    blank.items[int(index)] = value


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
    return array, not _is_array(value) or array.code != code or array.is_released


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


def _declare_counters(code: str, pointer: Any) -> None:
    @primitive(f"are_within_{code}", reads="elements")
    def are_within(
        is_readable: bool, data: Ptr[u8], first: i64, last: i64, lowest: i64, highest: i64
    ) -> bool:
        is_any_outside = not is_readable
        for index in range(int(first), int(last) + 1 if is_readable else 0):
            count = i64(view(pointer, data)[index])
            is_any_outside |= u64(count - lowest) > u64(highest - lowest)
        return not is_any_outside


_declare_counters("i", Ptr[i32])
_declare_counters("I", Ptr[u32])


@primitive(reads="elements")
def element_e(data: Ptr[u8], index: i64) -> float:
    return float_from_half(cast(Ptr[u16], data)[int(index)])


@primitive(writes="elements")
def set_element_e(data: Ptr[u8], index: i64, number: float) -> None:
    cast(Ptr[u16], data)[int(index)] = half_from_float(number)


# Sequences whose kind is not known


@inline
def _is_array(value: Value) -> bool:
    return is_exactly(value, TypedArray) or is_exactly(value, ByteArray)


@primitive(reads="lists arrays")
def any_length(sequence: Value) -> tuple[i64, bool]:
    length = _length(sequence)
    return i64(length), length < 0


@noinline
def _length(sequence: Value) -> int:
    if is_exactly(sequence, List):
        return cast(List, sequence).length
    if _is_array(sequence):
        return -1 if cast(Elements, sequence).is_released else cast(Elements, sequence).length
    if is_exactly(sequence, Tuple):
        return cast(Tuple, sequence).length
    if is_exactly(sequence, Str):
        return cast(Str, sequence).length
    return cast(Bytes, sequence).length if is_exactly(sequence, Bytes) else -1


@inline
def _is_in_list(sequence: Value, index: i64) -> bool:
    return is_exactly(sequence, List) and u64(index) < u64(cast(List, sequence).length)


@primitive(reads="lists items arrays elements")
def any_item(sequence: Value, index: i64) -> Value | None:
    if _is_in_list(sequence, index):
        return cast(List, sequence).items[int(index)]
    return _other_item(sequence, index)


@noinline
def _other_item(sequence: Value, index: i64) -> Value | None:
    at, is_outside = position(index, max(_length(sequence), 0))
    if is_outside:
        return None
    if isinstance(sequence, Elements):
        return load_element(sequence.code, sequence.data, int(at))
    if isinstance(sequence, List):
        return sequence.items[int(at)]
    if isinstance(sequence, Tuple):
        return sequence.items[int(at)]
    if isinstance(sequence, Bytes):
        return small_int(sequence.data[int(at)])
    return str_of_character(cast(Str, sequence).at(int(at)))


@primitive(writes="items elements")
def set_any_item(sequence: Value, index: i64, value: Value) -> Failed:
    if not _is_in_list(sequence, index):
        return not _set_other_item(sequence, index, value)
    cast(List, sequence).items[int(index)] = value
    return False


@noinline
def _set_other_item(sequence: Value, index: i64, value: Value) -> bool:
    at, is_outside = position(index, max(_length(sequence), 0))
    if isinstance(sequence, List) and not is_outside:
        sequence.items[int(at)] = value
        return True
    if not isinstance(sequence, Elements) or is_outside or sequence.is_read_only:
        return False
    if value.is_small and (sequence.code == ord("f") or sequence.code == ord("d")):
        value = make_float(float(value.small))
    return try_store_element(sequence.code, sequence.data, int(at), value)


# Ranges


@primitive()
def equals_text(value: Value, text: Str) -> tuple[bool, bool]:
    if likely(is_exactly(value, Str)):
        return cast(Str, value).equals_constant(text), False
    return False, value.is_object and value is not NONE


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
