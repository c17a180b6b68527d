"""`os`, without processes. What concerns files is loaded when it is first used."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

name, sep, altsep, pathsep, linesep = "ipupyc", "/", None, ":", "\n"
curdir, pardir, extsep, devnull = ".", "..", ".", "/dev/null"
error = OSError
environ: dict[str, str] = {}
getenv = environ.get


# After each module of `_ipupyc.files`, the names that it supplies.
_ELSEWHERE = """
    calls: VfsLfs2 access chdir close fstat fsync ftruncate getcwd getcwdb ilistdir listdir lseek
        lstat mkdir mount open read remove rename replace rmdir stat stat_result statvfs
        statvfs_result sync truncate umount unlink utime write
    descriptors: O_APPEND O_CREAT O_EXCL O_RDONLY O_RDWR O_TRUNC O_WRONLY
    devices: RamDisk
    errors: strerror
    walking: DirEntry fdopen makedirs readlink removedirs renames scandir walk
"""
_CONSTANTS = "SEEK_SET SEEK_CUR SEEK_END", "F_OK X_OK W_OK . R_OK"


def __dir__() -> list[str]:
    words = " ".join([_ELSEWHERE, *_CONSTANTS, "path"]).split()
    return sorted({*globals(), *filter(str.isidentifier, words)})


def __getattr__(name: str) -> Any:
    if name == "path":
        import os.path

        return os.path
    if name == "__all__":
        own = "ABC", "TYPE_CHECKING", "abstractmethod", "annotations"
        return [each for each in __dir__() if each[0] != "_" and each not in own]
    for names in map(str.split, _CONSTANTS):
        if name in names:
            return names.index(name)
    for word in _ELSEWHERE.split():
        if word.endswith(":"):
            home = f"_ipupyc.files.{word[:-1]}"
        elif word == name:
            return globals().setdefault(name, getattr(__import__(home, fromlist=[name]), name))
    from _ipupyc.unavailable import Unavailable

    reason = "which has no processes, links or owners"
    raise Unavailable(f"'os.{name}' is not available on a tile, {reason}")


def getpid() -> int:
    """Each tile counts as a process."""
    import tile

    return int(tile.id) + 1


class PathLike(ABC):
    __slots__ = ()

    @abstractmethod
    def __fspath__(self) -> Any: ...

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        return cls is PathLike and hasattr(other, "__fspath__") or NotImplemented

    def __class_getitem__(cls, parameters: Any) -> Any:
        alias_type: Any = type(list[int])
        return alias_type(cls, parameters)


def fspath(path: Any) -> Any:
    plain = path.__fspath__() if hasattr(type(path), "__fspath__") else path
    if not isinstance(plain, (str, bytes)):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(plain).__name__}")
    return plain


def fsencode(filename: Any) -> Any:
    plain = fspath(filename)
    return plain.encode("utf-8", "surrogateescape") if isinstance(plain, str) else plain


def fsdecode(filename: Any) -> Any:
    plain = fspath(filename)
    return plain if isinstance(plain, str) else plain.decode("utf-8", "surrogateescape")
