"""Between ints and bytes."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, i64, local, u8, u64

from ...image.natives import class_method, method
from ...protocols.calling import call
from ...values import Value, small_int
from ..bytes import Bytes, new_blank_bytes
from ..int import Int
from ..str import Str, text
from ..text.bytes_methods import bytes_of
from ..type import Type
from .arithmetic import int_sign
from .big import Room, bit_length_of, digits_of, new_big, settle, spread
from .bitwise import complement, int_invert
from .int_methods import AnInt

_DIGIT_BYTES = 8
_BIG = cast(Str, "big")


def int_from_signed_bytes(data: Ptr[u8], count: int) -> Value:
    """Little-endian two's complement. This allocates nothing but the result."""
    return _int_from_bytes(data, count, is_little=True, is_signed=True)


def _int_from_bytes(data: Ptr[u8], count: int, is_little: bool, is_signed: bool) -> Value:
    is_negative = is_signed and count > 0 and data[count - 1 if is_little else 0] >= 0x80
    is_short = count < 6
    made = (
        spread(small_int(0), local(Room)) if is_short else new_big(count // _DIGIT_BYTES + 1, False)
    )
    made.length, made.is_negative = count // _DIGIT_BYTES + 1, is_negative
    carry = True
    for index in range(made.length):
        digit = u64(0)
        for at in range((index + 1) * _DIGIT_BYTES - 1, index * _DIGIT_BYTES - 1, -1):
            filler = 0xFF if is_negative else 0
            digit = digit << 8 | u64(
                data[at if is_little else count - 1 - at] if at < count else filler
            )
        digit, carry = complement(digit, is_negative, carry)
        made.digits[index] = digit
    return settle(made)


def _is_little(byteorder: Str) -> bool:
    if byteorder.equals(_BIG):
        return False
    if not byteorder.equals(text("little")):
        raise ValueError("byteorder must be either 'little' or 'big'")
    return True


@class_method(Int)
def from_bytes(cls: Type, /, bytes: Value, byteorder: Str = _BIG, *, signed: bool = False) -> Value:
    is_little = _is_little(byteorder)
    data = bytes_of(bytes)
    number = _int_from_bytes(data.data, data.length, is_little, signed)
    return number if cls is Int.TYPE else call(cls, number)


@method(Int)
def to_bytes(
    self: AnInt, /, length: int = 1, byteorder: Str = _BIG, *, signed: bool = False
) -> Bytes:
    is_little, is_negative = _is_little(byteorder), int_sign(self) < 0
    if length < 0:
        raise ValueError("length argument must be non-negative")
    if is_negative and not signed:
        raise OverflowError("can't convert negative int to unsigned")
    made = new_blank_bytes(length)
    bits = bit_length_of(int_invert(self) if is_negative else self)
    if bits and bits + signed > 8 * i64(length):
        raise OverflowError("int too big to convert")
    digits, digit, carry = digits_of(spread(self, local(Room))), u64(0), True
    for at in range(length):
        if at % _DIGIT_BYTES == 0:
            digit, carry = complement(digits.at(at // _DIGIT_BYTES), is_negative, carry)
        made.data[at if is_little else length - 1 - at] = digit
        digit >>= 8
    return made
