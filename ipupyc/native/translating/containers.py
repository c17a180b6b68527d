"""Subscripts, displays and unpacking."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from ..guessing.atoms import NONE, NUMERIC, SEQUENCES, Atom, Guess, kinds, number_kind
from ..guessing.library import sequence_kind
from ..ssa import Mobility, Node, constant
from .arithmetic import Arithmetic
from .builder import Unsupported
from .conversions import describe, known_int, mobility_for
from .held import Bool, Boxed, Float, Formula, Group, Held, Int, Sequence, Single, Word

LARGEST_GROUP = 8
_ELEMENT_RANGES = {
    "b": (-(2**7), 2**7 - 1),
    "B": (0, 2**8 - 1),
    "h": (-(2**15), 2**15 - 1),
    "H": (0, 2**16 - 1),
    "i": (-(2**31), 2**31 - 1),
    "I": (0, 2**32 - 1),
}
_PLAIN = {"none", "bool", "int", "word", "big", "float", "single", "str", "bytes", "range", "array"}
_PLAIN_HOLDERS = {"list", "tuple", "set", "dict", "view"}
_NOT_NUMBERS = {"str", "bytes", "range", "array", *_PLAIN_HOLDERS}


def element_range(code: str) -> tuple[int, int] | None:
    """None unless it is an int of fewer than 64 bits."""
    return _ELEMENT_RANGES.get(code)


class Operand:
    """An instruction's input. It is not read until it is needed."""

    def __init__(self, guess: Guess, read: Callable[[], Held]) -> None:
        self.guess = guess
        self._read = read

    @classmethod
    def of(cls, guess: Guess, held: Held) -> Operand:
        return cls(guess, lambda: held)

    @cached_property
    def held(self) -> Held:
        return self._read()

    @property
    def kind(self) -> str | None:
        """Its one kind, apart from a None that would be an error."""
        found = kinds(self.guess) - {"none"}
        return found.pop() if len(found) == 1 else None

    def narrowed(self) -> Operand:
        """What may be a number or another built-in value, taken for a number."""
        found = kinds(self.guess)
        if not found & NUMERIC or not found & _NOT_NUMBERS:
            return self
        # With None in the guess, its check is not made early.
        kept = frozenset(atom for atom in self.guess if atom.kind not in _NOT_NUMBERS)
        return Operand(kept | NONE, lambda: self.held)


