"""Lays out a private tile's account of its failure as a traceback, as a host would for an array."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, load_unaligned, offset_of, size_of, stack, u8
from ipupyc.protocol import Link, RecordKind

from ..vm.port import compare_bytes, terminated_length
from .buffers import Buffer
from .protocol import RecordHeader

_REPEATS_SHOWN = 3
_MOST_DIGITS = 20
_CAUSE = b"\n\nThe above exception was the direct cause of the following exception:\n\n"
_CONTEXT = b"\n\nDuring handling of the above exception, another exception occurred:\n\n"


def write_traceback(text: Buffer, account: Buffer) -> None:
    """Replace the text. It ends in a NUL, with no newline before that."""
    text.length = 0
    # An account has the latest exception first, and a traceback shows it last.
    first, end = _following(account.data), account.data + account.length
    while first < end:
        record = _last_exception(first, end)
        _add_exception(text, record, end)
        link = load_unaligned(int, record + offset_of(RecordHeader, "number"))
        if link != Link.NONE:
            _add(text, _CAUSE if link == Link.CAUSE else _CONTEXT)
        end = record
    text.append(cast(Ptr[u8], b""), 1)


def _last_exception(record: Ptr[u8], end: Ptr[u8]) -> Ptr[u8]:
    last = record
    while record < end:
        if _kind(record) == RecordKind.EXCEPTION:
            last = record
        record = _following(record)
    return last


def _add_exception(text: Buffer, record: Ptr[u8], end: Ptr[u8]) -> None:
    details = _following(record)
    if _kind(details) == RecordKind.FRAMES:
        _add_frames(text, _text(details), _following(details))
    text.append(_text(record), _text_bytes(record))
    while details < end:
        if _kind(details) in (RecordKind.MESSAGE, RecordKind.NOTE) and _text_bytes(details):
            _add(text, b": " if _kind(details) == RecordKind.MESSAGE else b"\n")
            text.append(_text(details), _text_bytes(details))
        details = _following(details)


def _add_frames(text: Buffer, frame: Ptr[u8], end: Ptr[u8]) -> None:
    if frame < end:
        _add(text, b"Traceback (most recent call last):\n")
    while frame < end:
        path = frame + size_of(int)
        function = path + terminated_length(path) + 1
        size, count = (function + terminated_length(function) + 1) - frame, 1
        while frame + (count + 1) * size <= end:
            if compare_bytes(frame, frame + count * size, size):
                break
            count += 1
        for _ in range(min(count, _REPEATS_SHOWN)):
            _add(text, b'  File "')
            _add(text, cast(bytes, path))
            _add(text, b'", line ')
            _add_number(text, load_unaligned(int, frame))
            _add(text, b", in ")
            _add(text, cast(bytes, function))
            _add(text, b"\n")
        if count > _REPEATS_SHOWN:
            _add(text, b"  [Previous line repeated ")
            _add_number(text, count - _REPEATS_SHOWN)
            _add(text, b" more times]\n" if count > _REPEATS_SHOWN + 1 else b" more time]\n")
        frame += count * size


def _add(text: Buffer, words: bytes) -> None:
    text.append(cast(Ptr[u8], words), terminated_length(cast(Ptr[u8], words)))


def _add_number(text: Buffer, number: int) -> None:
    digits, start = stack(u8, _MOST_DIGITS), _MOST_DIGITS
    while number > 0 or start == _MOST_DIGITS:
        start -= 1
        digits[start] = ord("0") + number % 10
        number //= 10
    text.append(digits + start, _MOST_DIGITS - start)


def _kind(record: Ptr[u8]) -> int:
    return load_unaligned(int, record + offset_of(RecordHeader, "kind"))


def _text(record: Ptr[u8]) -> Ptr[u8]:
    return record + size_of(RecordHeader)


def _text_bytes(record: Ptr[u8]) -> int:
    return load_unaligned(int, record + offset_of(RecordHeader, "text_bytes"))


def _following(record: Ptr[u8]) -> Ptr[u8]:
    return _text(record) + _text_bytes(record)
