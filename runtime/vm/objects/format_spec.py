"""The language that `format` takes after the colon, and the padding that it asks for.

[[fill]align][sign][z][#][0][width][grouping][.precision][kind]
"""

from __future__ import annotations

from typing import NoReturn

from ipupyc.lower.subset import Struct, checked_add, checked_multiply, cold, local

from ..values import Value
from .int import is_int
from .str import Str, text
from .writer import Writer

NO_PRECISION = -1


class FormatSpec(Struct):
    """Get one with `local(FormatSpec)`. A character is 0 where the spec has none."""

    fill: int
    align: int  # One of < > ^ =
    sign: int  # One of + - and space
    width: int
    grouping: int  # A comma or an underscore
    precision: int  # Or NO_PRECISION. For an int, which only `%` allows, the least count of digits.
    kind: int
    is_alternate: bool
    drops_negative_zero: bool

    def pad_before(self, writer: Writer, length: int) -> int:
        """Write the fill that precedes text of this length, and say how much must follow it."""
        spare = max(self.width - length, 0)
        before = 0 if self.align == ord("<") else spare // 2 if self.align == ord("^") else spare
        writer.add_repeated(self.fill, before)
        return spare - before

    def add_padded(self, writer: Writer, string: Str) -> None:
        after = self.pad_before(writer, string.length)
        writer.add(string)
        writer.add_repeated(self.fill, after)


class _Reader(Struct):
    source: Str
    at: int

    def peek(self, ahead: int = 0) -> int:
        return self.source.at(self.at + ahead) if self.at + ahead < self.source.length else -1

    def take(self, choices: bytes) -> int:
        """The next character if it is one of these, or else 0."""
        if not _is_among(self.peek(), choices):
            return 0
        self.at += 1
        return self.peek(-1)

    def number(self, absent: int) -> int:
        start, number = self.at, 0
        while digit := self.take(b"0123456789"):
            number, overflowed = checked_multiply(number, 10)
            number, overflowed_again = checked_add(number, digit - ord("0"))
            if overflowed or overflowed_again:
                raise ValueError("Too many decimal digits in format string")
        return number if self.at > start else absent


def _is_among(character: int, choices: bytes) -> bool:
    index = 0
    while choices[index] and choices[index] != character:
        index += 1
    return choices[index] != 0


def parse_spec(spec: Str, into: FormatSpec, subject: Value) -> None:
    """Set every field. The value that is to be formatted decides the default alignment and kind."""
    reader, is_text = local(_Reader), isinstance(subject, Str)
    reader.source = spec
    has_fill = _is_among(reader.peek(1), b"<>^=")
    into.fill = reader.peek() if has_fill else ord(" ")
    reader.at += has_fill
    into.align = reader.take(b"<>^=")
    into.sign = reader.take(b"+- ")
    into.drops_negative_zero = reader.take(b"z") != 0
    into.is_alternate = reader.take(b"#") != 0
    if not has_fill and reader.take(b"0"):
        into.fill = ord("0")
        if not into.align and not is_text:
            into.align = ord("=")
    if not into.align:
        into.align = ord("<") if is_text else ord(">")
    into.width = reader.number(0)
    into.grouping = reader.take(b",_")
    if into.grouping and reader.take(b"_" if into.grouping == ord(",") else b","):
        raise ValueError("Cannot specify both ',' and '_'.")
    into.precision = NO_PRECISION
    if reader.take(b"."):
        into.precision = reader.number(NO_PRECISION)
        if into.precision == NO_PRECISION:
            raise ValueError("Format specifier missing precision")
    if reader.peek(1) >= 0:
        name = subject.type.name
        raise ValueError(f"Invalid format specifier '{spec}' for object of type '{name}'")
    into.kind = reader.peek()
    if into.kind < 0:
        into.kind = ord("s") if is_text else ord("d") if is_int(subject) else 0
    groups_by_four = into.grouping == ord("_") and _is_among(into.kind, b"boxX")
    if into.grouping and into.kind and not groups_by_four and not _is_among(into.kind, b"deEfFgG%"):
        raise ValueError(f"Cannot specify '{into.grouping:c}' with '{_shown(into.kind)}'.")


def _shown(kind: int) -> Str:
    return text(f"{kind:c}") if ord(" ") < kind < 0x80 else text(f"\\x{kind:x}")


@cold
def unknown_kind(spec: FormatSpec, subject: Value) -> NoReturn:
    name = subject.type.name
    raise ValueError(f"Unknown format code '{_shown(spec.kind)}' for object of type '{name}'")
