"""CRC-32, for `binascii` and for the metadata of disks."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, i64, table, u32

from ..image.natives import function
from ..objects.buffers import view_of
from ..values import Value
from .vm import vm


def _remainder(byte: int) -> int:
    for _ in range(8):
        byte = byte >> 1 ^ 0xEDB88320 * (byte & 1)
    return byte


_REMAINDERS: Ptr[u32] = table(u32, [_remainder(byte) for byte in range(256)], "CRC-32")


@function(vm)
def crc32(data: Value, start: i64 = 0, /) -> i64:
    view, state = view_of(data), ~u32(start)
    for index in range(view.length):
        state = state >> 8 ^ _REMAINDERS[int((state ^ u32(view.data[index])) & 0xFF)]
    return i64(~state)
