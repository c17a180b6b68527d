"""The store of built things, shared by every process of a user.

An entry is one file: its content, then a digest of that content. It appears by an atomic rename,
so a reader sees all of it or none, and one that fails its digest counts as absent. A loader
ignores bytes after the end of a shared object, so a library's entry can be loaded where it lies.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.files import write_atomically

_FORMAT = "v1"
_DIGEST_BYTES = 32


def digest(*parts: str | bytes) -> str:
    """A name for the parts, which changes if any of them or the cuts between them do."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()[:32]


def _root() -> Path:
    folder = os.environ.get("IPUPYC_CACHE")
    if not folder:
        import platformdirs

        folder = platformdirs.user_cache_dir("ipupyc")
    return Path(folder, _FORMAT).absolute()


class Entry:
    """The place of one thing in the cache."""

    def __init__(self, kind: str, name: str) -> None:
        self.path = _root() / kind / name

    def read(self) -> bytes | None:
        """The content, or None if the entry is absent or damaged."""
        try:
            stored = self.path.read_bytes()
        except OSError:
            return None
        content = stored[:-_DIGEST_BYTES]
        return content if hashlib.sha256(content).digest() == stored[-_DIGEST_BYTES:] else None

    def write(self, content: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, content + hashlib.sha256(content).digest())
        except OSError as error:
            raise self._unwritable(error) from None

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other process is building this entry. Only slow builds need to."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            file = open(f"{self.path}.lock", "wb")
        except OSError as error:
            raise self._unwritable(error) from None
        with file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def _unwritable(self, error: OSError) -> CompileError:
        return CompileError(
            f"cannot write to the cache at {self.path.parent}: {error.strerror}",
            hint="set IPUPYC_CACHE to another folder",
        )
