"""Shares work evenly among tiles."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.runs import ints
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet, Vertex, find_field
from ipupyc.toolchain import Field, VertexType

if TYPE_CHECKING:
    from ipupyc.graph.graph import Graph


def even_shares(count: int, parts: int) -> list[range]:
    """Split count items into consecutive shares that differ by at most one, the longer first."""
    size, extra = divmod(count, parts or 1)
    edges = [part * size + min(part, extra) for part in range(parts + 1)]
    return [range(edges[part], edges[part + 1]) for part in range(parts)]


def chosen_tiles(graph: Graph, tiles: Iterable[int] | None) -> Sequence[int]:
    if tiles is None:
        return range(graph.target.num_tiles)
    chosen = [graph._tile(tile) for tile in tiles] if isinstance(tiles, Iterable) else []
    if not chosen:
        raise GraphError(f"tiles takes one or more tile numbers, such as range(4), not {tiles!r}")
    return chosen


def spread_evenly(
    graph: Graph, tensor: Tensor, grain: int, tiles: Sequence[int], is_firm: bool
) -> None:
    if tensor.size:
        grains = -(-tensor.size // grain)
        size, extra = divmod(grains, count := min(grains, len(tiles)))
        share = np.arange(count)
        starts = (share * size + np.minimum(share, extra)) * min(grain, tensor.size)
        graph._mapping.spread(tensor, starts, ints(tiles[:count]), is_firm)


def add_vertex_per_tile(
    compute_set: ComputeSet,
    vertex_type: VertexType,
    split: Mapping[str, Any],
    broadcast: Mapping[str, Any],
    tiles: Sequence[int],
) -> list[Vertex]:
    graph = compute_set._graph
    for name in split.keys() & broadcast.keys():
        raise GraphError(f"field '{name}' is both split and broadcast")
    fields = {name: find_field(vertex_type, name) for name in [*split, *broadcast]}
    tensors = {name: graph._own(each) for name, each in split.items() if isinstance(each, Tensor)}
    row_count = _row_count(tensors) if tensors else len(tiles)
    shares = even_shares(row_count, min(row_count, len(tiles)))

    vertices: list[Vertex] = []
    for share in shares:
        rows, given = slice(share.start, share.stop), dict(broadcast)
        for name, each in split.items():
            given[name] = each[rows] if name in tensors else each(rows) if callable(each) else each
        shaped = {name: _shaped_for(fields[name], each) for name, each in given.items()}
        vertices.append(graph._new_vertex(compute_set, vertex_type, shaped))

    for vertex, tile in zip(vertices, tiles, strict=False):
        vertex._tile = tile
    compute_set._vertices += vertices
    for tensor in tensors.values():
        spread_evenly(graph, tensor, tensor.size // max(row_count, 1), tiles, is_firm=False)
    for each in broadcast.values():
        if isinstance(each, Tensor):
            spread_evenly(graph, each, 1, tiles, is_firm=False)
    return vertices


def _row_count(tensors: Mapping[str, Tensor]) -> int:
    lengths = {tensor.shape[:1] for tensor in tensors.values()}
    if len(lengths) > 1 or () in lengths:
        shapes = ", ".join(f"'{name}' has shape {each.shape}" for name, each in tensors.items())
        raise GraphError(
            f"fields that are split need a first dimension of one length, but {shapes}; "
            "pass in `broadcast` those that every vertex gets whole"
        )
    return lengths.pop()[0]


def _shaped_for(field: Field, given: Any) -> Any:
    if not isinstance(given, Tensor):
        return given
    if field.form != "rows":
        return given.flatten()
    return [row.flatten() for row in given] if given.ndim > 2 else given
