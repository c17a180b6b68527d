"""Follows the program's registers from instruction to instruction.

Other memory is followed without regard to order. That would not do for registers, since one holds
a list at this instruction and a float at the next. So a frame has three kinds of region, which
share its header: as an instruction sees it, as a call fills it, and as anything else sees it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from .atoms import ANY_NUMBER, ANYTHING, NOTHING, ONE, ZERO, Address, Atom, Atoms, merge, merge_all
from .linked import BeyondAnalysisError, Instruction
from .regions import Cell, Reader, Region, as_types

_VALUE_BYTES = 8
_JUMPS_IF_NONE = {"jump_if_none": True, "jump_if_not_none": False}


class Header(Region):
    """All the frames of one code. Only the collector may look at registers this way.

    A generator's own fields lie before its frame's, at negative offsets.
    """

    is_an_array = False

    def __init__(self, name: str, registers_offset: int, pc_offset: int) -> None:
        super().__init__(name, registers_offset)
        self.header = self
        self._pc_offset = pc_offset

    def moved(self, start: Address, distance: int, stride: int = 0) -> Atom:
        return ANY_NUMBER if stride else Address(self, start.offset + distance)

    def read(self, cell: Cell, reader: Reader) -> Atoms:
        if cell.offset >= self.tail:
            return self.read_register((cell.offset - self.tail) // _VALUE_BYTES, reader)
        return (
            ANYTHING if cell.offset == self._pc_offset else Region.read(self.header, cell, reader)
        )

    def write(self, cell: Cell, atoms: Atoms) -> None:
        if cell.offset >= self.tail:
            self.write_register((cell.offset - self.tail) // _VALUE_BYTES, as_types(atoms))
        elif cell.offset != self._pc_offset:
            Region.write(self.header, cell, atoms)

    def stored(self, address: Address) -> Address:
        return address if address.offset > 0 else Address(self.header, address.offset)

    def twin(self) -> Header:
        return Header(self.name, self.tail, self._pc_offset)

    def read_register(self, register: int, reader: Reader) -> Atoms:
        raise BeyondAnalysisError("this looks at a frame's variables")

    def write_register(self, register: int, atoms: Atoms) -> None:
        raise BeyondAnalysisError("this changes a frame's variables")


class View(Header):
    def __init__(self, header: Header) -> None:
        super().__init__(header.name, header.tail, header._pc_offset)
        self.identity = self.header = header
        self.written: dict[int, Atoms] = {}
        self.readers: dict[Reader, None] = {}
        self.on_write: Callable[[], None] = lambda: None

    def write_register(self, register: int, atoms: Atoms) -> None:
        old = self.written.get(register, NOTHING)
        if (new := merge(old, atoms)) != old:
            self.written[register] = new
            self.on_write()


class Entry(View):
    """A frame whose parameters are being filled in. The rest of its registers are empty."""

    def read_register(self, register: int, reader: Reader) -> Atoms:
        self.readers[reader] = None
        return self.written.get(register, NOTHING) | ZERO


class Step(View):
    """A frame at one instruction, which reads its registers as they were before it."""

    def __init__(self, header: Header, instruction: Instruction) -> None:
        super().__init__(header)
        self.instruction = instruction
        self.before: dict[int, Atoms] = {}
        self.is_completed = False
        self.jumps = ZERO if instruction.target is None else NOTHING  # Whether it may, or may not.

    def moved(self, start: Address, distance: int, stride: int = 0) -> Atom:
        return Address(self, start.offset + distance, stride or start.stride)

    def read(self, cell: Cell, reader: Reader) -> Atoms:
        """An index that is not known leads to one of the instruction's operands."""
        if not cell.stride:
            return super().read(cell, reader)
        if cell.stride != _VALUE_BYTES:
            return ANYTHING
        run = self.instruction.registers("Run")
        if (cell.offset - self.tail) // _VALUE_BYTES not in run:
            run = self.instruction.registers("Register", "Run", "Update")
        found: Atoms = merge_all(self.read_register(register, reader) for register in run)
        return found

    def write(self, cell: Cell, atoms: Atoms) -> None:
        if not cell.stride:
            super().write(cell, atoms)
        elif cell.stride == _VALUE_BYTES and (targets := self.instruction.registers("Targets")):
            for register in targets:
                self.write_register(register, as_types(atoms))
        else:
            raise BeyondAnalysisError("this changes a frame's variables")

    def read_register(self, register: int, reader: Reader) -> Atoms:
        self.readers[reader] = None
        return self.before.get(register, NOTHING)

    def after(self, has_jumped: bool, none: Atoms) -> dict[int, Atoms]:
        """A loop's `for_next` writes its target only if it jumps."""
        is_sure = has_jumped or self.instruction.target is None
        replaced = self.instruction.registers("Target", "Targets", "Update") if is_sure else []
        registers = self.before | dict.fromkeys(replaced, NOTHING)
        for register, atoms in self.written.items():
            registers[register] = merge(registers.get(register, NOTHING), atoms)
        if self.instruction.name in _JUMPS_IF_NONE:
            is_none = _JUMPS_IF_NONE[self.instruction.name] == has_jumped
            tested = self.instruction.operands[0]
            registers[tested] = none if is_none else registers[tested] - none
        return registers


class Flow:
    """The steps of one code."""

    def __init__(
        self,
        header: Header,
        listing: dict[int, Instruction],
        counts: tuple[int, int],
        execute: Callable[[Step], None],
        none: Atoms,
    ) -> None:
        self.entry = Entry(header)
        self.resumed = header.twin()  # Its frames that have moved into generators.
        moves = (each.end for each in listing.values() if each.name == "make_generator")
        self._resumed_from = next(moves, math.inf)
        self._none = none
        self.entry.on_write = self._note_entry
        self._listing = listing
        self._parameter_count, self._register_count = counts
        self._execute = execute
        self._steps: dict[int, Step] = {}
        self.unsettled: dict[Callable[[], None], None] = {self._enter: None}

    def _note_entry(self) -> None:
        self.unsettled[self._enter] = None
        for reader in self.entry.readers:
            reader()

    def _enter(self) -> None:
        given = {n: self.entry.written.get(n, NOTHING) - ZERO for n in range(self._parameter_count)}
        self._reach(0, dict.fromkeys(range(self._register_count), ZERO) | given)

    def _reach(self, offset: int, registers: dict[int, Atoms]) -> None:
        if is_new := offset not in self._steps:
            header = self.resumed if offset >= self._resumed_from else self.entry.header
            step = self._steps[offset] = Step(header, self._listing[offset])
            step.on_write = partial(self.unsettled.__setitem__, partial(self._leave, step), None)
        step = self._steps[offset]
        merged = {n: merge(step.before.get(n, NOTHING), atoms) for n, atoms in registers.items()}
        changed = {n for n, atoms in merged.items() if atoms != step.before.get(n, NOTHING)}
        step.before = merged
        if is_new:
            self._execute(step)
        elif changed:
            step.on_write()
            if changed.intersection(step.instruction.registers("Register", "Run", "Update")):
                for reader in step.readers:
                    reader()

    def _leave(self, step: Step) -> None:
        if step.is_completed:
            for flag, offset in (ZERO, step.instruction.following), (ONE, step.instruction.target):
                if offset is not None and flag <= step.jumps:
                    self._reach(offset, step.after(flag == ONE, self._none))
