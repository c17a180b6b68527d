"""The `struct` module. A format is read afresh at each use, so that no tile keeps a cache."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, cast

from ipupyc.lower import subset
from ipupyc.lower.subset import (
    Ptr,
    address,
    checked_add,
    checked_multiply,
    f32,
    float_from_bits,
    float_to_bits,
    i64,
    local,
    size_of,
    stack,
    table,
    u8,
    u32,
    u64,
)

from ..image.natives import BuiltinModule, Converter, constructor, function, getter, method
from ..image.types import builtin_type
from ..memory.heap import new, new_as
from ..objects.buffers import is_buffer, view_of
from ..objects.builtin import Keywords, Rest
from ..objects.bytes import Bytes, bytes_from, new_blank_bytes
from ..objects.elements import ByteArray
from ..objects.float import real_of
from ..objects.halves import float_from_half, half_from_float
from ..objects.int import has_index, integer_of, is_int, make_int, make_unsigned
from ..objects.numbers.arithmetic import int_sign
from ..objects.numbers.big import bit_length_of, low_bits, machine_of
from ..objects.numbers.real_conversion import is_finite
from ..objects.singletons import make_bool
from ..objects.str import Str, text
from ..objects.tuple import Tuple, new_tuple
from ..objects.type import Type
from ..objects.writer import Writer
from ..port import copy_bytes
from ..protocols.iteration import iterator_itself
from ..protocols.truth import is_true
from ..values import Object, Value, foreign_float


class StructError(Exception):
    """A format is malformed, or the values or bytes do not fit it."""


StructError.__name__ = "struct.error"

struct = BuiltinModule("struct")
struct.add(error=StructError)

_HALF_OVERFLOW = 65520.0  # The least number that rounds to infinity in half precision.
_CODES_BY_SIZE = {1: "xcbB?sp", 2: "hHe", 4: "iIlLf", 8: "qQd"}
_STANDARD_BYTES: Ptr[u8] = table(
    u8,
    [sum(size for size, codes in _CODES_BY_SIZE.items() if chr(c) in codes) for c in range(0x80)],
    "struct sizes",
)


# Formats


class _Cursor(subset.Struct):
    """Where a walk through a format has come to."""

    code: int
    size: int  # Of the current item, in bytes.
    end: int  # Of all that has been passed, in bytes.
    is_native: bool
    is_big_endian: bool

    def runs(self, format: Str) -> Iterator[int]:
        """Each count of items with one code. The caller finds their start at `end`."""
        first = format.at(0) if format.length else 0
        self.is_native = first not in [ord(mark) for mark in "=<>!"]
        self.is_big_endian = first in (ord(">"), ord("!"))
        at = int(not self.is_native or first == ord("@"))
        while at < format.length:
            at, count = self._read_run(format, at)
            end = _add_product(self.end, count, self.size)
            if count and self.code != ord("x"):
                yield count
            self.end = end

    def _read_run(self, format: Str, at: int) -> tuple[int, int]:
        start, count = at, 0
        while ord("0") <= (code := format.at(at)) <= ord("9"):
            count, at = _add_product(code - ord("0"), count, 10), at + 1
            if at == format.length:
                raise StructError("repeat count given without format specifier")
        if at == start:
            if code == ord(" ") or ord("\t") <= code <= ord("\r"):
                return at + 1, 0
            count = 1
        self.code, self.size = code, _STANDARD_BYTES[code] if code < 0x80 else 0
        if self.is_native and code in [ord(letter) for letter in "lLnNP"]:
            self.size = size_of(int)
        if self.size == 0:
            raise StructError("bad char in struct format")
        if self.is_native:
            self.end = _add_product(self.end, -self.end % self.size, 1)
        if code in (ord("s"), ord("p")):
            self.size, count = count, 1
        return at + 1, count


def _add_product(start: int, count: int, each: int) -> int:
    product, overflowed = checked_multiply(count, each)
    total, overflowed_again = checked_add(start, product)
    if overflowed or overflowed_again:
        raise StructError("total struct size too long")
    return total


def _format_of(value: Value) -> Str:
    if isinstance(value, Str):
        return value
    if not isinstance(value, Bytes):
        name = value.type.name
        raise TypeError(f"Struct() argument 1 must be a str or bytes object, not {name}")
    writer = local(Writer)
    writer.add_latin_1(value.data, value.length)
    return writer.finish()


Format = Annotated[Str, Converter(_format_of)]


def _measure(format: Str) -> tuple[int, int]:
    """The size in bytes, and the count of values."""
    cursor, values = local(_Cursor), 0
    for count in cursor.runs(format):
        values += count
    return cursor.end, values


# Single items


def _float_bits(cursor: _Cursor, value: Value) -> u64:
    try:
        number = real_of(value)
    except Exception:
        raise StructError("required argument is not a float")
    if cursor.code == ord("d"):
        return float_to_bits(number)
    single = stack(f32, 1)
    single[0] = number
    is_half = cursor.code == ord("e")
    fits = abs(number) < _HALF_OVERFLOW if is_half else is_finite(single[0]) or cursor.is_native
    if is_finite(number) and not fits:
        if is_int(value):
            raise StructError("int too large to convert")
        raise OverflowError(f"float too large to pack with {cursor.code:c} format")
    return u64(half_from_float(number)) if is_half else cast(Ptr[u32], single)[0]


def _integer_bits(cursor: _Cursor, value: Value) -> u64:
    if not has_index(value):
        raise StructError("required argument is not an integer")
    number, code, is_signed = integer_of(value), cursor.code, cursor.code >= ord("a")
    machine, fits = machine_of(number)
    if cursor.size == 8 or not fits:
        is_unsigned = int_sign(number) >= 0 and bit_length_of(number) <= 8 * cursor.size
        if (fits and (is_signed or code == ord("P"))) or (is_unsigned and not is_signed):
            return low_bits(number)
        raise StructError("argument out of range")
    limit = i64(1) << 8 * cursor.size - is_signed
    lowest = -limit if is_signed else 0
    if lowest <= machine < limit:
        return u64(machine)
    name = text(f"'{code:c}'")
    if cursor.size == 1:
        name = text("byte") if is_signed else text("ubyte")
    elif cursor.size == 2 and not cursor.is_big_endian:
        name = text("short") if is_signed else text("ushort")
    elif machine < 0 and not is_signed:
        raise StructError("argument out of range")
    raise StructError(f"{name} format requires {lowest} <= number <= {limit - 1}")


def _pack_text(cursor: _Cursor, target: Ptr[u8], value: Value) -> None:
    if cursor.code == ord("c") and not (isinstance(value, Bytes) and value.length == 1):
        raise StructError("char format requires a bytes object of length 1")
    if not isinstance(value, Bytes) and not isinstance(value, ByteArray):
        raise StructError(f"argument for '{cursor.code:c}' must be a bytes object")
    source, is_counted = view_of(value), cursor.code == ord("p") and cursor.size > 0
    length = min(source.length, cursor.size - is_counted)
    copy_bytes(target + is_counted, source.data, length)
    if is_counted:
        target[0] = min(length, 0xFF)


def _pack_item(cursor: _Cursor, target: Ptr[u8], value: Value) -> None:
    if cursor.code in [ord(letter) for letter in "csp"]:
        _pack_text(cursor, target, value)
        return
    if cursor.code == ord("?"):
        bits = u64(is_true(value))
    elif cursor.code in [ord(letter) for letter in "efd"]:
        bits = _float_bits(cursor, value)
    else:
        bits = _integer_bits(cursor, value)
    for index in range(cursor.size):
        target[cursor.size - 1 - index if cursor.is_big_endian else index] = bits >> 8 * index


def _unpack_item(cursor: _Cursor, source: Ptr[u8]) -> Value:
    code, size = cursor.code, cursor.size
    if code == ord("p") and size:
        return bytes_from(source + 1, min(source[0], size - 1))
    if code in [ord(letter) for letter in "csp"]:
        return bytes_from(source, size)
    bits = u64(0)
    for index in range(size):
        bits = bits << 8 | u64(source[index if cursor.is_big_endian else size - 1 - index])
    if code == ord("?"):
        return make_bool(bits != 0)
    if code == ord("d"):
        return foreign_float(float_from_bits(bits))
    if code == ord("f"):
        single = u32(bits)
        return foreign_float(cast(Ptr[f32], address(single))[0])
    if code == ord("e"):
        return foreign_float(float_from_half(int(bits)))
    unused = 64 - 8 * size
    return make_int(i64(bits << unused) >> unused) if code >= ord("a") else make_unsigned(bits)


# Whole records


def _packed(format: Str, values: Rest, caller: bytes) -> Bytes:
    size, wanted = _measure(format)
    if values.length != wanted:
        raise StructError(f"{caller!s} expected {wanted} items for packing (got {values.length})")
    made, cursor, value = new_blank_bytes(size), local(_Cursor), values.items
    for count in cursor.runs(format):
        for index in range(count):
            _pack_item(cursor, made.data + cursor.end + index * cursor.size, value[index])
        value += count
    return made


def _unpacked(format: Str, source: Ptr[u8], values: int) -> Tuple:
    made, cursor = new_tuple(values), local(_Cursor)
    slot = made.items
    for count in cursor.runs(format):
        for index in range(count):
            slot[index] = _unpack_item(cursor, source + cursor.end + index * cursor.size)
        slot += count
    return made


@function(struct)
def calcsize(format: Format, /) -> int:
    return _measure(format)[0]


@function(struct)
def pack(format: Format, values: Rest, /) -> Bytes:
    return _packed(format, values, b"pack")


@function(struct)
def pack_into(format: Format, buffer: Value, offset: i64, values: Rest, /) -> None:
    if not is_buffer(buffer) or not view_of(buffer).is_writable:
        raise TypeError(f"argument must be read-write bytes-like object, not {buffer.type.name}")
    # Packing runs Python, which could resize the buffer, so that is only looked at afterwards.
    packed, target = _packed(format, values, b"pack_into"), view_of(buffer)
    if offset < 0 and offset + packed.length > 0:
        raise StructError(f"no space to pack {packed.length} bytes at offset {offset}")
    start = _start_of(offset, target.length)
    if packed.length > target.length - start:
        raise StructError(
            f"pack_into requires a buffer of at least {packed.length + start} bytes for packing "
            f"{packed.length} bytes at offset {start} (actual buffer size is {target.length})"
        )
    copy_bytes(target.data + start, packed.data, packed.length)


def _start_of(offset: i64, length: int) -> i64:
    if offset < -length:
        raise StructError(f"offset {offset} out of range for {length}-byte buffer")
    return offset + length if offset < 0 else offset


@function(struct)
def unpack(format: Format, buffer: Value, /) -> Tuple:
    source = view_of(buffer)
    size, values = _measure(format)
    if source.length != size:
        raise StructError(f"unpack requires a buffer of {size} bytes")
    return _unpacked(format, source.data, values)


@function(struct)
def unpack_from(format: Format, /, buffer: Value, offset: i64 = 0) -> Tuple:
    source = view_of(buffer)
    size, values = _measure(format)
    if offset < 0 and offset + size > 0:
        raise StructError(f"not enough data to unpack {size} bytes at offset {offset}")
    start = _start_of(offset, source.length)
    if size > source.length - start:
        raise StructError(
            f"unpack_from requires a buffer of at least {size + start} bytes for unpacking "
            f"{size} bytes at offset {start} (actual buffer size is {source.length})"
        )
    return _unpacked(format, source.data + start, values)


@builtin_type("_struct.unpack_iterator")
class UnpackIterator(Object):
    format: Str
    buffer: Value | None  # None once exhausted.
    offset: int


@function(struct)
def iter_unpack(format: Format, buffer: Value, /) -> UnpackIterator:
    size = calcsize(format)
    if size == 0:
        raise StructError("cannot iteratively unpack with a struct of length 0")
    if view_of(buffer).length % size:
        raise StructError(f"iterative unpacking requires a buffer of a multiple of {size} bytes")
    made = new(UnpackIterator)
    made.format, made.buffer = format, buffer
    return made


method(UnpackIterator, "__iter__")(iterator_itself)


@method(UnpackIterator, "__length_hint__")
def records_left(self: UnpackIterator, /) -> int:
    if self.buffer is None:
        return 0
    return max(view_of(self.buffer).length - self.offset, 0) // calcsize(self.format)


@method(UnpackIterator, "__next__")
def next_record(self: UnpackIterator, /) -> Value | None:
    if records_left(self) == 0:
        self.buffer = None
        return None
    record = unpack_from(self.format, cast(Value, self.buffer), self.offset)
    self.offset += calcsize(self.format)
    return record


# Struct objects


@builtin_type("_struct.Struct", subclassable=True)
class Layout(Object):
    """A format, with the module's functions as its methods."""

    format: Str


