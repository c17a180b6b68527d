"""Subscripts of `arrays.Array`. `a[i][j]` is done as `a[i, j]`, so the row is never made."""

from __future__ import annotations

from typing import NamedTuple

from ..guessing.atoms import Atom, number_kind, sole
from ..guessing.library import grid_kind
from ..ssa import I64, Node, constant
from .builder import Unsupported
from .containers import Operand
from .conversions import describe, mobility_for
from .held import Boxed, Held, Sequence
from .tables import Tables


class Part(NamedTuple):
    """What `depth` indexes have chosen: the operands of the primitive that would make it."""

    grid: Node  # An `as_grid`.
    number: Node
    depth: int

    @property
    def rank(self) -> int:
        return int(self.grid.operands[2].constant) - self.depth


class Grids(Tables):
    def grid(self, operand: Operand) -> Node:
        if (kind := grid_kind(operand.guess)) is None:
            raise Unsupported("has Arrays of several types or ranks, or of one that is not known")
        value, mobility = self.value(operand), mobility_for(operand.guess)
        return self.primitive("as_grid", value, ord(kind.detail), kind.extra, mobility=mobility)

    def on_get_item(self, container: Operand, key: Operand) -> Held:
        if (part := self._chosen(container, key)) is None:
            return super().on_get_item(container, key)
        if part.rank == 0:
            return self.item(self._flat(part), part.number)
        made = self.primitive("grid_part", *part)
        made.is_optional = True
        return Boxed(made)

    def on_set_item(self, container: Operand, key: Operand, value: Operand) -> None:
        if (part := self._chosen(container, key)) is None:
            return super().on_set_item(container, key, value)
        if part.rank:
            raise Unsupported("assigns to a row of an Array")
        self.store_item(self._flat(part), part.number, value)

    def _flat(self, part: Part) -> Sequence:
        kind = Atom("array", chr(part.grid.operands[1].constant))
        return Sequence(kind, self.primitive("grid_flat", part.grid))

    def _chosen(self, container: Operand, key: Operand) -> Part | None:
        """None unless the container is a grid, or is known to be part of one."""
        if container.kind not in ("grid", "array"):
            return None
        if (node := self.value(container)).name == "grid_part":
            part = Part(node.operands[0], node.operands[1], node.operands[2].constant)
        elif container.kind == "grid":
            part = Part(self.grid(container), constant(0), 0)
        else:
            return None
        # A row is an array.array, which takes no tuple.
        for index in self._indexes(key) if part.rank > 1 else [key]:
            if part.rank == 0 or number_kind(index.guess) is None:
                raise Unsupported(f"indexes {describe(container.guess)} by {describe(key.guess)}")
            part = self._narrowed(part, self.index(index))
        return part

    def _indexes(self, key: Operand) -> list[Operand]:
        atom = sole(key.guess)
        if atom is None or atom.kind != "tuple" or not atom.extra:
            return [key]
        guesses = [self.program.world["item", atom.detail, axis] for axis in range(atom.extra)]
        items = self.unpack(key, atom.extra)
        return [*map(Operand.of, guesses, items)]

    def _narrowed(self, part: Part, index: Node) -> Part:
        length = self.primitive("grid_length", part.grid, part.depth)
        number = self.primitive("position", index, length)
        if part.depth:
            start = self.compute("mul nsw", I64, part.number, length)
            number = self.compute("add nsw", I64, start, number)
        return Part(part.grid, number, part.depth + 1)
