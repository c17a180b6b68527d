"""The bytes and characters that numbers are read from."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, Record, u8

from ...memory.heap import checked_size, new
from ...values import Value
from ..bytes import Bytes

SPACE = 0x20


class Buffer(Record):
    data: Ptr[u8]
    length: int
    is_writable: bool


def is_buffer(value: Value) -> bool:
    return isinstance(value, Bytes)


def bytes_of(value: Value) -> Bytes:
    if not isinstance(value, Bytes):
        raise TypeError(f"a bytes-like object is required, not '{value.type.name}'")
    return value


def view_of(value: Value) -> Buffer:
    return Buffer(bytes_of(value).data, bytes_of(value).length, False)


def new_blank_bytes(length: int) -> Bytes:
    made = new(Bytes, checked_size(length, 1))
    made.length = length
    return made


def decimal_value(character: int) -> int:
    return -1


def is_in_class(character: int, wanted: int) -> bool:
    return character == wanted
