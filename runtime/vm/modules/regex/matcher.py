"""Runs a pattern's instructions against a string, backtracking without recursion.

The matcher's state is an instruction, a position, and registers that hold the ends of groups and
the counts of loops. One stack, the trail, has both the choices that are still open and the old
value of each register that was changed since. To fail is to unwind it to the latest choice.

Python supplies the instructions, so no run of them may reach outside its memory. `Pattern` checks
the operands once, and whatever comes out of a register is checked here.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated, cast

from ipupyc.lower.subset import (
    Embedded,
    Inline,
    Ptr,
    Struct,
    i32,
    inline,
    noinline,
    size_of,
    u8,
    unlikely,
)

from ...memory.heap import checked_size, new_bytes
from ...objects.str import load_character
from ...objects.text.strings import String
from ...port import copy_bytes, fill_bytes, find_byte
from ...tile import poll
from .pattern import Pattern
from .sets import CharacterSet, folded, is_word

UNSET = -1
_INLINE_REGISTERS = 48
_INLINE_STEPS = 96


class Operation(IntEnum):
    """R is the instruction's register, and A and B are its operands."""

    FAIL = 0
    SUCCEED = 1
    CHARACTER = 2  # Take the character A,
    EXCEPT = 3  # or any other,
    MEMBER = 4  # or one of the pattern's set number A.
    RUN = 5  # Take from A to B of what the next instruction would: as many as may be,
    LAZY_RUN = 6  # or as few.
    ANCHOR = 7  # Be where the escape or symbol A says. B tells whether words are Unicode's.
    SAVE = 8  # Put the position in R.
    CLOSE = 9  # Likewise, at the end of group A.
    RESTORE = 10  # Go back to the position in R.
    BACK = 11  # Go back by A characters.
    ENTER = 12  # Put the trail's depth in R.
    CUT = 13  # Give up the choices that were made since then.
    REFERENCE = 14  # Take again the group in R and R + 1, with the folding A.
    BEGIN_LOOP = 15  # R counts the turns, and R + 1 is where the last one began.
    LOOP = 16  # Make from A to B turns. The way out follows, then a TURN, then the body.
    LAZY_LOOP = 17
    TURN = 18
    JUMP = 19  # Go on A instructions from here. All from this one on do so:
    PREFER_NEXT = 20  # if the next instruction fails,
    PREFER_JUMP = 21  # before trying the next,
    JUMP_IF_UNSET = 22  # if the group in R and R + 1 has not matched.


class Instruction(Struct):
    operation: i32
    register: i32
    first: i32
    second: i32


class _Step(Struct):
    """An entry of the trail.

    A negative tag is the complement of a register, whose old value this is. Any other is twice an
    instruction's number, to be tried at this position; plus one for a run, which may be tried at
    each position as far as the value of the step below. That step's tag is _LIMIT.
    """

    tag: i32
    value: i32


_LIMIT = 2**31 - 2


