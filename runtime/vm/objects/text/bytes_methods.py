"""What only bytes and bytearray have, and how other values become bytes."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, local, u8, u32

from ...image.natives import constructor, method, written_in_python
from ...memory.heap import checked_size, new_as
from ...modules.builtins import builtins
from ...port import copy_bytes, fill_bytes, find_byte
from ...protocols.iteration import is_iterable
from ...protocols.specials import call_special, find_special
from ...values import Value
from ..buffers import is_buffer, view_of
from ..builtin import Keywords, Rest
from ..bytes import Bytes, bytes_from, new_blank_bytes
from ..elements import ByteArray, bytearray_from, new_bytearray
from ..float import is_float
from ..int import clamped_index_of, has_index
from ..list import list_of
from ..memoryview import MemoryView
from ..singletons import NONE
from ..str import Str
from ..type import Type
from ..writer import Writer
from .encoding import LEFT_OUT, STRICT, encode, given_or
from .searching import byte_of
from .strings import AnyString, bytes_method

builtins.add(bytes=Bytes, bytearray=ByteArray)
written_in_python(Bytes, "_ipupyc.strings", "maketrans", prefix="bytes_")
written_in_python(ByteArray, "_ipupyc.strings", "maketrans", prefix="bytes_")


def special_bytes(value: Value) -> Bytes | None:
    """What a value's `__bytes__` gives, if it has one."""
    if (special := find_special(value, "__bytes__")) is None:
        return None
    made = call_special(special, value)
    if not isinstance(made, Bytes):
        raise TypeError(f"__bytes__ returned non-bytes (type {made.type.name})")
    return made


def _gathered(source: Value, is_for_bytes: bool) -> Value:
    """A contiguous buffer with the bytes of any buffer, or of any iterable of ints."""
    if isinstance(source, MemoryView) and not source.is_contiguous:
        return source.gather()
    if is_buffer(source):
        return source
    if isinstance(source, Str) or not is_iterable(source):
        kind = "bytes" if is_for_bytes else "bytearray"
        raise TypeError(f"cannot convert '{source.type.name}' object to {kind}")
    made = new_bytearray(0)
    for item in source:
        byte = byte_of(item, is_for_bytes)
        made.splice(made.length, 0, 1)[0] = byte
    return made


def bytes_of(value: Value) -> Bytes:
    """What `bytes(value)` gives, for anything but a count."""
    if (made := special_bytes(value)) is not None:
        return made
    buffer = view_of(_gathered(value, is_for_bytes=True))
    return bytes_from(buffer.data, buffer.length)


def assigned_bytes(value: Value) -> tuple[Ptr[u8], int]:
    """The bytes that a value puts in a slice of a bytearray."""
    if isinstance(value, Str) or has_index(value) or is_float(value):
        raise TypeError("can assign only bytes, buffers, or iterables of ints in range(0, 256)")
    buffer = view_of(_gathered(value, is_for_bytes=False))
    return buffer.data, buffer.length


def _encoded(source: Value | None, encoding: Str, errors: Str) -> Bytes | None:
    """A constructor's source if it is a str, which alone may come with the other arguments."""
    if isinstance(source, Str) and encoding is not LEFT_OUT:
        return encode(source, encoding, given_or(errors, STRICT))
    if encoding is not LEFT_OUT:
        raise TypeError("encoding without a string argument")
    if errors is not LEFT_OUT and not isinstance(source, Str):
        raise TypeError("errors without a string argument")
    return None


def _count_of(source: Value) -> int:
    """How many zeros a constructor's source asks for; -1 if it is not a number."""
    if isinstance(source, Str):
        raise TypeError("string argument without an encoding")
    if not has_index(source):
        return -1
    count, fits = clamped_index_of(source)
    if not fits:
        raise OverflowError(f"cannot fit '{source.type.name}' into an index-sized integer")
    if count < 0:
        raise ValueError("negative count")
    return checked_size(count, 1)


def _constructed(source: Value | None, encoding: Str, errors: Str) -> Bytes:
    if (made := _encoded(source, encoding, errors)) is not None:
        return made
    if source is None:
        return new_blank_bytes(0)
    if find_special(source, "__bytes__") is None and (count := _count_of(source)) >= 0:
        return new_blank_bytes(count)
    return bytes_of(source)


@constructor(Bytes)
def bytes_new(
    type: Type, /, source: Value | None = None, encoding: Str = LEFT_OUT, errors: Str = LEFT_OUT
) -> Bytes:
    plain = _constructed(source, encoding, errors)
    if type is Bytes.TYPE:
        return plain
    made = new_as(Bytes, type, plain.length)
    made.length = plain.length
    copy_bytes(made.data, plain.data, plain.length)
    return made


@method(Bytes, "__bytes__")
def bytes_itself(self: AnyString, /) -> Value:
    return self.whole()


@method(Bytes, "__hash__")
def bytes_hash(self: Bytes, /) -> u32:
    return self.hash()


@constructor(ByteArray)
def bytearray_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> ByteArray:
    made = new_as(ByteArray, type)
    made.code = made.letter = ord("B")
    return made


@method(ByteArray, "__init__")
def bytearray_fill(
    self: ByteArray,
    /,
    source: Value | None = None,
    encoding: Str = LEFT_OUT,
    errors: Str = LEFT_OUT,
) -> None:
    clear(self)
    if (encoded := _encoded(source, encoding, errors)) is not None:
        source = encoded
    if source is None:
        return
    if (count := _count_of(source)) >= 0:
        fill_bytes(self.splice(0, self.length, count), 0, count)
    else:
        bytearray_add_in_place(self, _gathered(source, is_for_bytes=False))


@method(ByteArray)
def clear(self: ByteArray, /) -> None:
    self.splice(0, self.length, 0)


@method(ByteArray)
def copy(self: ByteArray, /) -> ByteArray:
    return bytearray_from(self.data, self.length)


@method(ByteArray, "__iadd__")
def bytearray_add_in_place(self: ByteArray, other: Value, /) -> ByteArray:
    if not is_buffer(other):
        raise TypeError(f"can't concat {other.type.name} to {self.type.name}")
    buffer = view_of(other)
    self.add_items(buffer.data, buffer.length)
    return self


@method(ByteArray)
def extend(self: ByteArray, iterable_of_ints: Value, /) -> None:
    source = iterable_of_ints
    if not is_iterable(source):
        raise TypeError(f"can't extend bytearray with {source.type.name}")
    if isinstance(source, Str):
        source = list_of(source)
    bytearray_add_in_place(self, _gathered(source, is_for_bytes=False))


@bytes_method()
def translate(self: AnyString, table: Value, /, delete: Value | None = None) -> Value:
    if table is not NONE and view_of(table).length != 256:
        raise ValueError("translation table must be 256 characters long")
    mapping = self if table is NONE else self.argument(table)
    unwanted = self.argument(new_blank_bytes(0) if delete is None else delete)
    writer = local(Writer)
    for index in range(self.length):
        byte = self.data[index]
        if unwanted.length == 0 or find_byte(unwanted.data, byte, unwanted.length) is None:
            writer.add_character(byte if table is NONE else mapping.data[byte])
    return self.written(writer)
