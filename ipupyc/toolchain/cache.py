"""The store of built things, shared by every process of a user.

An entry is one file: its content, then a checksum of that content. It appears by an atomic rename,
so a reader sees all of it or none, and one that fails its checksum counts as absent. A loader
ignores bytes after the end of a shared object, so a library's entry can be loaded where it lies.

An entry's access time says when it was last used, give or take `_RENEWAL`. Only one that has been
idle for much longer than that is evicted, so a path stays good well after its entry was read.
"""

from __future__ import annotations

import fcntl
import hashlib
import mmap
import os
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.files import write_atomically

_FORMAT = "v1"
_CHECKSUM_BYTES = 12

_HOUR = 3600
_RENEWAL = _HOUR / 6
_SWEEP_INTERVAL = _HOUR
_LEAST_IDLE = _HOUR
_MOST_IDLE = 30 * 24 * _HOUR
_ROOM_BYTES = 256 * 2**20


def digest(*parts: str | bytes) -> str:
    """A name for the parts, which changes if any of them or the cuts between them do."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()[:32]


def _checksum(content: bytes | memoryview) -> bytes:
    """Every run checks the runtime's megabytes, and this has only to notice damage."""
    return struct.pack("<QI", len(content), zlib.crc32(content, 1))  # Never all zeros.


def _root() -> Path:
    folder = os.environ.get("IPUPYC_CACHE")
    if not folder:
        # This is what platformdirs gives on Linux, but importing that is a tenth of a short run.
        home = os.environ.get("XDG_CACHE_HOME", "").strip() or os.path.expanduser("~/.cache")
        folder = os.path.join(home, "ipupyc")
    return Path(folder, _FORMAT).absolute()


class Entry:
    """The place of one thing in the cache."""

    def __init__(self, kind: str, name: str) -> None:
        self.path = _root() / kind / name

    def read(self) -> bytes | None:
        """The content, or None if the entry is absent or damaged."""
        try:
            _renew(self.path)
            stored = self.path.read_bytes()
        except OSError:
            return None
        content = stored[:-_CHECKSUM_BYTES]
        return content if _checksum(content) == stored[-_CHECKSUM_BYTES:] else None

    def is_sound(self) -> bool:
        """Whether `read` would give the content, without the cost of copying it."""
        try:
            _renew(self.path)
            with open(self.path, "rb") as file:
                stored = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        except (OSError, ValueError):  # An empty file cannot be mapped.
            return False
        return _checksum(stored[:-_CHECKSUM_BYTES]) == stored[-_CHECKSUM_BYTES:]

    def write(self, content: bytes) -> None:
        self._store(self.path, content + _checksum(content))

    def exact_copy(self, name: str, content: bytes) -> Path:
        """A file beside the entry with no checksum, for a tool that would stumble over one."""
        path = self.path.with_name(f"{self.path.name}-{name}")
        with suppress(OSError):
            _renew(path)
            if path.read_bytes() == content:
                return path
        self._store(path, content)
        return path

    def _store(self, path: Path, content: bytes) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        except OSError as error:
            raise self._unwritable(error) from None
        with suppress(OSError):
            _sweep_if_due()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other process is building this entry. Only slow builds need to."""
        with self._open_lock() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def require_writable(self) -> None:
        self._open_lock().close()

    def _open_lock(self) -> BinaryIO:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            return open(f"{self.path}.lock", "wb")
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> CompileError:
        return CompileError(
            f"cannot write to the cache at {self.path.parent}: {error.strerror}",
            hint="set IPUPYC_CACHE to another folder",
        )


@contextmanager
def _eviction_lock(mode: int) -> Iterator[Path]:
    """Keeps a renewal from falling between a sweep's look at a file and its removal."""
    path = _root() / "last-sweep"
    with open(path, "ab") as file:
        fcntl.flock(file, mode)
        yield path


def _renew(path: Path) -> None:
    status = path.stat()
    if time.time() - status.st_atime > _RENEWAL:
        # A read-only cache needs no renewing. Build systems go by the other time, so it is kept.
        with suppress(OSError), _eviction_lock(fcntl.LOCK_SH):
            os.utime(path, ns=(time.time_ns(), status.st_mtime_ns))


def _sweep_if_due() -> None:
    """Remove what has long been idle, and then the least recently used until the rest fits."""
    with _eviction_lock(fcntl.LOCK_EX | fcntl.LOCK_NB) as stamp:
        now = time.time()
        if abs(now - stamp.stat().st_mtime) < _SWEEP_INTERVAL:
            return
        stamp.touch()
        files = []
        for path in _root().glob("*/*"):
            with suppress(OSError):
                status = path.stat()
                files.append((now - max(status.st_atime, status.st_mtime), status.st_size, path))
        kept_bytes = 0
        for idle, size, path in sorted(files):
            kept_bytes += size
            if idle > (_MOST_IDLE if kept_bytes <= _ROOM_BYTES else _LEAST_IDLE):
                with suppress(OSError):
                    path.unlink()