class Matcher(Struct):
    """Get one with `local(Matcher)`, and `prepare` it."""

    pattern: Pattern
    data: Ptr[u8]
    shift: int
    end: int
    must_reach_end: bool
    forbidden_end: int  # Where a match may not end, since an empty one just has; or UNSET.
    registers: Ptr[i32]
    trail: Ptr[Embedded[_Step]]
    depth: int
    capacity: int
    first_registers: Annotated[Ptr[i32], Inline(_INLINE_REGISTERS)]
    first_steps: Annotated[Ptr[Embedded[_Step]], Inline(_INLINE_STEPS)]

    def prepare(self, pattern: Pattern, string: String, end: int) -> None:
        self.pattern, self.data, self.shift, self.end = pattern, string.data, string.shift, end
        self.trail, self.capacity, self.forbidden_end = self.first_steps, _INLINE_STEPS, UNSET
        self.registers = self.first_registers
        if pattern.register_count > _INLINE_REGISTERS:
            size = checked_size(pattern.register_count, size_of(i32))
            self.registers = cast(Ptr[i32], new_bytes(size))

    @property
    def marks(self) -> Ptr[i32]:
        """The ends of each group in turn. Group 0 has the number of the last to close instead."""
        return self.registers + self.pattern.first_mark

    def find(self, start: int, is_search: bool) -> tuple[int, int]:
        """Where the first match from here on starts and stops; if there is none, at UNSET."""
        fill_bytes(cast(Ptr[u8], self.registers), 0xFF, self.pattern.register_count * size_of(i32))
        self.depth = 0
        opening = self.pattern.opening if is_search else None
        while True:
            if opening is not None:
                start = self._next_taken(opening, start)
            stop = self._run(start)
            if stop != UNSET or not is_search or start >= self.end:
                return start, stop
            start += 1

    # Characters

    @inline
    def _at(self, position: int) -> int:
        return load_character(self.data, self.shift, position)

    @inline
    def _takes(self, instruction: Instruction, position: int) -> bool:
        character = self._at(position)
        if instruction.operation == Operation.MEMBER:
            return cast(CharacterSet, self.pattern.sets.items[instruction.first]).has(character)
        return (character == instruction.first) == (instruction.operation == Operation.CHARACTER)

    def _next_taken(self, instruction: Instruction, position: int) -> int:
        if self.shift == 0 and instruction.operation == Operation.CHARACTER:
            found = find_byte(self.data + position, instruction.first, self.end - position)
            return self.end if found is None else int(found - self.data)
        while position < self.end and not self._takes(instruction, position):
            position += 1
        return position

    def _end_of_run(self, instruction: Instruction, position: int, limit: int) -> int:
        while position < limit and self._takes(instruction, position):
            position += 1
        return position

    @inline
    def _cannot_start(self, number: int, position: int) -> bool:
        """A quick look ahead, which keeps hopeless choices off the trail."""
        instruction = self.pattern.instructions[number]
        if instruction.operation != Operation.CHARACTER:
            return False
        return position == self.end or self._at(position) != instruction.first

    def _is_at(self, anchor: int, is_unicode: bool, position: int) -> bool:
        before = self._at(position - 1) if position else -1
        after = self._at(position) if position < self.end else -1
        if anchor in (ord("A"), ord("^")):
            return before < 0 or (anchor == ord("^") and before == ord("\n"))
        if anchor in (ord("Z"), ord("$"), ord("z")):  # The last is `$` outside MULTILINE.
            is_enough = anchor == ord("$") or (anchor == ord("z") and position + 1 == self.end)
            return after < 0 or (is_enough and after == ord("\n"))
        was_word = before >= 0 and is_word(before, is_unicode)
        is_boundary = was_word != (after >= 0 and is_word(after, is_unicode))
        return self.end > 0 and is_boundary == (anchor == ord("b"))

    def _is_set(self, register: int) -> bool:
        return 0 <= self.registers[register] <= self.registers[register + 1] <= self.end

    def _after_reference(self, register: int, folding: int, position: int) -> int:
        start, stop = self.registers[register], self.registers[register + 1]
        if not self._is_set(register) or stop - start > self.end - position:
            return UNSET
        for index in range(start, stop):
            if folded(self._at(index), folding) != folded(self._at(position), folding):
                return UNSET
            position += 1
        return position

    # The trail

    @inline
    def _push(self, tag: int, value: int) -> None:
        if unlikely(self.depth == self.capacity):
            self._grow()
        self.trail[self.depth].tag, self.trail[self.depth].value = tag, value
        self.depth += 1

    @noinline
    def _grow(self) -> None:
        capacity = self.capacity + self.capacity // 2
        block = new_bytes(checked_size(capacity, size_of(_Step)))
        copy_bytes(block, cast(Ptr[u8], self.trail), self.depth * size_of(_Step))
        self.trail, self.capacity = cast(Ptr[Embedded[_Step]], block), capacity

    def _choose(self, preferred: int, other: int, position: int) -> int:
        if self._cannot_start(preferred, position):
            return other
        if not self._cannot_start(other, position):
            self._push(2 * other, position)
        return preferred

    def _assign(self, register: int, value: int) -> None:
        if self.registers[register] != value:
            self._push(~register, self.registers[register])
            self.registers[register] = value

    def _cut(self, depth: int) -> None:
        kept = max(depth, 0)
        for index in range(kept, self.depth):
            step = self.trail[index]
            if step.tag < 0:
                self.trail[kept].tag, self.trail[kept].value = step.tag, step.value
                kept += 1
        self.depth = min(kept, self.depth)

    def _backtrack(self) -> tuple[int, int]:
        """The instruction and position of the latest choice; if none is left, at UNSET."""
        while self.depth:
            self.depth -= 1
            tag, position = self.trail[self.depth].tag, self.trail[self.depth].value
            if tag < 0:
                self.registers[~tag] = position
            elif tag & 1:
                if (position := self._resume_run(tag >> 1, position)) != UNSET:
                    self._push(tag, position)
                    return (tag >> 1) + 2, position
            elif tag != _LIMIT:
                return tag >> 1, position
        return 0, UNSET

    def _resume_run(self, number: int, position: int) -> int:
        limit = self.trail[self.depth - 1].value
        is_lazy = self.pattern.instructions[number].operation == Operation.LAZY_RUN
        while position != limit:
            if is_lazy and not self._takes(self.pattern.instructions[number + 1], position):
                break
            position += 1 if is_lazy else -1
            if not self._cannot_start(number + 2, position):
                return position
        return UNSET

    # Instructions

    def _begin_run(self, number: int, position: int) -> int:
        run, item = self.pattern.instructions[number], self.pattern.instructions[number + 1]
        if run.first > self.end - position:
            return UNSET
        least = position + run.first
        most = position + min(max(run.second, run.first), self.end - position)
        is_lazy = run.operation == Operation.LAZY_RUN
        position = self._end_of_run(item, position, least if is_lazy else most)
        if position < least:
            return UNSET
        limit = most if is_lazy else least
        if position != limit:
            self._push(_LIMIT, limit)
            self._push(2 * number + 1, position)
        return position

    def _after_loop(self, number: int, position: int) -> int:
        loop = self.pattern.instructions[number]
        turns = self.registers[loop.register]
        if turns < loop.first:
            self._assign(loop.register, turns + 1)
            return number + 3
        if turns >= loop.second or position == self.registers[loop.register + 1]:
            return number + 1
        if loop.operation == Operation.LOOP:
            return self._choose(number + 2, number + 1, position)
        return self._choose(number + 1, number + 2, position)

    def _run(self, position: int) -> int:
        """Where a match that starts here stops, or UNSET. Failing restores the registers."""
        number = 0
        while True:
            instruction = self.pattern.instructions[number]
            operation, register = instruction.operation, instruction.register
            operand, following = instruction.first, number + 1
            if operation in (Operation.CHARACTER, Operation.EXCEPT, Operation.MEMBER):
                is_taken = position < self.end and self._takes(instruction, position)
                position = position + 1 if is_taken else UNSET
            elif operation in (Operation.RUN, Operation.LAZY_RUN):
                position, following = self._begin_run(number, position), number + 2
            elif operation == Operation.SAVE:
                self._assign(register, position)
            elif operation == Operation.CLOSE:
                self._assign(register, position)
                self._assign(self.pattern.first_mark, operand)
            elif operation == Operation.PREFER_NEXT:
                following = self._choose(following, number + operand, position)
            elif operation == Operation.PREFER_JUMP:
                following = self._choose(number + operand, following, position)
            elif operation == Operation.JUMP:
                following = number + operand
            elif operation == Operation.SUCCEED:
                if position != self.forbidden_end and (
                    position == self.end or not self.must_reach_end
                ):
                    return position
                position = UNSET
            elif operation in (Operation.LOOP, Operation.LAZY_LOOP):
                following = self._after_loop(number, position)
            elif operation == Operation.JUMP_IF_UNSET:
                following = following if self._is_set(register) else number + operand
            else:
                position = self._after_rare(instruction, position)
            poll()
            number = following
            if position == UNSET:
                number, position = self._backtrack()
                if position == UNSET:
                    return UNSET

    def _after_rare(self, instruction: Instruction, position: int) -> int:
        operation, register, operand = (
            instruction.operation,
            instruction.register,
            instruction.first,
        )
        if operation == Operation.ANCHOR:
            return position if self._is_at(operand, instruction.second != 0, position) else UNSET
        if operation == Operation.REFERENCE:
            return self._after_reference(register, operand, position)
        if operation == Operation.RESTORE:
            position = self.registers[register]
        elif operation == Operation.BACK:
            position -= operand
        elif operation == Operation.ENTER:
            self._assign(register, self.depth)
        elif operation == Operation.CUT:
            self._cut(self.registers[register])
        elif operation == Operation.BEGIN_LOOP:
            self._assign(register, 0)
            self._assign(register + 1, UNSET)
        elif operation == Operation.TURN:
            self._assign(register, self.registers[register] + 1)
            self._assign(register + 1, position)
        else:
            return UNSET
        return position if 0 <= position <= self.end else UNSET
