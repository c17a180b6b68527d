"""The graph: variables, vertices, and the tiles that they are mapped to.

A graph only records what it is told, and refuses what is wrong in that call alone. Whatever needs
the whole picture is checked when an engine plans it. The modules of this package read each other's
underscored attributes, which are private only to users.
"""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ipupyc import toolchain
from ipupyc.diagnostics import GraphError, TileMemoryError, did_you_mean
from ipupyc.graph import spreading
from ipupyc.graph.elements import convert, element_type
from ipupyc.graph.mapping import TileMapping
from ipupyc.graph.runs import heads_of
from ipupyc.graph.streams import DataStream, RemoteBuffer
from ipupyc.graph.strides import checked_shape
from ipupyc.graph.tensor import Tensor, Variable, whole
from ipupyc.graph.vertex import ComputeSet, Vertex, VertexField, connect, set_size, set_state
from ipupyc.program import Program, checked_program
from ipupyc.targets import Target, format_size
from ipupyc.toolchain import BuildOptions, VertexType
from ipupyc.toolchain.linking import Part, load_part

_VERTICES_LISTED = 10


class Graph:
    """Describes data and computation on a target's tiles. An `Engine` runs it."""

    def __init__(self, target: Target) -> None:
        if not isinstance(target, Target):
            raise GraphError(f"a graph takes a target such as Target('gc200'), not {target!r}")
        self.target = target
        self._codelets: list[Part] = []
        self._types: dict[str, VertexType] = {}
        self._spellings: dict[str, VertexType] = {}
        self._variables: list[Variable] = []
        self._element_count = 0
        self._compute_set_count = 0
        self._mapping = TileMapping()
        self._initial_values: list[tuple[Tensor, NDArray[Any]]] = []
        self._host_writes: dict[str, Tensor] = {}
        self._host_reads: dict[str, Tensor] = {}
        self._streams: dict[str, DataStream] = {}
        self._remote_buffers: dict[str, RemoteBuffer] = {}

    def add_codelets(
        self,
        path: str | os.PathLike[str],
        *,
        include_paths: Sequence[str | os.PathLike[str]] = (),
        defines: Sequence[str] = (),
        checked: bool = False,
        as_ipu: bool = False,
        fast_math: bool = False,
    ) -> list[str]:
        """Add the vertex classes of a C++ source or a .gp file, and return their names.

        What it uses but does not define may come from the graph's other codelets.
        """
        if not isinstance(path, str | os.PathLike):
            raise GraphError(f"add_codelets takes the path of one file, not {path!r}")
        options = BuildOptions(
            _strings(include_paths, "include_paths takes a list of folders"),
            _strings(defines, "defines takes a list such as ['NAME=VALUE']"),
            checked=bool(checked),
            as_ipu=bool(as_ipu),
            fast_math=bool(fast_math),
        )
        codelets = load_part(path, options)
        for hazard in codelets.hazards:
            warnings.warn(hazard, stacklevel=2)
        add_built_codelets(self, codelets, os.fspath(path))
        return list(codelets.vertices)

    # Tensors

    def add_variable(self, dtype: DTypeLike, shape: int | Sequence[int], name: str = "") -> Tensor:
        """Add storage, which starts as zeros. Every element must be mapped to a tile."""
        return self._keep(self._new_variable(dtype, shape, name or "variable", not name))

    def add_constant(
        self, dtype: DTypeLike, shape: int | Sequence[int], values: ArrayLike, name: str = ""
    ) -> Tensor:
        """Add storage that can only be read. It is mapped as a variable is."""
        constant = self._new_variable(dtype, shape, name or "constant", not name)
        constant.is_constant = True
        tensor = whole(constant, constant.shape)
        self._initial_values.append((tensor, _values_for(tensor, values)))
        return self._keep(constant)

    def set_initial_value(self, thing: VertexField | Tensor, value: ArrayLike) -> None:
        """Give a state field or a tensor the value that it has when an engine starts."""
        if isinstance(thing, VertexField):
            set_state(thing, value)
        else:
            self._initial_values.append((thing, _values_for(self._own(thing), value)))

    def _new_variable(
        self, dtype: DTypeLike, shape: int | Sequence[int], name: str, is_numbered: bool
    ) -> Variable:
        name = f"{name}{len(self._variables) if is_numbered else ''}"
        element, lengths = element_type(dtype), checked_shape(shape)
        size_bytes = math.prod(lengths) * element.itemsize
        capacity = self.target.num_tiles * self.target.tile_memory
        if size_bytes > capacity:
            raise TileMemoryError(
                f"'{name}' needs {format_size(size_bytes)}, "
                f"but all tiles together have {format_size(capacity)}"
            )
        return Variable(self, name, element, lengths, self._element_count)

    def _keep(self, variable: Variable) -> Tensor:
        self._variables.append(variable)
        self._element_count += variable.size
        return whole(variable, variable.shape)

    def _own(self, tensor: Tensor) -> Tensor:
        if not isinstance(tensor, Tensor):
            raise GraphError(f"expected a tensor, not a value of type {type(tensor).__name__}")
        if tensor._source.graph is not self:
            raise GraphError(f"{tensor!r} belongs to another graph")
        return tensor

    # Vertices

    def add_compute_set(self, name: str = "") -> ComputeSet:
        self._compute_set_count += 1
        return ComputeSet(self, str(name) or f"compute_set{self._compute_set_count - 1}")

    def add_vertex(
        self,
        compute_set: ComputeSet,
        vertex_class: str,
        fields: Mapping[str, Tensor | Sequence[Tensor] | ArrayLike] | None = None,
    ) -> Vertex:
        """Add a vertex. `fields` gives tensors to connect, and values for state fields."""
        fields = _by_name(fields)
        vertex = self._new_vertex(compute_set, self._type_for(compute_set, vertex_class), fields)
        compute_set._vertices.append(vertex)
        return vertex

    def add_vertex_per_tile(
        self,
        compute_set: ComputeSet,
        vertex_class: str,
        fields: Mapping[str, Any] | None = None,
        *,
        broadcast: Mapping[str, Any] | None = None,
        tiles: Iterable[int] | None = None,
    ) -> list[Vertex]:
        """Add a vertex on each tile, with an even share of the rows of every tensor in `fields`.

        A function in `fields` is called with each share, as a slice, for that vertex's tensor or
        value. Every vertex gets other values whole, and those in `broadcast`. Elements that are
        given no other mapping go on the tile of their share.
        """
        vertex_type = self._type_for(compute_set, vertex_class)
        chosen = spreading.chosen_tiles(self, tiles)
        return spreading.add_vertex_per_tile(
            compute_set, vertex_type, _by_name(fields), _by_name(broadcast), chosen
        )

    def connect(self, field: VertexField, tensor: Tensor | Sequence[Tensor]) -> None:
        """Connect `vertex["name"]` to a tensor, or a two-dimensional field to a list of rows."""
        connect(_field(field, "connect"), tensor)

    def set_field_size(self, field: VertexField, size: int) -> None:
        """Say how many rows or elements a field has, before giving them one by one."""
        set_size(_field(field, "set_field_size"), size)

    def add_function(self, body: Program) -> Program:
        """What `program.Call` takes. Any program may be used in many places, so it is the body."""
        return checked_program(body, "add_function")

    def _type_for(self, compute_set: ComputeSet, name: str) -> VertexType:
        if not isinstance(compute_set, ComputeSet) or compute_set._graph is not self:
            raise GraphError(f"a vertex goes in a compute set of this graph, not {compute_set!r}")
        if not isinstance(name, str) or name not in self._spellings:
            self._spellings[name] = find_vertex_type(self._types, name)
        return self._spellings[name]

    def _new_vertex(
        self, compute_set: ComputeSet, vertex_type: VertexType, fields: Mapping[str, Any]
    ) -> Vertex:
        vertex = Vertex(compute_set, vertex_type)
        for name, given in fields.items():
            place = vertex[name]
            if place.field.direction == "state" and not isinstance(given, Tensor):
                set_state(place, given)
            else:
                connect(place, given)
        return vertex

    # Mapping

    def set_tile_mapping(self, thing: Tensor | Vertex, tile: int | ArrayLike) -> None:
        """Place a vertex or a tensor on a tile, or each element on its own. The latest holds."""
        if isinstance(thing, Vertex):
            if thing._compute_set._graph is not self:
                raise GraphError(f"{thing} belongs to another graph")
            thing._tile = self._tile(tile)
        elif isinstance(tile, int) or not np.iterable(tile):
            self._mapping.assign(self._own(thing), self._tile(tile))
        else:
            tiles = convert(tile, np.dtype(np.int64), "a tile mapping")
            tiles = _broadcast(tiles, self._own(thing), "a mapping").reshape(-1)
            heads = heads_of(tiles[1:] == tiles[:-1], len(tiles))
            for extreme in (tiles.min(), tiles.max()) if len(tiles) else ():
                self._tile(int(extreme))
            self._mapping.spread(thing, heads, tiles[heads])

    def get_tile_mapping(self, tensor: Tensor) -> NDArray[np.int64]:
        """The tile of each element so far, or -1 for one that has none."""
        return self._mapping.tiles_of(self._own(tensor))

    def map_linearly(
        self, tensor: Tensor, grain: int = 1, *, tiles: Iterable[int] | None = None
    ) -> None:
        """Spread the elements evenly over the tiles, in order, keeping each `grain` together."""
        if not isinstance(grain, int | np.integer) or grain < 1:
            raise GraphError(f"a grain is a positive number of elements, not {grain!r}")
        chosen = spreading.chosen_tiles(self, tiles)
        spreading.spread_evenly(self, self._own(tensor), int(grain), chosen, is_firm=True)

    def _tile(self, tile: object) -> int:
        if not isinstance(tile, int | np.integer) or not 0 <= tile < self.target.num_tiles:
            raise GraphError(
                f"there is no tile {tile!r}: the target's are 0 to {self.target.num_tiles - 1}"
            )
        return int(tile)

    # The host

    def create_host_write(self, handle: str, tensor: Tensor) -> None:
        """Let `Engine.write_tensor` fill the tensor under this name."""
        self._host_writes[_unused(handle, self._host_writes)] = self._own(tensor)

    def create_host_read(self, handle: str, tensor: Tensor) -> None:
        """Let `Engine.read_tensor` fetch the tensor under this name."""
        self._host_reads[_unused(handle, self._host_reads)] = self._own(tensor)

    def add_host_to_device_fifo(self, handle: str, dtype: DTypeLike, count: int) -> DataStream:
        """Add a stream from which a `Copy` takes `count` elements."""
        return self._add_stream(handle, dtype, count, is_input=True)

    def add_device_to_host_fifo(self, handle: str, dtype: DTypeLike, count: int) -> DataStream:
        """Add a stream to which a `Copy` gives `count` elements."""
        return self._add_stream(handle, dtype, count, is_input=False)

    def add_remote_buffer(
        self, handle: str, dtype: DTypeLike, count: int, repeats: int = 1
    ) -> RemoteBuffer:
        """Add `repeats` rows of `count` elements in streaming memory. They start as zeros."""
        sizes = _positive(count, "a count of elements"), _positive(repeats, "a count of rows")
        handle = _unused(handle, self._remote_buffers)
        self._remote_buffers[handle] = RemoteBuffer(self, handle, element_type(dtype), *sizes)
        return self._remote_buffers[handle]

    def _add_stream(self, handle: str, dtype: DTypeLike, count: int, is_input: bool) -> DataStream:
        handle, count = _unused(handle, self._streams), _positive(count, "a count of elements")
        self._streams[handle] = DataStream(self, handle, element_type(dtype), count, is_input)
        return self._streams[handle]


