"""Lowers a graph and its programs to tables of tiles and offsets, or says why they cannot run.

A plan holds no address, and needs no tile array.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ipupyc import program
from ipupyc.diagnostics import GraphError
from ipupyc.graph import exchange, sharing
from ipupyc.graph.arranging import Arrangement, choose_arrangement
from ipupyc.graph.compute import Connections, Routes
from ipupyc.graph.exchange import SOURCE_TILE, TARGET_TILE, Flow, Moves, tables_by_step
from ipupyc.graph.graph import Graph
from ipupyc.graph.layout import Layout
from ipupyc.graph.liveness import find_lifetimes
from ipupyc.graph.memory import HOST, Blocks
from ipupyc.graph.numbering import runs_of, unordered_runs_of
from ipupyc.graph.outline import (
    Outline,
    StepSource,
    off_chip_side,
    step_name,
    tensors_read,
    tensors_written,
)
from ipupyc.graph.runs import Flags, Ints, Runs, bounds_of, distinct, ints, joined
from ipupyc.graph.state import VertexStates
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.usage import Usage
from ipupyc.graph.vertex import ComputeSet
from ipupyc.toolchain.linking import linked

_TensorsByStep = Sequence[Sequence[Tensor]]


class LoweredStep(NamedTuple):
    """An exchange, a compute phase and another exchange, of which any may be empty.

    `calls` has a row (tile, index of type, offset of state) for each vertex, in order of tile. In a
    step that involves the host, `before` goes to the host and `after` comes from it.
    """

    name: str
    before: Moves
    calls: Ints
    after: Moves

    def tiles(self) -> Ints:
        ends = np.concatenate([self.before, self.after])[:, [SOURCE_TILE, TARGET_TILE]]
        tiles = distinct(np.append(ends, self.calls[:, 0]))
        return tiles[np.flatnonzero(tiles != HOST)]


class Transfer(NamedTuple):
    """Moves between a tensor and a C-ordered host array, which holds its arrangement."""

    tensor: Tensor
    arrangement: Arrangement
    moves: Moves


class StateImage(NamedTuple):
    """Vertex state. `pointers` has a row (place in the image, tile, offset) for each to fill in."""

    data: bytearray
    pointers: Ints
    moves: Moves


class Plan:
    """`steps` matches `outline.steps`."""

    def __init__(
        self, graph: Graph, programs: Sequence[program.Program], share_memory: bool = True
    ) -> None:
        self.target = graph.target
        self.codelets = linked(graph._codelets)
        self.is_checked = any(each.is_checked for each in self.codelets)
        self.outline = Outline(programs)
        sources = self.outline.steps
        _check_ownership(graph, sources)
        names = [step_name(source) for source in sources]

        states = VertexStates(
            {step: each for step, each in enumerate(sources) if isinstance(each, ComputeSet)}
        )
        self.vertex_types = states.types
        self.vertex_names = [each.name for each in states.types]
        self._blocks = blocks = Blocks(graph.target.num_tiles, states.alignment)
        self.layout = layout = Layout(graph, blocks)
        connections = Connections(states, layout)

        sides = [tensors_read(each) for each in sources], [*map(tensors_written, sources)]
        read, written = (_by_step(each, unordered_runs_of) for each in sides)
        layout.refuse_constants(written, names.__getitem__)
        layout.refuse_repeats(written, names.__getitem__)
        reads = joined([read, connections.read_by_step])
        writes = joined([written, connections.written_by_step])
        is_pinned = _seen_by_host(graph, layout) | (not share_memory)
        is_permanent, busy = find_lifetimes(self.outline, reads, writes, layout.firsts, is_pinned)

        state_holder, first_copies = len(layout.variables), len(layout.variables) + 1
        homes = blocks.request(
            np.full_like(states.tile, state_holder), states.tile, states.size_bytes
        )
        routes = connections.route(blocks, first_copies, is_permanent)
        overlaps = exchange.overwrite_their_reads(layout, read, written, len(sources))
        before, after = self._route_copies(*sides, overlaps, first_copies)

        every = np.arange(len(sources))
        is_permanent = np.concatenate([is_permanent, [True], np.zeros(len(sources), bool)])
        busy = joined([busy, Runs(first_copies + every, every, every + 1)])
        blocks.place(is_permanent, busy)
        self.usage = Usage(layout.variables, names, blocks, is_permanent, busy)
        self.usage.check_fit(graph.target.tile_memory)
        self.reserved_bytes = blocks.reserved_bytes

        _, state_offset = blocks.resolve(*homes)
        self.state = self._state_image(states, state_offset, routes)
        phases = (
            tables_by_step([routes.before, *before], blocks, len(sources)),
            _calls_by_step(states, state_offset, len(sources)),
            tables_by_step([routes.after, *after], blocks, len(sources)),
        )
        self.steps = [LoweredStep(*each) for each in zip(names, *phases, strict=True)]
        sharing.check_branches(self, reads, writes)
        sharing.check_remote_buffers(self)

        self.writes = self._transfers(graph._host_writes, is_write=True)
        self.reads = self._transfers(graph._host_reads, is_write=False)
        filled = [tensor for tensor, _ in graph._initial_values]
        fills = zip(graph._initial_values, self._host_moves(filled, is_write=True), strict=True)
        self.initial_values = [
            (each.arrangement(values), each.moves) for (_, values), each in fills
        ]

    def _route_copies(
        self, read: _TensorsByStep, written: _TensorsByStep, overlaps: Flags, first_holder: int
    ) -> tuple[list[Flow], list[Flow]]:
        """The two exchanges of each step that is not a compute set."""
        sources, layout = self.outline.steps, self.layout
        is_copy = np.array([isinstance(each, program.Copy) for each in sources], bool)
        is_inner = is_copy & np.array([off_chip_side(each) is None for each in sources], bool)

        def runs(tensors: _TensorsByStep, chosen: Flags) -> Runs:
            pairs = zip(tensors, chosen, strict=True)
            return _by_step([each if is_chosen else [] for each, is_chosen in pairs], runs_of)

        inner = runs(read, is_inner), runs(written, is_inner), overlaps
        gathers, scatters = exchange.between_tensors(layout, *inner, self._blocks, first_holder)
        leaving = exchange.to_host(layout, runs(read, ~is_inner))
        arriving = exchange.to_host(layout, runs(written, is_copy & ~is_inner))
        return [gathers, leaving], [scatters, arriving.reversed()]

    def _state_image(self, states: VertexStates, offset: Ints, routes: Routes) -> StateImage:
        vertex, pointer_at, within = states.inner_pointers()
        inner = np.column_stack([pointer_at, states.tile[vertex], offset[vertex] + within])
        fields = [states.pointer_at, *self._blocks.resolve(routes.block, routes.offset)]
        pointers = np.concatenate([inner, np.column_stack(fields)])
        moves = [np.full_like(offset, HOST), states.start, states.tile, offset, states.size_bytes]
        return StateImage(states.image, pointers, np.column_stack(moves))

    def _transfers(self, handles: Mapping[str, Tensor], is_write: bool) -> dict[str, Transfer]:
        tensors = list(handles.values())
        if is_write:
            names, runs = [f"host write '{each}'" for each in handles], unordered_runs_of(tensors)
            self.layout.refuse_constants(runs, names.__getitem__)
            self.layout.refuse_repeats(runs, names.__getitem__)
        return dict(zip(handles, self._host_moves(tensors, is_write), strict=True))

    def _host_moves(self, tensors: Sequence[Tensor], is_write: bool) -> list[Transfer]:
        arrangements = [choose_arrangement(self.layout, tensor) for tensor in tensors]
        views = [arrange(tensor) for arrange, tensor in zip(arrangements, tensors, strict=True)]
        flow = exchange.to_host(self.layout, runs_of(views))
        tables = tables_by_step([flow.reversed() if is_write else flow], self._blocks, len(views))
        return list(map(Transfer, tensors, arrangements, tables))


def _by_step(tensors: _TensorsByStep, number: Callable[[list[Tensor]], Runs]) -> Runs:
    steps = ints([step for step, some in enumerate(tensors) for _ in some])
    return number([tensor for some in tensors for tensor in some]).handed_to(steps)


def _seen_by_host(graph: Graph, layout: Layout) -> Flags:
    tensors = [tensor for tensor, _ in graph._initial_values]
    tensors += [*graph._host_writes.values(), *graph._host_reads.values()]
    is_seen = np.zeros(len(layout.variables), bool)
    is_seen[layout.variable_of(unordered_runs_of(tensors).start)] = True
    return is_seen


def _calls_by_step(states: VertexStates, state_offset: Ints, step_count: int) -> list[Ints]:
    table = np.column_stack([states.tile, states.kind, state_offset])
    table = table[np.lexsort([states.tile, states.step])]
    return [table[start:stop] for start, stop in pairwise(bounds_of(states.step, step_count))]


def _check_ownership(graph: Graph, sources: Sequence[StepSource]) -> None:
    for source in sources:
        thing = source if isinstance(source, ComputeSet) else off_chip_side(source)
        if thing is not None and thing._graph is not graph:
            raise GraphError(f"{thing!r} belongs to another graph")
        for tensor in tensors_read(source) + tensors_written(source):
            graph._own(tensor)
