"""Guesses for constants, operators and containers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from ..instructions import Instruction
from .atoms import (
    BIG,
    BOOL,
    BYTES,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    NUMBER,
    SINGLE,
    STR,
    UNKNOWN,
    WORD,
    Atom,
    Guess,
    Place,
    in_general,
    join,
    joined,
    only,
    shaped,
)
from .contexts import Context, World

_LARGEST_FOLDED_BITS = 256
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "modulo": operator.mod,
    "power": operator.pow,
    "bit_and": operator.and_,
    "bit_or": operator.or_,
    "bit_xor": operator.xor,
    "shift_left": operator.lshift,
    "shift_right": operator.rshift,
}
_WHOLE = ("bool", "int", "word", "big")
_REAL = ("float", "single")
_HOLDERS = ("list", "set", "bag", "walk", "view")
_MAPPINGS = ("dict", "mapping")


def fold(operation: str, left: int, right: int) -> int | None:
    """What an operator gives for two ints, if that is an int of a modest size."""
    if operation not in _FOLDS or (right == 0 and operation in ("floor_divide", "modulo")):
        return None
    if operation in ("power", "shift_left", "shift_right") and not 0 <= right <= 2048:
        return None
    result = _FOLDS[operation](left, right)
    return result if result.bit_length() <= _LARGEST_FOLDED_BITS else None


class Values:
    """The part of the abstract interpreter that calls nothing."""

    instruction: Instruction

    def __init__(self, world: World, context: Context) -> None:
        self.world = world
        self.context = context

    @property
    def here(self) -> Place:
        return self.context, self.instruction.offset

    def constant(self, value: object, path: tuple[int, ...] = ()) -> Guess:
        """`path` holds its indexes in the tuples that it is inside."""
        if value is None or isinstance(value, bool):
            return NONE if value is None else BOOL
        if isinstance(value, int | str):
            return only(type(value).__name__, value)
        if isinstance(value, tuple):
            # A frozenset is stored as a subclass of tuple.
            items = [self.constant(item, (*path, index)) for index, item in enumerate(value)]
            place = self.here, path
            if type(value) is tuple:
                return self.make_tuple(items, place)
            return self.make("bag", joined(items), place)
        return {float: FLOAT, bytes: BYTES}.get(type(value), only("other"))

    # Containers

    def make(self, kind: str, items: Guess, place: Place = None) -> Guess:
        place = place or self.here
        self.world.add(("item", place), items)
        return only(kind, place)

    def make_tuple(self, items: Sequence[Guess], place: Place = None) -> Guess:
        place = (place or self.here, "tuple")
        for index, item in enumerate(items):
            self.world.add(("item", place, index), item)
        self.world.add(("item", place), joined(items))
        return only("tuple", place, len(items))

    def make_dict(self, keys: Guess, values: Guess, kind: str = "dict") -> Guess:
        self.world.add(("value", self.here), values)
        return self.make(kind, keys)

    def items_of(self, guess: Guess) -> Guess:
        """What iterating gives."""
        return joined(map(self._items_of, guess))

    def _items_of(self, atom: Atom) -> Guess:
        if atom.kind in (*_HOLDERS, *_MAPPINGS, "tuple"):
            return self.world["item", atom.detail]
        if atom.kind == "iterator":
            return self._items_of(atom.detail)
        if atom.kind == "array":
            return self._element(atom.detail)
        if atom.kind == "grid":
            return self.part_of(atom, 1)
        simple = {"range": INT, "bytes": INT, "str": STR, "none": NOTHING, "unbound": NOTHING}
        return simple.get(atom.kind, UNKNOWN)

    def _element(self, code: str | None) -> Guess:
        if code in ("e", "f") and self.world.allows_single:
            return SINGLE
        special = {"e": FLOAT, "f": FLOAT, "d": FLOAT, "?": BOOL, "Q": WORD, "u": STR, None: NUMBER}
        return special.get(code, INT)

    def part_of(self, grid: Atom, depth: int) -> Guess:
        """What so many indexes choose."""
        rank = grid.extra - depth
        return shaped(grid.detail, rank) if rank > 0 else self._element(grid.detail)

    def item_at(self, atom: Atom, index: int | None) -> Guess:
        """What subscripting or unpacking gives."""
        if atom.kind == "tuple" and None not in (index, atom.extra):
            is_there = -atom.extra <= index < atom.extra
            return self.world["item", atom.detail, index % atom.extra] if is_there else NOTHING
        if atom.kind in _MAPPINGS:
            return self.world["value", atom.detail]
        return self._items_of(atom)

    def slice_of(self, atom: Atom) -> Guess:
        if atom.kind == "tuple":
            return only("tuple", atom.detail)
        return only("range") if atom.kind == "range" else frozenset([in_general(atom)])

    def put(self, container: Guess, item: Guess, value: Guess = NOTHING) -> None:
        """Add an item to a container, or a key and its value."""
        for atom in container:
            if atom.kind in (*_HOLDERS, *_MAPPINGS):
                self.world.add(("item", atom.detail), item)
            if atom.kind in _MAPPINGS:
                self.world.add(("value", atom.detail), value)

    # Operators

    def operate(self, operation: str, left: Atom, right: Atom) -> Guess:
        first, second = in_general(left).kind, in_general(right).kind
        if {first, second} & {"none", "unbound"} and first != "str":
            return NOTHING
        if first in _WHOLE and second in _WHOLE:
            return _on_ints(operation, left, right)
        if {first, second} <= {*_WHOLE, *_REAL, "unknown"}:
            if operation.startswith(("bit", "shift")):
                return _on_ints(operation, left, right)
            if "single" in (first, second):
                return SINGLE
            if "float" in (first, second) or operation == "true_divide":
                return FLOAT
            return UNKNOWN if first == second else NUMBER
        if first in (*_WHOLE, "unknown"):
            left, right = right, left
        if left.kind == "view":
            return self.make("set", join(self._items_of(left), self._items_of(right)))
        if left.kind in ("list", "set", "bag") and operation != "multiply":
            self.put(frozenset([left]), self._items_of(right))
        elif left.kind == "tuple":
            added = self._items_of(right) if operation == "add" else NOTHING
            return self.make("tuple", join(self._items_of(left), added))
        return frozenset([in_general(left)]) if left.kind != "instance" else UNKNOWN


def _on_ints(operation: str, left: Atom, right: Atom) -> Guess:
    values = [atom.detail if atom.kind == "int" else None for atom in (left, right)]
    if operation == "true_divide" or (operation == "power" and (values[1] or 0) < 0):
        return FLOAT
    if values[0] is not None and values[1] is not None:
        folded = fold(operation, values[0], values[1])
        return BIG if folded is None else only("int", folded)
    first, second = in_general(left).kind, in_general(right).kind
    if first == second == "bool" and operation.startswith("bit"):
        return BOOL
    if operation == "bit_and":
        masks = [value for value in values if value is not None and value >= 0]
        if masks:
            return INT if masks[0] < 2**63 else WORD if masks[0] < 2**64 else BIG
    if operation == "modulo":
        return WORD if values[1] == 2**64 or second == "word" else BIG if second == "big" else INT
    if "big" in (first, second):
        return BIG
    if operation == "shift_right":
        return WORD if first == "word" and not values[1] else INT
    keeps_word = operation.startswith("bit") or operation == "floor_divide"
    return WORD if keeps_word and "word" in (first, second) else INT
