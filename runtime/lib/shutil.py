"""Copies, moves and removes files and directories."""

from __future__ import annotations

import os
from collections import namedtuple

from _ipupyc.unavailable import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHUNK_BYTES = 8192
_EXDEV = 18
_Size = namedtuple("_Size", "columns lines")


class Error(OSError):
    pass


class SameFileError(Error):
    pass


def get_terminal_size(fallback: tuple[int, int] = (80, 24)) -> tuple[int, int]:
    return _Size(*fallback)


def disk_usage(path: Any) -> Any:
    size, _, count, free = os.statvfs(path)[:4]
    usage = namedtuple("usage", "total used free")
    return usage(count * size, (count - free) * size, free * size)


def copyfileobj(fsrc: Any, fdst: Any, length: int = 0) -> None:
    while data := fsrc.read(length or _CHUNK_BYTES):
        fdst.write(data)


def _are_same(one: Any, other: Any) -> bool:
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


def copyfile(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    if _are_same(src, dst):
        raise SameFileError(f"{src!r} and {dst!r} are the same file")
    with open(src, "rb", buffering=0) as source, open(dst, "wb", buffering=0) as target:
        copyfileobj(source, target)
    return dst


def copystat(src: Any, dst: Any, *, follow_symlinks: bool = True) -> None:
    """A file has only a time to copy."""
    os.utime(dst, ns=(0, os.stat(src).st_mtime_ns))


def _inside_if_directory(src: Any, dst: Any) -> Any:
    name = os.path.basename(os.path.normpath(src))
    return os.path.join(dst, name) if os.path.isdir(dst) else dst


def copy(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    return copyfile(src, _inside_if_directory(src, dst))


def copy2(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    copystat(src, made := copy(src, dst))
    return made


def ignore_patterns(*patterns: str) -> Any:
    from fnmatch import filter

    return lambda path, names: {name for each in patterns for name in filter(names, each)}


def copytree(
    src: Any,
    dst: Any,
    symlinks: bool = False,
    ignore: Any = None,
    copy_function: Any = copy2,
    ignore_dangling_symlinks: bool = False,
    dirs_exist_ok: bool = False,
) -> Any:
    names = os.listdir(src)
    ignored = ignore(os.fspath(src), names) if ignore else ()
    os.makedirs(dst, exist_ok=dirs_exist_ok)
    for name in names:
        source, target = os.path.join(src, name), os.path.join(dst, name)
        if name in ignored:
            continue
        if os.path.isdir(source):
            copytree(source, target, symlinks, ignore, copy_function, False, dirs_exist_ok)
        else:
            copy_function(source, target)
    copystat(src, dst)
    return dst


def rmtree(path: Any, ignore_errors: bool = False, onerror: Any = None) -> None:
    def attempt(function: Any, on: Any) -> Any:
        try:
            return function(on)
        except OSError as error:
            if not ignore_errors and onerror is None:
                raise
            if not ignore_errors:
                onerror(function, on, (type(error), error, error.__traceback__))

    names = attempt(os.listdir, path)
    for name in names or ():
        if os.path.isdir(inner := os.path.join(path, name)):
            rmtree(inner, ignore_errors, onerror)
        else:
            attempt(os.unlink, inner)
    if names is not None:
        attempt(os.rmdir, path)


def move(src: Any, dst: Any, copy_function: Any = copy2) -> Any:
    target = dst if _are_same(src, dst) else _inside_if_directory(src, dst)
    if target is not dst and os.path.exists(target):
        raise Error(f"Destination path '{target}' already exists")
    if os.path.isdir(src) and os.path.abspath(target).startswith(os.path.abspath(src) + "/"):
        raise Error(f"Cannot move a directory '{src}' into itself '{dst}'.")
    try:
        os.rename(src, target)
    except OSError as error:
        if error.errno != _EXDEV:
            raise
        if os.path.isdir(src):
            copytree(src, target, copy_function=copy_function)
            rmtree(src)
        else:
            copy_function(src, target)
            os.unlink(src)
    return target


def __getattr__(name: str) -> object:
    raise Unavailable(f"'shutil.{name}' is not available on a tile")
