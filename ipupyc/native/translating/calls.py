"""Calls of the program's own functions and classes. They make no frames, and small ones vanish."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ipupyc.protocol.native import Action

from ..guessing.atoms import NOTHING, Guess, kinds, sole
from ..guessing.contexts import Context, arrange
from ..ssa import I64, Mobility, Node
from .builder import RESULT, Activation, Edge, Unsupported
from .builtins import Builtins
from .containers import Operand
from .conversions import describe
from .held import EMPTY, Boxed, Fresh, Held

if TYPE_CHECKING:
    from .program import Callee

_MOST_TARGETS = 4
_DEEPEST_INLINING = 6
_LARGEST_INLINED = 160  # Nodes.
_LARGEST_FUNCTION = 1500


class Calls(Builtins):
    size = 0  # Of what has been inlined.

    def run_whole(self) -> list[Edge]:
        """Translate the current activation from its start, and give the paths that return."""
        raise NotImplementedError

    def on_call(self, callee: Operand, *given: Operand) -> Held:
        arguments, found = [*given], kinds(callee.guess) - {"none"}
        if self.instruction.has_receiver:
            receiver = self.variables.get(self.key(self.instruction.registers_read[1]))
            if receiver is None:
                raise Unsupported(self._what_is_called(callee.guess))
            arguments = arguments[receiver is EMPTY :]
            if isinstance(method := callee.held, Boxed) and method.node.operation == "link":
                return self.call_builtin(callee, method.node.detail, arguments)
        if found == {"builtin"} and (atom := sole(callee.guess)) is not None:
            return self.call_builtin(callee, atom.detail, arguments)
        if found == {"class"}:
            return self._construct(callee, arguments)
        is_method = self.instruction.has_receiver and len(arguments) == len(given)
        inner = {atom.detail.kind for atom in callee.guess if atom.kind == "method"}
        if found != {"method" if is_method else "function"} or not inner <= {"function"}:
            raise Unsupported(self._what_is_called(callee.guess))
        return self._dispatch(self._targets(), self.value(callee), arguments)

    def on_get_attribute(self, owner: Operand) -> Held:
        if self.instruction not in self.activation.context.callees:
            return self.read_attribute(owner)
        targets = self._targets()
        return self._dispatch(targets, self.look_up("getter_of", owner), [owner])

    def _what_is_called(self, guess: Guess) -> str:
        atoms = [atom.detail if atom.kind == "method" else atom for atom in guess]
        if len(set(atoms)) == 1 and atoms[0].kind == "builtin":
            return f"calls {atoms[0].detail.removeprefix('builtins.')}()"
        if len(set(atoms)) == 1 and atoms[0].kind in ("function", "wrapped"):
            return f"calls {atoms[0].detail.code.qualified_name}()"
        return f"calls {describe(guess)}"

    def _targets(self, are_atomic: bool = False) -> list[Context]:
        targets = [*self.activation.context.callees.get(self.instruction, {}).values()]
        if not 1 <= len(targets) <= _MOST_TARGETS:
            raise Unsupported(
                "calls one of many functions" if targets else "calls what is not known"
            )
        for target in targets:
            callee = self.program.callee(target, are_atomic)
            if (
                callee.obstacle is None
                and self.activation.is_atomic
                and not self._would_inline(target)
            ):
                raise Unsupported("makes a call")
            if callee.obstacle is not None:
                raise Unsupported(
                    f"calls {target.routine.code.qualified_name}(), which {callee.obstacle}"
                )
        return targets

    def _construct(self, cls: Operand, arguments: list[Operand]) -> Held:
        targets, value = self._targets(are_atomic=True), self.value(cls)
        initialiser = self.primitive("initialiser_of", value, mobility=Mobility.EAGER)
        instance = Fresh(self.primitive("blank_instance", value))
        arguments = [Operand(NOTHING, lambda: instance), *arguments]
        result = self._dispatch(targets, initialiser, arguments, is_atomic=True)
        if self.block is not None:
            self.primitive("expect", self.box(result), self.none().node)
        return Boxed(instance.node)

    def _dispatch(
        self,
        targets: list[Context],
        callee: Node,
        arguments: list[Operand],
        is_atomic: bool = False,
    ) -> Held:
        """Find which of some functions is being called, and call it."""
        plans = [self._plan(target, len(arguments)) for target in targets]
        helds = [self.current(each) for each in arguments]
        self.require(self.test("sgt", self.room_to_call(), self.activation.depth), Mobility.EAGER)
        instruction, edges = self.instruction, []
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
                    mobility = Mobility.EAGER if len(targets) == 1 else Mobility.SAFE
                    function = self.primitive("as_function", callee, code, mobility=mobility)
                    given = self._arguments(target, function, plan, helds)
                    self._call(
                        Activation(
                            target,
                            function,
                            self.activation,
                            instruction,
                            is_atomic or self.activation.is_atomic,
                        ),
                        given,
                    )
                self.instruction = instruction
                edges += self.put_aside()
            for edge in others:
                self.take_up(edge)
        guess = self.activation.context.outputs[instruction][0]
        (result,) = instruction.outputs
        live = self.activation.routine.at[instruction.end].live_before | 1 << result
        self.join(edges, lambda variable: guess if variable == result else NOTHING, live)
        return self.variables.get(self.key(result), EMPTY)

    def _plan(self, target: Context, count: int) -> list[int | None]:
        code = target.routine.code
        plan = arrange(code, count, self.instruction.keywords)
        if plan is None or None in plan[code.positional_count :]:
            raise Unsupported(f"calls {code.qualified_name}() without its keyword arguments")
        return plan

    def _arguments(
        self, target: Context, function: Node, plan: list[int | None], given: list[Held]
    ) -> list[Held]:
        count = target.routine.code.positional_count
        return [
            Boxed(self.primitive("default_of", function, count - index))
            if taken is None
            else given[taken]
            for index, taken in enumerate(plan)
        ]

    def room_to_call(self) -> Node:
        return self.headroom or self.primitive("headroom", self.frame)

    def _would_inline(self, target: Context) -> bool:
        callee = self.program.callee(target)
        has_room = self.size + callee.size <= _LARGEST_FUNCTION
        is_small = callee.size <= _LARGEST_INLINED and self.activation.depth < _DEEPEST_INLINING
        return has_room and is_small and not (callee.is_recursive or callee.is_being_translated)

    def _call(self, callee: Activation, arguments: list[Held]) -> None:
        if callee.is_atomic or self._would_inline(callee.context):
            self._inline(callee, arguments)
        else:
            self._call_directly(callee, arguments)

    def _inline(self, callee: Activation, arguments: list[Held]) -> None:
        caller, call = self.activation, self.instruction
        self.size += self.program.callee(
            callee.context, callee.is_atomic and not caller.is_atomic
        ).size
        self.current_exit()
        self.variables = self.needed(call.live_across)
        self.activation, self.offset = callee, 0
        self.variables.update({self.key(index): held for index, held in enumerate(arguments)})
        result = self.program.world["result", callee.context]
        self.join(self.run_whole(), lambda _: result, live=0)
        returned = self.variables.get(self.key(RESULT), EMPTY)
        self.variables = {
            key: held for key, held in self.variables.items() if key[0] < callee.depth
        }
        self.activation, self.instruction = caller, call
        self._finish_call(returned)

    def _call_directly(self, activation: Activation, arguments: list[Held]) -> None:
        callee, call = self.program.callee(activation.context), self.instruction
        if callee.is_being_translated:
            self.program.note_recursion(callee)
            self.primitive("poll")
        self.begin_effect()
        headroom = self.compute("sub nsw", I64, self.room_to_call(), activation.depth)
        node = self.direct_call(callee, activation.function, arguments, headroom)
        node.exit = self.describe(call.live_across, Action.CALLING, call.end, call.outputs[0])
        self.exit = None
        self._finish_call(callee.result_form(node))

    def direct_call(
        self, callee: Callee, function: Node, arguments: list[Held], headroom: Node
    ) -> Node:
        pairs = zip(arguments, callee.parameter_forms, strict=True)
        operands = [
            function,
            headroom,
            *(self.convert(held, form).parts[0] for held, form in pairs),
        ]
        return self.emit(
            Node("call", callee.function.result_type, operands, callee.function, is_unique=True)
        )

    def _finish_call(self, result: Held) -> None:
        """An exit from here on is from after the call, so the result must be in its register."""
        call = self.instruction
        self.variables[self.key(call.outputs[0])], self.offset = result, call.end
