"""JSON, with CPython's options, output and errors, and without the weight of `re`."""

from __future__ import annotations

from .decoder import JSONDecodeError, JSONDecoder
from .encoder import JSONEncoder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["dump", "dumps", "load", "loads", "JSONDecoder", "JSONDecodeError", "JSONEncoder"]


def dumps(obj: object, *, cls: Any = None, **options: Any) -> str:
    encoder: JSONEncoder = (cls or JSONEncoder)(**options)
    return encoder.encode(obj)


def dump(obj: object, fp: Any, *, cls: Any = None, **options: Any) -> None:
    for piece in (cls or JSONEncoder)(**options).iterencode(obj):
        fp.write(piece)


def detect_encoding(b: bytes | bytearray) -> str:
    """By a byte order mark, or else by where the zeros fall in the first two characters."""
    if b.startswith((b"\0\0\xfe\xff", b"\xff\xfe\0\0")):
        return "utf-32"
    if b.startswith((b"\xfe\xff", b"\xff\xfe")):
        return "utf-16"
    if b.startswith(b"\xef\xbb\xbf"):
        return "utf-8-sig"
    if len(b) == 2 or len(b) >= 4:
        if b[0] == 0:
            return "utf-32-be" if b[1] == 0 and len(b) > 2 else "utf-16-be"
        if b[1] == 0:
            return "utf-32-le" if b[2:4] == b"\0\0" else "utf-16-le"
    return "utf-8"


def loads(s: str | bytes | bytearray, *, cls: Any = None, **options: Any) -> Any:
    if isinstance(s, (bytes, bytearray)):
        s = s.decode(detect_encoding(s), "surrogatepass")
    elif not isinstance(s, str):
        raise TypeError(f"the JSON object must be str, bytes or bytearray, not {type(s).__name__}")
    elif s.startswith("\ufeff"):
        raise JSONDecodeError("Unexpected UTF-8 BOM (decode using utf-8-sig)", s, 0)
    return (cls or JSONDecoder)(**options).decode(s)


def load(fp: Any, **options: Any) -> Any:
    return loads(fp.read(), **options)
