"""Runs one vertex on every tile with no host program: builds the graph, and shows the results."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc import program, toolchain
from ipupyc.diagnostics import GraphError, TileError
from ipupyc.graph.graph import Graph, add_built_codelets, find_vertex_type, list_names
from ipupyc.graph.vertex import ComputeSet, find_field
from ipupyc.host import data
from ipupyc.host.capacity import check_capacity
from ipupyc.host.disks import holding_disk
from ipupyc.host.engine import Engine
from ipupyc.host.fields import Given, Spread, read_given, spread_given, spread_output
from ipupyc.host.output import Printer, Text
from ipupyc.host.settings import RunSettings
from ipupyc.targets import Target
from ipupyc.toolchain import BuildOptions, Codelets, Field, VertexType

_NUMBERS_AT_A_TERMINAL = 1000


class VertexRequest(NamedTuple):
    """What the command line says of the vertex. The mappings go by field name."""

    vertex: str | None
    split: Mapping[str, str]
    broadcast: Mapping[str, str]
    sizes: Mapping[str, tuple[int, ...]]
    saves: Mapping[str, str]
    tiles_are_fixed: bool
    executions: int


def run_vertex(
    path: str, options: BuildOptions, request: VertexRequest, settings: RunSettings
) -> None:
    check_capacity(settings.target)
    codelets = toolchain.load_codelets(path, options)
    for warning in codelets.hazards:
        print(warning, file=sys.stderr)
    vertex_type = _choose_vertex(codelets, request.vertex, path)
    _check_request(vertex_type, request)
    given = {
        field: read_given(field, values[field.name], values is request.broadcast)
        for field in vertex_type.fields
        for values in (request.split, request.broadcast)
        if field.name in values
    }
    target = settings.target if request.tiles_are_fixed else _fit_tiles(settings.target, given)
    _note_surprises(vertex_type, given, target)
    inputs = {field: spread_given(field, each, target.num_tiles) for field, each in given.items()}
    spreads = {
        field: inputs.get(field)
        or spread_output(field, request.sizes.get(field.name), inputs, target)
        for field in vertex_type.fields
        if field in inputs or field.direction != "state"
    }

    graph = Graph(target)
    add_built_codelets(graph, codelets, path)
    step = program.Execute(_add_vertices(graph, vertex_type, spreads))
    results = {field: each for field, each in spreads.items() if _is_result(field)}
    output = settings.output
    with (
        Engine(
            graph,
            step if request.executions == 1 else program.Repeat(request.executions, step),
            threads=settings.threads,
            output=output,
            gc_stress=settings.gc_stress,
            native=settings.native,
            profile=settings.profile,
        ) as engine,
        holding_disk(settings.disk, engine._array, target, has_tensors=True),
    ):
        if settings.data is not None:
            engine._array.share_data(settings.data, target)
        try:
            engine.run(timeout=settings.timeout)
        except TileError as error:
            _show_last_words(engine, results, error.tile)
            raise
        values = {field: engine.read_tensor(field.name) for field in results}
    _deliver(values, results, request.saves, Printer(output))


def _choose_vertex(codelets: Codelets, name: str | None, path: str) -> VertexType:
    if not codelets.vertices:
        raise GraphError(f"{path} has no vertex: no class in it derives from poplar::Vertex")
    if name is not None:
        return find_vertex_type(codelets.vertices, name)
    if len(codelets.vertices) > 1:
        names = list_names(list(codelets.vertices))
        raise GraphError(f"{path} has several vertices; choose one with --vertex: {names}")
    return next(iter(codelets.vertices.values()))


def _check_request(vertex_type: VertexType, request: VertexRequest) -> None:
    given = [*request.split, *request.broadcast]
    for name in given:
        if find_field(vertex_type, name).direction == "output":
            raise GraphError(
                f"field '{name}' is an Output and takes no values; "
                f"to write it to a file, use --save {name}=FILE"
            )
    for name in request.sizes:
        if not _is_result(find_field(vertex_type, name)) or name in given:
            raise GraphError(f"field '{name}' takes its size from its values, not from --size")
    for name, destination in request.saves.items():
        if not _is_result(find_field(vertex_type, name)):
            raise GraphError(f"field '{name}' is not an Output or InOut, so it cannot be saved")
        data.check_destination(destination)
    for field in vertex_type.fields:
        if field.direction in ("input", "inout") and field.name not in [*given, *request.sizes]:
            example = "1" if field.form == "scalar" else "1,2,3"
            raise GraphError(
                f"field '{field.name}' of vertex '{vertex_type.name}' is not connected; give it "
                f"values with --field {field.name}={example} or --field {field.name}=FILE"
            )


def _fit_tiles(target: Target, given: Mapping[Field, Given]) -> Target:
    """Use no more tiles than can each have a share of every field that is split."""
    split = {field: each.row_count for field, each in given.items() if not each.broadcast}
    # A scalar's list does not overrule a vector: `2,5` may have been meant as one number.
    rows = [count for field, count in split.items() if field.form != "scalar"] or split.values()
    tile_count = max(min([target.num_tiles, *rows]), 1)
    return Target(target.name, num_tiles=tile_count, tile_memory=target.tile_memory)


def _note_surprises(vertex_type: VertexType, given: Mapping[Field, Given], target: Target) -> None:
    for field in vertex_type.fields:
        if field.direction == "state" and field.default is None and field not in given:
            value = "0" if field.form == "scalar" else "empty"
            _note(f"field '{field.name}' was not given, so it is {value}")
    split = {
        field.name: each.row_count
        for field, each in given.items()
        if field.form != "scalar" and not each.broadcast
    }
    if target.num_tiles > 1 and len(set(split.values())) > 1:
        lengths = ", ".join(f"'{name}' ({count:,})" for name, count in split.items())
        _note(
            f"fields of different lengths are split over {target.num_tiles:,} tiles: {lengths}; "
            "--broadcast gives every tile the whole of one"
        )


def _add_vertices(
    graph: Graph, vertex_type: VertexType, spreads: Mapping[Field, Spread]
) -> ComputeSet:
    step = graph.add_compute_set("run")
    vertices = [graph.add_vertex(step, vertex_type.name) for _ in range(graph.target.num_tiles)]
    for tile, vertex in enumerate(vertices):
        graph.set_tile_mapping(vertex, tile)
    for field, (shape, shares, values) in spreads.items():
        if field.direction == "state":
            assert values is not None
            for vertex, share in zip(vertices, shares, strict=True):
                part = np.broadcast_to(values, shape)[share]
                graph.set_initial_value(vertex[field.name], part.reshape(-1))
            continue
        tensor = graph.add_variable(field.dtype, shape, field.name)
        for tile, share in enumerate(shares):
            view = tensor[share] if field.form == "rows" else tensor[share].flatten()
            graph.set_tile_mapping(view, tile)
            graph.connect(vertices[tile][field.name], view)
        if values is not None:
            graph.set_initial_value(tensor, values)
        if _is_result(field):
            graph.create_host_read(field.name, tensor)
    return step


def _show_last_words(engine: Engine, results: Mapping[Field, Spread], tile: int) -> None:
    """Show what a tile printed before it failed, unless a loop in C++ has closed the engine."""
    for field, spread in results.items():
        if _is_text(field) and field.direction == "output":
            with suppress(GraphError):
                text = _texts(engine.read_tensor(field.name), spread)[tile]
                Printer().show([Text(tile, _ended(text))])


def _deliver(
    values: Mapping[Field, NDArray[Any]],
    spreads: Mapping[Field, Spread],
    saves: Mapping[str, str],
    printer: Printer,
) -> None:
    """Save results first, so that a closed pipe cannot lose them, and print the others."""
    texts = {field: _texts(values[field], spreads[field]) for field in filter(_is_text, values)}
    for field, array in values.items():
        if field.name in saves:
            data.save(b"".join(texts[field]) if field in texts else array, saves[field.name])
    shown = [field for field in values if field.name not in saves]
    for field in shown:
        if field not in texts:
            print(f"{field.name} = {_format(values[field], len(field.name) + 3)}", flush=True)
            continue
        if len(shown) > 1:
            print(f"{field.name}:", flush=True)
        printer.show(Text(tile, _ended(text)) for tile, text in enumerate(texts[field]) if text)
    for field, parts in texts.items():
        room = values[field].shape[-1]
        # A character of up to four bytes that did not fit leaves up to three unused.
        if field.direction == "output" and max(map(len, parts)) >= max(room - 4, 1):
            _note(f"'{field.name}' is full at {room:,} bytes; --size {field.name}=N gives it more")


def _format(values: NDArray[Any], indent: int) -> str:
    if values.size > _NUMBERS_AT_A_TERMINAL and sys.stdout.isatty():
        brief = np.array2string(values, separator=", ", prefix=" " * indent, formatter={"all": str})
        return f"{brief}  ({values.size:,} values; --save keeps them all)"
    if values.ndim == 1:
        return f"[{', '.join(map(str, values))}]"
    return "[" + (",\n" + " " * (indent + 1)).join(_format(row, indent + 1) for row in values) + "]"


def _texts(values: NDArray[Any], spread: Spread) -> list[bytes]:
    return [values[share].tobytes().partition(b"\0")[0] for share in spread.shares]


def _ended(text: bytes) -> bytes:
    return text + b"\n" if text and not text.endswith(b"\n") else text


def _is_result(field: Field) -> bool:
    return field.direction in ("output", "inout")


def _is_text(field: Field) -> bool:
    return field.is_text and field.form == "vector"


def _note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)
