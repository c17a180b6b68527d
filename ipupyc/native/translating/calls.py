"""Every instruction that may call Python: calls, properties and special methods."""

from __future__ import annotations

from ..guessing.atoms import NOTHING, Guess, kinds, sole
from ..ssa import Mobility
from .builder import Purity, Unsupported
from .containers import Operand
from .conversions import describe
from .held import EMPTY, Boxed, Fresh, Generator, Held
from .reductions import Reductions


class Calls(Reductions):
    @property
    def _calls_python(self) -> bool:
        return self.instruction in self.activation.context.callees

    def on_call(self, callee: Operand, *given: Operand) -> Held:
        arguments, found = [*given], kinds(callee.guess) - {"none"}
        last = self.variables.get(self.key(self.instruction.registers_read[-1]))
        if isinstance(last, Generator):
            return self.reduce(callee, last)
        if self.reduces(self.instruction):
            return self.begin_generator(callee, *given)
        if self.instruction.has_receiver:
            receiver = self.variables.get(self.key(self.instruction.registers_read[1]))
            if receiver is None:
                raise Unsupported(_what_is_called(callee.guess))
            if receiver is EMPTY:
                del arguments[0]
            if isinstance(method := callee.held, Boxed) and method.node.operation == "link":
                return self.call_builtin(callee, method.node.detail, arguments)
        if found == {"builtin"} and (atom := sole(callee.guess)) is not None:
            return self.call_builtin(callee, atom.detail, arguments)
        if found == {"class"}:
            return self._construct(callee, arguments)
        is_method = self.instruction.has_receiver and len(arguments) == len(given)
        inner = {atom.detail.kind for atom in callee.guess if atom.kind == "method"}
        if found != {"method" if is_method else "function"} or not inner <= {"function"}:
            raise Unsupported(_what_is_called(callee.guess))
        return self.dispatch(self.targets(), self.value(callee), arguments)

    def _construct(self, cls: Operand, arguments: list[Operand]) -> Held:
        targets, value = self.targets(Purity.INITIALISER), self.value(cls)
        initialiser = self.primitive("initialiser_of", value, mobility=Mobility.EAGER)
        instance = Fresh(self.primitive("blank_instance", value))
        arguments = [Operand.of(NOTHING, instance), *arguments]
        self.dispatch(targets, initialiser, arguments, Purity.INITIALISER)
        return Boxed(instance.node)

    def on_get_attribute(self, owner: Operand) -> Held:
        if not self._calls_python:
            return self.read_attribute(owner)
        return self.dispatch(self.targets(), self.look_up("getter_of", owner), [owner])

    def on_get_item(self, container: Operand, key: Operand) -> Held:
        if container.kind != "instance":
            return super().on_get_item(container, key)
        targets, method = self.targets(), self.primitive("item_getter", self.value(container))
        return self.dispatch(targets, method, [container, key])

    def on_set_item(self, container: Operand, key: Operand, value: Operand) -> None:
        if container.kind != "instance":
            return super().on_set_item(container, key, value)
        targets, method = self.targets(), self.primitive("item_setter", self.value(container))
        self.dispatch(targets, method, [container, key, value])

    def on_arithmetic(self, left: Operand, right: Operand) -> Held:
        """A method that declines is as if it had not been called, since it changes nothing."""
        if left.kind != "instance" or not self._calls_python:
            return super().on_arithmetic(left, right)
        targets, instruction = self.targets(Purity.PURE), self.instruction
        names = [target.routine.code.name for target in targets]
        if instruction.is_in_place and any(name.startswith("__i") for name in names):
            raise Unsupported(f"calls {names[0]}()")
        other = self.value(right) if isinstance(right.held, Boxed) else self.value(left)
        operands = self.value(left), other, int(instruction.is_in_place)
        method = self.primitive(f"method_for_{instruction.variant}", *operands)
        result = self.dispatch(targets, method, [left, right], Purity.PURE)
        if self.block is not None and isinstance(result, Boxed):
            self.primitive("expect_answer", result.node)
        return result


def _what_is_called(guess: Guess) -> str:
    atom, *others = {atom.detail if atom.kind == "method" else atom for atom in guess} or [None]
    if atom and not others and atom.kind == "builtin":
        return f"calls {atom.detail.removeprefix('builtins.')}()"
    if atom and not others and atom.kind in ("function", "wrapped"):
        return f"calls {atom.detail.code.qualified_name}()"
    return f"calls {describe(guess)}"
