"""Reading users' files in a way that can be checked or replayed, and writing whole files."""

from __future__ import annotations

import errno
import os
from pathlib import Path

from ipupyc.diagnostics import CompileError

MAX_SOURCE_BYTES = 16 * 2**20

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP)


def read_file(path: str) -> bytes | None:
    """The content of a source file, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        if error.errno in _ABSENT:
            return None
        raise CompileError(f"{path}: cannot be read: {error.strerror}") from None
    if len(content) > MAX_SOURCE_BYTES:
        raise CompileError(f"{path}: a source may have at most {MAX_SOURCE_BYTES >> 20} MiB")
    return content


def no_such_file(path: str) -> CompileError:
    return CompileError(f"{path}: {'is a folder' if os.path.isdir(path) else 'no such file'}")


def printable_path(path: str) -> str:
    """The path for messages and bytecode, which have no room for bytes that are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "replace")


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file in one step, or leave it as it was."""
    partial = path.with_name(f".ipupyc-{os.urandom(8).hex()}")
    try:
        partial.write_bytes(content)
        os.replace(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


class Snapshot:
    """Everything that a build has asked of the user's folders, with the answers.

    A question is put to the disk only once, so a build never sees two versions of a file. The
    files that were missing are kept too: one that appears later could hide one that was used.
    A sealed snapshot comes from an archive, and never looks at the disk.
    """

    def __init__(self, working_folder: str, sealed: bool = False) -> None:
        self.working_folder = working_folder
        self.sealed = sealed
        self.files: dict[str, bytes | None] = {}
        self.folders: dict[str, bool] = {}

    def absolute(self, path: str) -> str:
        return os.path.join(self.working_folder, path)

    def read(self, path: str) -> bytes | None:
        if path not in self.files and not self.sealed:
            self.files[path] = read_file(self.absolute(path))
        return self.files.get(path)

    def is_folder(self, path: str) -> bool:
        if path not in self.folders and not self.sealed:
            self.folders[path] = os.path.isdir(self.absolute(path))
        return self.folders.get(path, False)
