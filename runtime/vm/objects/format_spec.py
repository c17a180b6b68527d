"""The language that `format` takes after the colon, and the padding that it asks for.

[[fill]align][sign][z][#][0][width][grouping][.precision][kind]
"""

from __future__ import annotations

from typing import NoReturn

from ipupyc.lower.subset import Const, Struct, checked_add, checked_multiply, cold, inline, local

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
    current: int  # The character there, or -1 at the end.

    def peek(self, ahead: int) -> int:
        return self.source.at(self.at + ahead) if self.at + ahead < self.source.length else -1

    def advance(self, count: int) -> None:
        self.at, self.current = self.at + count, self.peek(count)

    @inline
    def take(self, choices: Const[str]) -> int:
        """The next character if it is one of these, or else 0."""
        character = self.current
        if not _is_among(character, choices):
            return 0
        self.advance(1)
        return character

    @inline
    def number(self, absent: int) -> int:
        start, number = self.at, 0
        while digit := self.take("0123456789"):
            number, overflowed = checked_multiply(number, 10)
            number, overflowed_again = checked_add(number, digit - ord("0"))
            if overflowed or overflowed_again:
                raise ValueError("Too many decimal digits in format string")
        return number if self.at > start else absent


@inline
def _is_among(character: int, choices: Const[str]) -> bool:
    return character in [ord(choice) for choice in choices]


def parse_spec(spec: Str, into: FormatSpec, subject: Value) -> None:
    """Set every field. The value that is to be formatted decides the default alignment and kind."""
    reader, is_text = local(_Reader), isinstance(subject, Str)
    reader.source = spec
    has_fill = _is_among(reader.peek(1), "<>^=")
    into.fill = reader.peek(0) if has_fill else ord(" ")
    reader.advance(has_fill)
    into.align = reader.take("<>^=")
    into.sign = reader.take("+- ")
    into.drops_negative_zero = reader.take("z") != 0
    into.is_alternate = reader.take("#") != 0
    if not has_fill and reader.take("0"):
        into.fill = ord("0")
        if not into.align and not is_text:
            into.align = ord("=")
    if not into.align:
        into.align = ord("<") if is_text else ord(">")
    into.width = reader.number(0)
    into.grouping = reader.take(",_")
    if into.grouping and _is_among(reader.current, ",_") and reader.current != into.grouping:
        raise ValueError("Cannot specify both ',' and '_'.")
    into.precision = NO_PRECISION
    if reader.take("."):
        into.precision = reader.number(NO_PRECISION)
        if into.precision == NO_PRECISION:
            raise ValueError("Format specifier missing precision")
    if reader.peek(1) >= 0:
        name = subject.type.name
        raise ValueError(f"Invalid format specifier '{spec}' for object of type '{name}'")
    into.kind = reader.current
    if into.kind < 0:
        into.kind = ord("s") if is_text else ord("d") if is_int(subject) else 0
    groups_by_four = into.grouping == ord("_") and _is_among(into.kind, "boxX")
    if into.grouping and into.kind and not groups_by_four and not _is_among(into.kind, "deEfFgG%"):
        raise ValueError(f"Cannot specify '{into.grouping:c}' with '{_shown(into.kind)}'.")


def _shown(kind: int) -> Str:
    return text(f"{kind:c}") if ord(" ") < kind < 0x80 else text(f"\\x{kind:x}")


@cold
def unknown_kind(spec: FormatSpec, subject: Value) -> NoReturn:
    name = subject.type.name
    raise ValueError(f"Unknown format code '{_shown(spec.kind)}' for object of type '{name}'")
