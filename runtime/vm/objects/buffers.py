"""The buffer protocol: the bytes of a bytes, bytearray, typed array or memoryview.

Nothing counts a buffer's users. One that was taken stays safe to touch, since it keeps its block
alive, but any Python code may resize the object and leave it stale. So convert the other arguments
first, and take the buffer last.
"""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, Record, u8

from ..values import Value
from .bytes import Bytes
from .elements import Elements
from .memoryview import MemoryView


class Buffer(Record):
    data: Ptr[u8]
    length: int  # In bytes.
    is_writable: bool


def is_buffer(value: Value) -> bool:
    return isinstance(value, Bytes) or isinstance(value, Elements) or isinstance(value, MemoryView)


def view_of(value: Value) -> Buffer:
    if isinstance(value, Bytes):
        return Buffer(value.data, value.length, False)
    if isinstance(value, Elements):
        value.check_usable()
        return Buffer(value.data, value.length * value.item_bytes, not value.is_read_only)
    if not isinstance(value, MemoryView):
        raise TypeError(f"a bytes-like object is required, not '{value.type.name}'")
    first = value.first_item()
    if not value.is_contiguous:
        raise BufferError("memoryview: underlying buffer is not C-contiguous")
    return Buffer(first, value.length * value.item_bytes, not value.is_read_only)
