"""Finds the temporaries that a frame will never read again, so that they keep nothing alive.

Clearing them as they die would slow every statement. Instead, when memory is short, the collector
follows the bytecode onward from where each frame stands. Named variables are left alone, as in
CPython.
"""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.bytecode.instructions import WIDE
from ipupyc.lower.subset import (
    Inline,
    Ptr,
    Struct,
    i16,
    i32,
    load_unaligned,
    size_of,
    stack,
    trailing_zeros,
    u8,
    u64,
)

from ..objects.code import Code
from .formats import FORMATS, Role
from .frames import Frame

_MOST_BRANCHES = 256


def _operand(place: Ptr[u8], size: int) -> int:
    if size == 1:
        return place[0]
    return load_unaligned(i16, place) if size == 2 else load_unaligned(i32, place)


class Search(Struct):
    """Follows up to 64 registers at once, a bit for each."""

    code: Code
    first_register: int
    live: u64
    # What `decode` found:
    read: u64
    written: u64
    written_in_steps: u64
    target: int
    falls_through: bool
    is_call: bool
    # Where paths begin, the registers that still hold today's value there, and those followed.
    branch_count: int
    offsets: Annotated[Ptr[int], Inline(_MOST_BRANCHES)]
    reaching: Annotated[Ptr[u64], Inline(_MOST_BRANCHES)]
    followed: Annotated[Ptr[u64], Inline(_MOST_BRANCHES)]

    def bits(self, first: int, count: int) -> u64:
        found = u64(0)
        for bit in range(
            max(first - self.first_register, 0), min(first + count - self.first_register, 64)
        ):
            found |= u64(1) << bit
        return found

    def decode(self, offset: int) -> int:
        """Note what an instruction does, and give the offset of the next."""
        pc = self.code.original + offset
        is_wide = pc[0] == WIDE
        shape = FORMATS[pc[is_wide]]
        pc += 1 + is_wide
        self.read = self.written = self.written_in_steps = 0
        self.target, self.falls_through, self.is_call = -1, shape.falls_through, shape.is_call
        for role, size in shape.operands(is_wide):
            operand = _operand(pc, size)
            pc += size
            if role == Role.RUN_READ:
                self.read |= self.bits(operand, _operand(pc, size))
            elif role == Role.RUN_WRITTEN:
                self.written_in_steps |= self.bits(operand, _operand(pc, size))
            elif role == Role.READ:
                self.read |= self.bits(operand, 1)
            elif role == Role.WRITTEN:
                self.written |= self.bits(operand, 1)
            elif role == Role.LABEL:
                self.target = pc - self.code.original + operand
        return int(pc - self.code.original)

    def branch(self, offset: int, registers: u64) -> None:
        index = 0
        while index < self.branch_count and self.offsets[index] != offset:
            index += 1
        if index == _MOST_BRANCHES:
            self.live |= registers
            return
        if index == self.branch_count:
            self.offsets[index], self.reaching[index], self.followed[index] = offset, 0, 0
            self.branch_count += 1
        self.reaching[index] |= registers

    def follow(self, offset: int, registers: u64) -> None:
        """Walk one path for as long as any of the registers is neither read nor overwritten."""
        while registers:
            following = self.decode(offset)
            handled = self.code.find_handling(offset)
            self.live |= registers & (self.read | self.bits(handled, handled >= 0))
            registers &= ~self.live
            target, register = self.code.find_catch(offset)
            if target >= 0:
                self.branch(target, registers & ~self.bits(register, 1))
            written = self.written | self.written_in_steps
            if self.target >= 0:  # An instruction that may jump writes only if it does.
                self.branch(self.target, registers & ~written)
                if self.falls_through:
                    self.branch(following, registers)
            if self.target >= 0 or not self.falls_through:
                return
            offset, registers = following, registers & ~written

    def find_live(self, current: int, registers: u64) -> u64:
        self.decode(current)
        # The instruction may be half done, a jump that has written its target and paused, or a
        # call of a class that has put the instance in place before `__init__` runs.
        has_written = self.target >= 0 or self.is_call
        self.live = self.written_in_steps | (self.written if has_written else 0)
        self.branch_count = 0
        self.branch(current, registers)
        index = 0
        while index < self.branch_count:
            if waiting := self.reaching[index] & ~self.followed[index] & ~self.live:
                self.followed[index] |= waiting
                self.follow(self.offsets[index], waiting)
                index = 0
            else:
                index += 1
        return self.live


def clear_dead_registers(frame: Frame) -> None:
    code = cast(Code, frame.code)
    search = cast(Search, stack(u8, size_of(Search)))
    search.code, current = code, -1
    for first in range(code.variable_count, code.register_count, 64):
        search.first_register, holding = first, u64(0)
        for bit in range(min(code.register_count - first, 64)):
            if frame.peek(first + bit) is not None and frame[first + bit].is_object:
                holding |= u64(1) << bit
        if holding and current < 0:
            current = 0
            while (following := search.decode(current)) <= frame.offset:
                current = following
        dead = holding & ~search.find_live(current, holding) if holding else 0
        while dead:
            frame[first + trailing_zeros(dead)] = None
            dead &= dead - 1
