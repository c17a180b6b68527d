"""Base 64, hexadecimal and CRC-32, under the standard library's own `base64`."""

from __future__ import annotations

import _vm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._ipupyc.buffers import bytes_of as _bytes_of
else:
    from _ipupyc.buffers import bytes_of as _bytes_of

_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_PAD = ord("=")


class Error(ValueError):
    pass


class Incomplete(Exception):
    pass


def _ascii_of(data: Any) -> bytes:
    if not isinstance(data, str):
        return _bytes_of(data)
    if not data.isascii():
        raise ValueError("string argument should contain only ASCII characters")
    return data.encode()


def b2a_base64(data: Any, /, *, newline: bool = True) -> bytes:
    data, encoded = _bytes_of(data), bytearray()
    for start in range(0, len(data), 3):
        group = int.from_bytes(data[start : start + 3].ljust(3, b"\0"))
        for shift in 18, 12, 6, 0:
            encoded.append(_DIGITS[group >> shift & 63])
    if missing := -len(data) % 3:
        encoded[-missing:] = b"=" * missing
    return bytes(encoded + b"\n" if newline else encoded)


def a2b_base64(data: Any, /, *, strict_mode: bool = False) -> bytes:
    data, decoded = _ascii_of(data), bytearray()
    if strict_mode and data[:1] == b"=":
        raise Error("Leading padding not allowed")
    bits = count = pads = 0
    for index, character in enumerate(data):
        if character == _PAD:
            pads += 1
            if count % 4 >= 2 and count % 4 + pads >= 4:
                if strict_mode and index + 1 < len(data):
                    raise Error("Excess data after padding")
                return bytes(decoded)
        elif (digit := _DIGITS.find(character)) >= 0:
            if strict_mode and pads:
                raise Error("Discontinuous padding not allowed")
            bits, count, pads = (bits << 6 | digit) & 0xFFFF, count + 1, 0
            if count % 4 != 1:
                decoded.append(bits >> count * 6 % 8 & 0xFF)
        elif strict_mode:
            raise Error("Only base64 data is allowed")
    if count % 4 == 1:
        raise Error(
            f"Invalid base64-encoded string: number of data characters ({count}) "
            "cannot be 1 more than a multiple of 4"
        )
    if count % 4:
        raise Error("Incorrect padding")
    return bytes(decoded)


def hexlify(data: Any, sep: Any = None, bytes_per_sep: int = 1) -> bytes:
    plain = _bytes_of(data)
    return (plain.hex() if sep is None else plain.hex(sep, bytes_per_sep)).encode("latin-1")


def unhexlify(data: Any, /) -> bytes:
    digits = _ascii_of(data)
    if len(digits) % 2:
        raise Error("Odd-length string")
    if digits.translate(None, b"0123456789abcdefABCDEF"):
        raise Error("Non-hexadecimal digit found")
    return bytes.fromhex(digits.decode())


b2a_hex, a2b_hex = hexlify, unhexlify


def crc32(data: Any, crc: int = 0, /) -> int:
    return int(_vm.crc32(data, crc & 0xFFFFFFFF))
