"""Loops over ranges and sequences, which need no iterator but only an index."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from ..guessing.atoms import Atom, Guess, kinds
from ..guessing.library import sequence_kind, walk_plan
from ..instructions import Instruction
from ..ssa import I64, Mobility, Node, constant
from .builder import Unsupported
from .containers import LARGEST_GROUP, Operand
from .conversions import describe
from .held import (
    Backwards,
    Boxed,
    Cursor,
    Group,
    Held,
    Int,
    Numbered,
    Onwards,
    Progression,
    Sequence,
    Span,
    Supply,
    Walk,
    Zipped,
)
from .operators import Operators

_SMALL = 2**47  # A range within this has a length that is a small int too.
_ZERO, _ONE = constant(0), constant(1)


class Iteration(Operators):
    def feeds_loop(self, instruction: Instruction) -> bool:
        """Whether nothing but a loop will see what this call gives."""
        consumer = self.activation.routine.consumer(instruction)
        if consumer is None or consumer.operation != "call":
            return consumer is not None and self.is_for_loop(consumer)
        (guess,) = self.activation.context.outputs[consumer]
        return kinds(guess) == {"walk"} and self.feeds_loop(consumer)

    def is_for_loop(self, instruction: Instruction) -> bool:
        """A generator expression is given its iterator as an argument."""
        if instruction.operation != "get_iterator":
            return False
        consumer = self.activation.routine.consumer(instruction)
        return consumer is None or consumer.operation != "call" or self.reduces(consumer)

    def reduces(self, call: Instruction) -> bool:
        raise NotImplementedError

    def begin_walk(self, name: str, arguments: list[Operand]) -> Held:
        """Call `range`, `enumerate`, `zip` or `reversed`."""
        (guess,) = self.activation.context.outputs[self.instruction]
        if not self.feeds_loop(self.instruction) or not kinds(guess) <= {"walk", "range"}:
            raise Unsupported(f"calls {name}()")
        if name == "range" and 1 <= len(arguments) <= 3:
            bounds = [self._small(self.index(each)) for each in arguments]
            start, stop = bounds[:2] if len(bounds) > 1 else (_ZERO, bounds[0])
            span = Span(start, stop, bounds[2] if len(bounds) == 3 else _ONE)
            self._progression(span)  # A step of 0 is an error here.
            return span
        if name == "zip" and 1 <= len(arguments) <= LARGEST_GROUP:
            return Walk(Zipped(tuple(map(self._supply, arguments))), _ZERO)
        if name == "enumerate" and 1 <= len(arguments) <= 2:
            start = self._small(self.index(arguments[1])) if arguments[1:] else _ZERO
            return Walk(Numbered(self._supply(arguments[0]), start), _ZERO)
        if name == "reversed" and len(arguments) == 1 and arguments[0].kind != "walk":
            return Walk(self._reversed(self._supply(arguments[0])), _ZERO)
        raise Unsupported(f"calls {name}()")

    def _small(self, number: Node) -> Node:
        if number.constant is not None and abs(number.constant) <= _SMALL:
            return number
        return self.primitive("within", number, -_SMALL, _SMALL)

    def _supply(self, operand: Operand) -> Supply:
        if operand.kind == "walk" and isinstance(operand.held, Walk):
            return operand.held.supply
        if operand.kind != "range":
            return self.sequence(operand)
        if isinstance(operand.held, Span):
            return self._progression(operand.held)
        whole = self.checked(operand)
        parts = [Boxed(self.primitive("range_part", whole, index)) for index in range(3)]
        return self._progression(
            Span(*(self._small(*self.convert(each, Int).parts) for each in parts))
        )

    def _progression(self, span: Span) -> Progression:
        count = self.primitive("range_count", span.start, span.stop, span.step)
        return Progression(span.start, span.step, count)

    def _reversed(self, supply: Supply) -> Supply:
        if isinstance(supply, Sequence):
            return Backwards(supply, self.length(supply))
        if not isinstance(supply, Progression):
            raise Unsupported("reverses an iterator")
        last = self._nth(supply, self.compute("sub nsw", I64, supply.count, 1))
        return Progression(last, self.compute("sub nsw", I64, 0, supply.step), supply.count)

    def on_get_iterator(self, source: Operand) -> Held:
        if not self.is_for_loop(self.instruction):
            raise Unsupported("makes a generator")
        if source.kind not in ("walk", "range") and sequence_kind(source.guess) is None:
            raise Unsupported(f"loops over {describe(source.guess)}")
        return Walk(self._supply(source), _ZERO)

    def open_iterator(self, iterator: Node, guess: Guess) -> Walk | None:
        """Take over a loop that the interpreter began."""
        plan = walk_plan(frozenset(atom.detail for atom in guess if atom.kind == "iterator"))
        if plan is None or kinds(guess) != {"iterator"}:
            return None
        cursors: list[Cursor] = []
        supply = self._open(iterator, plan, cursors)
        for first, second in combinations(cursors, 2):
            self.require(self.test("ne", first.iterator, second.iterator))
        return Walk(supply, _ZERO, tuple(cursors))

    def _open(self, iterator: Node, plan: Atom, cursors: list[Cursor]) -> Supply:
        if plan.kind == "zip":
            zipped = Sequence(
                Atom("tuple"), self.primitive("zip_sources", iterator, len(plan.detail))
            )
            inner = [self.box(self.item(zipped, constant(n))) for n in range(len(plan.detail))]
            return Zipped(tuple(map(partial(self._open, cursors=cursors), inner, plan.detail)))
        kind = plan.kind if plan.kind in ("range", "enumerate", "reversed") else "sequence"
        source = self.primitive(f"{kind}_source", iterator)
        position = self.primitive("iterator_position", source if kind == "range" else iterator)
        cursors.append(Cursor(iterator, position))
        if kind == "enumerate":
            return Numbered(self._open(source, plan.detail, cursors), position)
        if kind == "sequence":
            return Onwards(self.as_sequence(source, plan, Mobility.SAFE), position)
        remaining = self.compute("sub nsw", I64, 0, position)
        if kind == "reversed":
            return Backwards(self.as_sequence(source, plan.detail, Mobility.SAFE), remaining)
        upcoming, step = (self.primitive("counter_part", source, index) for index in range(2))
        if plan.detail is not None:
            self.require(self.test("eq", step, plan.detail))
        return Progression(
            upcoming, step if plan.detail is None else constant(plan.detail), remaining
        )

    def positions(self, walk: Walk) -> list[tuple[Node, Node]]:
        """Each real iterator, and where it should now stand."""
        return [
            (each, self.compute("add nsw", I64, start, walk.index)) for each, start in walk.cursors
        ]

    def has_next(self, walk: Walk) -> Node:
        return self.test("slt", walk.index, self._limit(walk.supply))

    def _limit(self, supply: Supply) -> Node:
        if isinstance(supply, Progression | Backwards):
            return supply.count
        if isinstance(supply, Sequence):
            return self.length(supply)
        if isinstance(supply, Onwards):
            return self.compute("sub nsw", I64, self.length(supply.sequence), supply.start)
        if isinstance(supply, Numbered):
            return self._limit(supply.source)
        least, *others = map(self._limit, supply.sources)
        for other in others:
            least = self.compute("smin", I64, least, other)
        return least

    def advance(self, walk: Walk) -> tuple[Held, Walk]:
        """The next item of a walk that has one, and the walk after it."""
        item = self._item(walk.supply, walk.index)
        return item, walk.with_parts([self.compute("add nsw", I64, walk.index, 1)])

    def _item(self, supply: Supply, index: Node) -> Held:
        if isinstance(supply, Progression):
            return Int(self._nth(supply, index))
        if isinstance(supply, Sequence):
            return self.item(supply, index, Mobility.PINNED)
        if isinstance(supply, Onwards):
            return self._item(supply.sequence, self.compute("add nsw", I64, supply.start, index))
        if isinstance(supply, Backwards):  # The sequence may have shrunk.
            at = self.compute("sub nsw", I64, self.compute("sub nsw", I64, supply.count, 1), index)
            return self.item(supply.sequence, self.position(supply.sequence, at), Mobility.PINNED)
        if isinstance(supply, Numbered):
            count = Int(self.compute("add nsw", I64, supply.start, index))
            return Group((count, self._item(supply.source, index)))
        return Group(tuple(self._item(source, index) for source in supply.sources))

    def _nth(self, progression: Progression, index: Node) -> Node:
        if progression.step.constant != 1:
            index = self.compute("mul nsw", I64, index, progression.step)
        if progression.start.constant == 0:
            return index
        return self.compute("add nsw", I64, progression.start, index)
