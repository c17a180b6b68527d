"""What the host's `codecs` and `encodings` are built on."""

from __future__ import annotations

from _ipupyc import codec_registry as _registry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

register, unregister, lookup = _registry.register, _registry.unregister, _registry.lookup
encode, decode = _registry.encode, _registry.decode
register_error, lookup_error = _registry.register_error, _registry.lookup_error

_UNDEFINED = "character maps to <undefined>"

# `encodings` puts these functions in classes, and counts on them not to become methods there.
_unbound: Any = staticmethod


def _encoded(
    text: str,
    encoding: str,
    errors: str | None,
    reason: str,
    convert: Callable[[int], Any],
    unit_bytes: int,
) -> tuple[bytes, int]:
    """Encode with a function from a character to its bytes, or to None if it has none."""
    made, at = bytearray(), 0
    while at < len(text):
        if (data := convert(ord(text[at]))) is not None:
            made += data
            at += 1
            continue
        stop = at + 1
        while encoding == "charmap" and stop < len(text) and convert(ord(text[stop])) is None:
            stop += 1
        error = UnicodeEncodeError(encoding, text, at, stop, reason)
        replacement, at = _registry.recover(error, errors)
        pieces = (
            [replacement] if isinstance(replacement, bytes) else map(convert, map(ord, replacement))
        )
        for data in pieces:
            if data is None or len(data) % unit_bytes:
                raise error
            made += data
    return bytes(made), len(text)


def _decoded(
    source: Any, encoding: str, errors: str | None, read: Callable[[bytes, int], Any], at: int = 0
) -> tuple[str, int]:
    """Decode with a function that reads at a position.

    It gives (text, size), or (None, size, reason) for a fault, or None to wait for more data.
    """
    data, pieces = bytes(memoryview(source)), []
    while at < len(data) and (found := read(data, at)) is not None:
        text, stop = found[0], at + found[1]
        if text is None:
            error = UnicodeDecodeError(encoding, data, at, stop, found[2])
            text, stop = _registry.recover(error, errors)
        pieces.append(text)
        at = stop
    return "".join(pieces), at


# The encodings that are native


@_unbound
def utf_8_encode(text: str, errors: str | None = None, /) -> tuple[bytes, int]:
    return str.encode(text, "utf-8", errors or "strict"), len(text)


def _unfinished_utf_8(data: bytes) -> int:
    """How many bytes at the end may be the beginning of a character."""
    for count in range(1, min(len(data), 3) + 1):
        if 0xC2 <= data[-count] <= 0xF4:
            try:
                data[-count:].decode()
            except UnicodeDecodeError as error:
                return count if error.reason == "unexpected end of data" else 0
            break
    return 0


@_unbound
def utf_8_decode(data: Any, errors: str | None = None, final: bool = False, /) -> tuple[str, int]:
    data = bytes(memoryview(data))
    length = len(data) if final else len(data) - _unfinished_utf_8(data)
    return data[:length].decode("utf-8", errors or "strict"), length


@_unbound
def ascii_encode(text: str, errors: str | None = None, /) -> tuple[bytes, int]:
    return str.encode(text, "ascii", errors or "strict"), len(text)


@_unbound
def ascii_decode(data: Any, errors: str | None = None, /) -> tuple[str, int]:
    return str(data, "ascii", errors or "strict"), len(data)


@_unbound
def latin_1_encode(text: str, errors: str | None = None, /) -> tuple[bytes, int]:
    return str.encode(text, "latin-1", errors or "strict"), len(text)


@_unbound
def latin_1_decode(data: Any, errors: str | None = None, /) -> tuple[str, int]:
    return str(data, "latin-1"), len(data)


# UTF-16 and UTF-32. An order is negative for little-endian, and 0 to go by a byte order mark.


def _wide_encode(text: str, errors: str | None, order: int, size: int) -> tuple[bytes, int]:
    def convert(number: int) -> bytes | None:
        if 0xD800 <= number <= 0xDFFF:
            return None
        units = [number]
        if size == 2 and number > 0xFFFF:
            units = [0xD7C0 + (number >> 10), 0xDC00 | number & 0x3FF]
        return b"".join([unit.to_bytes(size, "big" if order > 0 else "little") for unit in units])

    encoding = f"utf-{8 * size}" + ("-be" if order > 0 else "-le" if order else "")
    data, length = _encoded(text, encoding, errors, "surrogates not allowed", convert, size)
    return data if order else 0xFEFF.to_bytes(size, "little") + data, length


def _wide_decode(
    source: Any, errors: str | None, order: int, final: bool, size: int
) -> tuple[str, int, int]:
    def unit(data: bytes, at: int) -> int:
        return int.from_bytes(data[at : at + size], "big" if order > 0 else "little")

    def read(data: bytes, at: int) -> Any:
        left, first = len(data) - at, unit(data, at)
        if left < size:
            return (None, left, "truncated data") if final else None
        if first > 0x10FFFF:
            return None, size, "code point not in range(0x110000)"
        if not 0xD800 <= first <= 0xDFFF:
            return chr(first), size
        if size == 4:
            return None, size, "code point in surrogate code point range(0xd800, 0xe000)"
        if first >= 0xDC00:
            return None, size, "illegal encoding"
        if left < 4:
            return (None, left, "unexpected end of data") if final else None
        if not 0xDC00 <= (second := unit(data, at + 2)) <= 0xDFFF:
            return None, size, "illegal UTF-16 surrogate"
        return chr(first - 0xD7C0 << 10 | second & 0x3FF), 4

    start, mark = 0, 0xFEFF.to_bytes(size, "little")
    if not order and (opening := bytes(source[:size])) in (mark, mark[::-1]):
        start, order = size, -1 if opening == mark else 1
    encoding = f"utf-{8 * size}-{'be' if order > 0 else 'le'}"
    return *_decoded(source, encoding, errors, read, start), order


