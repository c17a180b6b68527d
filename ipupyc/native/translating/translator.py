"""The translator's last layer: follows the bytecode's paths, one instruction at a time.

Code that has a frame can have the interpreter do any one instruction for it, and then carry on.
Code that has none can only leave.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from ipupyc.protocol.native import Action

from .. import ssa
from ..graphs import Loop
from ..guessing.atoms import UNKNOWN, variable_kind
from ..instructions import Instruction, Literal
from ..routines import Block
from ..ssa import constant
from .builder import ALL_REGISTERS, LAPS, NO_REGISTERS, Edge, Key, Purity, Remark, Unsupported
from .calls import Calls
from .containers import Operand
from .conversions import mobility_for
from .held import FORMS, Boxed, Held, Int, Walk
from .joins import LoopHead
from .tables import part_walked

if TYPE_CHECKING:
    from .program import Callee, Program

# Each of these goes on in another frame, so it cannot be left to the interpreter for a moment.
_SUSPENSIONS = {
    "yield_value": "yields",
    "yield_from": "yields",
    "await_value": "awaits",
    "make_generator": "is a generator",
}
_DEEDS = {
    "format_value": "formats a string",
    "format_with_spec": "formats a string",
    "build_string": "formats a string",
    "set_defaults": "makes a function",
    "exit_with": "has a with statement",
    "call_unpacked": "makes a call with * or **",
    "build_slice": "makes a slice",
    "delete_item": "deletes an item",
    "import_name": "imports",
    "enter_with": "has a with statement",
}
_RARELY = 0.15  # What an instruction counts for if only some laps come to it.


class _Paths:
    """The progress through one activation's blocks."""

    def __init__(self, blocks: Collection[Block], outermost: Loop[Block] | None) -> None:
        self.blocks = blocks
        self.outermost = outermost
        self.arrivals: dict[Block, list[Edge]] = {}
        self.queue: list[int] = []  # The ranks of the blocks that paths have arrived at.
        self.heads: dict[Block, LoopHead] = {}
        self.returns: list[Edge] = []
        self.current: Block | None = None


