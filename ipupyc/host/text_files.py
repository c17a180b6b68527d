"""Reads data files, and decodes text as people save it. Nothing here needs NumPy."""

from __future__ import annotations

import codecs

from ipupyc.diagnostics import Error

MAX_TEXT_BYTES = 256 * 1024**2

# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


class DataError(Error):
    """Data that cannot be read or saved."""


def read_at_most(path: str, most_bytes: int, limit: str) -> bytes:
    """The content of a file or pipe. `limit` is the complaint about one that is longer."""
    content = bytearray()
    try:
        with open(path, "rb") as file:
            while len(content) <= most_bytes and (chunk := file.read(2**20)):
                content += chunk
    except OSError as error:
        raise DataError(f"{path}: {error.strerror or error}") from None
    if len(content) > most_bytes:
        raise DataError(f"{path}: {limit}")
    return bytes(content)


def decode_text(data: bytes, path: str, advice: str) -> str:
    """By the byte order mark, else as UTF-8, else as Windows-1252. `advice` is for binary data."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise DataError(f"{path}: byte {error.start} is not valid {error.encoding}") from None
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise DataError(f"{path}: this is not text; {advice}")
    return text
