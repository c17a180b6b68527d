"""Growable bytes in the host's memory, outside every tile."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    Struct,
    load_unaligned,
    local,
    offset_of,
    size_of,
    store_unaligned,
    u8,
)

from ..vm.port import copy_bytes
from . import port
from .protocol import RecordHeader

_LEAST_CAPACITY = 64


class Buffer(Struct):
    """All zeros is an empty buffer."""

    data: Ptr[u8]
    length: int
    capacity: int
    last_record: int

    def append(self, data: Ptr[u8], size_bytes: int) -> None:
        copy_bytes(self.extend(size_bytes), data, size_bytes)

    def extend(self, size_bytes: int) -> Ptr[u8]:
        """Add bytes for the caller to fill."""
        if self.length + size_bytes > self.capacity:
            self.capacity = max(self.length + size_bytes, 2 * self.capacity, _LEAST_CAPACITY)
            self.data = port.resize(self.data, self.capacity)
        self.length += size_bytes
        return self.data + (self.length - size_bytes)

    def begin_record(self, kind: int, tile: int, number: int = 0) -> None:
        header = local(RecordHeader)
        header.kind, header.tile, header.number = kind, tile, number
        self.last_record = self.length
        self.append(cast(Ptr[u8], header), size_of(RecordHeader))

    def extend_record(self, text: Ptr[u8], size_bytes: int) -> None:
        """Add to the text of the record that was begun last."""
        self.append(text, size_bytes)
        self.end_record()

    def end_record(self) -> None:
        """Make all that has been appended since the last record began its text."""
        place = self.data + self.last_record + offset_of(RecordHeader, "text_bytes")
        store_unaligned(int, place, self.length - self.last_record - size_of(RecordHeader))

    def ends_in_record(self, kind: int) -> bool:
        return self.length > 0 and load_unaligned(int, self.data + self.last_record) == kind

    def swap(self, other: Buffer) -> None:
        self.data, other.data = other.data, self.data
        self.length, other.length = other.length, self.length
        self.capacity, other.capacity = other.capacity, self.capacity

    def release(self) -> None:
        port.free(self.data)
        self.data = cast(Ptr[u8], 0)
        self.length = 0
        self.capacity = 0
