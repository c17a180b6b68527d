"""Turns a unit into bytes. Equal units give equal bytes."""

from __future__ import annotations

import struct

from ipupyc.bytecode import format
from ipupyc.bytecode.format import Code, Unit


def encode(unit: Unit) -> bytes:
    strings: dict[str, int] = {}
    body = _Writer(strings)
    body.strings(unit.bound_names)
    body.number(len(unit.codes))
    for code in unit.codes:
        body.code(code)

    head = _Writer(strings)
    head.output.extend(format.MAGIC)
    head.number(format.VERSION)
    head.text(unit.path)
    head.number(len(strings))
    for string in strings:
        head.text(string)
    return bytes(head.output + body.output)


def measure(unit: Unit) -> int:
    """The bytes of code, constants, names and tables: all but the magic, version and file name."""
    envelope = len(format.MAGIC) + 2
    return len(encode(Unit("", unit.bound_names, unit.codes))) - envelope


class _Writer:
    def __init__(self, string_table: dict[str, int]) -> None:
        self.output = bytearray()
        self.string_table = string_table

    def number(self, value: int) -> None:
        while value >= 0x80:
            self.output.append(value & 0x7F | 0x80)
            value >>= 7
        self.output.append(value)

    def signed_number(self, value: int) -> None:
        self.number(2 * value if value >= 0 else -2 * value - 1)

    def blob(self, data: bytes | bytearray) -> None:
        self.number(len(data))
        self.output.extend(data)

    def text(self, value: str) -> None:
        self.blob(value.encode("utf-8", "surrogatepass"))

    def string_index(self, value: str) -> int:
        return self.string_table.setdefault(value, len(self.string_table))

    def string(self, value: str) -> None:
        self.number(self.string_index(value))

    def strings(self, values: list[str]) -> None:
        self.number(len(values))
        for value in values:
            self.string(value)

    def code(self, code: Code) -> None:
        has_rare_counts = code.positional_only_count + code.keyword_only_count > 0
        self.number(
            code.kind
            | format.HAS_STAR_ARGS * code.has_star_args
            | format.HAS_STAR_KEYWORDS * code.has_star_keywords
            | format.HAS_DOCSTRING * (code.docstring is not None)
            | format.HAS_RARE_COUNTS * has_rare_counts
            | format.POSTPONES_ANNOTATIONS * code.postpones_annotations
        )
        self.string(code.name)
        self.string(code.qualifier)
        self.number(code.first_line)
        if code.docstring is not None:
            self.string(code.docstring)
        self.number(code.positional_count)
        if has_rare_counts:
            self.number(code.positional_only_count)
            self.number(code.keyword_only_count)
        for parameter in code.parameters:
            self.string(parameter)
        self.number(code.free_count)
        self.number(code.variable_count)
        self.number(code.register_count)
        self.number(len(code.constants))
        for constant in code.constants:
            self.constant(constant)
        self.strings(code.sites)
        self.blob(code.instructions)
        self.ranges([field for entry in code.catch_ranges for field in entry])
        self.ranges([field for entry in code.handling_ranges for field in entry])
        self.line_table(code)

    def ranges(self, fields: list[int]) -> None:
        table = _Writer(self.string_table)
        for field in fields:
            table.number(field)
        self.blob(table.output)

    def line_table(self, code: Code) -> None:
        table = _Writer(self.string_table)
        last_offset, last_line = 0, code.first_line
        for offset, line in code.lines:
            advance, step = offset - last_offset, line - last_line
            if 1 <= step <= format.LINE_STEP_FOLLOWS:
                table.number(advance << 2 | step - 1)
            else:
                table.number(advance << 2 | format.LINE_STEP_FOLLOWS)
                table.signed_number(step)
            last_offset, last_line = offset, line
        self.blob(table.output)

    def tag(self, tag: int) -> None:
        self.number(2 * tag)

    def constant(self, value: object) -> None:
        if isinstance(value, str):
            self.number(2 * self.string_index(value) + 1)
        elif value is None:
            self.tag(format.TAG_NONE)
        elif value is Ellipsis:
            self.tag(format.TAG_ELLIPSIS)
        elif isinstance(value, bool):
            self.tag(format.TAG_TRUE if value else format.TAG_FALSE)
        elif isinstance(value, int):
            self.int_constant(value)
        elif isinstance(value, float):
            self.float_constant(value)
        elif isinstance(value, complex):
            self.tag(format.TAG_COMPLEX)
            self.output.extend(struct.pack("<dd", value.real, value.imag))
        elif isinstance(value, bytes):
            self.tag(format.TAG_BYTES)
            self.blob(value)
        elif isinstance(value, tuple):
            is_set = isinstance(value, format.SetMembers)
            self.tag(format.TAG_FROZENSET if is_set else format.TAG_TUPLE)
            self.number(len(value))
            for item in value:
                self.constant(item)
        else:
            raise TypeError(f"a unit cannot hold a constant of type {type(value).__name__}")

    def int_constant(self, value: int) -> None:
        if 0 <= value < format.SHORT_NUMBER_LIMIT:
            self.tag(format.TAG_ZERO + value)
        else:
            self.tag(format.TAG_INT)
            self.blob(value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True))

    def float_constant(self, value: float) -> None:
        bits = struct.pack("<d", value)
        is_negative = bits[7] >= 0x80  # unlike a comparison, this sees -0.0
        if not is_negative and value < format.SHORT_NUMBER_LIMIT and value == int(value):
            self.tag(format.TAG_WHOLE_FLOAT)
            self.number(int(value))
        else:
            self.tag(format.TAG_FLOAT)
            self.output.extend(bits)
