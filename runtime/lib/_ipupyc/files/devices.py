"""Block devices, in the extended form of MicroPython's protocol."""

from __future__ import annotations

import _disk

from .errors import EINVAL, EIO, damage, failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_START, _SYNC, _BLOCK_COUNT, _BLOCK_SIZE, _ERASE = 1, 3, 4, 5, 6  # The operations of `ioctl`.
_SMALLEST_BLOCK = 128


class Memory:
    """A device whose blocks lie end to end, behind a subclass's `_load` and `_store`."""

    _load: Any
    _store: Any

    def __init__(self, block_size: int, block_count: int) -> None:
        self._block_size, self._block_count = block_size, block_count

    def _position(self, block: int, offset: int, size: int) -> int:
        position = block * self._block_size + offset
        if not 0 <= position <= self._block_size * self._block_count - size:
            raise failure(EIO, f"{size} bytes at block {block} are not all on the device")
        return position

    def readblocks(self, block: int, buffer: Any, offset: int = 0) -> None:
        self._load(self._position(block, offset, len(buffer)), buffer)

    def writeblocks(self, block: int, buffer: Any, offset: int = 0) -> None:
        self._store(self._position(block, offset, len(buffer)), buffer)

    def ioctl(self, operation: int, argument: int = 0) -> int:
        if operation == _ERASE:
            self.writeblocks(argument, b"\xff" * self._block_size)
        if operation == _BLOCK_COUNT:
            return self._block_count
        return self._block_size if operation == _BLOCK_SIZE else 0


class RamDisk(Memory):
    """A disk of so many bytes of this tile's heap, or over a writable buffer such as a tensor."""

    __module__ = "os"

    def __init__(self, storage: Any, block_size: int = 512) -> None:
        if block_size <= 0:
            raise ValueError("block_size must be positive")
        self._bytes = memoryview(bytearray(storage) if isinstance(storage, int) else storage)
        if self._bytes.readonly:
            raise TypeError("a RamDisk needs a size, or a buffer that can be written")
        self._bytes = self._bytes.cast("B")
        super().__init__(block_size, len(self._bytes) // block_size)

    def _load(self, position: int, buffer: Any) -> None:
        memoryview(buffer).cast("B")[:] = self._bytes[position : position + len(buffer)]

    def _store(self, position: int, buffer: Any) -> None:
        self._bytes[position : position + len(buffer)] = memoryview(buffer).cast("B")


class TileDisk(Memory):
    """The image that the host has put in this tile's memory, or striped over other tiles'."""

    _load, _store = staticmethod(_disk.load), staticmethod(_disk.store)

    def __init__(self) -> None:
        super().__init__(*_disk.geometry()[:2])


def _check(status: object) -> None:
    """A device reports failure by raising, or by returning an error number's negative."""
    if isinstance(status, int) and status < 0:
        raise failure(-status)


class Medium:
    """Any device as littlefs uses it: in aligned pieces, each written once after an erase."""

    def __init__(self, device: Any, read_size: int, program_size: int) -> None:
        device.ioctl(_START, 0)
        self.device, self._read_size, self.program_size = device, read_size, program_size
        self.block_size: int = device.ioctl(_BLOCK_SIZE, 0) or 512
        self.block_count: int = device.ioctl(_BLOCK_COUNT, 0) or 0
        if self.block_size < _SMALLEST_BLOCK or self.block_count < 2:
            raise OSError(EINVAL, f"A disk needs two or more blocks of {_SMALLEST_BLOCK} bytes")
        for size in read_size, program_size:
            if size <= 0 or self.block_size % size:
                raise OSError(EINVAL, f"A block of {self.block_size} is no multiple of {size}")

    def check(self, block: int) -> None:
        if block >= self.block_count:
            raise damage(f"it refers to block {block}, and has only {self.block_count}")

    def read(self, block: int, offset: int, size: int) -> bytearray:
        self.check(block)
        before = offset % self._read_size
        data = bytearray(before + size + -(before + size) % self._read_size)
        _check(self.device.readblocks(block, data, offset - before))
        return data if len(data) == size else data[before : before + size]

    def read_word(self, block: int, offset: int) -> int:
        return int.from_bytes(self.read(block, offset, 4), "little")

    def program(self, block: int, offset: int, data: bytearray) -> None:
        data += b"\xff" * (-len(data) % self.program_size)
        _check(self.device.writeblocks(block, data, offset))

    def erase(self, block: int) -> None:
        """A device in RAM may ignore this, so nothing relies on what the block then holds."""
        _check(self.device.ioctl(_ERASE, block))

    def sync(self) -> None:
        _check(self.device.ioctl(_SYNC, 0))
