"""Operators, comparisons and truth, for operands of any kind."""

from __future__ import annotations

from ..guessing.atoms import SEQUENCES, kinds, number_kind
from ..guessing.library import sequence_kind
from ..instructions import RELATIONS
from ..ssa import FALSE, Node
from .builder import Unsupported
from .containers import Containers, Operand
from .conversions import describe, int_constant
from .held import Bool, Boxed, Group, Held, Huge, Int

_BESIDE_TEXT = {"str", "none", "int", "float"}  # What `equals_text` can compare with a str.


class Operators(Containers):
    def numeric(self, operand: Operand) -> Held:
        return self.number(operand.held, operand.guess)

    def is_number(self, operand: Operand) -> bool:
        if kinds(operand.guess) == {"big"}:
            return isinstance(operand.held, Huge) or not isinstance(operand.held, Boxed)
        return number_kind(operand.guess) is not None and kinds(operand.guess) != {"none"}

    def on_arithmetic(self, left: Operand, right: Operand) -> Held:
        operation, narrowed = self.instruction.variant, (left.narrowed(), right.narrowed())
        left, right = operands = narrowed if all(map(self.is_number, narrowed)) else (left, right)
        is_blind = left.kind == right.kind == "unknown" and operation in ("add", "multiply")
        if not self.is_number(left) or not self.is_number(right) or is_blind:
            return self._on_sequences(operation, left, right)
        if not operation.startswith(("bit", "shift")):
            return self.calculate(operation, self.numeric(left), self.numeric(right))
        first, second = (self.whole_number(each.held, each.guess) for each in operands)
        may_be_bools = all("bool" in kinds(each.guess) for each in operands)
        if may_be_bools and not (isinstance(first, Bool) and isinstance(second, Bool)):
            raise Unsupported("mixes bools and ints")
        return self.calculate(operation, first, second)

    def _on_sequences(self, operation: str, left: Operand, right: Operand) -> Held:
        # The interpreter has its own ways to make `+=` quick.
        is_known = not self.instruction.is_in_place and operation in ("add", "multiply", "modulo")
        if (
            is_known
            and left.kind in SEQUENCES
            and (left.kind != "str" or self.is_plain(right.guess))
        ):
            if operation == "add" and right.kind != left.kind:
                raise Unsupported(f"adds {describe(left.guess | right.guess)}")
            return Boxed(self.closed(f"operate_{operation}", self.checked(left), self.value(right)))
        raise Unsupported(f"works on {describe(left.guess | right.guess)}")

    def on_negate(self, operand: Operand) -> Held:
        return self.negative(self.numeric(operand))

    def on_positive(self, operand: Operand) -> Held:
        number = self.numeric(operand)
        return Int(self.to_int(number)) if isinstance(number, Bool) else number

    def on_invert(self, operand: Operand) -> Held:
        return self.calculate(
            "subtract", int_constant(-1), self.whole_number(operand.held, operand.guess)
        )

    def on_compare(self, *operands: Operand) -> Held:
        return Bool(self.outcome(*operands))

    def outcome(self, *operands: Operand) -> Node:
        """Of the instruction's test."""
        test = self.instruction.variant
        if test == "true":
            found = self.truth(*operands)
        elif test == "is":
            found = self._are_identical(*operands)
        elif test == "in":
            found = self._contains(*operands)
        else:
            found = self._relation(test, *operands)
        return found if self.instruction.sense else self.logical_not(found)

    def _relation(self, relation: str, left: Operand, right: Operand) -> Node:
        may_be_none = relation.endswith("equal") and "none" in kinds(left.guess | right.guess)
        is_blind = left.kind == right.kind == "unknown"
        if self.is_number(left) and self.is_number(right) and not may_be_none and not is_blind:
            return self.relate(relation, self.numeric(left), self.numeric(right))
        if not self.is_plain(left.guess | right.guess):
            raise Unsupported(f"compares {describe(left.guess | right.guess)}")
        if relation in ("equal", "not_equal") and (found := self._equal_texts(left, right)):
            return found if relation == "equal" else self.logical_not(found)
        values = self.value(left), self.value(right)
        return self.closed("relation_holds", *values, RELATIONS.index(relation))

    def _equal_texts(self, left: Operand, right: Operand) -> Node | None:
        for other, text in (left, right), (right, left):
            if kinds(text.guess) == {"str"} and kinds(other.guess) <= _BESIDE_TEXT:
                return self.primitive("equals_text", self.value(other), self.checked(text))
        return None

    def _are_identical(self, left: Operand, right: Operand) -> Node:
        for one, other in (left, right), (right, left):
            if isinstance(one.held, Boxed) and one.held.node.name == "none":
                if not isinstance(other.held, Boxed):
                    return FALSE
        if not any(isinstance(each.held, Boxed | Bool | Group) for each in (left, right)):
            raise Unsupported("asks whether two numbers are one object")
        return self.test("eq", self.value(left), self.value(right))

    def _contains(self, item: Operand, container: Operand) -> Node:
        items = self.program.items_of(container.guess)
        is_hashed = container.kind in ("dict", "set")
        if not self.is_plain(item.guess) or not (is_hashed or self.is_plain(items)):
            raise Unsupported(f"looks for {describe(item.guess)}")
        if container.kind == "bag" and self.value(container).name == "code_constant":
            return self.closed("contains", self.value(container), self.value(item))
        return self.closed("contains", self.checked(container), self.value(item))

    def truth(self, operand: Operand) -> Node:
        found, held = kinds(operand.guess), operand.held
        if isinstance(held, Bool):
            return held.node
        if self.is_number(operand) and not found & {"none", "unknown"}:
            return self.relate("not_equal", self.numeric(operand), int_constant(0))
        if "none" not in found and operand.kind in SEQUENCES and sequence_kind(operand.guess):
            return self.test("ne", self.length(self.sequence(operand)), 0)
        if "unknown" in found or any(map(self.program.decides_truth, operand.guess)):
            raise Unsupported(f"tests {describe(operand.guess)}")
        return self.primitive("truth_of", self.value(operand))
