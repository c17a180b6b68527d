"""The bytes of a littlefs image, made and read by littlefs-python."""

from __future__ import annotations

import os
import resource
import signal
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from littlefs import LFSStat, LittleFS, LittleFSError, UserContext, lfs

from ipupyc.diagnostics import Error
from ipupyc.targets import KIB, format_size

DEFAULT_BYTES, DEFAULT_BLOCK_BYTES = 4 * KIB**2, 4 * KIB
SMALLEST_BLOCK_BYTES, LARGEST_BLOCK_BYTES = 128, 1024 * KIB
MOST_BYTES = KIB**3
MOST_BLOCKS = 2**19  # A tile keeps a bit for each.
MODIFIED = 1  # The attribute in which MicroPython keeps a file's time, in nanoseconds.

# A name on a disk is any bytes, and this encoding takes them through littlefs-python unchanged.
NAME_ENCODING = "latin-1"

_MAGIC, _MAGIC_OFFSET, _FIELDS_OFFSET = b"littlefs", 8, 20
_LONGEST_PATH = 4000
_SECONDS_TO_CHECK = 120
_REFUSED, _CRASHED = 1, 2


class DiskError(Error):
    """An image cannot be read, made or saved."""


class Item(NamedTuple):
    path: bytes  # From the root, with no slash at either end.
    is_directory: bool
    size_bytes: int


class _Blocks(UserContext):
    """Unless it may change the image, it keeps aside the blocks that are written."""

    def __init__(self, content: bytearray, may_change: bool) -> None:
        super().__init__(buffer=content)
        self._may_change = may_change
        self._aside: dict[int, bytearray] = {}

    def read(self, cfg: Any, block: int, off: int, size: int) -> bytearray:
        if block in self._aside:
            return self._aside[block][off : off + size]
        start = block * cfg.block_size + off
        return self.buffer[start : start + size].ljust(size, b"\xff")

    def prog(self, cfg: Any, block: int, off: int, data: bytes) -> int:
        target, start = self.buffer, block * cfg.block_size + off
        if not self._may_change:
            target = self._aside[block] = self.read(cfg, block, 0, cfg.block_size)
            start = off
        target[start : start + len(data)] = data
        return 0

    def erase(self, cfg: Any, block: int) -> int:
        return self.prog(cfg, block, 0, b"\xff" * cfg.block_size)


def _driver(blocks: _Blocks, block_bytes: int, block_count: int) -> LittleFS:
    """Never mounted by the constructor, which would format whatever it could not mount."""
    unit = min(block_bytes & -block_bytes, 16)
    return LittleFS(
        blocks,
        mount=False,
        filename_encoding=NAME_ENCODING,
        block_size=block_bytes,
        block_count=block_count,
        read_size=unit,
        prog_size=unit,
        cache_size=block_bytes,
        lookahead_size=MOST_BLOCKS // 8,
    )


def blank(size_bytes: int, block_bytes: int) -> bytearray:
    """An empty disk, of as many whole blocks as the size holds."""
    count = size_bytes // block_bytes
    if count < 2 or count > MOST_BLOCKS or size_bytes > MOST_BYTES:
        raise DiskError(
            f"a disk has from 2 to {MOST_BLOCKS:,} blocks and at most {format_size(MOST_BYTES)}, "
            f"not {count:,} blocks of {format_size(block_bytes)}"
        )
    content = bytearray(b"\xff") * (count * block_bytes)
    _driver(_Blocks(content, may_change=True), block_bytes, count).format()
    return content


