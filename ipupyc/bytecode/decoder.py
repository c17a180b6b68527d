"""Reads a unit from bytes.

In a unit that decodes, every index is within its table or frame, every jump lands on an
instruction, and no code runs off its end.
"""

from __future__ import annotations

import struct

from ipupyc.bytecode import format
from ipupyc.bytecode.format import Code, Unit
from ipupyc.bytecode.instructions import (
    NAMES,
    OPERAND_KINDS,
    SIGNED_KINDS,
    STOPS,
    WIDE,
    read_instructions,
    write_instruction,
)
from ipupyc.bytecode.names import KNOWN_NAMES
from ipupyc.diagnostics import Error

_SINGLETONS = {
    format.TAG_NONE: None,
    format.TAG_FALSE: False,
    format.TAG_TRUE: True,
    format.TAG_ELLIPSIS: Ellipsis,
}


class DamagedUnitError(Error):
    """Bytes that are not a unit which this version can read."""


def decode(data: bytes) -> Unit:
    if data[: len(format.MAGIC)] != format.MAGIC:
        raise DamagedUnitError("this is not ipupyc bytecode")
    reader = _Reader(data)
    reader.take(len(format.MAGIC))
    try:
        version = reader.number()
        if version != format.VERSION:
            raise DamagedUnitError(
                f"this bytecode has format version {version}, and this ipupyc reads version "
                f"{format.VERSION}; build it again"
            )
        unit = reader.unit()
        for code in unit.codes:
            _check(code, len(unit.codes))
    except (ValueError, OverflowError) as error:
        raise DamagedUnitError(f"this bytecode is damaged: {error}") from None
    return unit


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _signed(value: int) -> int:
    return ~(value >> 1) if value & 1 else value >> 1


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0
        self.string_table: list[str] = []
        self.spare_nibble: int | None = None

    def at_end(self) -> bool:
        return self.position == len(self.data)

    def take(self, count: int) -> bytes:
        self.position += count
        _require(self.position <= len(self.data), "it is cut short")
        return self.data[self.position - count : self.position]

    def number(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80 and value >> 32 == 0:
                return value
        raise ValueError("a number is too long")

    def small(self) -> int:
        if self.spare_nibble is None:
            self.spare_nibble, nibble = divmod(self.take(1)[0], 16)
        else:
            nibble = self.spare_nibble
            self.spare_nibble = None
        return nibble + self.number() if nibble == format.NIBBLE_ESCAPE else nibble

    def blob(self) -> bytes:
        return self.take(self.number())

    def text(self, size: int) -> str:
        return self.take(size).decode("utf-8", "surrogatepass")

    def string(self) -> str:
        head = self.number()
        if head & 1 == 0:
            _require(head >> 1 < len(self.string_table), "a string is missing")
            return self.string_table[head >> 1]
        if head & 3 == format.NEW_STRING:
            self.string_table.append(self.text(head >> 2))
        else:
            _require(head >> 2 < len(KNOWN_NAMES), "a string is missing")
            self.string_table.append(KNOWN_NAMES[head >> 2])
        return self.string_table[-1]

    def strings(self, count: int) -> list[str]:
        return [self.string() for _ in range(count)]

    def unit(self) -> Unit:
        path, string_count = self.text(self.number()), self.number()
        bound_names = self.strings(self.small())
        codes = [self.code() for _ in range(self.small())]
        _require(len(codes) > 0, "it has no code")
        _require(len(self.string_table) == string_count, "its strings are miscounted")
        _require(self.at_end(), "there are bytes after its end")
        return Unit(path, bound_names, codes)

    def code(self) -> Code:
        flags, name = self.number(), self.string()
        qualifier = self.string() if flags & format.HAS_QUALIFIER else ""
        code = Code(name, qualifier, self.number(), flags & format.KIND_MASK)
        _require(code.kind < len(format.KIND_NAMES), "a code is of no known kind")
        code.has_star_args = bool(flags & format.HAS_STAR_ARGS)
        code.has_star_keywords = bool(flags & format.HAS_STAR_KEYWORDS)
        code.postpones_annotations = bool(flags & format.POSTPONES_ANNOTATIONS)
        if flags & format.HAS_DOCSTRING:
            code.docstring = self.string()
        code.positional_count = self.small()
        if flags & format.HAS_RARE_COUNTS:
            code.positional_only_count = self.small()
            code.keyword_only_count = self.small()
        stars = code.has_star_args + code.has_star_keywords
        code.parameters = self.strings(code.positional_count + code.keyword_only_count + stars)
        code.free_count = self.small()
        code.variable_count = self.small()
        code.register_count = self.small()
        code.constants = self.constants(0)
        code.sites = self.strings(self.small())
        code.instructions = self.instructions()
        if flags & format.HAS_RANGES:
            self.ranges(code)
        self.line_table(code)
        return code

    def instructions(self) -> bytes:
        size, output = self.number(), bytearray()
        while len(output) < size:
            opcode = self.take(1)[0]
            wide = opcode == WIDE
            if wide:
                opcode = self.take(1)[0]
            _require(opcode < len(NAMES), "an instruction is of no known kind")
            name, operands = NAMES[opcode], []
            for kind in OPERAND_KINDS[name]:
                operands.append(_signed(self.small()) if kind in SIGNED_KINDS else self.small())
            write_instruction(output, name, operands, wide)
        _require(len(output) == size, "its instructions are miscounted")
        return bytes(output)

    def ranges(self, code: Code) -> None:
        table = _Reader(self.blob())
        while not table.at_end():
            start, end = table.number(), table.number()
            code.catch_ranges.append((start, end, table.number(), table.number()))
        table = _Reader(self.blob())
        while not table.at_end():
            code.handling_ranges.append((table.number(), table.number(), table.number()))

    def line_table(self, code: Code) -> None:
        code.lines += read_line_table(self.blob(), code.first_line)

    def constants(self, depth: int) -> list[object]:
        return [self.constant(depth) for _ in range(self.small())]

    def constant(self, depth: int) -> object:
        tag = self.small()
        if tag == format.TAG_STRING:
            return self.string()
        if tag == format.TAG_SHORT_INT:
            return self.number()
        if tag == format.TAG_INT:
            return int.from_bytes(self.blob(), "little", signed=True)
        if tag == format.TAG_FLOAT:
            return struct.unpack("<d", self.take(8))[0]
        if tag == format.TAG_WHOLE_FLOAT:
            return float(self.number())
        if tag == format.TAG_COMPLEX:
            return complex(*struct.unpack("<dd", self.take(16)))
        if tag == format.TAG_BYTES:
            return self.blob()
        if tag in (format.TAG_TUPLE, format.TAG_FROZENSET):
            _require(depth < format.MAX_TUPLE_DEPTH, "a constant is nested too deeply")
            items = self.constants(depth + 1)
            return tuple(items) if tag == format.TAG_TUPLE else format.SetMembers(items)
        _require(tag in _SINGLETONS, "a constant is of no known kind")
        return _SINGLETONS[tag]


def _check(code: Code, code_count: int) -> None:
    instructions = read_instructions(code.instructions)
    _require(len(instructions) > 0 and instructions[-1][1] in STOPS, "a code runs off its end")
    registers = code.register_count
    given = len(code.parameters) + code.free_count
    _require(given <= code.variable_count <= registers, "a frame is too small")
    starts = {instruction[0] for instruction in instructions}
    limits = {
        "Register": registers,
        "Target": registers,
        "Update": registers,
        "Constant": len(code.constants),
        "Site": len(code.sites),
        "Child": code_count,
    }
    for offset, name, operands in instructions:
        for index, kind in enumerate(OPERAND_KINDS[name]):
            operand = operands[index]
            if kind == "Label":
                valid = operand in starts
            elif kind in ("Run", "Targets"):
                valid = operand + operands[index + 1] <= registers
            else:
                valid = kind not in limits or operand < limits[kind]
            if not valid:
                raise ValueError(f"{name} at offset {offset} has an operand out of range")
        if name == "import_name":
            _check_import(code.constants[operands[1]], code.constants[operands[2]])
    for _, _, target, register in code.catch_ranges:
        _require(target in starts and register < registers, "a catch range leads nowhere")
    for _, _, register in code.handling_ranges:
        _require(register < registers, "a handling range has no register")


def _check_import(name: object, from_list: object) -> None:
    names = from_list if isinstance(from_list, tuple) else () if from_list is None else (None,)
    _require(all(isinstance(part, str) for part in (name, *names)), "an import has no name")


def read_line_table(blob: bytes, first_line: int) -> list[tuple[int, int]]:
    """Each offset at which the line changes, and the line from there on."""
    table, changes = _Reader(blob), []
    offset, line = 0, first_line
    while not table.at_end():
        entry = table.number()
        step = entry & 3
        offset += entry >> 2
        line += _signed(table.number()) if step == format.LINE_STEP_FOLLOWS else step + 1
        changes.append((offset, line))
    return changes
