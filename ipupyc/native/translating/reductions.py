"""`sum`, `any` and `all` of a generator expression, which become one loop with no generator.

There is no frame of such a builtin to go back to. So the expression must change nothing, and an
exit from inside it has the interpreter do the whole call again.
"""

from __future__ import annotations

from ipupyc.bytecode import format

from ..guessing.atoms import BOOL, kinds, number_kind, sole
from ..guessing.contexts import Context
from ..instructions import Instruction
from ..ssa import FALSE, TRUE
from .builder import NO_REGISTERS, RESULT, TOTAL, Activation, Purity, Unsupported
from .containers import Operand
from .conversions import int_constant
from .held import Bool, Boxed, Generator, Held, Walk
from .inlining import Inlining

_PURITIES = {
    "builtins.sum": Purity.SUM,
    "builtins.any": Purity.ANY_OF,
    "builtins.all": Purity.ALL_OF,
}


def reduction_of(context: Context, call: Instruction) -> tuple[Context, Purity] | None:
    """If this call makes a generator expression that goes straight to one of the three."""
    if call.operation != "call" or len(call.inputs) != 2 or len(context.callees.get(call, {})) != 1:
        return None
    (body,) = context.callees[call].values()
    consumer = context.routine.at[call.end]
    if body.routine.code.name != "<genexpr>" or body.routine.code.kind != format.GENERATOR:
        return None
    if consumer is not context.routine.consumer(call) or consumer.inputs[1:] != call.outputs:
        return None
    atom = sole(context.inputs[consumer][0]) if consumer.operation == "call" else None
    if atom is None or atom.detail not in _PURITIES or consumer.keywords:
        return None
    return body, _PURITIES[atom.detail]


class Reductions(Inlining):
    def reduces(self, call: Instruction) -> bool:
        found = reduction_of(self.activation.context, call)
        return found is not None and self.program.callee(*found).obstacle is None

    def on_make_cell(self, content: Operand) -> Held:
        held = self.variables.get(self.key(self.instruction.outputs[0]))
        if held is None and self.has_frame:
            raise Unsupported("makes a closure")
        return Boxed(self.primitive("new_cell", 0 if held is None else self.value(content)))

    def on_make_function(self, *cells: Operand) -> Held:
        self.renew_exit()  # So that a traceback from within a generator expression has its line.
        made = self.primitive("blank_function", self.activation.function, self.instruction.number)
        for index, cell in enumerate(cells):
            self.primitive("fill_function", made, index, self.value(cell))
        return Boxed(made)

    def begin_generator(self, function: Operand, source: Operand) -> Held:
        if not isinstance(source.held, Walk):
            raise Unsupported("makes a generator")
        return Generator(self.value(function), source.held, self.instruction)

    def reduce(self, callee: Operand, generator: Generator) -> Held:
        found = reduction_of(self.activation.context, generator.call)
        assert found is not None
        body, purity = found
        self.expect_builtin(callee, next(name for name in _PURITIES if _PURITIES[name] is purity))
        self.require(self.test("sgt", self.room_to_call(), self.activation.depth))
        function = self.primitive("as_function", generator.function, self.link(body.routine))
        activation = Activation(body, function, self.activation, self.instruction, True, purity)
        self.size += self.program.callee(body, purity).size
        return self.inline(activation, [generator.source])

    # Inside the generator

    def on_make_generator(self) -> None:
        purity = self.activation.purity
        if purity not in _PURITIES.values():
            raise Unsupported("is a generator")
        if purity is Purity.SUM:
            self.variables[self.key(TOTAL)] = int_constant(0)

    def on_yield_value(self, value: Operand) -> Held:
        purity = self.activation.purity
        if purity is Purity.SUM:
            if number_kind(value.guess) is None or "unknown" in kinds(value.guess):
                raise Unsupported("adds what may not be numbers")
            total = self.variables[self.key(TOTAL)]
            self.variables[self.key(TOTAL)] = self.calculate("add", total, self.numeric(value))
            return self.none()
        going_on = []
        for is_true in self.fork(self.truth(value)):
            if is_true == (purity is Purity.ANY_OF):
                self.finish(Bool(TRUE if is_true else FALSE))
            else:
                going_on = self.put_aside()
        self.join(going_on, lambda _: BOOL, NO_REGISTERS)
        return self.none() if going_on else Bool(FALSE)

    def result_of(self, returned: Operand) -> Held:
        """What the current activation's caller gets when it returns."""
        purity = self.activation.purity
        if purity is Purity.SUM:
            return self.variables.pop(self.key(TOTAL))
        if purity in _PURITIES.values():
            return Bool(TRUE if purity is Purity.ALL_OF else FALSE)
        return returned.held

    def finish(self, result: Held) -> None:
        self.variables[self.key(RESULT)] = result
        self.note_return()

    def note_return(self) -> None:
        raise NotImplementedError