class Image:
    """A disk whose superblock has been found. `name` is for messages."""

    def __init__(self, content: bytearray, name: str, may_change: bool = False) -> None:
        self.content, self.name = content, name
        self.block_bytes = self._mount(_Blocks(content, may_change))
        self.block_count: int = self.driver.block_count
        self.size_bytes = self.block_bytes * self.block_count
        if self.size_bytes > len(content):
            raise self.damage(f"it has {len(content):,} of its {self.size_bytes:,} bytes")

    def _mount(self, blocks: _Blocks) -> int:
        """The superblock is in block 0 or, after a cut, only in block 1, wherever that begins."""
        content, sizes = self.content, []
        at = content.find(_MAGIC, 0, LARGEST_BLOCK_BYTES + _FIELDS_OFFSET)
        while at >= 0 and (start := at - _MAGIC_OFFSET) + _FIELDS_OFFSET + 8 <= len(content):
            version, size = struct.unpack_from("<II", content, max(start, 0) + _FIELDS_OFFSET)
            if start in (0, size):
                if version >> 16 != 2 or version & 0xFFFF > 1:
                    found = f"{version >> 16}.{version & 0xFFFF}"
                    raise DiskError(f"{self.name}: is littlefs {found} or damaged, not 2.0 or 2.1")
                sizes.append(size)
            at = content.find(_MAGIC, at + 1, LARGEST_BLOCK_BYTES + _FIELDS_OFFSET)
        if not sizes:
            raise DiskError(f"{self.name}: is not a littlefs 2 image")
        for size in sizes:
            if SMALLEST_BLOCK_BYTES <= size <= min(LARGEST_BLOCK_BYTES, len(content) // 2):
                self.driver = _driver(blocks, size, 0)
                try:
                    self.driver.mount()
                    return int(size)
                except LittleFSError:
                    pass
        raise self.damage("its superblock or one of its directories cannot be read")

    def damage(self, what: str) -> DiskError:
        return DiskError(f"{self.name}: the image is damaged: {what}")

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except LittleFSError:
            raise self.damage(f"{what} cannot be read") from None

    def items(self) -> list[Item]:
        """Every directory and file in order of path, or DiskError if any is unsound."""
        # Until it has finished a move that was cut off, the library leaves a name out of lists.
        with self._reading("what was being changed last"):
            self.driver.fs_mkconsistent()
        found: list[Item] = []
        waiting, directory_count = [b""], 0
        while waiting:
            directory, directory_count = waiting.pop(), directory_count + 1
            if directory_count > self.block_count // 2 or len(directory) > _LONGEST_PATH:
                raise self.damage("its directories form a loop, or nest too deeply")
            for status in self._entries(directory):
                name = status.name.encode(NAME_ENCODING)
                if name in (b"", b".", b"..") or b"/" in name:
                    raise self.damage(f"{shown(name)!r} cannot be the name of a file")
                path = (directory + b"/" + name).removeprefix(b"/")
                found.append(Item(path, status.type == LFSStat.TYPE_DIR, status.size))
                waiting += [path] * found[-1].is_directory
        if len({item.path for item in found}) < len(found):
            raise self.damage("two files have one name")
        if any(item.size_bytes > self.size_bytes for item in found):
            raise self.damage("a file is larger than the disk")
        with self._reading("the blocks of a file"):
            self.driver.used_block_count  # noqa: B018  It follows every pointer.
        return sorted(found, key=lambda item: item.path.split(b"/"))

    def _entries(self, directory: bytes) -> list[LFSStat]:
        system, entries = self.driver.fs, []
        with self._reading(f"the directory /{shown(directory)}"):
            handle = lfs.dir_open(system, "/" + directory.decode(NAME_ENCODING), NAME_ENCODING)
            try:
                while status := lfs.dir_read(system, handle, NAME_ENCODING):
                    entries.append(status)
                    if len(entries) > self.size_bytes // 8:
                        raise self.damage("its directories form a loop")
            finally:
                lfs.dir_close(system, handle)
        return entries[2:]  # The library makes up "." and "..".

    def read(self, item: Item) -> bytes:
        with (
            self._reading(f"the file /{shown(item.path)}"),
            self._handle(item.path, "r") as handle,
        ):
            return lfs.file_read(self.driver.fs, handle, item.size_bytes)

    def write(self, path: bytes, content: bytes) -> None:
        with self._handle(path, "w") as handle:
            lfs.file_write(self.driver.fs, handle, content)

    @contextmanager
    def _handle(self, path: bytes, mode: str) -> Iterator[lfs.LFSFile]:
        handle = lfs.file_open(self.driver.fs, path.decode(NAME_ENCODING), mode, NAME_ENCODING)
        try:
            yield handle
        finally:
            lfs.file_close(self.driver.fs, handle)

    def modified(self, item: Item) -> int | None:
        try:
            time = self.driver.getattr(item.path.decode(NAME_ENCODING), MODIFIED)
        except LittleFSError:
            return None
        return int.from_bytes(time, "little", signed=True) if len(time) == 8 else None


def checked(content: bytearray, name: str) -> Image:
    """A sound image. Some damage crashes the library, so a child process meets it first."""
    if (child := os.fork()) == 0:
        status = _CRASHED
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_TO_CHECK)
            Image(content, name).items()
            status = 0
        except DiskError:
            status = _REFUSED
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status not in (0, _REFUSED):
        raise DiskError(f"{name}: the image is damaged: littlefs cannot get through it")
    image = Image(content, name)
    if status == _REFUSED:
        image.items()  # To say why.
    return image


def shown(path: bytes) -> str:
    """A path with nothing in it that a terminal would obey."""
    text = path.decode(errors="backslashreplace")
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
