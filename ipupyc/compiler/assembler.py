"""Turns a list of instructions into a code's bytes, constants, sites and side tables."""

from __future__ import annotations

from ipupyc.bytecode.format import Code
from ipupyc.bytecode.instructions import (
    OPERAND_KINDS,
    fits_narrow,
    instruction_bytes,
    write_instruction,
)
from ipupyc.compiler.ir import Instruction, Label

# These need no entry in the line table, unless they jump back: a tile can be interrupted there.
_CANNOT_RAISE = {
    "jump",
    "jump_if_is",
    "jump_if_is_not",
    "jump_if_none",
    "jump_if_not_none",
    "load_closure",
    "load_none",
    "load_small",
    "move",
    "return_none",
    "return_value",
    "store_cell",
    "unbind",
}


def assemble(instructions: list[Instruction], code: Code, children: dict[Code, int]) -> None:
    """Fill in code. The codes that it makes functions of are numbered in children."""
    pools = _Pools(code, children)
    operands = [pools.numbered_operands(instruction) for instruction in instructions]
    wide = _choose_widths(instructions, operands)
    offsets, labels = _lay_out(instructions, wide)

    output = bytearray()
    line = code.first_line
    for index, instruction in enumerate(instructions):
        if isinstance(instruction, Label):
            continue
        start, end = offsets[index], offsets[index + 1]
        if instruction.target:
            operands[index].append(labels[instruction.target] - end)
        write_instruction(output, instruction.name, operands[index], wide[index])
        _extend_ranges(code, instruction, start, end, labels)
        goes_back = instruction.target is not None and labels[instruction.target] <= start
        if instruction.line != line and (goes_back or instruction.name not in _CANNOT_RAISE):
            line = instruction.line
            code.lines.append((start, line))
    code.instructions = bytes(output)


def _choose_widths(instructions: list[Instruction], operands: list[list[int]]) -> list[bool]:
    """A jump is narrow if it would reach even with all other jumps wide, so one pass settles it."""
    wide = [False] * len(instructions)
    for index, instruction in enumerate(instructions):
        for position, operand in enumerate(operands[index]):
            wide[index] |= not fits_narrow(OPERAND_KINDS[instruction.name][position], operand)
    widest = [wide[index] or bool(each.target) for index, each in enumerate(instructions)]
    offsets, labels = _lay_out(instructions, widest)
    for index, instruction in enumerate(instructions):
        if instruction.target:
            wide[index] |= not fits_narrow("Label", labels[instruction.target] - offsets[index + 1])
    return wide


def _lay_out(
    instructions: list[Instruction], wide: list[bool]
) -> tuple[list[int], dict[Label, int]]:
    """The offset of each instruction and of the end, and the offset of each label."""
    offsets, labels = [0], {}
    for index, instruction in enumerate(instructions):
        offset = offsets[-1]
        if isinstance(instruction, Label):
            labels[instruction] = offset
        else:
            offset += instruction_bytes(instruction.name, wide[index])
        offsets.append(offset)
    return offsets, labels


def _extend_ranges(
    code: Code, instruction: Instruction, start: int, end: int, labels: dict[Label, int]
) -> None:
    if instruction.catcher:
        target, register = labels[instruction.catcher], instruction.catcher.register
        joins = bool(code.catch_ranges) and code.catch_ranges[-1][1:] == (start, target, register)
        first = code.catch_ranges.pop()[0] if joins else start
        code.catch_ranges.append((first, end, target, register))
    if instruction.handling is not None:
        register = instruction.handling
        joins = bool(code.handling_ranges) and code.handling_ranges[-1][1:] == (start, register)
        first = code.handling_ranges.pop()[0] if joins else start
        code.handling_ranges.append((first, end, register))


class _Pools:
    """Numbers constants, sites and children in the order of their first use."""

    def __init__(self, code: Code, children: dict[Code, int]) -> None:
        self.code = code
        self.children = children
        self.constants: dict[object, int] = {}
        self.sites: dict[object, int] = {}

    def numbered_operands(self, instruction: Instruction) -> list[int]:
        numbers = []
        for index, operand in enumerate(instruction.operands):
            kind = OPERAND_KINDS[instruction.name][index]
            if kind == "Constant":
                number = self.constants.setdefault(_identity(operand), len(self.constants))
                if number == len(self.code.constants):
                    self.code.constants.append(operand)
            elif kind == "Site":
                number = self.sites.setdefault(operand, len(self.sites))
                if number == len(self.code.sites):
                    self.code.sites.append(operand[0])
            elif kind == "Child":
                number = self.children.setdefault(operand, len(self.children) + 1)
            else:
                number = operand
            numbers.append(number)
        return numbers


def _identity(value: object) -> object:
    """A key that tells apart constants which compare equal, such as 1 and True, or 0.0 and -0.0."""
    if isinstance(value, tuple):
        return type(value), tuple([_identity(item) for item in value])
    return type(value), repr(value) if isinstance(value, (float, complex)) else value
