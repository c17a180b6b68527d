"""Runs of machine numbers: what bytearrays and typed arrays share, and the interpreter indexes.

An element's type is its code in Python's `struct` module.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, f32, i8, i16, i32, i64, inline, u8, u16, u32, u64, view

from ..image.types import builtin_type
from ..memory.heap import new
from ..values import Object, Value, foreign_float, small_int
from .int import make_int, make_unsigned
from .singletons import make_bool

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
    code: u8  # One of ? b B h H i I q Q f d.
    is_read_only: bool
    is_borrowed: bool  # The memory is someone else's, and cannot be resized.
    is_released: bool

    def release(self) -> None:
        """End the loan of borrowed memory. Any later use is a ValueError."""
        self.data, self.length, self.is_released = cast(Ptr[u8], None), 0, True


@builtin_type("bytearray", subclassable=True)
class ByteArray(Elements):
    """A mutable sequence of bytes."""


@builtin_type("array.array", subclassable=True)
class TypedArray(Elements):
    """A mutable sequence of numbers of one machine type."""


def borrow_array(data: Ptr[u8], length: int, code: int, is_read_only: bool) -> TypedArray:
    """A typed array over memory that the caller owns, and must release before that goes."""
    made = new(TypedArray)
    made.data, made.length, made.capacity, made.code = data, length, length, code
    made.is_read_only, made.is_borrowed = is_read_only, True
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
    return make_unsigned(cast(Ptr[u64], data)[index])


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
    return False
