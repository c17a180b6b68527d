"""A program's units and their codes, with the blocks, loops and live registers of each."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ipupyc.bytecode import Code, decode, format

from .graphs import Loop, Shape
from .instructions import Instruction, Variable, read_code

_IN_EXCEPT_CLAUSE = {"load_global", "get_attribute", "build_tuple", "jump_unless_matches", "unbind"}
_CATCH_MEMORY_ERROR = {"MemoryError", "Exception", "BaseException"}


class Source:
    """A module or a block: one unit, with one set of globals."""

    def __init__(self, name: str, data: bytes, is_package: bool = False) -> None:
        self.name = name
        self.data = data
        self.is_package = is_package
        self.home = self  # The source whose globals it uses.
        self.is_shared = False  # Others use its globals, as a prompt's entries do.
        self.unit = decode(data)
        self.routines = [Routine(self, index, code) for index, code in enumerate(self.unit.codes)]

    @cached_property
    def globals(self) -> set[str]:
        """The names that it assigns or binds."""
        found = {name for each in self.routines for name in each.names("store_global")}
        return found | set(self.unit.bound_names)

    def move_in_with(self, home: Source) -> None:
        home.globals.update(self.globals)
        self.home, home.is_shared = home, True


class Block:
    def __init__(self, instructions: list[Instruction]) -> None:
        self.instructions = instructions
        self.offset = instructions[0].offset
        self.successors: list[Block] = []
        self.handlers: list[Block] = []
        self.is_cold = False  # Every path from here raises.


class Routine:
    """A function, a class body or a top level."""

    def __init__(self, source: Source, index: int, code: Code) -> None:
        self.source = source
        self.index = index
        self.code = code
        self.instructions = read_code(code)
        self.at = {each.offset: each for each in self.instructions}
        self._exposed: dict[Loop[Block], set[Variable]] = {}

    def __repr__(self) -> str:
        return f"{self.source.name}.{self.code.qualified_name}"

    @property
    def home(self) -> Source:
        return self.source.home

    @property
    def is_top_level(self) -> bool:
        return self.index == 0

    @property
    def is_plain_function(self) -> bool:
        return self.index > 0 and self.code.kind == format.PLAIN

    def names(self, *operations: str) -> set[str]:
        return {each.name for each in self.instructions if each.operation in operations}

    @cached_property
    def members(self) -> set[object]:
        """What a class body defines."""
        return {each.literal(1) for each in self.instructions if each.operation == "store_name"}

    @cached_property
    def may_handle_memory_error(self) -> bool:
        """False if all its handlers are `except` clauses that name other classes."""
        for _, _, offset, _ in self.code.catch_ranges:
            while (step := self.at[offset]).operation != "reraise":
                if step.operation not in _IN_EXCEPT_CLAUSE or step.name in _CATCH_MEMORY_ERROR:
                    return True
                offset = step.end if step.target is None else step.target
        return False

    @cached_property
    def blocks(self) -> dict[int, Block]:
        """By offset."""
        starts = {0, *(offset for each in self.code.catch_ranges for offset in each[:3])}
        for each in self.instructions:
            if each.target is not None:
                starts.add(each.target)
            if each.target is not None or not each.falls_through:
                starts.add(each.end)
        cuts = [index for index, each in enumerate(self.instructions) if each.offset in starts]
        made = [Block(self.instructions[a:b]) for a, b in pairwise([*cuts, len(self.instructions)])]
        blocks = {block.offset: block for block in made}
        for block in made:
            last = block.instructions[-1]
            following = [last.end if last.falls_through else None, last.target]
            block.successors = [blocks[offset] for offset in following if offset is not None]
        for start, end, target, _ in self.code.catch_ranges:
            for block in _between(blocks, start, end):
                block.handlers.append(blocks[target])
        return blocks

    @cached_property
    def block_of(self) -> dict[Instruction, Block]:
        return {each: block for block in self.blocks.values() for each in block.instructions}

    @cached_property
    def shape(self) -> Shape[Block]:
        shape = Shape(self.blocks[0], lambda block: block.successors + block.handlers)
        for block in reversed(shape.order):
            raises = block.instructions[-1].operation.startswith(("raise", "reraise"))
            onward = [each.is_cold for each in block.successors]
            block.is_cold = raises or (bool(onward) and all(onward))
        self._find_live_registers(shape.order)
        return shape

    def line_of(self, loop: Loop[Block]) -> int:
        """That of the `for` or `while`, which every jump back to it has."""
        lasts = [block.instructions[-1] for block in loop.blocks]
        return min(last.line for last in lasts if last.target is not None)

    def assignments(self, loop: Loop[Block]) -> Iterator[tuple[Variable, Instruction]]:
        for block in sorted(loop.blocks, key=lambda block: block.offset):
            for instruction in block.instructions:
                for variable in instruction.writes:
                    yield variable, instruction

    def exposed(self, loop: Loop[Block]) -> set[Variable]:
        """The variables that a lap may read before it assigns them."""
        if loop not in self._exposed:
            found: dict[Block, set[Variable]] = {}
            for block in sorted(loop.blocks, key=self.shape.rank.__getitem__, reverse=True):
                onward = [found.get(each, set()) for each in block.successors]
                read = found[block] = set[Variable]().union(*onward)
                for instruction in reversed(block.instructions):
                    read.difference_update(instruction.writes)
                    read.update(instruction.reads)
            self._exposed[loop] = found[loop.header]
        return self._exposed[loop]

    def consumer(self, instruction: Instruction) -> Instruction | None:
        """The one instruction that reads a temporary result, if that comes in the same block."""
        (register,) = instruction.outputs
        offset = instruction.end
        while register >= self.code.variable_count and offset in self.at:
            if offset in self.blocks:
                break
            later = self.at[offset]
            if register in later.inputs:
                return None if later.live_across >> register & 1 else later
            offset = later.end
        return None

    def _find_live_registers(self, order: list[Block]) -> None:
        always = dict.fromkeys(order, 0)
        for start, end, register in self.code.handling_ranges:
            for block in order:
                if block.offset < end and start < block.instructions[-1].end:
                    always[block] |= 1 << register
        caught = {target: 1 << register for _, _, target, register in self.code.catch_ranges}
        has_changed = True
        while has_changed:
            has_changed = False
            for block in reversed(order):
                on_raise = always[block]
                for handler in block.handlers:
                    on_raise |= handler.instructions[0].live_before & ~caught[handler.offset]
                before = block.instructions[0].live_before
                self._walk_back(block, on_raise)
                has_changed |= block.instructions[0].live_before != before

    def _walk_back(self, block: Block, on_raise: int) -> None:
        last = block.instructions[-1]
        live = unwritten = 0
        for successor in block.successors:
            if last.target is not None and successor.offset == last.end:
                unwritten |= successor.instructions[0].live_before
            else:
                live |= successor.instructions[0].live_before
        for instruction in reversed(block.instructions):
            instruction.live_across = live & ~_bits(instruction.outputs) | unwritten | on_raise
            live = instruction.live_across | _bits(instruction.registers_read)
            instruction.live_before, unwritten = live, 0


def _bits(registers: list[int]) -> int:
    return sum({1 << register for register in registers})


def _between(blocks: dict[int, Block], start: int, end: int) -> Iterator[Block]:
    while start < end:
        yield blocks[start]
        start = blocks[start].instructions[-1].end