class Containers(Arithmetic):
    def value(self, operand: Operand) -> Node:
        return self.box(self.current(operand))

    def current(self, operand: Operand) -> Held:
        """A tuple that was put off may have been made since the operand was first read."""
        if isinstance(operand.held, Group):
            del operand.held
        return operand.held

    def index(self, operand: Operand) -> Node:
        return self.to_int(self.whole_number(operand.held, operand.guess))

    def is_plain(self, guess: Guess, depth: int = 3) -> bool:
        """Whether comparing, hashing or showing such a value is expected to run no Python."""
        holders = frozenset(atom for atom in guess if atom.kind in _PLAIN_HOLDERS)
        if not kinds(guess) <= _PLAIN | _PLAIN_HOLDERS:
            return False
        return not holders or depth == 0 or self.is_plain(self.program.items_of(holders), depth - 1)

    def closed(self, name: str, *operands: Node | int) -> Node:
        """Use one of the VM's general operations, which is no faster here than it is there."""
        self.tally["closed"] += self.weight
        has_effect = bool(self.program.primitives[name].writes)
        return self.effect(name, *operands) if has_effect else self.primitive(name, *operands)

    def checked(self, operand: Operand) -> Node:
        """A container, checked to be of its one kind. It is then no iterator, to be used up."""
        if operand.kind in ("dict", "set", "view", "range"):
            mobility = mobility_for(operand.guess)
            return self.primitive(f"as_{operand.kind}", self.value(operand), mobility=mobility)
        return self.sequence(operand).node

    # Sequences

    def sequence(self, operand: Operand) -> Sequence:
        kind = sequence_kind(operand.guess)
        if kind is None or kind.kind not in SEQUENCES:
            raise Unsupported(f"works on {describe(operand.guess)}")
        return self.as_sequence(self.value(operand), kind, mobility_for(operand.guess))

    def as_sequence(self, value: Node, kind: Atom, mobility: Mobility) -> Sequence:
        code = [ord(kind.detail)] if kind.kind == "array" else []
        return Sequence(kind, self.primitive(f"as_{kind.kind}", value, *code, mobility=mobility))

    def length(self, sequence: Sequence) -> Node:
        return self.primitive(f"{sequence.kind.kind}_length", sequence.node)

    def position(self, sequence: Sequence, index: Node) -> Node:
        return self.primitive("position", index, self.length(sequence))

    def item(self, sequence: Sequence, at: Node, mobility: Mobility = Mobility.SAFE) -> Held:
        kind, code, _ = sequence.kind
        if kind == "list":
            items = self.primitive("list_items", sequence.node)
            return Boxed(self.primitive("list_item", items, at, mobility=mobility))
        if kind != "array":
            found = self.primitive(f"{kind}_item", sequence.node, at, mobility=mobility)
            return Int(found) if kind == "bytes" else Boxed(found)
        data = self.primitive("array_data", sequence.node)
        element = self.primitive(f"element_{code}", data, at, mobility=mobility)
        if code == "?":
            return Bool(self.test("ne", element, 0))
        if code in "ef" and self.program.is_loose:
            return Single(self.to_single(Float(element)))
        return Float(element) if code in "efd" else Word(element) if code == "Q" else Int(element)

    def _is_any_sequence(self, container: Operand, key: Operand) -> bool:
        """Whether it is a sequence of no one kind, or at least is indexed like one."""
        is_indexed = number_kind(key.guess) == "int" and sequence_kind(container.guess) is None
        return is_indexed and kinds(container.guess) <= {*SEQUENCES, "unknown", "none"}

    def on_get_item(self, container: Operand, key: Operand) -> Held:
        if container.kind == "dict" and self.is_plain(key.guess):
            return Boxed(self.closed("dict_get", self.checked(container), self.value(key), 0))
        key = key.narrowed()
        if self._is_any_sequence(container, key):
            return Boxed(self.primitive("any_item", self.value(container), self.index(key)))
        if number_kind(key.guess) is None:
            raise Unsupported(f"indexes {describe(container.guess)} by {describe(key.guess)}")
        if items := self._unmade_items(container):
            if (at := known_int(key.held)) is not None and -len(items) <= at < len(items):
                return items[at]
        sequence = self.sequence(container)
        return self.item(sequence, self.position(sequence, self.index(key)))

    def _unmade_items(self, source: Operand) -> tuple[Held, ...]:
        """Of a tuple that was put off. One within it may be in only one place until it is made."""
        if source.kind != "tuple" or not isinstance(group := source.held, Group):
            return ()
        is_nested = any(isinstance(item, Group) for item in group.items)
        if is_nested and group in self.needed(self.instruction.live_across).values():
            return ()
        return group.items

    def on_set_item(self, container: Operand, key: Operand, value: Operand) -> None:
        if container.kind == "dict" and self.is_plain(key.guess):
            self.closed(
                "set_dict_item", self.checked(container), self.value(key), self.value(value)
            )
        elif self._is_any_sequence(container, key):
            self.effect("set_any_item", self.value(container), self.index(key), self.value(value))
        elif container.kind in ("list", "array") and number_kind(key.guess) is not None:
            sequence = self.sequence(container)
            self.store_item(sequence, self.position(sequence, self.index(key)), value)
        else:
            raise Unsupported(f"assigns to {describe(container.guess)} by {describe(key.guess)}")

    def store_item(self, sequence: Sequence, at: Node, value: Operand) -> None:
        kind, code, _ = sequence.kind
        if kind == "list":
            items = self.primitive("list_items", sequence.node)
            self.effect("set_list_item", items, at, self.value(value))
            return
        if code in "efd":
            element = self.to_float(self.number(value.held, value.guess))
        elif code == "?":
            element = self.to_int(self.convert(value.held, Bool))
        elif code == "Q":
            element = self.to_word(self.whole_number(value.held, value.guess))
        else:
            element = self.index(value)
        if bounds := element_range(code):
            element = self.primitive("within", element, *bounds)
        data = self.primitive("writable_data", sequence.node, mobility=Mobility.EAGER)
        self.effect(f"set_element_{code}", data, at, element)

    def on_get_slice(self, container: Operand, start: Operand, stop: Operand) -> Held:
        sequence = self.sequence(container)
        return Boxed(self.closed("slice_of", sequence.node, self.value(start), self.value(stop)))

    # Displays

    def on_build_tuple(self, *items: Operand) -> Held:
        if not 0 < len(items) <= LARGEST_GROUP:
            raise Unsupported("makes a long tuple")
        return Group(tuple(self._storable(item.held) for item in items))

    def _storable(self, held: Held) -> Held:
        if isinstance(held, Formula):
            return Int(self.to_int(held))
        return Boxed(self.box(held)) if isinstance(held, Group) else held

    def on_build_list(self, *items: Operand) -> Held:
        values = [self.value(item) for item in items]
        made = self.primitive("blank_list", len(values))
        for index, value in enumerate(values):
            self.primitive("fill_list", made, index, value)
        return Boxed(made)

    def on_list_append(self, items: Operand, item: Operand) -> None:
        self.effect("append", self.primitive("as_list", self.value(items)), self.value(item))

    def on_unpack(self, source: Operand) -> list[Held]:
        return self.unpack(source, len(self.instruction.outputs))

    def unpack(self, source: Operand, count: int) -> list[Held]:
        if (items := self._unmade_items(source)) and len(items) == count:
            return [*items]
        sequence = self.sequence(source)
        self.require(self.test("eq", self.length(sequence), count))
        return [
            self.item(sequence, self.position(sequence, constant(index))) for index in range(count)
        ]
