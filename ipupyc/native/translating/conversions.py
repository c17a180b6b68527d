"""Changes how a value is held. A change that may not be possible is checked."""

from __future__ import annotations

from ..guessing.atoms import Guess, kinds, number_kind
from ..instructions import Literal
from ..ssa import DOUBLE, FALSE, FLOAT, I1, I64, TRUE, Mobility, Node, constant
from .builder import Builder, Unsupported
from .held import (
    Bool,
    Boxed,
    Float,
    Form,
    Formula,
    Group,
    Held,
    Huge,
    Int,
    Mixed,
    Scalar,
    Single,
    Word,
    form_of,
)

HIGHEST = 2**63 - 1
_WRAPPING = {"add": "add", "subtract": "sub", "multiply": "mul", "bit_or": "or", "bit_xor": "xor"}
_BOXES = {Int: "box_int", Word: "box_word", Bool: "box_bool"}
_UNBOXES = {Int: "unbox_int", Word: "unbox_word", Bool: "unbox_bool", Float: "unbox_float"}


def known_int(held: Held) -> int | None:
    if isinstance(held, Formula | Huge):
        return held.value
    if isinstance(held, Int | Word) and held.node.constant is not None:
        return int(held.node.constant % 2**64 if isinstance(held, Word) else held.node.constant)
    return None


def _is_known_within(held: Held, size: int) -> bool:
    value = known_int(held)
    return value is not None and abs(value) <= size


def int_constant(value: int) -> Held:
    if -HIGHEST - 1 <= value <= HIGHEST:
        return Int(constant(value))
    return Word(constant(value)) if 0 <= value < 2**64 else Formula("constant", (), value)


def is_whole(held: Held) -> bool:
    return isinstance(held, Int | Word | Bool | Formula | Huge)


def mobility_for(guess: Guess) -> Mobility:
    """A check of a value that can be of only one kind is no likelier to fail for coming early."""
    return Mobility.EAGER if len(kinds(guess)) == 1 else Mobility.SAFE


