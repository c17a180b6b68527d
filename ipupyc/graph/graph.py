"""The graph: variables, vertices, and the tiles that they are mapped to.

A graph only records what it is told, in constant time for each call, and refuses what is wrong in
that call alone. Whatever needs the whole picture is checked when an engine plans it. The modules of
this package read each other's underscored attributes, which are private only to users.
"""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ipupyc import toolchain
from ipupyc.diagnostics import GraphError, TileMemoryError, did_you_mean
from ipupyc.graph.elements import convert, element_type
from ipupyc.graph.tensor import Tensor, Variable, variable_of, whole
from ipupyc.graph.vertex import ComputeSet, Vertex, VertexField, connect, set_state
from ipupyc.targets import Target, format_size
from ipupyc.toolchain import BuildOptions, Codelets, VertexType

_VERTICES_LISTED = 10
_MOST_DIMENSIONS = 32


class Graph:
    """Describes data and computation on a target's tiles. An `Engine` runs it."""

    def __init__(self, target: Target) -> None:
        if not isinstance(target, Target):
            raise GraphError(f"a graph takes a target such as Target('gc200'), not {target!r}")
        self.target = target
        self._codelets: list[Codelets] = []
        self._types: dict[str, VertexType] = {}
        self._variables: list[Variable] = []
        self._element_count = 0
        self._compute_set_count = 0
        self._mapped: list[Tensor] = []
        self._mapped_to: list[int] = []
        self._initial_values: list[tuple[Tensor, NDArray[Any]]] = []
        self._host_writes: dict[str, Tensor] = {}
        self._host_reads: dict[str, Tensor] = {}

    def add_codelets(
        self,
        path: str | os.PathLike[str],
        *,
        include_paths: Sequence[str | os.PathLike[str]] = (),
        defines: Sequence[str] = (),
    ) -> list[str]:
        """Add the vertex classes of a C++ source or a .gp file, and return their names."""
        if not isinstance(path, str | os.PathLike):
            raise GraphError(f"add_codelets takes the path of one file, not {path!r}")
        options = BuildOptions(
            _strings(include_paths, "include_paths takes a list of folders"),
            _strings(defines, "defines takes a list such as ['NAME=VALUE']"),
        )
        codelets = toolchain.load_codelets(path, options)
        add_built_codelets(self, codelets, os.fspath(path))
        return list(codelets.vertices)

    def add_variable(self, dtype: DTypeLike, shape: int | Sequence[int], name: str = "") -> Tensor:
        """Add storage, which starts as zeros. Every element must be mapped to a tile."""
        name = name or f"variable{len(self._variables)}"
        element, lengths = element_type(dtype), _shape(shape)
        size_bytes = math.prod(lengths) * element.itemsize
        capacity = self.target.num_tiles * self.target.tile_memory
        if size_bytes > capacity:
            raise TileMemoryError(
                f"'{name}' needs {format_size(size_bytes)}, "
                f"but all tiles together have {format_size(capacity)}"
            )
        try:
            variable = Variable(self, name, element, lengths, self._element_count)
        except (MemoryError, ValueError):
            raise TileMemoryError(f"this machine has too little memory for '{name}'") from None
        self._variables.append(variable)
        self._element_count += variable.size
        return whole(variable)

    def add_compute_set(self, name: str = "") -> ComputeSet:
        self._compute_set_count += 1
        return ComputeSet(self, name or f"compute_set{self._compute_set_count - 1}")

    def add_vertex(
        self,
        compute_set: ComputeSet,
        vertex_class: str,
        fields: Mapping[str, Tensor | Sequence[Tensor] | ArrayLike] | None = None,
    ) -> Vertex:
        """Add a vertex. `fields` gives tensors to connect, and values for state fields."""
        if not isinstance(compute_set, ComputeSet) or compute_set._graph is not self:
            raise GraphError(f"add_vertex takes a compute set of this graph, not {compute_set!r}")
        if not isinstance(fields, Mapping | None):
            raise GraphError(f"add_vertex takes fields by name, in a dict, not {fields!r}")
        vertex = Vertex(compute_set, find_vertex_type(self._types, vertex_class))
        given: Any
        for name, given in (fields or {}).items():
            place = vertex[name]
            if place.field.direction == "state" and not isinstance(given, Tensor):
                set_state(place, given)
            else:
                connect(place, given)
        compute_set._vertices.append(vertex)
        return vertex

    def connect(self, field: VertexField, tensor: Tensor | Sequence[Tensor]) -> None:
        """Connect `vertex["name"]` to a tensor, or a two-dimensional field to a list of rows."""
        if not isinstance(field, VertexField):
            raise GraphError(f"connect takes a field such as vertex['name'], not {field!r}")
        connect(field, tensor)

    def set_initial_value(self, thing: VertexField | Tensor, value: ArrayLike) -> None:
        """Give a state field or a tensor the value that it has when an engine starts."""
        if isinstance(thing, VertexField):
            set_state(thing, value)
            return
        values = convert(value, self._own(thing).dtype, f"'{thing.name}'")
        try:
            self._initial_values.append((thing, np.broadcast_to(values, thing.shape).copy()))
        except ValueError:
            raise GraphError(f"{thing!r} cannot take values of shape {values.shape}") from None

    def set_tile_mapping(self, thing: Tensor | Vertex, tile: int) -> None:
        """Place a vertex, or a tensor's elements, on a tile. The latest mapping holds."""
        if not isinstance(tile, int | np.integer) or not 0 <= tile < self.target.num_tiles:
            raise GraphError(
                f"there is no tile {tile!r}: the target's are 0 to {self.target.num_tiles - 1}"
            )
        if not isinstance(thing, Vertex):
            self._mapped.append(self._own(thing))
            self._mapped_to.append(int(tile))
        elif thing._compute_set._graph is self:
            thing._tile = int(tile)
        else:
            raise GraphError(f"{thing} belongs to another graph")

    def map_linearly(self, tensor: Tensor, grain: int = 1) -> None:
        """Spread the elements evenly over the tiles, in order, keeping each `grain` together."""
        if not isinstance(grain, int | np.integer) or grain < 1:
            raise GraphError(f"a grain is a positive number of elements, not {grain!r}")
        flat = self._own(tensor).flatten()
        grains = -(-flat.size // grain)
        for tile, share in enumerate(even_shares(grains, min(grains, self.target.num_tiles))):
            self.set_tile_mapping(flat[share.start * grain : share.stop * grain], tile)

    def create_host_write(self, handle: str, tensor: Tensor) -> None:
        """Let `Engine.write_tensor` fill the tensor under this name."""
        self._add_handle(self._host_writes, handle, tensor)

    def create_host_read(self, handle: str, tensor: Tensor) -> None:
        """Let `Engine.read_tensor` fetch the tensor under this name."""
        self._add_handle(self._host_reads, handle, tensor)

    def _add_handle(self, handles: dict[str, Tensor], handle: str, tensor: Tensor) -> None:
        if not isinstance(handle, str):
            raise GraphError(f"a handle is a string, not {handle!r}")
        if handle in handles:
            raise GraphError(f"the handle '{handle}' is already in use")
        handles[handle] = self._own(tensor)

    def _own(self, tensor: Tensor) -> Tensor:
        if not isinstance(tensor, Tensor):
            raise GraphError(f"expected a tensor, not a value of type {type(tensor).__name__}")
        if variable_of(tensor).graph is not self:
            raise GraphError(f"{tensor!r} belongs to another graph")
        return tensor


def add_built_codelets(graph: Graph, codelets: Codelets, path: str) -> None:
    if any(codelets.library == earlier.library for earlier in graph._codelets):
        return
    if clashes := sorted(graph._types.keys() & codelets.vertices.keys()):
        raise GraphError(f"{path} defines vertex '{clashes[0]}', which the graph already has")
    for earlier in graph._codelets:
        for name in earlier.modules.keys() & codelets.modules.keys():
            old, new = earlier.modules[name], codelets.modules[name]
            if old.source != new.source:
                raise GraphError(
                    f"{path} imports '{name}' from {new.path}, but other codelets have a different "
                    f"one from {old.path}; a tile has one module of each name"
                )
    graph._codelets.append(codelets)
    graph._types.update(codelets.vertices)


def find_vertex_type(types: Mapping[str, VertexType], name: str) -> VertexType:
    """Look a class up by its name, in which spaces do not matter."""
    if not isinstance(name, str):
        raise GraphError(f"a vertex class is named by a string, not {name!r}")
    if name in types:
        return types[name]
    for known in types:
        if known.replace(" ", "") == name.replace(" ", ""):
            return types[known]
    if not types:
        raise GraphError(f"there is no vertex '{name}': no codelets with a vertex have been added")
    relatives = [known for known in types if _bare(known) == _bare(name)]
    hint = did_you_mean(name, list(types)) or f"there are {list_names(list(types))}"
    if relatives:
        hint = f"did you mean {list_names(relatives)}?"
    raise GraphError(f"there is no vertex '{name}'; {hint}")


def list_names(names: Sequence[str]) -> str:
    more = len(names) - _VERTICES_LISTED
    listed = ", ".join(f"'{name}'" for name in names[:_VERTICES_LISTED])
    return listed + (f" and {more} more" if more > 0 else "")


def even_shares(count: int, parts: int) -> list[range]:
    """Split count items into consecutive shares that differ by at most one, the longer first."""
    size, extra = divmod(count, parts or 1)
    edges = [part * size + min(part, extra) for part in range(parts + 1)]
    return [range(edges[part], edges[part + 1]) for part in range(parts)]


def _strings(given: object, complaint: str) -> tuple[str, ...]:
    """A lone string and a mapping are refused, since iterating over them would mislead."""
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        items = list(given)
        if all(isinstance(item, str | os.PathLike) for item in items):
            return tuple(map(os.fspath, items))
    raise GraphError(f"{complaint}, not {given!r}")


def _bare(name: str) -> str:
    """A class's name without its namespaces and template arguments."""
    return name.partition("<")[0].rpartition("::")[2]


def _shape(shape: Any) -> tuple[int, ...]:
    try:
        lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
        if min(lengths, default=0) >= 0 and len(lengths) <= _MOST_DIMENSIONS:
            if math.prod(filter(None, lengths)) < 2**63:
                return lengths
    except TypeError:
        pass
    raise GraphError(f"{shape!r} is not a shape: up to {_MOST_DIMENSIONS} lengths, such as (4, 8)")
