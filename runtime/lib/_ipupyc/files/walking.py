"""The functions of `os` that go through whole directories."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class DirEntry:
    __module__ = "os"

    def __init__(self, directory: Any, name: Any) -> None:
        self.name, self.path = name, os.path.join(directory, name)

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def __fspath__(self) -> Any:
        return self.path

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        return os.stat(self.path)

    def inode(self) -> Any:
        return self.stat().st_ino

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path)

    def is_symlink(self) -> bool:
        return False


class scandir:
    def __init__(self, path: Any = None) -> None:
        self._directory = "." if path is None else os.fspath(path)
        self._names = iter(os.listdir(self._directory))

    def __iter__(self) -> scandir:
        return self

    __enter__ = __iter__

    def __next__(self) -> DirEntry:
        return DirEntry(self._directory, next(self._names))

    def close(self, *details: object) -> None:
        self._names = iter(())

    __exit__ = close


def walk(
    top: Any, topdown: bool = True, onerror: Any = None, followlinks: bool = False
) -> Iterator[tuple[Any, list[Any], list[Any]]]:
    top = os.fspath(top)
    directories: list[Any] = []
    files: list[Any] = []
    try:
        for entry in scandir(top):
            (directories if entry.is_dir() else files).append(entry.name)
    except OSError as error:
        if onerror is not None:
            onerror(error)
        return
    if topdown:
        yield top, directories, files
    for name in directories:
        yield from walk(os.path.join(top, name), topdown, onerror)
    if not topdown:
        yield top, directories, files


def _parent(path: Any) -> Any:
    """The path without its last name; empty if it has only one."""
    head, tail = os.path.split(path)
    return head if tail else os.path.dirname(head)


def makedirs(name: Any, mode: int = 0o777, exist_ok: bool = False) -> None:
    if (parent := _parent(name)) and not os.path.exists(parent):
        try:
            makedirs(parent, mode, exist_ok)
        except FileExistsError:
            pass  # It ends in "." or "..".
        if os.path.basename(os.fsdecode(name).rstrip("/")) == ".":
            return
    try:
        os.mkdir(name)
    except OSError:
        if not (exist_ok and os.path.isdir(name)):
            raise


def removedirs(name: Any) -> None:
    os.rmdir(name)
    try:
        while name := _parent(name):
            os.rmdir(name)
    except OSError:
        pass  # One that holds something else ends the climb.


def renames(old: Any, new: Any) -> None:
    if parent := _parent(new):
        makedirs(parent, exist_ok=True)
    os.rename(old, new)
    try:
        removedirs(_parent(old))
    except OSError:
        pass


def fdopen(fd: int, *arguments: Any, **options: Any) -> Any:
    if not isinstance(fd, int):
        raise TypeError(f"invalid fd type ({type(fd)}, expected integer)")
    return open(fd, *arguments, **options)


def readlink(path: Any) -> Any:
    """There are no links."""
    os.stat(path)
    raise OSError(22, os.strerror(22), os.fspath(path))