struct.add(Struct=Layout)


@constructor(Layout)
def layout_new(type: Type, arguments: Rest, keywords: Keywords, /) -> Layout:
    made = new_as(Layout, type)
    made.format = text("")
    return made


@method(Layout, "__init__")
def layout_init(self: Layout, /, format: Format) -> None:
    _measure(format)
    self.format = format


@getter(Layout, "format")
def layout_format(self: Layout, /) -> Str:
    return self.format


@getter(Layout, "size")
def layout_size(self: Layout, /) -> int:
    return calcsize(self.format)


@method(Layout, "pack")
def layout_pack(self: Layout, values: Rest, /) -> Bytes:
    return pack(self.format, values)


@method(Layout, "pack_into")
def layout_pack_into(self: Layout, buffer: Value, offset: i64, values: Rest, /) -> None:
    pack_into(self.format, buffer, offset, values)


@method(Layout, "unpack")
def layout_unpack(self: Layout, buffer: Value, /) -> Tuple:
    return unpack(self.format, buffer)


@method(Layout, "unpack_from")
def layout_unpack_from(self: Layout, /, buffer: Value, offset: i64 = 0) -> Tuple:
    return unpack_from(self.format, buffer, offset)


@method(Layout, "iter_unpack")
def layout_iter_unpack(self: Layout, buffer: Value, /) -> UnpackIterator:
    return iter_unpack(self.format, buffer)