def _wide_codec(size: int, order: int) -> tuple[Any, Any]:
    def encode(text: str, errors: str | None = None, byteorder: int = order, /) -> Any:
        return _wide_encode(text, errors, byteorder, size)

    def decode(data: Any, errors: str | None = None, final: bool = False, /) -> Any:
        return _wide_decode(data, errors, order, final, size)[:2]

    return _unbound(encode), _unbound(decode)


utf_16_encode, utf_16_decode = _wide_codec(2, 0)
utf_16_le_encode, utf_16_le_decode = _wide_codec(2, -1)
utf_16_be_encode, utf_16_be_decode = _wide_codec(2, 1)
utf_32_encode, utf_32_decode = _wide_codec(4, 0)
utf_32_le_encode, utf_32_le_decode = _wide_codec(4, -1)
utf_32_be_encode, utf_32_be_decode = _wide_codec(4, 1)


def utf_16_ex_decode(
    data: Any, errors: str | None = None, byteorder: int = 0, final: bool = False, /
) -> tuple[str, int, int]:
    return _wide_decode(data, errors, byteorder, final, 2)


def utf_32_ex_decode(
    data: Any, errors: str | None = None, byteorder: int = 0, final: bool = False, /
) -> tuple[str, int, int]:
    return _wide_decode(data, errors, byteorder, final, 4)


# Encodings that are given by a table


def charmap_build(table: str, /) -> dict[int, int]:
    return {ord(each): byte for byte, each in enumerate(table) if each != "\ufffe"}


def _mapped(mapping: Any, key: int) -> Any:
    try:
        return mapping[key]
    except LookupError:
        return None


@_unbound
def charmap_encode(text: str, errors: str | None = None, mapping: Any = None, /) -> Any:
    def convert(number: int) -> Any:
        found = _mapped(mapping, number)
        return bytes([found]) if isinstance(found, int) else found

    if mapping is None:
        return latin_1_encode(text, errors)
    return _encoded(text, "charmap", errors, _UNDEFINED, convert, 1)


@_unbound
def charmap_decode(data: Any, errors: str | None = None, mapping: Any = None, /) -> Any:
    def read(data: bytes, at: int) -> Any:
        found = _mapped(mapping, data[at])
        found = chr(found) if isinstance(found, int) else found
        return None if found == "\ufffe" else found, 1, _UNDEFINED

    return latin_1_decode(data) if mapping is None else _decoded(data, "charmap", errors, read)


# Python's own escapes


@_unbound
def unicode_escape_encode(text: str, errors: str | None = None, /) -> tuple[bytes, int]:
    return "".join([ascii(each)[1:-1] for each in text]).encode(), len(text)


@_unbound
def raw_unicode_escape_encode(text: str, errors: str | None = None, /) -> tuple[bytes, int]:
    return text.encode("latin-1", "backslashreplace"), len(text)


def _digits(data: bytes, at: int, most: int, allowed: bytes) -> bytes:
    window = data[at : at + most]
    return window[: len(window) - len(window.lstrip(allowed))]


def _read_escape(data: bytes, at: int, is_raw: bool, final: bool) -> Any:
    if data[at] != ord("\\"):
        return chr(data[at]), 1
    if at + 1 == len(data):
        return (("\\", 1) if is_raw else (None, 1, "\\ at end of string")) if final else None
    letter = chr(data[at + 1])
    if letter in ("uU" if is_raw else "xuU"):
        count = 2 << "xuU".index(letter)
        digits = _digits(data, at + 2, count, b"0123456789abcdefABCDEF")
        if len(digits) < count:
            if not final and at + 2 + len(digits) == len(data):
                return None
            return None, 2 + len(digits), f"truncated \\{letter}{'X' * count} escape"
        if int(digits, 16) > 0x10FFFF:
            return None, 10, "\\Uxxxxxxxx out of range" if is_raw else "illegal Unicode character"
        return chr(int(digits, 16)), 2 + count
    if is_raw:
        return "\\" + letter, 2
    if digits := _digits(data, at + 1, 3, b"01234567"):
        return chr(int(digits, 8)), 1 + len(digits)
    if letter == "N":
        raise UnicodeError("a tile has no table of character names")
    if letter in "abtnvfr":
        return chr(7 + "abtnvfr".index(letter)), 2
    return "" if letter == "\n" else letter if letter in "\\'\"" else "\\" + letter, 2


def _escape_decoder(encoding: str, is_raw: bool) -> Any:
    def decode(source: Any, errors: str | None = None, final: bool = True, /) -> Any:
        source = source.encode() if isinstance(source, str) else source
        return _decoded(
            source, encoding, errors, lambda data, at: _read_escape(data, at, is_raw, final)
        )

    return _unbound(decode)


unicode_escape_decode = _escape_decoder("unicodeescape", is_raw=False)
raw_unicode_escape_decode = _escape_decoder("rawunicodeescape", is_raw=True)
