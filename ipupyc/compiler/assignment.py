"""Definite assignment: which locals are bound on every path to an instruction.

The code generator checks a local before every read. This pass removes the checks that cannot fail.
It works on instructions, so it needs no knowledge of Python's statements. A set of bound locals is
an int with one bit for each register that is ever checked.
"""

from __future__ import annotations

from ipupyc.bytecode.instructions import OPERAND_KINDS, STOPS
from ipupyc.compiler.ir import FORGET, Instruction, Label


def remove_needless_checks(instructions: list[Instruction], parameters: int) -> list[Instruction]:
    """`parameters` is the number of registers that are bound on entry."""
    analysis = _Analysis(instructions, parameters)
    analysis.solve()

    may_be_empty = {check.operands[0] for check in analysis.needed}
    kept = []
    for instruction in instructions:
        if instruction.name == "check_bound" and instruction not in analysis.needed:
            continue
        if instruction.name == FORGET:
            if instruction.operands[0] not in may_be_empty:
                continue
            instruction.name = "unbind"
        kept.append(instruction)
    return kept


class _Analysis:
    def __init__(self, instructions: list[Instruction], parameters: int) -> None:
        self.instructions = instructions
        self.bits: dict[int, int] = {}
        for instruction in instructions:
            if instruction.name == "check_bound":
                self.bits.setdefault(instruction.operands[0], len(self.bits))
        self.on_entry = sum([self.mask(register) for register in range(parameters)])
        self.positions = {
            label: position
            for position, label in enumerate(instructions)
            if isinstance(label, Label)
        }
        self.at_label: dict[Label, int] = {}
        self.needed: set[Instruction] = set()
        self.is_stale = bytearray(len(instructions))  # for each label: has its set shrunk?
        self.first_stale = 0  # no label before this position is stale

    def mask(self, register: int) -> int:
        return 1 << self.bits[register] if register in self.bits else 0

    def solve(self) -> None:
        """Always take the earliest stale label, so that a loop settles before what follows it."""
        self.follow(0, self.on_entry)
        while (position := self.is_stale.find(1, self.first_stale)) >= 0:
            label = self.instructions[position]
            assert isinstance(label, Label)
            self.is_stale[position] = False
            self.first_stale = position
            self.follow(position + 1, self.at_label[label])

    def follow(self, position: int, bound: int) -> None:
        """Go forward as far as the next label."""
        while True:
            instruction = self.instructions[position]
            if isinstance(instruction, Label):
                self.arrive(instruction, bound)
                return
            bound = self.step(instruction, bound)
            if instruction.name in STOPS:
                return
            position += 1

    def step(self, instruction: Instruction, bound: int) -> int:
        name, operands = instruction.name, instruction.operands
        if instruction.catcher:
            self.arrive(instruction.catcher, bound)
        if instruction.target:
            item = self.mask(operands[0]) if name == "for_next" else 0
            self.arrive(instruction.target, bound | item)
        elif name == "check_bound":
            if not bound & self.mask(operands[0]):
                self.needed.add(instruction)
            bound |= self.mask(operands[0])
        elif name in ("unbind", FORGET):
            bound &= ~self.mask(operands[0])
        else:
            for index, kind in enumerate(OPERAND_KINDS[name]):
                if kind == "Target":
                    bound |= self.mask(operands[index])
        return bound

    def arrive(self, label: Label, bound: int) -> None:
        known = self.at_label.get(label)
        if known is not None:
            bound &= known
        if bound != known:
            self.at_label[label] = bound
            self.is_stale[self.positions[label]] = True
            self.first_stale = min(self.first_stale, self.positions[label])