def add_built_codelets(graph: Graph, codelets: Part, path: str) -> None:
    if any(codelets.archive == earlier.archive for earlier in graph._codelets):
        return
    for name in sorted(graph._types.keys() & codelets.vertices.keys()):
        if graph._types[name].origin != codelets.vertices[name].origin:
            raise GraphError(f"{path} defines vertex '{name}', which the graph already has")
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
    graph._spellings.clear()


def find_vertex_type(types: Mapping[str, VertexType], name: str) -> VertexType:
    if not isinstance(name, str):
        raise GraphError(f"a vertex class is named by a string, not {name!r}")
    if (found := toolchain.match_vertex(types, name)) is not None:
        return found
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


def _values_for(tensor: Tensor, given: ArrayLike) -> NDArray[Any]:
    """A copy, in the tensor's shape. Values that are broadcast are still held only once."""
    values = convert(given, tensor.dtype, f"'{tensor.name}'").copy()
    is_flat = values.shape == (tensor.size,)
    return values.reshape(tensor.shape) if is_flat else _broadcast(values, tensor, "values")


def _broadcast(values: NDArray[Any], tensor: Tensor, what: str) -> NDArray[Any]:
    try:
        return np.broadcast_to(values, tensor.shape)
    except ValueError:
        raise GraphError(f"{tensor!r} cannot take {what} of shape {values.shape}") from None


def _by_name(fields: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if type(fields) is not dict and not isinstance(fields, Mapping | None):
        raise GraphError(f"a vertex takes fields by name, in a dict, not {fields!r}")
    return fields or {}


def _field(field: object, user: str) -> VertexField:
    if not isinstance(field, VertexField):
        raise GraphError(f"{user} takes a field such as vertex['name'], not {field!r}")
    return field


def _unused(handle: object, handles: Mapping[str, object]) -> str:
    if not isinstance(handle, str):
        raise GraphError(f"a handle is a string, not {handle!r}")
    if handle in handles:
        raise GraphError(f"the handle '{handle}' is already in use")
    return handle


def _positive(number: object, what: str) -> int:
    if not isinstance(number, int | np.integer) or not 0 < number < 2**63:
        raise GraphError(f"{what} is a positive integer below 2**63, not {number!r}")
    return int(number)
