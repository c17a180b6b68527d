"""Runs of machine numbers: what bytearrays and typed arrays share, and the interpreter indexes.

An element's type is its code in Python's `struct` module, or `u` for a character as in `array`.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    f32,
    i8,
    i16,
    i32,
    i64,
    inline,
    noinline,
    table,
    u8,
    u16,
    u32,
    u64,
    unlikely,
    view,
)

from ..image.types import builtin_type
from ..memory.heap import checked_size, new, new_bytes, new_inline
from ..port import copy_bytes, move_bytes
from ..values import Object, Value, foreign_float, small_int
from .bytes import bytes_from
from .halves import float_from_half
from .int import make_int, make_unsigned
from .singletons import FALSE, TRUE, make_bool
from .str import str_of_character
from .text.unicode import LAST_CHARACTER

LARGEST_ITEM_BYTES = 8
_SIZES = {"?bBc": 1, "hHe": 2, "iIfu": 4, "qQd": 8}
ITEM_BYTES: Ptr[u8] = table(
    u8, [sum(n for codes, n in _SIZES.items() if chr(code) in codes) for code in range(128)]
)

# The integer types whose every value is a small int: code, pointer type, lowest and highest value.
_NARROW_INTEGERS = (
    ("B", Ptr[u8], 0, 2**8 - 1),
    ("i", Ptr[i32], -(2**31), 2**31 - 1),
    ("b", Ptr[i8], -(2**7), 2**7 - 1),
    ("h", Ptr[i16], -(2**15), 2**15 - 1),
    ("H", Ptr[u16], 0, 2**16 - 1),
)


class Elements(Object):
    data: Ptr[u8]
    length: i32  # 0 once released, so that every access leaves the fast paths.
    capacity: i32
    code: u8  # One of ? b B h H i I q Q e f d u.
    letter: u8  # The code as the program spelled it: `l` and `L` stand for others.
    is_read_only: bool
    is_borrowed: bool  # The memory is someone else's, and cannot be resized.
    is_released: bool

    def borrow(self, data: Ptr[u8], length: int) -> None:
        self.data, self.length, self.capacity, self.is_released = data, length, length, False

    def release(self) -> None:
        """End the loan of borrowed memory. Any later use is a ValueError."""
        self.data, self.length, self.is_released = cast(Ptr[u8], None), 0, True

    @property
    @inline
    def item_bytes(self) -> int:
        return ITEM_BYTES[self.code]

    @inline
    def address_of(self, index: int) -> Ptr[u8]:
        return self.data + index * self.item_bytes

    def check_usable(self) -> None:
        if unlikely(self.is_released):
            raise ValueError("this array's block has ended or is suspended; keep a copy instead")

    def check_writable(self) -> None:
        self.check_usable()
        if unlikely(self.is_read_only):
            raise TypeError("cannot write to a read-only array (it is an Input, or const)")

    def check_resizable(self) -> None:
        self.check_writable()
        if unlikely(self.is_borrowed):
            raise BufferError("cannot resize an array whose memory belongs to the vertex")

    def splice(self, start: int, removed: int, added: int) -> Ptr[u8]:
        """Replace some elements with room for others, which the caller fills."""
        if added == removed:
            self.check_writable()
            return self.address_of(start)
        self.check_resizable()
        length, following = self.length - removed + added, self.length - start - removed
        self.reserve(length)
        if length == 0:
            self.data, self.capacity = cast(Ptr[u8], None), 0
        elif start == 0 and added < removed:  # A queue loses its front without moving the rest.
            self.data = self.address_of(removed - added)
            self.capacity -= removed - added
        elif following:
            source = self.address_of(start + removed)
            move_bytes(self.address_of(start + added), source, following * self.item_bytes)
        self.length = length
        return self.address_of(start)

    @inline
    def reserve(self, length: int) -> None:
        if unlikely(length > self.capacity):
            self._grow(length)

    @noinline
    def _grow(self, length: int) -> None:
        # The old elements and the new must both fit for a moment, so a long run grows gently.
        capacity = max(length, self.length + self.length // 8 + 8)
        data = new_bytes(checked_size(capacity, self.item_bytes))
        copy_bytes(data, self.data, self.length * self.item_bytes)
        self.data, self.capacity = data, capacity

    def add_items(self, data: Ptr[u8], count: int) -> None:
        """Append elements, which may be this object's own."""
        copy_bytes(self.splice(self.length, 0, count), data, count * self.item_bytes)


@builtin_type("bytearray", subclassable=True)
class ByteArray(Elements):
    """A mutable sequence of bytes."""


@builtin_type("array.array", subclassable=True)
class TypedArray(Elements):
    """A mutable sequence of numbers of one machine type."""


def borrow_array(data: Ptr[u8], length: int, code: int, is_read_only: bool) -> TypedArray:
    """A typed array over memory that the caller owns, and must release before that goes."""
    made = new_inline(TypedArray)
    made.borrow(data, length)
    made.code, made.letter, made.is_read_only, made.is_borrowed = code, code, is_read_only, True
    return made


def new_bytearray(length: int) -> ByteArray:
    made = new(ByteArray)
    made.code = made.letter = ord("B")
    if length:
        made.data = new_bytes(length)
        made.length = made.capacity = length
    return made


def bytearray_from(data: Ptr[u8], length: int) -> ByteArray:
    made = new_bytearray(length)
    copy_bytes(made.data, data, length)
    return made


@inline
def load_element(code: int, data: Ptr[u8], index: int) -> Value:
    for letter, pointer, _, _ in _NARROW_INTEGERS:
        if code == ord(letter):
            return small_int(view(pointer, data)[index])
    if code == ord("f"):
        return foreign_float(cast(Ptr[f32], data)[index])
    if code == ord("d"):
        return foreign_float(cast(Ptr[float], data)[index])
    if code == ord("I"):
        return small_int(cast(Ptr[u32], data)[index])
    if code == ord("?"):
        return make_bool(data[index] != 0)
    if code == ord("q"):
        return make_int(cast(Ptr[i64], data)[index])
    return _load_rare_element(code, data, index)


@noinline
def _load_rare_element(code: int, data: Ptr[u8], index: int) -> Value:
    if code == ord("e"):
        return foreign_float(float_from_half(cast(Ptr[u16], data)[index]))
    if code == ord("Q"):
        return make_unsigned(cast(Ptr[u64], data)[index])
    if code == ord("c"):  # Only a memoryview has this code.
        return bytes_from(data + index, 1)
    character = cast(Ptr[u32], data)[index]
    if character > LAST_CHARACTER:
        raise ValueError("chr() arg not in range(0x110000)")
    return str_of_character(int(character))


@inline
def try_store_element(code: int, data: Ptr[u8], index: int, value: Value) -> bool:
    """Store a small int or a float that needs no conversion and fits. False for all else."""
    if value.is_small:
        number = value.small
        for letter, pointer, lowest, highest in _NARROW_INTEGERS:
            if code == ord(letter) and lowest <= number <= highest:
                view(pointer, data)[index] = number
                return True
        if code == ord("I") and 0 <= number < 2**32:
            cast(Ptr[u32], data)[index] = u32(number)
            return True
        if code == ord("q") or (code == ord("Q") and number >= 0):
            cast(Ptr[i64], data)[index] = number
            return True
    elif value.is_double and code == ord("f"):
        cast(Ptr[f32], data)[index] = value.double
        return True
    elif value.is_double and code == ord("d"):
        cast(Ptr[float], data)[index] = value.double
        return True
    elif code == ord("?") and (value is TRUE or value is FALSE):
        data[index] = value is TRUE
        return True
    return False
