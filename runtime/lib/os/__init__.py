"""The part of `os` that concerns only text. A tile has no files or processes."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

name, sep, altsep, pathsep, linesep = "ipupyc", "/", None, ":", "\n"
curdir, pardir, extsep = ".", "..", "."
error = OSError
environ: dict[str, str] = {}
getenv = environ.get


def __getattr__(name: str) -> Any:
    if name == "path":
        import os.path

        return os.path
    from _ipupyc.unavailable import Unavailable

    raise Unavailable(f"'os.{name}' is not available on a tile, which has no files or processes")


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
