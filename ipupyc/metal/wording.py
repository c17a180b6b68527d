"""Words error messages, for an image that has no code to."""

from __future__ import annotations

import itertools
import re

from ipupyc.metal.cores import Record
from ipupyc.metal.inspecting import Inspector
from ipupyc.metal.serving import Server, handles
from ipupyc.protocol.metal import Request

# As ipupyc/lower/calls.py writes templates.
_PLACEHOLDER = re.compile("\x01(.)")
_INTEGER_FORMATS = {"d": "d", "x": "x", "c": "c", "2": "02x", "4": "04x", "8": "08x"}


@handles(Request.RAISE)
def _raise(server: Server, record: Record) -> None:
    inspector, first_word = server.core.inspector, int.from_bytes(record.data, "little")
    name = inspector.string(inspector.follow(record.first, "Type.qualified_name"))
    words = map(inspector.word, itertools.count(first_word, 8))
    if record.second:
        template = _terminated(inspector, record.second)
        message = _PLACEHOLDER.sub(lambda at: _shown(inspector, at[1], next(words)), template)
    else:
        message = (
            _shown(inspector, "r" if name == "KeyError" else "s", next(words)) if first_word else ""
        )
    if name == "StopIteration" and inspector.is_in_generator():
        name, message = "RuntimeError", "generator raised StopIteration"
    server.fail_here(name, message)


def _terminated(inspector: Inspector, address: int) -> str:
    text = bytearray()
    while (byte := inspector.read(address + len(text), 1)) != b"\0":
        text += byte
    return text.decode()


def _shown(inspector: Inspector, letter: str, word: int) -> str:
    if letter in _INTEGER_FORMATS:
        return format(word - (word >> 63 << 64), _INTEGER_FORMATS[letter])
    if letter == "b":
        return _terminated(inspector, word)
    return (repr if letter == "r" else str)(inspector.value(word))
