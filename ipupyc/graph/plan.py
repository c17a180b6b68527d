"""Turns a graph and its programs into addresses and tables, or says why they cannot run.

Each tile's memory is laid out as

    | variables | vertex state | scratch | the interpreter's arena ... |
    0                                    reserved_bytes[tile]          tile memory
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc import program
from ipupyc.diagnostics import GraphError, TileMemoryError
from ipupyc.graph.compute import ComputePhase, Vertices
from ipupyc.graph.exchange import Moves, Scratch, moves, plan_copies, split_by_step
from ipupyc.graph.graph import Graph
from ipupyc.graph.layout import Layout, Memory, aligned
from ipupyc.graph.runs import runs_of, starts_within
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet
from ipupyc.targets import format_size

MOST_NESTING = 10_000
_USERS_LISTED = 5


class Transfer(NamedTuple):
    """Moves between a tensor and a C-ordered host array, whose side counts from its first byte."""

    tensor: Tensor
    moves: Moves


class Plan:
    """`steps` lists every program once, after the programs that it contains."""

    def __init__(self, graph: Graph, programs: Sequence[program.Program], memory: Memory) -> None:
        self.codelets = list(graph._codelets)
        self.steps = _in_order(programs)
        executed = (step.compute_set for step in self.steps if isinstance(step, program.Execute))
        compute_sets = list(dict.fromkeys(executed))
        copies = [step for step in self.steps if isinstance(step, program.Copy)]
        _check_ownership(graph, compute_sets, copies)

        self._layout = layout = Layout(graph, memory)
        vertices = Vertices(compute_sets, graph.target.num_tiles)
        state_offset = aligned(layout.bytes_on_tile, vertices.alignment)
        scratch = Scratch(memory, state_offset + vertices.bytes_on_tile)
        elements = graph._element_count
        phases, state_moves = vertices.place(layout, memory, state_offset, scratch, elements)

        self.vertex_types = vertices.types
        self.vertex_names = [each.name for each in vertices.types]
        self.phases: dict[ComputeSet, ComputePhase] = dict(zip(compute_sets, phases, strict=True))
        self.copies = dict(zip(copies, plan_copies(copies, layout, scratch, elements), strict=True))
        self.reserved_bytes = aligned(state_offset + vertices.bytes_on_tile + scratch.bytes_on_tile)
        self._check_fit(graph.target.tile_memory, vertices, scratch)

        self.writes = self._transfers(graph._host_writes, to_host=False)
        self.reads = self._transfers(graph._host_reads, to_host=True)
        tables = self._moves_from_host([tensor for tensor, _ in graph._initial_values])
        self.initial_values: list[tuple[NDArray[Any], Moves]] = [
            (np.frombuffer(vertices.image, np.uint8), state_moves),
            *zip((values for _, values in graph._initial_values), tables, strict=True),
        ]

    def _transfers(self, handles: Mapping[str, Tensor], to_host: bool) -> dict[str, Transfer]:
        tables = self._moves_from_host(list(handles.values()))
        return {
            handle: Transfer(
                tensor, np.ascontiguousarray(table[:, [1, 0, 2]]) if to_host else table
            )
            for (handle, tensor), table in zip(handles.items(), tables, strict=True)
        }

    def _moves_from_host(self, tensors: Sequence[Tensor]) -> list[Moves]:
        pieces = self._layout.locate(runs_of(tensors))
        offset = starts_within(pieces.owner, pieces.size_bytes)
        table = moves(offset, pieces.address, pieces.size_bytes)
        return split_by_step(table, pieces.owner, len(tensors))

    def _check_fit(self, tile_memory: int, vertices: Vertices, scratch: Scratch) -> None:
        worst = int(np.argmax(self.reserved_bytes))
        needed = int(self.reserved_bytes[worst])
        if needed <= tile_memory:
            return
        users = [(f"'{name}'", size) for name, size in self._layout.variables_on(worst)]
        users.append(("vertex state", int(vertices.bytes_on_tile[worst])))
        users.append(("copies of remote or scattered elements", int(scratch.bytes_on_tile[worst])))
        users = sorted((user for user in users if user[1]), key=lambda user: -user[1])
        others = int(np.count_nonzero(self.reserved_bytes > tile_memory)) - 1
        heading = f"tile {worst} needs {needed:,} bytes, but has {tile_memory:,}"
        heading += f", and {others:,} more tiles are full too" if others else ""
        lines = [f"{format_size(size):>12}  {name}" for name, size in users[:_USERS_LISTED]]
        raise TileMemoryError("\n".join([heading + ":", *lines]))


def parts_of(step: program.Program) -> tuple[program.Program, ...]:
    """The programs directly inside a program."""
    if isinstance(step, program.Sequence):
        return step.steps
    if isinstance(step, program.Repeat):
        return (step.body,)
    if isinstance(step, program.Execute | program.Copy):
        return ()
    hint = "; wrap it in program.Execute" if isinstance(step, ComputeSet) else ""
    raise GraphError(f"an engine runs programs, not {step!r}{hint}")


def _in_order(programs: Sequence[program.Program]) -> list[program.Program]:
    """Walk without recursion, since a sequence built step by step nests deeply."""
    depths: dict[program.Program, int] = {}
    pending = [(step, False) for step in reversed(programs)]
    while pending:
        step, parts_done = pending.pop()
        parts = parts_of(step)
        if parts_done:
            depths[step] = 1 + max((depths[part] for part in parts), default=0)
            if depths[step] > MOST_NESTING:
                raise GraphError(f"programs may nest at most {MOST_NESTING:,} deep")
        elif step not in depths:
            pending.append((step, True))
            pending.extend((part, False) for part in reversed(parts))
    return list(depths)


def _check_ownership(
    graph: Graph, compute_sets: Sequence[ComputeSet], copies: Sequence[program.Copy]
) -> None:
    for compute_set in compute_sets:
        if compute_set._graph is not graph:
            raise GraphError(f"compute set '{compute_set.name}' belongs to another graph")
    for copy in copies:
        graph._own(copy.source)
        graph._own(copy.target)
