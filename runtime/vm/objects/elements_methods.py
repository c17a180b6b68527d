"""The methods that bytearrays and typed arrays share.

Converting a value may run Python, which may resize or release the object. So a value is converted
into a cell on the stack first, and only then is its place worked out.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ipupyc.lower.subset import Ptr, stack, u8

from ..image.natives import method
from ..image.types import builtin_type, class_attribute
from ..memory.heap import checked_size, new, new_bytes
from ..port import copy_bytes, move_bytes
from ..protocols.comparing import same_or_equal
from ..protocols.iteration import iterator_itself
from ..values import Object, Value, small_int
from .element_conversion import convert_element
from .elements import LARGEST_ITEM_BYTES, ByteArray, Elements, TypedArray, load_element
from .int import has_index
from .singletons import NOT_IMPLEMENTED
from .slice import Bounds, Selection, Slice, checked_index, clamp_bound, repeat_count, subscript_of
from .text.bytes_methods import assigned_bytes
from .text.searching import byte_of

F = TypeVar("F", bound=Callable[..., Any])

class_attribute(ByteArray, "__hash__", None)
class_attribute(TypedArray, "__hash__", None)


def _shared(*names: str) -> Callable[[F], F]:
    return lambda function: method(ByteArray, *names)(method(TypedArray, *names)(function))


def element_at(self: Elements, index: int) -> Value:
    """`load_element`, for code that would rather be small than fast."""
    return load_element(self.code, self.data, index)


def _convert(self: Elements, cell: Ptr[u8], value: Value) -> None:
    if isinstance(self, ByteArray):
        cell[0] = byte_of(value)
    else:
        convert_element(self.letter, cell, value)


def array_subscript(key: Value) -> int:
    if not has_index(key):
        raise TypeError("array indices must be integers")
    return subscript_of(key, b"array")


def _subscript(self: Elements, key: Value) -> int:
    return subscript_of(key, b"bytearray") if isinstance(self, ByteArray) else array_subscript(key)


def _assignable_index(self: Elements, index: int) -> int:
    self.check_writable()
    subject = b"bytearray" if isinstance(self, ByteArray) else b"array assignment"
    return checked_index(index, self.length, subject)


@_shared("__setitem__")
def set_element(self: Elements, key: Value, value: Value, /) -> None:
    self.check_writable()
    if isinstance(key, Slice):
        _set_slice(self, key.bounds(), value)
        return
    index, cell = _subscript(self, key), stack(u8, LARGEST_ITEM_BYTES)
    if isinstance(self, TypedArray):
        _assignable_index(self, index)
    _convert(self, cell, value)
    copy_bytes(self.address_of(_assignable_index(self, index)), cell, self.item_bytes)


def _assigned_items(self: Elements, value: Value) -> tuple[Ptr[u8], int]:
    if isinstance(self, ByteArray):
        return assigned_bytes(value)
    if not isinstance(value, TypedArray):
        raise TypeError(f'can only assign array (not "{value.type.name}") to array slice')
    value.check_usable()
    if value.letter != self.letter:
        raise TypeError("bad argument type for built-in operation")
    return value.data, value.length


def _set_slice(self: Elements, bounds: Bounds, value: Value) -> None:
    source, count = _assigned_items(self, value)
    chosen, size = bounds.select(self.length), self.item_bytes
    self.check_writable()
    if count == 0:
        _delete_slice(self, chosen)
        return
    if chosen.step != 1 and count != chosen.count:
        kind = "bytes" if isinstance(self, ByteArray) else "array"
        raise ValueError(
            f"attempt to assign {kind} of size {count} to extended slice of size {chosen.count}"
        )
    is_move = chosen.step == 1 and count == chosen.count
    if not is_move and source < self.address_of(self.length) and self.data < source + count * size:
        source = copy_bytes(new_bytes(count * size), source, count * size)
    if chosen.step == 1:
        move_bytes(self.splice(chosen.start, chosen.count, count), source, count * size)
        return
    for index in chosen:
        if size == 1:
            self.data[index] = source[0]
        else:
            copy_bytes(self.address_of(index), source, size)
        source += size


def _delete_slice(self: Elements, selection: Selection) -> None:
    chosen = selection.ascending()
    if chosen.step == 1 or chosen.count == 0:
        self.splice(max(chosen.start, 0), chosen.count, 0)
        return
    self.check_resizable()
    kept = chosen.start
    for number in range(chosen.count - 1):
        source = self.address_of(chosen.start + number * chosen.step + 1)
        move_bytes(self.address_of(kept), source, (chosen.step - 1) * self.item_bytes)
        kept += chosen.step - 1
    self.splice(kept, chosen.count, 0)


@_shared("__delitem__")
def delete_element(self: Elements, key: Value, /) -> None:
    if isinstance(key, Slice):
        bounds = key.bounds()
        _delete_slice(self, bounds.select(self.length))
    else:
        self.splice(_assignable_index(self, _subscript(self, key)), 1, 0)


@_shared()
def append(self: Elements, item: Value, /) -> None:
    cell = stack(u8, LARGEST_ITEM_BYTES)
    _convert(self, cell, item)
    self.add_items(cell, 1)


@_shared()
def insert(self: Elements, index: int, item: Value, /) -> None:
    cell = stack(u8, LARGEST_ITEM_BYTES)
    _convert(self, cell, item)
    copy_bytes(self.splice(clamp_bound(index, self.length), 0, 1), cell, self.item_bytes)


@_shared()
def pop(self: Elements, index: int = -1, /) -> Value:
    self.check_resizable()
    if self.length == 0:
        kind = "bytearray" if isinstance(self, ByteArray) else "array"
        raise IndexError(f"pop from empty {kind}")
    index = checked_index(index, self.length, b"pop")
    item = element_at(self, index)
    self.splice(index, 1, 0)
    return item


def find_element(self: Elements, wanted: Value, start: int, stop: int) -> int:
    """The first index between two at which an element equals the value, or -1."""
    while start < min(stop, self.length):
        if same_or_equal(element_at(self, start), wanted):
            return start
        start += 1
    self.check_usable()
    return -1


@_shared()
def remove(self: Elements, item: Value, /) -> None:
    if isinstance(self, ByteArray):
        item = small_int(byte_of(item))
    if (index := find_element(self, item, 0, self.length)) < 0:
        if isinstance(self, ByteArray):
            raise ValueError("value not found in bytearray")
        raise ValueError("array.remove(x): x not in array")
    if index < self.length:
        self.splice(index, 1, 0)


@_shared()
def reverse(self: Elements, /) -> None:
    self.check_writable()
    for index in range(self.length // 2):
        low, high = self.address_of(index), self.address_of(self.length - 1 - index)
        for offset in range(self.item_bytes):
            low[offset], high[offset] = high[offset], low[offset]


@_shared("__imul__")
def repeat_in_place(self: Elements, times: Value, /) -> Value:
    if (count := repeat_count(times)) < 0:
        return NOT_IMPLEMENTED
    if count == 0:
        self.splice(0, self.length, 0)
        return self
    written = self.length * self.item_bytes
    size = checked_size(count, written)
    self.splice(self.length, 0, (count - 1) * self.length)
    while written < size:
        copy_bytes(self.data + written, self.data, min(written, size - written))
        written *= 2
    return self


class _ElementIterator(Object):
    source: Elements | None  # None once exhausted.
    index: int


@builtin_type("bytearray_iterator")
class ByteArrayIterator(_ElementIterator):
    pass


@builtin_type("array.arrayiterator")
class ArrayIterator(_ElementIterator):
    pass


@_shared("__iter__")
def iterate_elements(self: Elements, /) -> Value:
    self.check_usable()
    made: _ElementIterator = (
        new(ByteArrayIterator) if isinstance(self, ByteArray) else new(ArrayIterator)
    )
    made.source = self
    return made


@method(ByteArrayIterator, "__next__")
@method(ArrayIterator, "__next__")
def next_element(self: _ElementIterator, /) -> Value | None:
    if (source := self.source) is None:
        return None
    if self.index >= source.length:
        source.check_usable()
        self.source = None
        return None
    self.index += 1
    return load_element(source.code, source.data, self.index - 1)


method(ByteArrayIterator, "__iter__")(iterator_itself)
method(ArrayIterator, "__iter__")(iterator_itself)
