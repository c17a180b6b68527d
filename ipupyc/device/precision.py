"""Gives each node one of the four types that tiles compute with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import BOOL, COMPARISONS, FLOAT, HALF, INT, DType, Node
from ipupyc.diagnostics import CompileError, GraphError
from ipupyc.graph.elements import convert

Precision = Literal["float32", "float16", "mixed"]


def stored_type(dtype: DType, precision: Precision) -> DType:
    if dtype.kind != "f":
        return BOOL if dtype.kind == "b" else INT
    return HALF if precision == "float16" or dtype.itemsize == 2 else FLOAT


def with_precision(roots: Sequence[Node], precision: Precision) -> list[Node]:
    halves: dict[Node, Node] = {}

    def halved(node: Node) -> Node:
        """The conversion goes beneath views, so that an array and its transpose share one."""
        if node.dtype != HALF and node not in halves:
            if node.kind == "constant":
                halves[node] = _constant(node, HALF)
            elif node.kind in ("transpose", "reshape", "broadcast"):
                halves[node] = replace(node, inputs=(halved(node.inputs[0]),), dtype=HALF)
            else:
                conversion = Node("map", (node,), node.shape, HALF, "astype", place=node.place)
                halves[node] = replace(conversion, repetition=node.repetition)
        return halves.get(node, node)

    def narrowed(node: Node) -> Node:
        dtype, inputs = stored_type(node.dtype, precision), node.inputs
        if node.kind == "constant":
            return _constant(node, dtype)
        if node.kind == "map" and node.detail == "astype" and inputs[0].dtype == dtype:
            return inputs[0]
        if node.kind == "map" and node.detail in COMPARISONS:
            inputs = tuple(each if each.number is None else _rounded(each) for each in inputs)
        if node.kind == "product" and precision == "mixed" and dtype == FLOAT and not node.detail:
            inputs = tuple(map(halved, inputs))
        return replace(node, inputs=inputs, dtype=dtype)

    return nodes.rewritten(roots, narrowed)


def _constant(node: Node, dtype: DType) -> Node:
    """A lone number is part of an instruction, and keeps more range than a half or an int32 has."""
    assert node.values is not None
    values = nodes.compact(node.values)
    if node.number is not None and dtype.kind == "f":
        with np.errstate(over="ignore"):
            values = values.astype(FLOAT)
    elif node.number is None or abs(int(node.number)) > 2**53:
        try:
            values = convert(values, dtype, "on the tiles, this array")
        except GraphError as error:
            hint = "scale it, or use precision='float32'" if dtype == HALF else None
            raise CompileError(str(error), node.place.span(), hint=hint) from None
    return replace(node, dtype=dtype, values=np.broadcast_to(values, node.shape))


def _rounded(number: Node) -> Node:
    """A number that is compared with halves must round as they did."""
    if number.dtype != HALF:
        return number
    with np.errstate(over="ignore"):
        return replace(number, values=np.broadcast_to(np.float16(number.number), number.shape))
