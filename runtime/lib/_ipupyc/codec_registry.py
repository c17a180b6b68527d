"""The registry of codecs and of error handlers.

`str.encode` and `bytes.decode` come here only for what they cannot do themselves.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_searchers: list[Callable[[str], Any]] = []
_found: dict[str, Any] = {}

# Codecs


def register(search_function: Callable[[str], Any], /) -> None:
    if not callable(search_function):
        raise TypeError("argument must be callable")
    import encodings  # noqa: F401  It registers its own, which must come first.

    _searchers.append(search_function)


def unregister(search_function: Callable[[str], Any], /) -> None:
    if search_function in _searchers:
        _searchers.remove(search_function)
        _found.clear()


def lookup(encoding: str, /) -> Any:
    import encodings  # noqa: F401  It registers the standard codecs.

    name = encoding.lower().replace("-", "_").replace(" ", "_")
    for search in () if name in _found else _searchers:
        if (codec := search(name)) is not None:
            if not isinstance(codec, tuple) or len(codec) != 4:
                raise TypeError("codec search functions must return 4-tuples")
            _found[name] = codec
            break
    if name not in _found:
        raise LookupError(f"unknown encoding: {encoding}")
    return _found[name]


def encode(obj: Any, encoding: str = "utf-8", errors: str = "strict") -> Any:
    return lookup(encoding)[0](obj, errors)[0]


def decode(obj: Any, encoding: str = "utf-8", errors: str = "strict") -> Any:
    return lookup(encoding)[1](obj, errors)[0]


def convert_text(source: Any, encoding: str, errors: str) -> Any:
    """Serves `str.encode` and `bytes.decode`."""
    convert = encode if isinstance(source, str) else decode
    if not getattr(lookup(encoding), "_is_text_encoding", True):
        advice = f"use codecs.{convert.__name__}() to handle arbitrary codecs"
        raise LookupError(f"'{encoding}' is not a text encoding; {advice}")
    return convert(source, encoding, errors)


# Errors


def _faulty(error: Any, *kinds: type) -> Any:
    if not isinstance(error, kinds or (UnicodeEncodeError, UnicodeDecodeError)):
        raise TypeError(f"don't know how to handle {type(error).__name__} in error callback")
    return error.object[error.start : error.end]  # type: ignore[attr-defined]


def _strict(error: Any) -> Any:
    raise error


def _ignore(error: Any) -> tuple[str, int]:
    _faulty(error)
    return "", error.end


def _replace(error: Any) -> tuple[str, int]:
    faulty = _faulty(error)
    return "?" * len(faulty) if isinstance(faulty, str) else "\ufffd", error.end


def escaped(number: int) -> str:
    if number < 0x100:
        return f"\\x{number:02x}"
    return f"\\u{number:04x}" if number < 0x10000 else f"\\U{number:08x}"


def _backslashreplace(error: Any) -> tuple[str, int]:
    faulty = _faulty(error)
    return "".join(map(escaped, map(ord, faulty) if isinstance(faulty, str) else faulty)), error.end


def _xmlcharrefreplace(error: Any) -> tuple[str, int]:
    return "".join([f"&#{ord(each)};" for each in _faulty(error, UnicodeEncodeError)]), error.end


def _surrogateescape(error: Any) -> tuple[str | bytes, int]:
    faulty, escaped = _faulty(error), bytearray()
    for each in faulty:
        if not 0x80 <= (byte := ord(each) - 0xDC00 if isinstance(each, str) else each) <= 0xFF:
            break
        escaped.append(byte)
    if not escaped:
        raise error
    if isinstance(faulty, str):
        if len(escaped) < len(faulty) and error.encoding not in ("utf-8", "ascii", "latin-1"):
            raise error
        return bytes(escaped), error.start + len(escaped)
    return "".join([chr(0xDC00 + byte) for byte in escaped]), error.start + len(escaped)


def _surrogate_bytes(number: int, encoding: str) -> bytes:
    if encoding == "utf-8":
        return bytes([0xED, 0x80 | number >> 6 & 0x3F, 0x80 | number & 0x3F])
    return number.to_bytes(int(encoding[4:6]) // 8, "big" if encoding[-2:] == "be" else "little")


def _surrogatepass(error: Any) -> tuple[str | bytes, int]:
    faulty, encoding = _faulty(error), error.encoding
    if not encoding.startswith(("utf-8", "utf-16", "utf-32")):
        raise error
    if isinstance(faulty, str):
        return b"".join([_surrogate_bytes(ord(each), encoding) for each in faulty]), error.end
    data = error.object[error.start : error.start + len(_surrogate_bytes(0, encoding))]
    number = int.from_bytes(data, "big" if encoding[-2:] in ("be", "-8") else "little")
    if encoding == "utf-8":
        number = 0xD000 | number >> 2 & 0xFC0 | number & 0x3F
    if not 0xD800 <= number <= 0xDFFF or _surrogate_bytes(number, encoding) != data:
        raise error
    return chr(number), error.start + len(data)


def _namereplace(error: Any) -> Any:
    raise LookupError("a tile has no table of character names; use 'backslashreplace'")


_handlers: dict[str, Callable[[Any], Any]] = {
    handler.__name__[1:]: handler
    for handler in (
        _strict,
        _ignore,
        _replace,
        _backslashreplace,
        _xmlcharrefreplace,
        _namereplace,
        _surrogateescape,
        _surrogatepass,
    )
}


def register_error(errors: str, handler: Callable[[Any], Any], /) -> None:
    if not callable(handler):
        raise TypeError("handler must be callable")
    _handlers[errors] = handler


def lookup_error(name: str, /) -> Callable[[Any], Any]:
    if name not in _handlers:
        raise LookupError(f"unknown error handler name '{name}'")
    return _handlers[name]


def recover(error: Any, errors: str | None) -> tuple[Any, int]:
    """What a handler puts in place of a faulty stretch, and a valid position to go on from."""
    is_encoding, length = isinstance(error, UnicodeEncodeError), len(error.object)
    answer = lookup_error(errors or "strict")(error)
    if not (
        isinstance(answer, tuple)
        and len(answer) == 2
        and isinstance(answer[0], (str, bytes) if is_encoding else str)
    ):
        verb, kinds = ("encoding", "str/bytes") if is_encoding else ("decoding", "str")
        raise TypeError(f"{verb} error handler must return ({kinds}, int) tuple")
    position = answer[1] + length if answer[1] < 0 else answer[1]
    if not 0 <= position <= length:
        raise IndexError(f"position {position} from error handler out of bounds")
    return answer[0], position
