"""Bytes as pairs of hexadecimal digits, and back."""

from __future__ import annotations

from ipupyc.lower.subset import inline, local

from ...image.natives import class_method
from ...memory.heap import checked_size
from ...protocols.calling import call
from ...protocols.truth import length_of
from ...values import Value
from ..bytes import Bytes, bytes_from
from ..elements import ByteArray
from ..numbers.formatting import DIGIT_LETTERS
from ..numbers.parsing import digit_value
from ..str import Str, new_str
from ..writer import Writer
from .strings import AnyString, bytes_method, string_of
from .unicode import SPACE, is_in_class


def _separator(separator: Value) -> int:
    if length_of(separator) != 1:
        raise ValueError("sep must be length 1.")
    if not (isinstance(separator, Str) or isinstance(separator, Bytes)):
        raise TypeError("sep must be str or bytes.")
    if string_of(separator).at(0) >= 0x80:
        raise ValueError("sep must be ASCII.")
    return string_of(separator).at(0)


@bytes_method("hex")
def to_hex(self: AnyString, /, sep: Value | None = None, bytes_per_sep: int = 1) -> Str:
    separator = 0 if sep is None else _separator(sep)
    group = 0 if sep is None or self.length == 0 else abs(bytes_per_sep)
    separators = (self.length - 1) // group if group else 0
    made = new_str(checked_size(self.length, 2) + separators, 0)
    target = made.own
    for index in range(self.length):
        if group and index and (index if bytes_per_sep < 0 else self.length - index) % group == 0:
            target[0] = separator
            target += 1
        byte = self.data[index]
        target[0], target[1] = DIGIT_LETTERS[byte >> 4], DIGIT_LETTERS[byte & 15]
        target += 2
    return made


@inline
def _digit_at(string: Str, index: int) -> int:
    character = string.at(index) if index < string.length else 0
    if (digit := digit_value(character | 0x20 if character >= ord("A") else character)) < 16:
        return digit
    raise ValueError(f"non-hexadecimal number found in fromhex() arg at position {index}")


@class_method(Bytes, "fromhex")
@class_method(ByteArray, "fromhex")
def from_hex(cls: Value, string: Value, /) -> Value:
    if not isinstance(string, Str):
        raise TypeError(f"fromhex() argument must be str, not {string.type.name}")
    if not string_of(string).is_ascii():
        for index in range(string.length):  # CPython reports the first of these before all else.
            if string.at(index) >= 0x80:
                _digit_at(string, index)
    writer, index = local(Writer), 0
    while index < string.length:
        if is_in_class(string.at(index), SPACE, False):
            index += 1
        else:
            writer.add_character(_digit_at(string, index) << 4 | _digit_at(string, index + 1))
            index += 2
    made = bytes_from(writer.data, writer.length)
    return made if cls is Bytes.TYPE else call(cls, made)
