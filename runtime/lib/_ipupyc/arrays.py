"""The methods of `array.array` that need no speed."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def buffer_info(self: array[Any], /) -> tuple[int, int]:
    """A tile's addresses mean nothing outside it, so the array's identity stands in."""
    return id(self) if self else 0, len(self)


def byteswap(self: array[Any], /) -> None:
    data, size = memoryview(self).cast("B"), self.itemsize
    for start in range(0, len(data), size):
        data[start : start + size] = data[start : start + size][::-1]


def fromfile(self: array[Any], file: Any, count: int, /) -> None:
    if count < 0:
        raise ValueError("negative count")
    data = file.read(count * self.itemsize)
    if not isinstance(data, bytes):
        raise TypeError("read() didn't return bytes")
    self.frombytes(data)
    if len(data) != count * self.itemsize:
        raise EOFError("read() didn't return enough bytes")


def tofile(self: array[Any], file: Any, /) -> None:
    if self:
        file.write(self.tobytes())


def fromlist(self: array[Any], items: list[Any], /) -> None:
    if not isinstance(items, list):
        raise TypeError("arg must be list")
    converted = self[:0]  # A bad item must leave the array as it was.
    converted.extend(items)
    self.extend(converted)


def fromunicode(self: array[Any], string: str, /) -> None:
    if not isinstance(string, str):
        raise TypeError(f"fromunicode() argument must be str, not {type(string).__name__}")
    if self.typecode != "u":
        raise ValueError("fromunicode() may only be called on unicode type arrays")
    self.extend(string)


def tounicode(self: array[Any], /) -> str:
    if self.typecode != "u":
        raise ValueError("tounicode() may only be called on unicode type arrays")
    return "".join(self)


def __reduce_ex__(self: array[Any], protocol: int, /) -> tuple[Any, ...]:
    return type(self), (self.typecode, self.tolist()), getattr(self, "__dict__", None)
