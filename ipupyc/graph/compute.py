"""Checks compute sets for races, and plans the exchanges that bring fields to their tiles.

A vertex touches only its own tile's memory. A field points straight at its elements when they are
contiguous and aligned on that tile, and otherwise at a hidden copy there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.exchange import Flow, flow
from ipupyc.graph.layout import Layout
from ipupyc.graph.memory import HOST, Blocks, aligned
from ipupyc.graph.numbering import runs_of
from ipupyc.graph.runs import Flags, Ints, Runs, first_overlap, ints, meetings, starts_of, totals
from ipupyc.graph.state import VertexStates


class Routes(NamedTuple):
    """Where each connection points, and the exchanges before and after the compute sets."""

    block: Ints
    offset: Ints
    before: Flow
    after: Flow


class Connections:
    """What the fields of vertices read and write."""

    def __init__(self, states: VertexStates, layout: Layout) -> None:
        self._states, self._layout = states, layout
        self._step, self._tile = states.step[states.vertex], states.tile[states.vertex]
        self._reads = np.array([field.direction != "output" for field in states.fields], bool)
        self._writes = np.array([field.direction != "input" for field in states.fields], bool)
        self._runs = runs = runs_of(states.tensors)
        written = runs.where(self._writes[runs.owner])
        layout.refuse_constants(written, states.name_connection)
        self._is_overwritten = self._check_races()
        self.read_by_step = runs.where(self._reads[runs.owner]).handed_to(self._step)
        self.written_by_step = written.handed_to(self._step)

    def route(self, blocks: Blocks, first_holder: int, is_permanent: Flags) -> Routes:
        """A permanent variable is also copied in for an Output, so that it keeps its values."""
        count, twin = len(self._step), self._find_twins()
        runs = self._runs.where(twin[self._runs.owner] == self._runs.owner)
        pieces = self._layout.locate(runs)
        owner = pieces.owner
        alignment = ints([field.alignment for field in self._states.fields])
        is_astray = blocks.tile[pieces.block] != self._tile[owner]
        is_copied = np.bincount(owner, minlength=count) > 1
        is_copied[owner[is_astray | (pieces.offset % alignment[owner] > 0)]] = True
        is_copied[owner[self._is_overwritten[owner]]] = True

        block, offset = np.full(count, HOST), np.zeros(count, np.int64)
        block[owner], offset[owner] = pieces.block, pieces.offset
        size = totals(owner, pieces.size_bytes, count)
        block[is_copied], offset[is_copied] = blocks.request(
            first_holder + self._step[is_copied],
            self._tile[is_copied],
            aligned(size[is_copied], blocks.alignment),
        )

        within = (starts_of(pieces.size_bytes) - starts_of(size)[owner])[is_copied[owner]]
        pieces = pieces.where(is_copied[owner])
        owner = pieces.owner
        inward = flow(self._step[owner], pieces, block[owner], offset[owner] + within)
        before = inward.where(self._reads[owner] | is_permanent[blocks.holder[pieces.block]])
        after = inward.where(self._writes[owner]).reversed()
        return Routes(block[twin], offset[twin], before, after)

    def _find_twins(self) -> Ints:
        """Inputs that are the same view, on one tile in one step, share the copy of the first."""
        twins, step = np.arange(len(self._step)), -1
        inputs = np.flatnonzero(~self._writes)
        tensors, fields, found = self._states.tensors, self._states.fields, []
        firsts: dict[object, int] = {}
        places = inputs.tolist(), self._step[inputs].tolist(), self._tile[inputs].tolist()
        for connection, its_step, tile in zip(*places, strict=True):
            if its_step != step:
                firsts, step = {}, its_step
            view, alignment = tensors[connection], fields[connection].alignment
            key = tile, id(view._source), view._first, view._shape, view._strides, alignment
            found.append(firsts.setdefault(key, connection))
        twins[inputs] = found
        return twins

    def _check_races(self) -> Flags:
        """Refuse races, and mark the inputs that their own vertex writes, which need a copy."""
        layout, vertex, name = self._layout, self._states.vertex, self._states.name_connection
        runs = layout.apart(self._runs, self._step[self._runs.owner])
        writes = self._writes[runs.owner]
        written, read = runs.where(writes).ascending(), runs.where(~writes)

        def race(one: Runs, index: int, other: int, verb: str, advice: str) -> GraphError:
            start = max(one.start[index], written.start[other])
            length = min(one.stop[index], written.stop[other]) - start
            start %= layout.element_count
            return GraphError(
                f"{name(one.owner[index])} {verb} {layout.name_elements(start, start + length)}, "
                f"which {name(written.owner[other])} writes; {advice}"
            )

        if (clash := first_overlap(written)) is not None:
            raise race(written, clash, clash - 1, "also writes", "an element has one writer")
        first, last = meetings(read, written)
        met = np.flatnonzero(first < last)
        writer = vertex[written.owner]
        stretch = np.cumsum(np.diff(writer, prepend=-1) != 0)
        foreign = writer[first[met]] != vertex[read.owner[met]]
        foreign |= stretch[first[met]] != stretch[last[met] - 1]
        for index in met[foreign][:1]:
            others = writer[first[index] : last[index]] != vertex[read.owner[index]]
            other = first[index] + np.argmax(others)
            raise race(read, index, other, "reads", "read it in a later compute set")
        return totals(read.owner, last - first, len(vertex)) > 0
