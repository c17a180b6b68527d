"""The ways in which native code holds a variable's value, and how each is handed back.

A variable that is not held at all is *at home*: in the frame or the globals, if it has a value.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

from ipupyc.protocol.native import RECIPE_ROOM, Action

from ..guessing.atoms import Atom
from ..instructions import Instruction
from ..ssa import DOUBLE, FALSE, FLOAT, I1, I64, Exit, Node, constant


class Recipe:
    """Writes an exit. `ipupyc.protocol.native` describes the steps."""

    def __init__(self) -> None:
        self.exit = Exit([], [])
        self._kept: dict[Held, int] = {}

    def add(self, action: Action, *operands: int | Node) -> None:
        self.exit.recipe += [action, *(each for each in operands if isinstance(each, int))]
        self.exit.words += [each for each in operands if isinstance(each, Node)]

    def assign(self, held: Held, action: Action, number: int) -> None:
        if isinstance(held, Walk) and held.cursors:
            for cursor in held.cursors:
                self.add(Action.ADVANCE, *cursor, held.index)
        elif isinstance(held, Pending):
            inner = Recipe()
            inner.assign(held.held, action, number)
            self.add(Action.IF_SET, len(inner.exit.recipe), len(inner.exit.words), held.is_set)
            self.exit.recipe += inner.exit.recipe
            self.exit.words += inner.exit.words
        else:
            self.push(held)
            self.add(action, number)

    def push(self, held: Held) -> None:
        if held in self._kept:
            self.add(Action.AGAIN, self._kept[held])
            return
        held.push(self)
        if isinstance(held, Group) and len(self._kept) < RECIPE_ROOM:
            self.add(Action.KEEP, self._kept.setdefault(held, len(self._kept)))


class Held:
    def push(self, recipe: Recipe) -> None:
        raise AssertionError(f"{self} cannot be handed back")

    @property
    def parts(self) -> list[Node]:
        """The nodes that differ between two paths which hold a variable in the same way."""
        return []

    def with_parts(self, parts: list[Node]) -> Self:
        return self


@dataclass(frozen=True)
class Scalar(Held):
    TYPE: ClassVar[str]
    ACTION: ClassVar[Action]

    node: Node
    box: Node | None = field(default=None, compare=False)  # The value that it was taken from.

    def push(self, recipe: Recipe) -> None:
        recipe.add(self.ACTION, self.node)

    @property
    def parts(self) -> list[Node]:
        return [self.node]

    def with_parts(self, parts: list[Node]) -> Self:
        return type(self)(parts[0])


class Int(Scalar):
    TYPE, ACTION = I64, Action.INT


class Word(Scalar):
    """An int from 0 to 2**64 - 1."""

    TYPE, ACTION = I64, Action.WORD


class Float(Scalar):
    TYPE, ACTION = DOUBLE, Action.FLOAT


class Single(Scalar):
    TYPE, ACTION = FLOAT, Action.FLOAT


class Bool(Scalar):
    TYPE, ACTION = I1, Action.BOOL


class Boxed(Scalar):
    """Any value, as the interpreter holds it."""

    TYPE, ACTION = I64, Action.OBJECT


class Fresh(Boxed):
    """An instance that is being initialised, which nothing else can see yet."""


@dataclass(frozen=True)
class Huge(Boxed):
    """An int that is known, and too large for a word."""

    value: int = 0


@dataclass(frozen=True)
class Mixed(Held):
    """A float that may stand for an int, as a sum of floats that began at 0 does at first."""

    node: Node
    is_int: Node

    def push(self, recipe: Recipe) -> None:
        recipe.add(Action.MIXED, self.node, self.is_int)

    @property
    def parts(self) -> list[Node]:
        return [self.node, self.is_int]

    def with_parts(self, parts: list[Node]) -> Self:
        return type(self)(*parts)


@dataclass(frozen=True, eq=False)
class Formula(Held):
    """An int that has not been worked out, since a mask may yet ask for only its low bits."""

    operation: str
    operands: tuple[Held, ...]
    value: int | None = None
    size: int = 1
    is_wide: bool = False  # It may well be beyond 64 bits.


@dataclass(frozen=True)
class Pending(Held):
    """A variable that native code may not have assigned yet, which is otherwise at home."""

    held: Held
    is_set: Node

    @property
    def parts(self) -> list[Node]:
        return [*self.held.parts, self.is_set]

    def with_parts(self, parts: list[Node]) -> Self:
        return type(self)(self.held.with_parts(parts[:-1]), parts[-1])


class Empty(Held):
    """The receiver of something that is not a method."""

    def push(self, recipe: Recipe) -> None:
        recipe.add(Action.EMPTY)


EMPTY = Empty()


@dataclass(frozen=True, eq=False)
class Group(Held):
    """A tuple that has not had to be made."""

    items: tuple[Held, ...]

    def push(self, recipe: Recipe) -> None:
        for item in self.items:
            recipe.push(item)
        recipe.add(Action.TUPLE, len(self.items))


@dataclass(frozen=True)
class Span(Held):
    """A range that is about to be looped over."""

    start: Node
    stop: Node
    step: Node

    def push(self, recipe: Recipe) -> None:
        recipe.add(Action.RANGE, self.start, self.stop, self.step)


# Where a loop's items come from. Each can give its nth item, so one index serves them all.


@dataclass(frozen=True)
class Progression:
    start: Node
    step: Node
    count: Node

    def push(self, recipe: Recipe, index: Node) -> None:
        recipe.add(Action.COUNTER, self.start, self.step, self.count, index)


@dataclass(frozen=True)
class Sequence:
    """A value that has been checked to be of this kind."""

    kind: Atom
    node: Node

    def push(self, recipe: Recipe, index: Node) -> None:
        recipe.add(Action.OBJECT, self.node)
        recipe.add(Action.WALKER, index)


@dataclass(frozen=True)
class Backwards:
    sequence: Sequence
    count: Node

    def push(self, recipe: Recipe, index: Node) -> None:
        recipe.add(Action.OBJECT, self.sequence.node)
        recipe.add(Action.BACKWARDS, self.count, index)


@dataclass(frozen=True)
class Numbered:
    source: Supply
    start: Node

    def push(self, recipe: Recipe, index: Node) -> None:
        self.source.push(recipe, index)
        recipe.add(Action.ENUMERATE, self.start, index)


@dataclass(frozen=True)
class Zipped:
    sources: tuple[Supply, ...]

    def push(self, recipe: Recipe, index: Node) -> None:
        for source in self.sources:
            source.push(recipe, index)
        recipe.add(Action.ZIP, len(self.sources))


@dataclass(frozen=True)
class Onwards:
    """The rest of a sequence, whose real iterator is kept."""

    sequence: Sequence
    start: Node

    def push(self, recipe: Recipe, index: Node) -> None:
        raise AssertionError("the frame has this iterator already")


Supply = Progression | Sequence | Backwards | Numbered | Zipped | Onwards


class Cursor(NamedTuple):
    iterator: Node
    start: Node  # Its position when native code took over.


@dataclass(frozen=True)
class Walk(Held):
    """A loop's iterator. If the interpreter began the loop, `cursors` are the real ones."""

    supply: Supply
    index: Node
    cursors: tuple[Cursor, ...] = ()

    def push(self, recipe: Recipe) -> None:
        self.supply.push(recipe, self.index)

    @property
    def parts(self) -> list[Node]:
        return [self.index]

    def with_parts(self, parts: list[Node]) -> Self:
        return replace(self, index=parts[0])


@dataclass(frozen=True)
class Generator(Held):
    """A generator expression that the very next instruction will use up."""

    function: Node
    source: Walk
    call: Instruction


Form = type[Held]  # A way of holding, that a variable keeps round a loop or across a call.
FORMS: dict[str, Form] = {
    "int": Int,
    "word": Word,
    "float": Float,
    "single": Single,
    "bool": Bool,
    "mixed": Mixed,
    "boxed": Boxed,
}


def form_of(held: Held) -> Form:
    if isinstance(held, Pending):
        return form_of(held.held)
    if isinstance(held, Formula):
        return Int
    return Boxed if isinstance(held, Boxed | Group) else type(held)


def blank(form: Form) -> Held:
    """Stands for a value that is never looked at."""
    if issubclass(form, Scalar):
        return form(constant(0, form.TYPE))
    return Mixed(constant(0, DOUBLE), FALSE)