class Translator(Calls):
    paths: _Paths

    def __init__(self, program: Program, function: ssa.Function) -> None:
        super().__init__(program, function)
        self.interpreted: list[Remark] = []  # What is left to the interpreter.
        self.resumptions: set[int] = set()  # The offsets at which it comes back.

    def run_loop(self, loop: Loop[Block]) -> None:
        """Translate a loop that is entered at its header, in its first lap or any other."""
        self.paths, step = _Paths(loop.blocks, loop), loop.header.instructions[0]
        calls = self.activation.context.callees.keys()
        if not loop.children and not any(calls & each.instructions for each in loop.blocks):
            self.work_per_lap = 1
        self._start(step)
        if step.operation == "for_next":
            (register,), (guess,) = step.registers_read, self.activation.context.inputs[step]
            if walk := self.open_iterator(self.box(self.read(register, guess)), guess):
                self.variables[self.key(register)] = walk
        self._go_to(loop.header.offset)
        self._follow_paths()

    def run_whole(self) -> list[Edge]:
        """Translate the current activation from its start, and give the paths that return."""
        outer, routine = getattr(self, "paths", None), self.activation.routine
        self.paths = paths = _Paths(routine.shape.rank, None)
        self._start(routine.instructions[0])
        self._go_to(0)
        self._follow_paths()
        if outer is not None:
            self.paths = outer
        return paths.returns

    def run_as_call(self, callee: Callee) -> None:
        """Do the whole of the frame's own call with no frame. If that leaves, it takes this one."""
        routine, guesses = self.activation.routine, self.activation.context.start
        self._start(routine.instructions[0])
        returns = [each for each in routine.instructions if each.operation == "return"]
        last = max(returns, key=lambda each: len(each.registers_read))
        with self.attempt():
            arguments = [
                self.read(index, guesses[index]) for index in range(len(callee.parameter_forms))
            ]
            call = self.direct_call(
                callee, self.activation.function, arguments, self.room_to_call()
            )
            call.exit = ssa.Exit([Action.END], [])
            self.variables = {
                self.key(each): callee.result_form(call) for each in last.registers_read
            }
            self.variables[LAPS] = Int(constant(1))
            self.end_block(self.describe(ALL_REGISTERS, Action.RESUME, last))

    def _start(self, first: Instruction) -> None:
        self.instruction, self.offset = first, first.offset
        if self.has_frame:
            self.variables[LAPS] = Int(constant(0))
        self.current_exit()

    # Paths

    def _follow_paths(self) -> None:
        paths, shape, outer_weight = self.paths, self.activation.routine.shape, self.weight
        while paths.queue:
            block = paths.current = shape.order[heappop(paths.queue)]
            self.instruction = first = block.instructions[0]
            self.join(paths.arrivals.pop(block), partial(self.guess_at, block), first.live_before)
            if self.block is None:
                continue
            loops = [loop for loop in shape.loops_around(block) if loop.header in paths.blocks]
            self.weight = outer_weight * self._weight_of(block, loops)
            with self.attempt():
                if block.is_cold:
                    self.end_block(self.current_exit())
                elif not loops or loops[0].header is not block or self._enter_loop(loops[0]):
                    self._run_instructions(block.instructions)
        self.weight = outer_weight

    def _weight_of(self, block: Block, loops: list[Loop[Block]]) -> float:
        """Inner loops are weighed by themselves."""
        if len(loops) != (self.paths.outermost is not None):
            return 0
        return (
            1
            if not loops or self.activation.routine.shape.runs_every_lap(block, loops[0])
            else _RARELY
        )

    def _enter_loop(self, loop: Loop[Block]) -> bool:
        """An empty loop is passed by, so that what is hoisted out of it is not done either."""
        if walk := self._walk_of(step := loop.header.instructions[0]):
            entering = []
            for has_items in self.fork(self.has_next(walk)):
                if has_items:
                    entering = self.put_aside()
                else:
                    self._finish_walk(walk, step)
            self.join(entering, lambda _: UNKNOWN, NO_REGISTERS)
        if self.block is not None:
            self.tally["loops"] += loop is not self.paths.outermost
            self.paths.heads[loop.header] = self.begin_loop(loop, loop is self.paths.outermost)
        return self.block is not None

    def _go_to(self, offset: int) -> None:
        paths, routine = self.paths, self.activation.routine
        target, self.offset = routine.blocks[offset], offset
        with self.attempt():
            self.current_exit()
            around = routine.shape.loops_around(paths.current) if paths.current else []
            if target in paths.heads:
                self.close_loop(paths.heads[target])
                return
            ends_loop = any(target not in each.blocks for each in around[:1])
            # An interrupt is raised where the exit goes on, which must have the same handlers.
            changes_try = paths.current is not None and target.handlers != paths.current.handlers
            if target not in paths.blocks or ends_loop or changes_try:
                self.renew_exit()
            if target not in paths.blocks:
                self.end_block(self.current_exit())
                return
            if target not in paths.arrivals:
                heappush(paths.queue, routine.shape.rank[target])
            paths.arrivals.setdefault(target, []).extend(self.put_aside())

    # Instructions

    def _run_instructions(self, instructions: list[Instruction]) -> None:
        for instruction in instructions:
            self.instruction, self.offset = instruction, instruction.offset
            self.current_exit()
            self.tally["instructions"] += self.weight
            self._translate(instruction)
            if self.block is None:
                return
        self._go_to(instructions[-1].end)

    def _translate(self, instruction: Instruction) -> None:
        operation, guesses = instruction.operation, self.activation.context.inputs.get(instruction)
        is_reduced = self.activation.purity is not Purity.ANY and "yield_from" != operation
        if (operation in _SUSPENSIONS and not is_reduced) or guesses is None:
            self.renew_exit()
            raise Unsupported(_SUSPENSIONS.get(operation, "was not expected to get here"))
        operands = [
            Operand(
                guess,
                partial(self.literal, each)
                if isinstance(each, Literal)
                else partial(self.read, each, guess),
            )
            for each, guess in zip(instruction.inputs, guesses, strict=True)
        ]
        handler: Callable[..., Held | list[Held | None] | None] | None
        try:
            if (handler := getattr(self, f"on_{operation}", None)) is None:
                raise Unsupported(_DEEDS.get(operation, f"has the instruction {operation}"))
            results = handler(*operands)
        except Unsupported as reason:
            if self.block is None or not self.has_frame or not instruction.falls_through:
                raise
            self._interpret(instruction, str(reason))
        else:
            if self.block is not None and results is not None:
                self._assign(results if isinstance(results, list) else [results], instruction.end)

    def _assign(self, results: list[Held | None], following: int) -> None:
        """A result that is expected to be a number is unboxed at once."""
        instruction, self.offset = self.instruction, following
        for register, held in zip(instruction.outputs, results, strict=True):
            self.variables.pop(self.key(register), None)
            if held is not None:
                self.variables[self.key(register)] = held
        guesses = self.activation.context.outputs[instruction]
        for register, held, guess in zip(instruction.outputs, results, guesses, strict=True):
            if type(held) is Boxed and self.live >> register & 1:
                form = FORMS[variable_kind(guess)]
                self.variables[self.key(register)] = self.convert(held, form, mobility_for(guess))

    def on_jump(self) -> None:
        assert self.instruction.target is not None
        self._go_to(self.instruction.target)

    def on_branch(self, *operands: Operand) -> None:
        instruction = self.instruction
        assert instruction.target is not None
        for jumps in self.fork(self.outcome(*operands)):
            self._go_to(instruction.target if jumps else instruction.end)

    def _walk_of(self, instruction: Instruction) -> Walk | None:
        is_step = instruction.operation == "for_next"
        held = self.variables.get(self.key(instruction.registers_read[0])) if is_step else None
        return held if isinstance(held, Walk) else None

    def on_for_next(self, iterator: Operand) -> None:
        step = self.instruction
        assert step.target is not None
        if (walk := self._walk_of(step)) is None:
            self._step_real_iterator(iterator, step.end, step.target)
            return
        for has_item in self.fork(self.has_next(walk)):
            if not has_item:
                self._finish_walk(walk, step)
                continue
            with self.attempt():
                item, self.variables[self.key(step.registers_read[0])] = self.advance(walk)
                self._assign([item], step.target)
                self._go_to(step.target)

    def _step_real_iterator(self, iterator: Operand, end: int, body: int) -> None:
        if (part := part_walked(iterator.guess)) is None:
            raise Unsupported("steps an iterator")
        found = self.step_table(iterator, part)
        for has_item in self.fork(self.test("ne", found, 0)):
            with self.attempt():
                if has_item:
                    self._assign([self.item_from(found, part)], body)
                self._go_to(body if has_item else end)

    def _finish_walk(self, walk: Walk, step: Instruction) -> None:
        if not walk.cursors:
            self._go_to(step.end)
        else:  # The interpreter finds that out for itself, and so finishes the real iterator.
            self.end_block(self.current_exit())

    def on_return(self, value: Operand) -> None:
        if self.has_frame:
            if self.paths.outermost is None:
                self.variables[LAPS] = Int(constant(1))
            self.renew_exit()
            self.end_block(self.current_exit())
        else:
            self.finish(self.result_of(value))

    def note_return(self) -> None:
        self.paths.returns += self.put_aside()

    # The interpreter

    def _interpret(self, instruction: Instruction, reason: str) -> None:
        self.interpreted.append(Remark(self.activation.routine, instruction.line, reason))
        self.tally["interpreted"] += self.weight
        self.offset = instruction.offset
        self.renew_exit()
        self.primitive("may_interpret")
        self.primitive("stand_at", self.frame, instruction.offset)
        walks = self._hand_over(instruction)
        self.exit = self.describe(instruction.live_across, Action.RAISE, instruction)
        offset = self.primitive("interpret", self.frame, instruction.first_byte, instruction.offset)
        self.exit = None
        if instruction.target is None:
            self._take_back(instruction.end, instruction.outputs, walks)
            return
        for jumps in self.fork(self.test("eq", offset, instruction.target)):
            following = instruction.target if jumps else instruction.end
            self._take_back(following, instruction.outputs if jumps else [], walks)
            self._go_to(following)

    def _hand_over(self, instruction: Instruction) -> dict[Key, Walk]:
        """Put all that the interpreter could look at where it would look."""
        walks = {}
        for key, held in list(self.variables.items()):
            is_global = isinstance(key[1], str)
            if isinstance(held, Walk) and held.cursors:
                for iterator, position in self.positions(held):
                    self.primitive("move_iterator", iterator, position)
                walks[key] = held
            elif is_global or key[1] in instruction.inputs or self.keeps_alive(key, held):
                self.send_home(key[1])
        for key, held in list(self.variables.items()):
            is_spent = (
                self.keeps_alive(key, held) and not instruction.live_across >> int(key[1]) & 1
            )
            if isinstance(key[1], str) or key in walks or is_spent:
                del self.variables[key]
        return walks

    def _take_back(self, offset: int, written: list[int], walks: dict[Key, Walk]) -> None:
        """Something else may have the loop's iterator too, and have stepped it."""
        self.resumptions.add(offset)
        self.offset = offset
        for register in written:
            self.variables.pop(self.key(register), None)
        for walk in walks.values():
            for iterator, position in self.positions(walk):
                self.require(
                    self.test("eq", self.primitive("iterator_position", iterator), position)
                )
        self.variables.update(walks)
        if walks:
            self.exit = None
