"""Plans compute sets: each vertex's state, and the exchanges that bring its fields to its tile.

A vertex touches only its own tile's memory. A field points straight at its elements when they are
contiguous on that tile, and otherwise at a copy in scratch memory. Outputs are copied in as well
as out, so that what a vertex leaves unwritten does not depend on the mapping.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc.diagnostics import GraphError
from ipupyc.graph.exchange import Moves, Scratch, moves, split_by_step
from ipupyc.graph.layout import ALIGNMENT, Layout, Memory, aligned
from ipupyc.graph.runs import (
    Ints,
    Runs,
    first_overlap,
    ints,
    meetings,
    runs_of,
    starts_of,
    starts_within,
    totals,
)
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet, Vertex, VertexField
from ipupyc.toolchain import Field, VertexType

# Tile memory begins on a cache line, which bounds the alignment that a vertex can be given.
MOST_ALIGNMENT = 64

_WORD = struct.Struct("=q")
_SPAN_BYTES = 2 * _WORD.size


class ComputePhase(NamedTuple):
    """One compute set. `calls` has a row (tile, type index, state address) for each vertex."""

    before: Moves
    calls: Ints
    after: Moves


class _Connection(NamedTuple):
    vertex: int
    field: Field
    tensor: Tensor
    pointer_at: int


class Vertices:
    """The vertices of some compute sets, with their state laid end to end in one image.

    A vertex's state is its C++ object, followed by its state vectors and its tables of rows.
    """

    def __init__(self, compute_sets: Sequence[ComputeSet], tile_count: int) -> None:
        self._vertices = [vertex for each in compute_sets for vertex in each._vertices]
        self._set_count = len(compute_sets)
        self.types = list({vertex._type.name: vertex._type for vertex in self._vertices}.values())
        self.alignment = max([ALIGNMENT] + [each.alignment for each in self.types])
        if self.alignment > MOST_ALIGNMENT:
            name = max(self.types, key=lambda each: each.alignment).name
            raise GraphError(f"vertex '{name}' needs an alignment above {MOST_ALIGNMENT} bytes")

        self.image = bytearray()
        self._connections: list[_Connection] = []
        self._inner_pointers: list[tuple[int, int, int]] = []
        blanks = {each.name: _blank_state(each) for each in self.types}
        self._start = ints([self._add(*each, blanks) for each in enumerate(self._vertices)])
        self._bytes = np.diff(self._start, append=len(self.image))
        self._tile = ints([_tile_of(vertex) for vertex in self._vertices])
        sizes = [len(each._vertices) for each in compute_sets]
        self._set = np.repeat(np.arange(len(sizes)), ints(sizes))
        self.bytes_on_tile = totals(self._tile, self._bytes, tile_count)

    def place(
        self, layout: Layout, memory: Memory, offset_on_tile: Ints, scratch: Scratch, elements: int
    ) -> tuple[list[ComputePhase], Moves]:
        """Fill in the image's pointers. Return the phases, and the moves that load the image."""
        offset = offset_on_tile[self._tile] + starts_within(self._tile, self._bytes)
        state = memory.address(self._tile, offset)
        pointers, before, after = self._route_fields(layout, scratch, elements)

        vertex, pointer_at, target_at = np.array(self._inner_pointers, np.int64).reshape(-1, 3).T
        self._write_words(pointer_at, state[vertex] + target_at - self._start[vertex])
        self._write_words(ints([each.pointer_at for each in self._connections]), pointers)

        index_of = {each.name: index for index, each in enumerate(self.types)}
        kinds = ints([index_of[vertex._type.name] for vertex in self._vertices])
        table = np.column_stack([self._tile, kinds, state])[np.lexsort([self._tile, self._set])]
        calls = split_by_step(table, self._set, self._set_count)
        phases = [ComputePhase(*parts) for parts in zip(before, calls, after, strict=True)]
        return phases, moves(self._start, state, self._bytes)

    def _add(self, index: int, vertex: Vertex, blanks: dict[str, bytes]) -> int:
        start = len(self.image)
        self.image += blanks[vertex._type.name]
        for field in vertex._type.fields:
            at = start + field.offset
            if field.direction == "state":
                self._add_state(index, field, at)
            elif (tensors := vertex._tensors.get(field.name)) is None:
                raise GraphError(f"{VertexField(vertex, field)} is not connected")
            else:
                if field.form == "rows":
                    at = self._append(index, at, bytes(_SPAN_BYTES * len(tensors)), len(tensors))
                for tensor in tensors:
                    self._connections.append(_Connection(index, field, tensor, at))
                    if field.form != "scalar":
                        _WORD.pack_into(self.image, at + _WORD.size, tensor.size)
                    at += _SPAN_BYTES
        self.image += bytes(-len(self.image) % self.alignment)
        return start

    def _add_state(self, index: int, field: Field, at: int) -> None:
        values = self._vertices[index]._values.get(field.name)
        if values is not None and field.form == "scalar":
            self.image[at : at + values.nbytes] = values.tobytes()
        elif values is not None:
            self._append(index, at, values.tobytes(), values.size)

    def _append(self, index: int, span_at: int, data: bytes, count: int) -> int:
        """Add data to the state of the last vertex, and make one of its spans refer to that."""
        self.image += bytes(-len(self.image) % ALIGNMENT)
        start = len(self.image)
        self.image += data
        self._inner_pointers.append((index, span_at, start))
        _WORD.pack_into(self.image, span_at + _WORD.size, count)
        return start

    def _write_words(self, at: Ints, words: Ints) -> None:
        places = at[:, np.newaxis] + np.arange(_WORD.size)
        np.frombuffer(self.image, np.uint8)[places] = words[:, np.newaxis].view(np.uint8)

    def _route_fields(
        self, layout: Layout, scratch: Scratch, elements: int
    ) -> tuple[Ints, list[Moves], list[Moves]]:
        """The address for each connection, and each set's exchanges before and after it runs."""
        count = len(self._connections)
        vertex = ints([each.vertex for each in self._connections])
        writes = np.array([each.field.direction != "input" for each in self._connections], bool)
        tile, compute_set = self._tile[vertex], self._set[vertex]
        runs = runs_of([each.tensor for each in self._connections])
        apart = runs.shifted(compute_set[runs.owner] * elements)
        copied = self._check_races(apart, vertex, writes, layout, elements)

        pieces = layout.locate(runs)
        copied |= np.bincount(pieces.owner, minlength=count) > 1
        copied[pieces.owner[pieces.tile != tile[pieces.owner]]] = True
        size = totals(pieces.owner, pieces.size_bytes, count)
        pointers = np.zeros(count, np.int64)
        pointers[pieces.owner] = pieces.address
        pointers[copied] = scratch.allocate(
            compute_set[copied], tile[copied], aligned(size[copied])
        )

        within = starts_of(pieces.size_bytes) - starts_of(size)[pieces.owner]
        inward = moves(pieces.address, pointers[pieces.owner] + within, pieces.size_bytes)
        outward = inward[:, [1, 0, 2]]
        step, goes_in = compute_set[pieces.owner], copied[pieces.owner]
        goes_out = goes_in & writes[pieces.owner]
        return (
            pointers,
            split_by_step(inward[goes_in], step[goes_in], self._set_count),
            split_by_step(outward[goes_out], step[goes_out], self._set_count),
        )

    def _check_races(
        self, runs: Runs, vertex: Ints, writes: NDArray[np.bool_], layout: Layout, elements: int
    ) -> NDArray[np.bool_]:
        """Refuse races, and mark the inputs that their own vertex writes, which need a copy.

        The runs of each compute set have been shifted to a range of numbers of their own.
        """
        written, read = runs.where(writes[runs.owner]).ascending(), runs.where(~writes[runs.owner])

        def race(one: Runs, index: int, other: int, verb: str, advice: str) -> GraphError:
            start = int(max(one.start[index], written.start[other]))
            length = int(min(one.stop[index], written.stop[other])) - start
            where = layout.name_elements(start % elements, start % elements + length)
            return GraphError(
                f"{self._name(one.owner[index])} {verb} {where}, "
                f"which {self._name(written.owner[other])} writes; {advice}"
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

    def _name(self, connection: int) -> str:
        vertex, field, _, _ = self._connections[connection]
        return str(VertexField(self._vertices[vertex], field))


def _tile_of(vertex: Vertex) -> int:
    if vertex._tile is None:
        raise GraphError(f"no tile is mapped for {vertex}; use set_tile_mapping")
    return vertex._tile


def _blank_state(vertex_type: VertexType) -> bytes:
    """A vertex's bytes before any field is given: zero, but for initialisers in the class."""
    state = bytearray(vertex_type.size)
    for field in vertex_type.fields:
        if field.default is not None:
            value = np.array(field.default).astype(field.dtype).tobytes()
            state[field.offset : field.offset + len(value)] = value
    return bytes(state)
