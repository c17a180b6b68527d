"""Calls of the program's own functions. They make no frames, and small ones vanish."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ipupyc.protocol.native import Action

from ..guessing.atoms import NOTHING
from ..guessing.contexts import Context, arrange
from ..ssa import I64, Mobility, Node
from .builder import NO_REGISTERS, RESULT, Activation, Edge, Purity, Unsupported, result_register
from .builtins import Builtins
from .containers import Operand
from .held import EMPTY, Boxed, Held

if TYPE_CHECKING:
    from .program import Callee

_MOST_TARGETS = 4
_DEEPEST_INLINING = 6
_LARGEST_INLINED = 160  # Nodes.
_LARGEST_FUNCTION = 1500
_LARGEST_WITH_PURE_CALLS = 3000
_STACK_BYTES_PER_NODE = 16  # At worst, each is both spilled and laid out for an exit.


class Inlining(Builtins):
    size = 0  # Of what has been inlined.

    def run_whole(self) -> list[Edge]:
        """Translate the current activation from its start, and give the paths that return."""
        raise NotImplementedError

    def targets(self, purity: Purity = Purity.ANY) -> list[Context]:
        """What this instruction is expected to call, if all of it can do without a frame."""
        targets = [*self.activation.context.callees.get(self.instruction, {}).values()]
        if not 1 <= len(targets) <= _MOST_TARGETS:
            raise Unsupported(
                f"calls {'one of many functions' if targets else 'what is not known'}"
            )
        for target in targets:
            callee, name = self.program.callee(target, purity), target.routine.code.qualified_name
            if callee.obstacle:
                raise Unsupported(f"calls {name}(), which {callee.obstacle}")
            if purity is not Purity.ANY:  # It can only be inlined.
                if self.size + callee.size > _LARGEST_WITH_PURE_CALLS:
                    raise Unsupported(f"calls {name}(), which would make too much code")
            elif self.activation.is_atomic and not self._would_inline(target):
                raise Unsupported("makes a call")
        return targets

    def dispatch(
        self,
        targets: list[Context],
        callee: Node,
        given: list[Operand],
        purity: Purity = Purity.ANY,
    ) -> Held:
        """Find which of some functions is being called, and call it."""
        plans = [self._plan(target, len(given)) for target in targets]
        helds, call, edges = [self.current(each) for each in given], self.instruction, []
        self.require(self.test("sgt", self.room_to_call(), self.activation.depth), Mobility.EAGER)
        mobility = Mobility.EAGER if len(targets) == 1 else Mobility.SAFE
        for target, plan in zip(targets, plans, strict=True):
            code, others = self.link(target.routine), []
            is_last = target is targets[-1]
            for matches in (
                [True] if is_last else self.fork(self.primitive("has_code", callee, code))
            ):
                if not matches:
                    others = self.put_aside()
                    continue
                with self.attempt():
                    function = self.primitive("as_function", callee, code, mobility=mobility)
                    self._call(target, function, self._arguments(function, plan, helds), purity)
                self.instruction = call
                edges += self.put_aside()
            for edge in others:
                self.take_up(edge)

        result, guesses = result_register(call), self.activation.context.outputs[call]
        live = self.activation.routine.at[call.end].live_before | sum(
            1 << each for each in call.outputs
        )
        self.join(edges, lambda variable: guesses[0] if variable in call.outputs else NOTHING, live)
        return self.variables.pop(self.key(result), EMPTY)

    def _plan(self, target: Context, count: int) -> list[int]:
        code = target.routine.code
        plan = arrange(code, count, self.instruction.keywords)
        if plan is None or None in plan[code.positional_count :]:
            raise Unsupported(f"calls {code.qualified_name}() without its keyword arguments")
        # A default is known by how far it is from the end.
        return [
            index - code.positional_count if at is None else at for index, at in enumerate(plan)
        ]

    def _arguments(self, function: Node, plan: list[int], given: list[Held]) -> list[Held]:
        return [
            given[at] if at >= 0 else Boxed(self.primitive("default_of", function, -at))
            for at in plan
        ]

    def room_to_call(self) -> Node:
        call_bytes = _STACK_BYTES_PER_NODE << self.program.largest_callee.bit_length()
        return self.headroom or self.primitive("headroom", self.frame, call_bytes)

    def _would_inline(self, target: Context) -> bool:
        callee = self.program.callee(target)
        has_room = self.size + callee.size <= _LARGEST_FUNCTION
        is_small = callee.size <= _LARGEST_INLINED and self.activation.depth < _DEEPEST_INLINING
        return has_room and is_small and not (callee.is_recursive or callee.is_being_translated)

    def _call(self, target: Context, function: Node, arguments: list[Held], purity: Purity) -> None:
        """The result goes in its register, where an exit from after the call needs it."""
        call, is_atomic = self.instruction, purity is not Purity.ANY or self.activation.is_atomic
        if is_atomic or self._would_inline(target):
            self.size += self.program.callee(target, purity).size
            result = self.inline(
                Activation(target, function, self.activation, call, is_atomic), arguments
            )
        else:
            result = self._call_directly(self.program.callee(target), function, arguments)
        self.variables[self.key(result_register(call))], self.offset = result, call.end

    def inline(self, callee: Activation, arguments: list[Held]) -> Held:
        caller, call = self.activation, self.instruction
        self.current_exit()
        self.variables = self.needed(call.live_across)
        self.activation, self.offset = callee, 0
        self.variables.update({self.key(index): held for index, held in enumerate(arguments)})
        is_function = callee.routine.is_plain_function
        result = self.program.world["result", callee.context] if is_function else NOTHING
        self.join(self.run_whole(), lambda _: result, NO_REGISTERS)
        returned = self.variables.get(self.key(RESULT), EMPTY)
        self.variables = {
            key: held for key, held in self.variables.items() if key[0] < callee.depth
        }
        self.activation, self.instruction = caller, call
        return returned

    def _call_directly(self, callee: Callee, function: Node, arguments: list[Held]) -> Held:
        call = self.instruction
        if callee.is_being_translated:
            self.program.note_recursion(callee)
            self.primitive("poll")
        self.begin_effect()
        headroom = self.compute("sub nsw", I64, self.room_to_call(), self.activation.depth + 1)
        node = self.direct_call(callee, function, arguments, headroom)
        node.exit = self.describe(call.live_across, Action.CALLING, call)
        self.exit = None
        return callee.result_form(node)

    def direct_call(
        self, callee: Callee, function: Node, given: list[Held], headroom: Node
    ) -> Node:
        pairs = list(zip(given, callee.parameter_forms, strict=True))
        # A tuple that is given twice must be made once.
        passed = {pair: self.convert(*pair).parts[0] for pair in dict.fromkeys(pairs)}
        operands = [function, headroom, *(passed[pair] for pair in pairs)]
        target = callee.function
        return self.emit(Node("call", target.result_type, operands, target, is_unique=True))
