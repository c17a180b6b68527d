"""The state of vertices, laid end to end in one image that is loaded when an engine starts.

A vertex's state is its C++ object, followed by its state vectors and its tables of rows.
`runtime/include/ipupyc/abi.h` gives the form of each kind of field.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.memory import LEAST_ALIGNMENT, MOST_ALIGNMENT
from ipupyc.graph.runs import Ints, ints
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet, Vertex, VertexField, connected_tensors, dtype_of
from ipupyc.toolchain import Field, VertexType

_WORD = struct.Struct("=q")
_SPAN_BYTES = 2 * _WORD.size


class VertexStates:
    """The vertices of some compute sets, which are given by step.

    A *connection* is one tensor of one field. Its pointer is left for the plan to fill in.
    """

    def __init__(self, compute_sets: Mapping[int, ComputeSet]) -> None:
        self._vertices = [vertex for each in compute_sets.values() for vertex in each._vertices]
        self.types = list({vertex._type.name: vertex._type for vertex in self._vertices}.values())
        self.alignment = max(map(_alignment_of, self.types), default=LEAST_ALIGNMENT)
        self.image = bytearray()
        self.tensors: list[Tensor] = []
        self.fields: list[Field] = []
        self._pointers: list[int] = []
        self._inner_pointers: list[tuple[int, int, int]] = []

        blanks = {each.name: _blank_state(each) for each in self.types}
        starts, first_connections = [], []
        for index, vertex in enumerate(self._vertices):
            starts.append(len(self.image))
            first_connections.append(len(self.tensors))
            self._add(index, vertex, blanks[vertex._type.name])

        # By vertex.
        self.start = ints(starts)
        self.size_bytes = np.diff(self.start, append=len(self.image))
        self.tile = ints([_tile_of(vertex) for vertex in self._vertices])
        sizes = ints([len(each._vertices) for each in compute_sets.values()])
        self.step = np.repeat(ints(list(compute_sets)), sizes)
        index_of = {each.name: index for index, each in enumerate(self.types)}
        self.kind = ints([index_of[vertex._type.name] for vertex in self._vertices])

        # By connection.
        counts = np.diff(ints(first_connections), append=len(self.tensors))
        self.vertex = np.repeat(np.arange(len(counts)), counts)
        self.pointer_at = ints(self._pointers)

    def inner_pointers(self) -> tuple[Ints, Ints, Ints]:
        """For each pointer into its own vertex: the vertex, its place, and how far in it points."""
        vertex, pointer_at, target_at = ints(self._inner_pointers).reshape(-1, 3).T
        return vertex, pointer_at, target_at - self.start[vertex]

    def name_connection(self, connection: int) -> str:
        return str(VertexField(self._vertices[self.vertex[connection]], self.fields[connection]))

    def _add(self, index: int, vertex: Vertex, blank: bytes) -> None:
        image, start = self.image, len(self.image)
        image += blank
        for field in vertex._type.fields:
            at = start + field.offset
            if field.direction != "state":
                self._connect(index, vertex, field, at)
            elif (value := vertex._given.get(field.name)) is None:
                pass
            elif field.form == "scalar":
                image[at : at + len(value)] = value
            else:
                self._append(index, at, value, len(value) // dtype_of(field.dtype).itemsize)
        image += bytes(-len(image) % self.alignment)

    def _connect(self, index: int, vertex: Vertex, field: Field, at: int) -> None:
        tensors = connected_tensors(vertex, field)
        if field.form == "rows":
            at = self._append(index, at, bytes(_SPAN_BYTES * len(tensors)), len(tensors))
        for tensor in tensors:
            self.tensors.append(tensor)
            self.fields.append(field)
            self._pointers.append(at)
            if field.form != "scalar":
                _WORD.pack_into(self.image, at + _WORD.size, tensor.size)
            at += _SPAN_BYTES

    def _append(self, index: int, span_at: int, data: bytes, count: int) -> int:
        """Add data to the state of the last vertex, and make one of its spans refer to that."""
        self.image += bytes(-len(self.image) % self.alignment)
        start = len(self.image)
        self.image += data
        self._inner_pointers.append((index, span_at, start))
        _WORD.pack_into(self.image, span_at + _WORD.size, count)
        return start


def _alignment_of(vertex_type: VertexType) -> int:
    fields = [field.alignment for field in vertex_type.fields]
    if (needed := max([LEAST_ALIGNMENT, vertex_type.alignment, *fields])) > MOST_ALIGNMENT:
        raise GraphError(
            f"vertex '{vertex_type.name}' needs an alignment above {MOST_ALIGNMENT} bytes"
        )
    return needed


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
