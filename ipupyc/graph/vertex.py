"""Vertices, their fields, and the compute sets that run them together."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ipupyc.diagnostics import GraphError, did_you_mean
from ipupyc.graph.elements import convert
from ipupyc.graph.tensor import Tensor, concatenate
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

    __slots__ = ("_compute_set", "_given", "_tile", "_type")

    def __init__(self, compute_set: ComputeSet, vertex_type: VertexType) -> None:
        self._compute_set = compute_set
        self._type = vertex_type
        self._tile: int | None = None
        # A state field has bytes. Another has a tensor, or a list with one or None for each item.
        self._given: dict[str, Any] = {}

    def __getitem__(self, name: str) -> VertexField:
        return VertexField(self, find_field(self._type, name))

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        place = "" if self._tile is None else f" on tile {self._tile}"
        return f"vertex '{self._type.name}'{place} in compute set '{self._compute_set.name}'"


class VertexField:
    """A field of a vertex. Indexing it refers to one of its rows or elements."""

    __slots__ = ("field", "item", "vertex")

    def __init__(self, vertex: Vertex, field: Field, item: int | None = None) -> None:
        self.vertex = vertex
        self.field = field
        self.item = item

    def __getitem__(self, item: int) -> VertexField:
        if self.field.form == "scalar" or self.item is not None:
            raise GraphError(f"{self} cannot be indexed")
        return VertexField(self.vertex, self.field, _item_count(self, item))

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        item = "" if self.item is None else f"[{self.item}]"
        return f"field '{self.field.name}{item}' of {self.vertex}"


def find_field(vertex_type: VertexType, name: str) -> Field:
    for field in vertex_type.fields:
        if field.name == name:
            return field
    names = [field.name for field in vertex_type.fields]
    hint = did_you_mean(str(name), names) or f"it has {', '.join(names) or 'none'}"
    raise GraphError(f"vertex '{vertex_type.name}' has no field '{name}'; {hint}")


def connect(place: VertexField, given: Tensor | Sequence[Tensor]) -> None:
    """Record the tensor of a field or of one of its items, or a tensor for each item."""
    field, known = place.field, place.vertex._given
    if field.direction == "state":
        raise GraphError(f"{place} is state: give it a value with set_initial_value, not a tensor")
    if place.item is not None:
        items = known.setdefault(field.name, [])
        if isinstance(items, Tensor) or items[place.item : place.item + 1] not in ([], [None]):
            raise GraphError(f"{place} is already connected")
        tensor = _checked(place, given, field.form == "vector")
        items += [None] * (place.item + 1 - len(items))
        items[place.item] = tensor
        return

    items = known.get(field.name)
    if items is not None and (isinstance(items, Tensor) or items.count(None) < len(items)):
        raise GraphError(f"{place} is already connected")
    connected: Tensor | list[Tensor]
    if field.form != "scalar" and isinstance(given, (list, tuple)):
        connected = [_checked(place, item, field.form == "vector") for item in given]
    elif field.form != "rows":
        connected = _checked(place, given, field.form == "scalar")
    elif isinstance(given, Tensor) and given.ndim == 2:
        connected = [_checked(place, row, False) for row in given]
    else:
        raise GraphError(f"{place} takes a two-dimensional tensor or a list of rows, not {given!r}")
    if items is not None:
        count = connected.size if isinstance(connected, Tensor) else len(connected)
        if count != len(items):
            raise GraphError(f"{place} was given the size {len(items)}, and cannot take {count}")
    known[field.name] = connected


def connected_tensors(vertex: Vertex, field: Field) -> Sequence[Tensor]:
    """The tensor of a field, or one for each of its rows."""
    given = vertex._given.get(field.name)
    if isinstance(given, Tensor):
        return (given,)
    if given is None or None in given:
        item = None if given is None else given.index(None)
        raise GraphError(f"{VertexField(vertex, field, item)} is not connected")
    if field.form == "rows" or not given:  # An empty vector stays as the zeros that it is.
        return tuple(given)
    return (concatenate(each.flatten() for each in given),)


def set_size(place: VertexField, size: int) -> None:
    """Give a state vector so many zeros, or another field so many items to connect."""
    field, size = place.field, _item_count(place, size)
    if field.form == "scalar" or place.item is not None:
        raise GraphError(f"{place} has no size to set")
    if field.name in place.vertex._given:
        raise GraphError(f"{place} already has a size")
    is_state = field.direction == "state"
    blank = bytes(size * dtype_of(field.dtype).itemsize) if is_state else [None] * size
    place.vertex._given[field.name] = blank


def set_state(place: VertexField, value: ArrayLike) -> None:
    """Record the value of a state field, or of one element. A vector takes the value's size."""
    field, known = place.field, place.vertex._given
    if field.direction != "state":
        raise GraphError(f"{place} is not state: connect a tensor to it, and give that the value")
    dtype = dtype_of(field.dtype)
    if field.form == "scalar" and type(value) in (int, float) and dtype.kind != "b":
        try:  # Nearly every vertex comes this way, and NumPy is slow with one number.
            known[field.name] = struct.pack("=" + _STRUCT_CODES[field.dtype], value)
            return
        except (struct.error, OverflowError):
            pass

    values = convert(value, dtype, str(place))
    is_single = field.form == "scalar" or place.item is not None
    if values.size != 1 if is_single else values.ndim != 1:
        wanted = "one number" if is_single else "a list of numbers"
        raise GraphError(f"{place} takes {wanted}, not an array of shape {values.shape}")
    if place.item is None:
        known[field.name] = values.tobytes()
        return
    start = place.item * dtype.itemsize
    if start >= len(known.get(field.name, b"")):
        raise GraphError(f"{place} lies beyond the field's size; use set_field_size first")
    if isinstance(known[field.name], bytes):
        known[field.name] = bytearray(known[field.name])
    known[field.name][start : start + dtype.itemsize] = values.tobytes()


_STRUCT_CODES = {np.dtype(code).name: code for code in "bBhHiIqQefd"}


@cache
def dtype_of(name: str) -> np.dtype[Any]:
    return np.dtype(name)


def _checked(place: VertexField, tensor: object, is_single: bool) -> Tensor:
    if not isinstance(tensor, Tensor):
        raise GraphError(f"{place} takes a tensor, not a value of type {type(tensor).__name__}")
    source, dtype = tensor._source, place.field.dtype
    if source.graph is not place.vertex._compute_set._graph:
        raise GraphError(f"{tensor!r} belongs to another graph than {place.vertex}")
    if source.dtype != dtype_of(dtype):
        raise GraphError(f"{place} holds {dtype}, but '{tensor.name}' is {tensor.dtype}")
    if is_single and tensor.size != 1:
        raise GraphError(f"{place} takes one element, but {tensor!r} has {tensor.size}")
    if not is_single and len(tensor._shape) > 1:
        raise GraphError(f"{place} takes one dimension, not {tensor!r}; use .flatten()")
    return tensor


def _item_count(place: VertexField, number: int) -> int:
    """No field has more items than its tile has bytes."""
    most = place.vertex._compute_set._graph.target.tile_memory
    if not isinstance(number, int | np.integer) or not 0 <= number <= most:
        raise GraphError(f"a size or index of {place} is from 0 to {most:,}, not {number!r}")
    return int(number)
