"""Where each element of each variable lies in its tile's memory.

A tile's share of a variable is stored in one block, in the variable's own order. So a column that
is mapped to one tile is contiguous there, although it is not in the variable.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.graph import Graph
from ipupyc.graph.mapping import UNMAPPED
from ipupyc.graph.memory import Blocks
from ipupyc.graph.runs import Flags, Ints, Runs, first_overlap, heads_of, ints, starts_of


class Pieces(NamedTuple):
    """Stretches of blocks. Each owner's come together, in the order of its elements."""

    owner: Ints
    block: Ints
    offset: Ints
    size_bytes: Ints

    def where(self, chosen: Ints | Flags) -> Pieces:
        return Pieces(*(column[chosen] for column in self))


class Layout:
    """The graph's elements as segments: runs of one variable that lie on one tile."""

    def __init__(self, graph: Graph, blocks: Blocks) -> None:
        self.variables = [variable for variable in graph._variables if variable.size]
        self.firsts = ints([variable.first for variable in self.variables])
        self.element_count = graph._element_count
        segments = graph._mapping.segments(np.append(self.firsts, self.element_count))
        for _, start, stop in np.column_stack(segments.where(segments.owner == UNMAPPED))[:1]:
            raise GraphError(
                f"no tile is mapped for {self.name_elements(start, stop)}; "
                "use set_tile_mapping or map_linearly"
            )
        self._start, variable = segments.start, self.variable_of(segments.start)
        self._item_bytes = ints([each.dtype.itemsize for each in self.variables])[variable]
        size_bytes = segments.length * self._item_bytes
        self._block, offset = blocks.request(variable, segments.owner, size_bytes)
        self._origin = offset - segments.start * self._item_bytes  # Where element 0 would lie.
        self.is_constant = np.array([each.is_constant for each in self.variables], bool)

    def variable_of(self, numbers: Ints) -> Ints:
        return np.searchsorted(self.firsts, numbers, side="right") - 1

    def locate(self, runs: Runs) -> Pieces:
        """The memory that holds the runs, in as few pieces as possible."""
        cut, segment = runs.cut(self._start)
        item_bytes, block = self._item_bytes[segment], self._block[segment]
        offset, size = self._origin[segment] + cut.start * item_bytes, cut.length * item_bytes
        touches = (offset[1:] == (offset + size)[:-1]) & (block[1:] == block[:-1])
        if not touches.any():
            return Pieces(cut.owner, block, offset, size)
        heads = heads_of(touches & (cut.owner[1:] == cut.owner[:-1]), len(size))
        size = np.diff(starts_of(size)[heads], append=size.sum())
        return Pieces(cut.owner[heads], block[heads], offset[heads], size)

    def name_elements(self, start: int, stop: int) -> str:
        """Of elements in several variables, only the first variable's are named."""
        variable = self.variables[int(self.variable_of(ints([start]))[0])]
        return variable.name_elements(start, min(stop, variable.first + variable.size))

    def apart(self, runs: Runs, group: Ints) -> Runs:
        """Give each group a range of numbers of its own, so that one search can serve them all."""
        return runs.shifted(group * self.element_count)

    def refuse_constants(self, written: Runs, name_of: Callable[[int], str]) -> None:
        offenders = written.where(self.is_constant[self.variable_of(written.start)])
        for owner, start, stop in np.column_stack(offenders)[:1]:
            where = self.name_elements(start, stop)
            raise GraphError(f"{name_of(owner)} writes {where}, which is constant")

    def refuse_repeats(self, written: Runs, name_of: Callable[[int], str]) -> None:
        ascending = self.apart(written, written.owner).ascending()
        if (clash := first_overlap(ascending)) is not None:
            number = ascending.start[clash] % self.element_count
            where = self.name_elements(number, number + 1)
            raise GraphError(f"{name_of(ascending.owner[clash])} writes {where} twice")
