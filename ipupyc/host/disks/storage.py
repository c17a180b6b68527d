"""Image files: one writer at a time, and each save whole or not at all.

The lock is on the file itself. A save renames a new file over it, which is locked beforehand, so
whoever has got a lock checks that its file still has the name.
"""

from __future__ import annotations

import fcntl
import glob
import os
import stat
import tempfile
import zlib
from contextlib import suppress
from typing import BinaryIO, Self

from ipupyc.host.disks.images import MOST_BYTES, DiskError, Image, checked
from ipupyc.targets import format_size


def _open(path: str) -> BinaryIO:
    file = open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise DiskError(f"{path}: is not an ordinary file")
    return file


def _content(file: BinaryIO, name: str) -> bytearray:
    if (size := os.fstat(file.fileno()).st_size) > MOST_BYTES:
        raise DiskError(f"{name}: an image may have at most {format_size(MOST_BYTES)}")
    content = bytearray(size)
    del content[file.readinto(content) :]  # type: ignore[attr-defined]
    return content


def read_image(path: str) -> Image:
    """A reader needs no lock."""
    with _open(path) as file:
        return checked(_content(file, path), path)


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class ImageFile:
    """Holds a path, which need not exist yet, against other runs."""

    def __init__(self, path: str) -> None:
        self.name, self._path = path, os.path.realpath(path)
        self._folder = os.path.dirname(self._path)
        self._file: BinaryIO | None = None
        self._seen: tuple[int, ...] | None = None
        self.is_writable = os.access(self._folder, os.W_OK) and (
            os.access(path, os.W_OK) or not os.path.exists(path)
        )
        while (seen := self._present()) != self._seen:
            self.close()
            self._file, self._seen = _open(path), seen
            try:
                kind = fcntl.LOCK_EX if self.is_writable else fcntl.LOCK_SH
                fcntl.flock(self._file, kind | fcntl.LOCK_NB)
            except BlockingIOError:
                self.close()
                raise DiskError(f"{path}: the image is in use by another run") from None

    def _present(self) -> tuple[int, ...] | None:
        try:
            return _identity(os.stat(self._path))
        except FileNotFoundError:
            return None

    def read(self) -> bytearray | None:
        return None if self._file is None else _content(self._file, self.name)

    def save(self, content: bytearray) -> None:
        try:
            self._replace(content)
        except OSError as error:
            outcome = "; the old image is unchanged" if self._file else ""
            raise DiskError(f"{self.name}: cannot be saved: {error.strerror}{outcome}") from None

    def _replace(self, content: bytearray) -> None:
        prefix = f".{zlib.crc32(os.fsencode(os.path.basename(self._path))):08x}."
        if self._file is not None:  # With the lock, these can only be what killed saves left.
            for name in glob.glob(f"{prefix}*.saving", root_dir=self._folder):
                os.unlink(os.path.join(self._folder, name))
        number, partial = tempfile.mkstemp(".saving", prefix, self._folder)
        file = open(number, "wb", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            os.fchmod(number, self._mode())
            rest = memoryview(content)
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(number)
            self._publish(partial)
        except BaseException:
            file.close()
            raise
        finally:
            with suppress(FileNotFoundError):
                os.unlink(partial)
        self.close()
        self._file, self._seen = file, _identity(os.fstat(number))

    def _mode(self) -> int:
        if self._file is not None:
            return stat.S_IMODE(os.fstat(self._file.fileno()).st_mode)
        os.umask(mask := os.umask(0o077))
        return 0o666 & ~mask

    def _publish(self, partial: str) -> None:
        """Give a new file the name, unless that would undo another program's work."""
        present = self._present()
        if present is None:
            try:
                return os.link(partial, self._path)  # Unlike a rename, this cannot lose a race.
            except FileExistsError:
                present = self._present()
            except OSError:
                pass  # The file system has no links.
        if present in (None, self._seen):
            return os.replace(partial, self._path)
        number, aside = tempfile.mkstemp(".img", f"{os.path.basename(self._path)}.", self._folder)
        os.close(number)
        os.replace(partial, aside)
        raise DiskError(
            f"{self.name}: another program has changed the image meanwhile, so it is left alone; "
            f"this disk is saved as {aside}"
        )

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
