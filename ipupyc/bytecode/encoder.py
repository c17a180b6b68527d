"""Turns a unit into bytes. Equal units give equal bytes."""

from __future__ import annotations

import struct

from ipupyc.bytecode import format
from ipupyc.bytecode.format import Code, Unit
from ipupyc.bytecode.instructions import (
    NUMBERS,
    OPERAND_KINDS,
    SIGNED_KINDS,
    WIDE,
    instruction_bytes,
    read_instruction,
)
from ipupyc.bytecode.names import KNOWN_NAMES


def encode(unit: Unit) -> bytes:
    body = _Writer()
    body.strings(unit.bound_names)
    body.small(len(unit.codes))
    for code in unit.codes:
        body.code(code)

    head = _Writer()
    head.output.extend(format.MAGIC)
    head.number(format.VERSION)
    head.blob(_utf8(unit.path))
    head.number(len(body.string_table))
    return bytes(head.output + body.output)


def measure(unit: Unit) -> int:
    """The bytes of code, constants, names and tables: all but the magic, version and file name."""
    envelope = len(format.MAGIC) + 2
    return len(encode(Unit("", unit.bound_names, unit.codes))) - envelope


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _unsigned(value: int) -> int:
    return 2 * value if value >= 0 else -2 * value - 1


class _Writer:
    def __init__(self) -> None:
        self.output = bytearray()
        self.string_table: dict[str, int] = {}
        self.half_full: int | None = None  # the byte whose high nibble is still free

    def number(self, value: int) -> None:
        while value >= 0x80:
            self.output.append(value & 0x7F | 0x80)
            value >>= 7
        self.output.append(value)

    def small(self, value: int) -> None:
        nibble = min(value, format.NIBBLE_ESCAPE)
        if self.half_full is None:
            self.half_full = len(self.output)
            self.output.append(nibble)
        else:
            self.output[self.half_full] |= nibble << 4
            self.half_full = None
        if nibble == format.NIBBLE_ESCAPE:
            self.number(value - nibble)

    def blob(self, data: bytes | bytearray) -> None:
        self.number(len(data))
        self.output.extend(data)

    def string(self, value: str) -> None:
        if value in self.string_table:
            self.number(2 * self.string_table[value])
            return
        self.string_table[value] = len(self.string_table)
        if value in KNOWN_NAMES:
            self.number(KNOWN_NAMES.index(value) << 2 | format.KNOWN_STRING)
        else:
            data = _utf8(value)
            self.number(len(data) << 2 | format.NEW_STRING)
            self.output.extend(data)

    def strings(self, values: list[str]) -> None:
        self.small(len(values))
        for value in values:
            self.string(value)

    def code(self, code: Code) -> None:
        has_rare_counts = code.positional_only_count + code.keyword_only_count > 0
        has_ranges = bool(code.catch_ranges or code.handling_ranges)
        self.number(
            code.kind
            | format.HAS_QUALIFIER * bool(code.qualifier)
            | format.HAS_DOCSTRING * (code.docstring is not None)
            | format.HAS_RANGES * has_ranges
            | format.HAS_RARE_COUNTS * has_rare_counts
            | format.HAS_STAR_ARGS * code.has_star_args
            | format.HAS_STAR_KEYWORDS * code.has_star_keywords
            | format.POSTPONES_ANNOTATIONS * code.postpones_annotations
        )
        self.string(code.name)
        if code.qualifier:
            self.string(code.qualifier)
        self.number(code.first_line)
        if code.docstring is not None:
            self.string(code.docstring)
        self.small(code.positional_count)
        if has_rare_counts:
            self.small(code.positional_only_count)
            self.small(code.keyword_only_count)
        for parameter in code.parameters:
            self.string(parameter)
        self.small(code.free_count)
        self.small(code.variable_count)
        self.small(code.register_count)
        self.constants(code.constants)
        self.strings(code.sites)
        self.instructions(code.instructions)
        if has_ranges:
            self.ranges([field for entry in code.catch_ranges for field in entry])
            self.ranges([field for entry in code.handling_ranges for field in entry])
        self.line_table(code)

    def instructions(self, data: bytes) -> None:
        self.number(len(data))
        offset = 0
        while offset < len(data):
            name, operands, wide = read_instruction(data, offset)
            if wide:
                self.output.append(WIDE)
            self.output.append(NUMBERS[name])
            for index, kind in enumerate(OPERAND_KINDS[name]):
                self.small(_unsigned(operands[index]) if kind in SIGNED_KINDS else operands[index])
            offset += instruction_bytes(name, wide)

    def ranges(self, fields: list[int]) -> None:
        table = _Writer()
        for field in fields:
            table.number(field)
        self.blob(table.output)

    def line_table(self, code: Code) -> None:
        table = _Writer()
        last_offset, last_line = 0, code.first_line
        for offset, line in code.lines:
            advance, step = offset - last_offset, line - last_line
            if 1 <= step <= format.LINE_STEP_FOLLOWS:
                table.number(advance << 2 | step - 1)
            else:
                table.number(advance << 2 | format.LINE_STEP_FOLLOWS)
                table.number(_unsigned(step))
            last_offset, last_line = offset, line
        self.blob(table.output)

    def constants(self, values: list[object] | tuple[object, ...]) -> None:
        self.small(len(values))
        for value in values:
            self.constant(value)

    def constant(self, value: object) -> None:
        if isinstance(value, str):
            self.small(format.TAG_STRING)
            self.string(value)
        elif value is None:
            self.small(format.TAG_NONE)
        elif value is Ellipsis:
            self.small(format.TAG_ELLIPSIS)
        elif isinstance(value, bool):
            self.small(format.TAG_TRUE if value else format.TAG_FALSE)
        elif isinstance(value, int):
            self.int_constant(value)
        elif isinstance(value, float):
            self.float_constant(value)
        elif isinstance(value, complex):
            self.small(format.TAG_COMPLEX)
            self.output.extend(struct.pack("<dd", value.real, value.imag))
        elif isinstance(value, bytes):
            self.small(format.TAG_BYTES)
            self.blob(value)
        elif isinstance(value, tuple):
            is_set = isinstance(value, format.SetMembers)
            self.small(format.TAG_FROZENSET if is_set else format.TAG_TUPLE)
            self.constants(value)
        else:
            raise TypeError(f"a unit cannot hold a constant of type {type(value).__name__}")

    def int_constant(self, value: int) -> None:
        if 0 <= value < format.SHORT_NUMBER_LIMIT:
            self.small(format.TAG_SHORT_INT)
            self.number(value)
        else:
            self.small(format.TAG_INT)
            self.blob(value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True))

    def float_constant(self, value: float) -> None:
        bits = struct.pack("<d", value)
        is_negative = bits[7] >= 0x80  # unlike a comparison, this sees -0.0
        if not is_negative and value < format.SHORT_NUMBER_LIMIT and value == int(value):
            self.small(format.TAG_WHOLE_FLOAT)
            self.number(int(value))
        else:
            self.small(format.TAG_FLOAT)
            self.output.extend(bits)


def encode_line_table(code: Code) -> bytes:
    """As a unit holds it: a blob, which begins with its size."""
    writer = _Writer()
    writer.line_table(code)
    return bytes(writer.output)
