"""Writes numbers and error messages as text, for an image that has no code to."""

from __future__ import annotations

import re
import struct

from ipupyc.host.packing import pack
from ipupyc.metal.cores import Record
from ipupyc.metal.inspecting import Inspector
from ipupyc.metal.serving import Server, handles
from ipupyc.protocol.metal import Request

# As runtime/vm/values.py boxes numbers, and as ipupyc/lower/calls.py writes templates.
_FLOAT_OFFSET, _SMALL_TAG, _SMALL_BITS = 1 << 49, 0xFFFE << 48, 49
_PLACEHOLDER = re.compile("\x01(.)")
_INTEGER_FORMATS = {"d": "d", "x": "x", "c": "c", "2": "02x", "4": "04x", "8": "08x"}
_MOST_ITEMS = 20


@handles(Request.FORMAT)
def _format_number(server: Server, record: Record) -> None:
    inspector = server.core.inspector
    number = _value(inspector, int.from_bytes(record.data, "little"))
    spec = inspector.string(record.first)
    try:
        if re.search(r"[1-9]\d{7}", spec):  # No tile could take the answer.
            raise MemoryError
        text = format(number, spec)
    except (ValueError, OverflowError, MemoryError) as error:
        server.fail_here(type(error).__name__, str(error))
    else:
        server.core.answer(0, [pack(text)])


@handles(Request.RAISE)
def _raise(server: Server, record: Record) -> None:
    inspector, first_word = server.core.inspector, int.from_bytes(record.data, "little")
    name = inspector.string(inspector.follow(record.first, "Type.qualified_name"))
    words = (_word(inspector, first_word + 8 * index) for index in range(_MOST_ITEMS))
    if record.second:
        template = _terminated(inspector, record.second)
        message = _PLACEHOLDER.sub(lambda at: _shown(inspector, at[1], next(words)), template)
    else:
        message = (
            _shown(inspector, "r" if name == "KeyError" else "s", next(words)) if first_word else ""
        )
    server.fail_here(name, message)


def _word(inspector: Inspector, address: int) -> int:
    return int.from_bytes(inspector.read(address, 8), "little")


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
    return (repr if letter == "r" else str)(_value(inspector, word))


class _Described(str):
    """What stands for a value that the host does not read."""

    __repr__ = str.__str__


def _value(inspector: Inspector, word: int) -> object:
    if word >= _SMALL_TAG:
        number = word % (1 << _SMALL_BITS)
        return number - (number >> _SMALL_BITS - 1 << _SMALL_BITS)
    if word >= _FLOAT_OFFSET:
        return struct.unpack("<d", struct.pack("<Q", word - _FLOAT_OFFSET))[0]
    match name := inspector.type_name(word):
        case "NoneType":
            return None
        case "str":
            return inspector.string(word)
        case "bool":
            return inspector.follow(word, "Int.length") != 0
        case "int":
            size_bytes = 8 * inspector.follow(word, "Int.length")
            digits = inspector.read(inspector.place_of(word, "Int.digits"), size_bytes)
            sign = -1 if inspector.follow(word, "Int.is_negative") & 1 else 1
            return sign * int.from_bytes(digits, "little")
        case "tuple" if (length := inspector.follow(word, "Tuple.length")) <= _MOST_ITEMS:
            items = inspector.place_of(word, "Tuple.items")
            return tuple(_value(inspector, _word(inspector, items + 8 * n)) for n in range(length))
        case "type":
            return _Described(f"<class '{inspector.string(inspector.follow(word, 'Type.name'))}'>")
    return _Described(f"<{name} object>")