class Conversions(Builder):
    def literal(self, literal: Literal) -> Held:
        value = literal.value
        if value is None:
            return self.none()
        if isinstance(value, bool):
            return Bool(TRUE if value else FALSE)
        if isinstance(value, float):
            return Float(constant(value, DOUBLE))
        if isinstance(value, int) and not isinstance(held := int_constant(value), Formula):
            return held
        assert literal.index is not None
        node = self.primitive("code_constant", self.link(self.activation.routine), literal.index)
        return Huge(node, value=value) if isinstance(value, int) else Boxed(node)

    def none(self) -> Boxed:
        return Boxed(self.primitive("none"))

    # Keeping the value's type

    def box(self, held: Held) -> Node:
        if isinstance(held, Boxed):
            return held.node
        if isinstance(held, Scalar) and held.box is not None:
            return held.box
        if isinstance(held, Float | Single):
            return self.primitive("box_float", self.to_float(held))
        if isinstance(held, Int | Word | Bool):
            is_small = _is_known_within(held, 2**48 - 1)
            return self.primitive("box_small" if is_small else _BOXES[type(held)], held.node)
        if isinstance(held, Formula):
            return self.box(Int(self.to_int(held)))
        if isinstance(held, Mixed):
            return self.primitive("box_mixed", held.node, held.is_int)
        if isinstance(held, Group):
            return self._make_tuple(held)
        raise Unsupported("keeps an iterator")

    def _make_tuple(self, group: Group) -> Node:
        items = [self.box(item) for item in group.items]
        made = self.primitive("blank_tuple", len(items))
        for index, item in enumerate(items):
            self.primitive("fill_tuple", made, index, item)
        for key, held in self.variables.items():
            if held is group:
                self.variables[key] = Boxed(made)
        return made

    def convert(self, held: Held, form: Form, mobility: Mobility = Mobility.SAFE) -> Held:
        """The same value of the same type, held in this form."""
        if form is Boxed:
            return Boxed(self.box(held))
        if type(held) is form:
            return held
        if isinstance(held, Boxed):
            return self._unbox(held.node, form, mobility)
        if form is Mixed and not isinstance(held, Bool | Group):
            return self.to_mixed(held)
        if form in (Int, Word) and isinstance(held, Int | Word | Formula | Mixed):
            return Int(self.to_int(held)) if form is Int else Word(self.to_word(held))
        if form in (Float, Single) and isinstance(held, Float | Single | Mixed):
            if isinstance(held, Mixed):
                self.require(self.compute("xor", I1, held.is_int, TRUE))
            return Float(self.to_float(held)) if form is Float else Single(self.to_single(held))
        raise Unsupported(f"changes a variable from {form_of(held).__name__.lower()}")

    def _unbox(self, value: Node, form: Form, mobility: Mobility) -> Held:
        if form is Mixed:
            number = self.primitive("unbox_mixed", value, mobility=mobility)
            return Mixed(number, self.primitive("is_small", value))
        if form is Single:
            return Single(self.to_single(self._unbox(value, Float, mobility)))
        assert issubclass(form, Scalar)
        return form(self.primitive(_UNBOXES[form], value, mobility=mobility), box=value)

    def force(self, live: int) -> None:
        """Work out the ints that were put off, as must be done before a new exit is described."""
        self.variables = self.needed(live)
        for key, held in self.variables.items():
            if isinstance(held, Formula):
                self.variables[key] = Int(self.to_int(held))

    def begin_effect(self) -> None:
        if self.activation.is_atomic:
            raise Unsupported("changes something")
        self.current_exit()
        forced = {
            key: Int(self.to_int(held))
            for key, held in self.needed(self.instruction.live_across).items()
            if isinstance(held, Formula)
        }
        self.variables.update(forced)

    def effect(self, name: str, *operands: Node | int, writes: str = "") -> Node:
        """Use a primitive that changes something. It must be the last thing that can fail."""
        self.begin_effect()
        node = self.primitive(name, *operands, writes=writes)
        self.exit = None
        return node

    # As a number

    def number(self, held: Held, guess: Guess) -> Held:
        """An operand, unboxed."""
        if isinstance(held, Huge):
            return int_constant(held.value)
        if is_whole(held) or isinstance(held, Float | Single | Mixed):
            return held
        kind, mobility = number_kind(guess), mobility_for(guess)
        if kind is None or not isinstance(held, Boxed):
            raise Unsupported(f"works on {describe(guess)}")
        if kinds(guess) == {"bool"}:
            return self._unbox(held.node, Bool, mobility)
        if kind == "int" and "bool" in kinds(guess):
            return Int(self.primitive("unbox_int_or_bool", held.node))
        forms: dict[str, Form] = {"int": Int, "word": Word, "mixed": Mixed, "single": Single}
        return self._unbox(held.node, forms.get(kind, Float), mobility)

    def whole_number(self, held: Held, guess: Guess) -> Held:
        """An operand that only an int would do for."""
        if type(held) is Boxed and number_kind(guess) == "mixed":
            return self._unbox(held.node, Int, Mobility.SAFE)
        number = self.number(held, guess)
        return number if is_whole(number) else Int(self.to_int(number))

    def to_int(self, held: Held) -> Node:
        if isinstance(held, Int):
            return held.node
        if isinstance(held, Bool):
            return self.compute("zext", I64, held.node)
        if isinstance(held, Word):
            return self.not_negative(held.node)
        if isinstance(held, Mixed):
            self.require(held.is_int)
            return self.primitive("truncate", held.node)
        if not isinstance(held, Formula) or held.value is not None:
            raise Unsupported("has ints beyond 64 bits" if is_whole(held) else "needs an int")
        operands = [self.to_int(each) for each in held.operands]
        if held.operation.startswith("bit"):
            return self.compute(_WRAPPING[held.operation], I64, *operands)
        return self.primitive(held.operation, *operands)

    def to_word(self, held: Held) -> Node:
        return held.node if isinstance(held, Word) else self.not_negative(self.to_int(held))

    def not_negative(self, number: Node) -> Node:
        if number.constant is not None and number.constant >= 0:
            return number
        return self.primitive("within", number, 0, HIGHEST)

    def low_bits(self, held: Held) -> Node:
        """An int's last 64 bits, which no overflow can spoil."""
        if (value := known_int(held)) is not None:
            return constant(value % 2**64)
        if isinstance(held, Word):
            return held.node
        if not isinstance(held, Formula):
            return self.to_int(held)
        operands = [self.low_bits(each) for each in held.operands]
        if held.operation == "shift_left":
            return self.primitive("wrapping_shift_left", *operands)
        return self.compute(_WRAPPING[held.operation], I64, *operands)

    def to_float(self, held: Held) -> Node:
        if (value := known_int(held)) is not None and value.bit_length() < 1000:
            return constant(float(value), DOUBLE)
        if isinstance(held, Float | Mixed):
            return held.node
        if isinstance(held, Single):
            return self.compute("fpext", DOUBLE, held.node)
        if isinstance(held, Word):
            return self.compute("uitofp", DOUBLE, held.node)
        return self.compute("sitofp", DOUBLE, self.to_int(held))

    def to_exact_float(self, held: Held) -> Node:
        if not is_whole(held) or _is_known_within(held, 2**53):
            return self.to_float(held)
        return self.primitive("exact_float", self.to_int(held))

    def to_single(self, held: Held) -> Node:
        if isinstance(held, Single):
            return held.node
        return self.compute("fptrunc", FLOAT, self.to_float(held))

    def to_mixed(self, held: Held) -> Mixed:
        if isinstance(held, Mixed):
            return held
        return Mixed(self.to_exact_float(held), TRUE if is_whole(held) else FALSE)


_PLURALS = {
    "big": "ints beyond 64 bits",
    "word": "ints",
    "single": "floats",
    "bytes": "bytes",
    "class": "classes",
    "none": "None",
    "str": "strings",
    "unknown": "values of unknown type",
    "bag": "iterables",
    "grid": "Arrays",
    "view": "views of dicts",
    "walk": "iterators",
    "mapping": "mappings",
    "other": "other objects",
}


def describe(guess: Guess) -> str:
    names = sorted({_PLURALS.get(kind, f"{kind}s") for kind in kinds(guess) or {"unknown"}})
    return " and ".join(names)
