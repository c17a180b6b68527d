"""Operators and comparisons on numbers."""

from __future__ import annotations

from ..guessing.values import fold
from ..ssa import DOUBLE, FLOAT, I1, I64, TRUE, Node, constant
from .builder import Unsupported
from .conversions import int_constant, is_whole, known_int
from .held import Bool, Float, Formula, Held, Int, Mixed, Single, Word
from .joins import Joins

_LARGEST_FORMULA = 24
_LARGEST_UNROLLED_POWER = 4
_ON_FLOATS = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "true_divide": "fdiv"}
_PREDICATES = {
    "less": ("slt", "ult", "olt"),
    "less_equal": ("sle", "ule", "ole"),
    "equal": ("eq", "eq", "oeq"),
    "not_equal": ("ne", "ne", "une"),
    "greater": ("sgt", "ugt", "ogt"),
    "greater_equal": ("sge", "uge", "oge"),
}


class Arithmetic(Joins):
    """The operands of these methods are unboxed numbers."""

    def calculate(self, operation: str, left: Held, right: Held) -> Held:
        if is_whole(left) and is_whole(right):
            return self._on_ints(operation, left, right)
        if isinstance(left, Float | Single) or isinstance(right, Float | Single):
            return self._on_floats(operation, left, right)
        return self._on_mixed(operation, self.to_mixed(left), self.to_mixed(right))

    def negative(self, number: Held) -> Held:
        if is_whole(number):
            return self._on_ints("subtract", int_constant(0), number)
        if isinstance(number, Float | Single):
            return type(number)(self.compute("fneg", number.TYPE, number.node))
        assert isinstance(number, Mixed)
        return self._settled(self.compute("fneg", DOUBLE, number.node), number.is_int)

    def relate(self, relation: str, left: Held, right: Held) -> Node:
        signed, unsigned, real = _PREDICATES[relation]
        if isinstance(left, Single) and isinstance(right, Single):
            return self.test(real, left.node, right.node)
        if not is_whole(left) or not is_whole(right):
            return self.test(real, self.to_exact_float(left), self.to_exact_float(right))
        if isinstance(left, Word) or isinstance(right, Word):
            return self.test(unsigned, self.to_word(left), self.to_word(right))
        return self.test(signed, self.to_int(left), self.to_int(right))

    # Floats

    def _on_floats(self, operation: str, left: Held, right: Held) -> Held:
        if operation.startswith(("bit", "shift")):
            raise Unsupported("shifts or masks a float")
        if operation == "power":
            return self._float_power(left, right)
        if operation not in _ON_FLOATS:
            operands = self.to_float(left), self.to_float(right)
            return Float(self.primitive(f"float_{operation}", *operands))
        if isinstance(left, Single) or isinstance(right, Single):
            first, second = self.to_single(left), self.to_single(right)
        else:
            first, second = self.to_float(left), self.to_float(right)
        if operation == "true_divide":
            self._check_divisor(self.to_float(right))
        result = self.compute(_ON_FLOATS[operation], first.type, first, second)
        return Single(result) if result.type == FLOAT else Float(result)

    def _check_divisor(self, divisor: Node) -> None:
        if not divisor.constant:
            self.require(self.test("une", divisor, constant(0.0, DOUBLE)))

    def _float_power(self, base: Held, exponent: Held) -> Held:
        power = self.to_float(exponent)
        if power.constant != 2:
            return Float(self.primitive("math.pow", self.to_float(base), power))
        if self.program.is_loose:
            return self._on_floats("multiply", base, base)
        return Float(self.primitive("float_square", self.to_float(base)))

    def _on_mixed(self, operation: str, left: Mixed, right: Mixed) -> Held:
        as_floats = Float(left.node), Float(right.node)
        if operation == "true_divide":
            return self._on_floats(operation, *as_floats)
        are_ints = self.compute("and", I1, left.is_int, right.is_int)
        if operation in _ON_FLOATS:
            result = self.to_float(self._on_floats(operation, *as_floats))
            return self._settled(result, are_ints)

        def as_ints() -> Held:
            first, second = (Int(self.primitive("truncate", each.node)) for each in (left, right))
            return self.to_mixed(self._on_ints(operation, first, second))

        return self.choose(are_ints, as_ints, lambda: self._on_floats(operation, *as_floats))

    def _settled(self, number: Node, is_int: Node) -> Mixed:
        return Mixed(self.primitive("settle_mixed", number, is_int), is_int)

    # Ints

    def _on_ints(self, operation: str, left: Held, right: Held) -> Held:
        first, second = known_int(left), known_int(right)
        if first is not None and second is not None:
            if (folded := fold(operation, first, second)) is not None:
                return int_constant(folded)
        if operation.startswith("bit") and isinstance(left, Bool) and isinstance(right, Bool):
            return Bool(self.compute(operation.removeprefix("bit_"), I1, left.node, right.node))
        if operation in ("add", "subtract", "multiply"):
            return self._formula(operation, left, right)
        if operation in ("bit_or", "bit_xor"):
            return self._merge_bits(operation, left, right)
        if operation == "bit_and":
            return self._mask(left, right)
        if operation in ("shift_left", "shift_right"):
            return self._shift(operation, left, self.not_negative(self.to_int(right)))
        if operation == "true_divide":
            return self._true_divide(left, right)
        return (
            self._power(left, right)
            if operation == "power"
            else self._divide(operation, left, right)
        )

    def _formula(self, operation: str, left: Held, right: Held) -> Held:
        inner = [each for each in (left, right) if isinstance(each, Formula)]
        size = 1 + sum(each.size for each in inner)
        is_wide = operation in ("multiply", "shift_left") or _is_wide(left) or _is_wide(right)
        made = Formula(operation, (left, right), None, size, is_wide)
        return made if size <= _LARGEST_FORMULA else Int(self.to_int(made))

    def _merge_bits(self, operation: str, left: Held, right: Held) -> Held:
        if isinstance(left, Formula) or isinstance(right, Formula):
            return self._formula(operation, left, right)
        name = operation.removeprefix("bit_")
        if isinstance(left, Word) or isinstance(right, Word):
            return Word(self.compute(name, I64, self.to_word(left), self.to_word(right)))
        return Int(self.compute(name, I64, self.to_int(left), self.to_int(right)))

    def _mask(self, left: Held, right: Held) -> Held:
        """Of the two, one that is not negative keeps only low bits of the other."""
        orders = (left, right), (right, left)
        for value, mask in orders:
            if (bits := known_int(mask)) is not None and 0 < bits < 2**63:
                return Int(self.compute("and", I64, self.low_bits(value), self.to_int(mask)))
        for value, mask in orders:
            if isinstance(mask, Int) and mask.node.constant is None and _is_wide(value):
                return Int(self.compute("and", I64, self.low_bits(value), self.to_word(mask)))
        for value, mask in orders:
            if isinstance(mask, Word):
                return Word(self.compute("and", I64, self.low_bits(value), mask.node))
        return Int(self.compute("and", I64, self.to_int(left), self.to_int(right)))

    def _shift(self, operation: str, value: Held, count: Node) -> Held:
        if operation == "shift_left":
            return self._formula(operation, value, Int(count))
        if isinstance(value, Word):
            shifted = self.primitive("word_shift_right", value.node, count)
            return Int(shifted) if count.constant else Word(shifted)
        return Int(self.primitive("shift_right", self.to_int(value), count))

    def _true_divide(self, left: Held, right: Held) -> Held:
        if _is_power_of_two(known_int(right)):  # Rounding first and scaling after is the same.
            return self._on_floats("true_divide", Float(self.to_float(left)), right)
        operands = Float(self.to_exact_float(left)), Float(self.to_exact_float(right))
        return self._on_floats("true_divide", *operands)

    def _divide(self, operation: str, left: Held, right: Held) -> Held:
        divisor = known_int(right)
        if divisor is not None and _is_power_of_two(divisor) and divisor <= 2**64:
            if operation == "modulo":
                return self._mask(left, int_constant(divisor - 1))
            return self._shift("shift_right", left, constant(divisor.bit_length() - 1))
        if isinstance(left, Word) or isinstance(right, Word):
            result = self.primitive(f"word_{operation}", self.to_word(left), self.to_word(right))
            return Word(result) if operation != "modulo" or isinstance(right, Word) else Int(result)
        is_narrow = divisor is not None and divisor < 2**31
        if operation == "modulo" and isinstance(left, Formula) and not is_narrow:
            if left.operation == "multiply":
                factors = map(self.to_int, left.operands)
                return Int(self.primitive("multiply_modulo", *factors, self.to_int(right)))
        name = f"{operation}_by_constant" if divisor is not None and divisor > 0 else operation
        return Int(self.primitive(name, self.to_int(left), self.to_int(right)))

    def _power(self, base: Held, exponent: Held) -> Held:
        count = known_int(exponent)
        if count is not None and count < 0:
            return self._float_power(base, exponent)
        if count is None or count > _LARGEST_UNROLLED_POWER:
            return Int(self.primitive("power", self.to_int(base), self.to_int(exponent)))
        result = int_constant(1)
        for _ in range(count):
            result = self._formula("multiply", result, base)
        return result

    def logical_not(self, truth: Node) -> Node:
        if truth.operation == "constant":
            return constant(not truth.constant, I1)
        return self.compute("xor", I1, truth, TRUE)


def _is_wide(held: Held) -> bool:
    return isinstance(held, Word) or (isinstance(held, Formula) and held.is_wide)


def _is_power_of_two(number: int | None) -> bool:
    return number is not None and number > 0 and number.bit_count() == 1
