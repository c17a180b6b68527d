"""The bytes of an open file, which all who have it open share.

Writing makes a new version from left to right, and nothing on the disk refers to it until `commit`:

    0                 start       start + len(buffer)         base_size       size
    | blocks of `done` | `buffer`  | still as in `base`        | zeros         |

A write to the left of `start` has to finish that version, and begin another on top of it.
"""

from __future__ import annotations

from struct import pack
from time import time_ns

from . import directories
from .errors import EFBIG, EIO, ENODEV, ENOSPC, failure
from .metadata import FILE, INLINE_STRUCT, LONGEST_DATA, SKIP_LIST_STRUCT, key_of
from .skip_lists import SkipList, index_of, pointer_count, start_of, stored_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .metadata import Address, Entry
    from .volume import Volume


class Contents:
    def __init__(
        self, volume: Volume, directory: Address, name: bytes, entry: Entry | None, modified: int
    ) -> None:
        self.volume, self.modified = volume, modified
        self.directory: Address | None = directory  # None once the file has been removed.
        self.name = name
        self.is_stored = entry is not None  # A new file gets its entry at its first commit.
        self.users = 0
        self.loss: list[int] = [0]  # What `undo` puts an error number in, for present users.
        self._struct = (INLINE_STRUCT, b"") if entry is None else entry[2:4]
        self._revert()

    def _revert(self) -> None:
        layout, data = self._struct
        self.base: SkipList | None = None
        self.size = len(data)
        if layout == SKIP_LIST_STRUCT:
            self.base, self.size = stored_list(self.volume.medium, data)
        self._rest_on(self.base, self.size if self.base else 0)
        if layout != SKIP_LIST_STRUCT:
            self._buffer += data
        self.is_changed = not self.is_stored

    def _rest_on(self, base: SkipList | None, base_size: int) -> None:
        self.base, self._base_size = base, base_size
        self._continue_after(None)

    def _continue_after(self, done: SkipList | None) -> None:
        index, block_size = done.last_index + 1 if done else 0, self.volume.medium.block_size
        self.done, self._buffer = done, bytearray()
        self._start = start_of(index, block_size)
        self._room = block_size - 4 * pointer_count(index)

    def undo(self, error: BaseException | None = None) -> None:
        """A change has failed: go back to the last commit, and refuse whoever wrote since."""
        code = error.errno if isinstance(error, OSError) and error.errno else EIO
        self.loss[0], self.loss = code, [0]
        if code != ENOSPC and not self.is_stored:
            self.directory = None
        self._revert()

    def abandon(self) -> None:
        """The disk has been unmounted."""
        self.loss[0], self.directory = ENODEV, None

    # Reading

    def read(self, position: int, size: int) -> bytes:
        stop, pieces = min(position + size, self.size), []
        while position < stop:
            pieces.append(self._piece(position, stop - position))
            position += len(pieces[-1])
        return b"".join(pieces)

    def _piece(self, position: int, size: int) -> bytearray:
        if self.done and position < self._start:
            return self.done.read(position, size)
        if (offset := position - self._start) < len(self._buffer):
            return self._buffer[offset : offset + size]
        if self.base and position < self._base_size:
            return self.base.read(position, min(size, self._base_size - position))
        return bytearray(min(size, self._room))

    # Writing

    def write(self, position: int, data: Any) -> None:
        """The data is bytes, or a memoryview of them."""
        stop = position + len(data)
        if stop > self.volume.largest_file:
            raise failure(EFBIG)
        try:
            if position == self._start + len(self._buffer) and stop <= self._start + self._room:
                self._buffer += data
            else:
                if position < self._start:
                    self._finish()
                self._advance(position)
                self._put(position, memoryview(data))
        except BaseException as error:
            self.undo(error)
            raise
        self.size, self.is_changed = max(self.size, stop), True

    def truncate(self, size: int) -> None:
        if size > self.volume.largest_file:
            raise failure(EFBIG)
        if size < self._start:
            self._rest_on(self.done, size)
        del self._buffer[size - self._start :]
        self.size, self._base_size, self.is_changed = size, min(self._base_size, size), True

    def _advance(self, position: int) -> None:
        """Bring the new version as far as a position, sharing what blocks it can with the base."""
        if self.base and not self._start and not self._buffer:
            if shared := index_of(min(position, self._base_size), self.volume.medium.block_size):
                self._continue_after(self.base.up_to(shared - 1))
        while (end := self._start + len(self._buffer)) < position:
            self._put(end, self._piece(end, position - end))

    def _put(self, position: int, data: Any) -> None:
        taken = 0
        while taken < len(data):
            if position + taken == self._start + self._room:
                self._spill()
            offset = position + taken - self._start
            count = min(len(data) - taken, self._room - offset)
            self._buffer[offset : offset + count] = data[taken : taken + count]
            taken += count

    def _spill(self) -> None:
        """Write the buffer to a block of its own."""
        volume, done = self.volume, self.done
        volume.prepare()
        block = volume.allocate()
        volume.medium.erase(block)
        data = done.next_pointers() + self._buffer if done else self._buffer
        volume.medium.program(block, 0, data)
        self._continue_after(SkipList(volume.medium, done.last_index + 1 if done else 0, block))

    def _finish(self) -> None:
        """Put the whole of the new version in blocks, and make it the base."""
        if self.base and not self._start and not self._buffer and self.size == self._base_size:
            self.base = self.base.up_to(index_of(self.size - 1, self.volume.medium.block_size))
            return
        self._advance(self.size)
        if self._buffer:
            self._spill()
        self._rest_on(self.done, self.size)

    def commit(self) -> None:
        """Make this version the one on the disk."""
        if not self.is_changed or self.directory is None:
            return
        volume = self.volume
        try:
            volume.prepare()
            spare_bytes = volume.medium.block_size - 64 - len(self.name)
            if self.size <= min(volume.medium.block_size // 8, LONGEST_DATA, spare_bytes):
                struct = INLINE_STRUCT, self.read(0, self.size)
            else:
                self._finish()
                assert self.base is not None
                volume.medium.sync()
                struct = SKIP_LIST_STRUCT, pack("<II", self.base.head, self.size)
            self.modified = time_ns()
            times = directories.time_attributes(volume, self.modified)
            directories.store(volume, self.directory, (key_of(self.name), FILE, *struct, times))
        except BaseException as error:
            self.undo(error)
            raise
        self._struct, self.is_stored = struct, True
        self._revert()
