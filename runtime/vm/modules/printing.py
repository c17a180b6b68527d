"""`print`, and the two streams that lead to the embedder."""

from __future__ import annotations

from ipupyc.lower.subset import stack, u8

from ..image.natives import function, method, written_in_python
from ..image.objects import image_object
from ..image.types import builtin_type, class_attribute
from ..objects.builtin import Rest
from ..objects.bytes import Bytes
from ..objects.singletons import NONE
from ..objects.str import Str, text
from ..objects.utf8 import LONGEST_CHARACTER_BYTES, encode_character, is_surrogate
from ..protocols.calling import call_method
from ..protocols.showing import str_of
from ..tile import STDERR, STDOUT, tile
from ..values import Object, Value
from .builtins import builtins

_CHUNK_BYTES = 512


@builtin_type("_io.TextIOWrapper")
class Stream(Object):
    number: int


STDOUT_STREAM: Stream = image_object(Stream, "stdout", number=STDOUT)
STDERR_STREAM: Stream = image_object(Stream, "stderr", number=STDERR)
class_attribute(Stream, "encoding", "utf-8")
class_attribute(Stream, "closed", False)
written_in_python(
    Stream,
    "_ipupyc.standard_output",
    *"__enter__ __exit__ buffer close errors mode name".split(),
    *"readable reconfigure seekable writable".split(),
)


@method(Stream)
def write(self: Stream, string: Str, /) -> int:
    if string.shift:
        for character in string.characters():
            if is_surrogate(character):
                call_method(string, text("encode"))  # For its UnicodeEncodeError.
    chunk, size = stack(u8, _CHUNK_BYTES), 0
    for character in string.characters():
        if size > _CHUNK_BYTES - LONGEST_CHARACTER_BYTES:
            tile.services.write(self.number, chunk, size)
            size = 0
        size += encode_character(chunk + size, character)
    if size:
        tile.services.write(self.number, chunk, size)
    return string.length


@method(Stream, "_write_bytes")
def write_bytes(self: Stream, content: Bytes, /) -> None:
    for start in range(0, content.length, _CHUNK_BYTES):
        size = min(content.length - start, _CHUNK_BYTES)
        tile.services.write(self.number, content.data + start, size)


@method(Stream)
def writelines(self: Stream, lines: Value, /) -> None:
    for line in lines:
        call_method(self, text("write"), line)


@method(Stream)
def flush(self: Stream, /) -> None:
    tile.services.write(self.number, stack(u8, 1), 0)


@method(Stream)
def isatty(self: Stream, /) -> bool:
    return False


@method(Stream)
def fileno(self: Stream, /) -> int:
    return self.number


def _send(file: Value, string: Str) -> None:
    if isinstance(file, Stream):
        write(file, string)
    else:
        call_method(file, text("write"), string)


def _separator(value: Value, name: bytes, default: Str) -> Str:
    if isinstance(value, Str):
        return value
    if value is not NONE:
        raise TypeError(f"{name!s} must be None or a string, not {value.type.name}")
    return default


@function(builtins, "print")
def print_values(
    values: Rest,
    /,
    *,
    sep: Value = NONE,
    end: Value = NONE,
    file: Value = NONE,
    flush: bool = False,
) -> None:
    if file is NONE:
        chosen = STDOUT_STREAM if tile.sys is None else tile.sys.get_name(text("stdout"))
        if chosen is None:
            raise RuntimeError("lost sys.stdout")
        if chosen is NONE:
            return
        file = chosen
    between, after = _separator(sep, b"sep", text(" ")), _separator(end, b"end", text("\n"))
    for index in range(values.length):
        if index:
            _send(file, between)
        _send(file, str_of(values.items[index]))
    _send(file, after)
    if flush:
        call_method(file, text("flush"))
