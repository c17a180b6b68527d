"""Vertices, their fields, and the compute sets that run them together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ipupyc.diagnostics import GraphError, did_you_mean
from ipupyc.graph.elements import convert
from ipupyc.graph.tensor import Tensor, variable_of
from ipupyc.toolchain.description import Field, VertexType

if TYPE_CHECKING:
    from ipupyc.graph.graph import Graph


class ComputeSet:
    """Vertices that run in one superstep. Those on one tile run in the order they were added."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.name = name
        self._graph = graph
        self._vertices: list[Vertex] = []

    def __repr__(self) -> str:
        return f"<ComputeSet '{self.name}'>"


class Vertex:
    """One instance of a vertex class. `vertex["name"]` refers to one of its fields."""

    __slots__ = ("_compute_set", "_tensors", "_tile", "_type", "_values")

    def __init__(self, compute_set: ComputeSet, vertex_type: VertexType) -> None:
        self._compute_set = compute_set
        self._type = vertex_type
        self._tile: int | None = None
        self._tensors: dict[str, list[Tensor]] = {}
        self._values: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> VertexField:
        return VertexField(self, find_field(self._type, name))

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        place = "" if self._tile is None else f" on tile {self._tile}"
        return f"vertex '{self._type.name}'{place} in compute set '{self._compute_set.name}'"


class VertexField(NamedTuple):
    vertex: Vertex
    field: Field

    def __str__(self) -> str:
        return f"field '{self.field.name}' of {self.vertex}"


def find_field(vertex_type: VertexType, name: str) -> Field:
    for field in vertex_type.fields:
        if field.name == name:
            return field
    names = [field.name for field in vertex_type.fields]
    hint = did_you_mean(str(name), names) or f"it has {', '.join(names) or 'none'}"
    raise GraphError(f"vertex '{vertex_type.name}' has no field '{name}'; {hint}")


def connect(place: VertexField, given: Tensor | Sequence[Tensor]) -> None:
    """Record the tensor of a field, or one for each of its rows."""
    vertex, field = place
    if field.direction == "state":
        raise GraphError(f"{place} is state: give it a value with set_initial_value, not a tensor")
    if field.name in vertex._tensors:
        raise GraphError(f"{place} is already connected")

    if field.form != "rows":
        tensors: list[Any] = [given]
    elif isinstance(given, list | tuple) or (isinstance(given, Tensor) and given.ndim == 2):
        tensors = list(given)
    else:
        raise GraphError(f"{place} takes a two-dimensional tensor or a list of rows, not {given!r}")

    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            raise GraphError(f"{place} takes a tensor, not a value of type {type(tensor).__name__}")
        if variable_of(tensor).graph is not vertex._compute_set._graph:
            raise GraphError(f"{tensor!r} belongs to another graph than {vertex}")
        if tensor.dtype != field.dtype:
            raise GraphError(f"{place} holds {field.dtype}, but '{tensor.name}' is {tensor.dtype}")
        if field.form == "scalar" and tensor.size != 1:
            raise GraphError(f"{place} takes one element, but {tensor!r} has {tensor.size}")
        if field.form != "scalar" and tensor.ndim > 1:
            raise GraphError(f"{place} takes one dimension, not {tensor!r}; use .flatten()")
    vertex._tensors[field.name] = tensors


def set_state(place: VertexField, value: ArrayLike) -> None:
    """Record the value of a state field. A vector takes its size from the value."""
    vertex, field = place
    if field.direction != "state":
        raise GraphError(f"{place} is not state: connect a tensor to it, and give that the value")
    values = convert(value, np.dtype(field.dtype), str(place))
    if values.size != 1 if field.form == "scalar" else values.ndim != 1:
        wanted = "one number" if field.form == "scalar" else "a list of numbers"
        raise GraphError(f"{place} takes {wanted}, not an array of shape {values.shape}")
    vertex._values[field.name] = values.copy()
