"""Reading users' files in a way that can be checked or replayed, and writing whole files."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from ipupyc.diagnostics import CompileError

MAX_SOURCE_BYTES = 16 * 2**20

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP)


def read_file(path: str, most_bytes: int = MAX_SOURCE_BYTES) -> bytes | None:
    """The content of a source file, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            content = file.read(
                min(most_bytes, max(os.fstat(file.fileno()).st_size, MAX_SOURCE_BYTES)) + 1
            )
    except OSError as error:
        if error.errno in _ABSENT:
            return None
        raise CompileError(f"{path}: cannot be read: {error.strerror}") from None
    if len(content) > most_bytes:
        raise CompileError(f"{path}: a source may have at most {most_bytes >> 20} MiB")
    return content


def stamp(path: str) -> str:
    """A file's time and size, for those that are too many or too large to compare by content."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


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

    def found(self) -> dict[str, bytes]:
        return {path: content for path, content in self.files.items() if content is not None}

    def anonymous_folder(self, other_paths: Iterable[str]) -> str:
        """A working folder that serves as well as the real one, and tells the least about it.

        It must be as deep as any path climbs, and keep together the paths that lead to one file.
        """
        paths = [os.path.normpath(path) for path in [*self.found(), *other_paths]]
        depth = max(path.split("/").count("..") for path in paths)
        blank = "/_" * (depth + 1)
        tail = "/" + "/".join((["_"] * depth + self.working_folder.split("/")[1:])[-depth - 1 :])

        def places(folder: str) -> int:
            return len({os.path.normpath(os.path.join(folder, path)) for path in paths})

        wanted = places(self.working_folder)
        return next(at for at in (blank, tail, self.working_folder) if places(at) == wanted)

    def is_folder(self, path: str) -> bool:
        if path not in self.folders and not self.sealed:
            self.folders[path] = os.path.isdir(self.absolute(path))
        return self.folders.get(path, False)
