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

# To these, a number that is too large for float32 is as good as an infinity.
_CHOICES = ("where", "maximum", "minimum")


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
        inputs = tuple(each if each.number is None else _rounded(each, node) for each in inputs)
        if node.kind == "product" and precision == "mixed" and dtype == FLOAT and not node.detail:
            inputs = tuple(map(halved, inputs))
        return replace(node, inputs=inputs, dtype=dtype)

    return nodes.rewritten(roots, narrowed)


def _constant(node: Node, dtype: DType) -> Node:
    """A lone number is part of an instruction, and is rounded to suit each step that uses it."""
    assert node.values is not None
    values = nodes.compact(node.values)
    if node.number is None or (dtype.kind != "f" and abs(int(node.number)) > 2**53):
        try:
            values = convert(values, dtype, "on the tiles, this array")
        except GraphError as error:
            hint = "scale it, or use precision='float32'" if dtype == HALF else None
            raise CompileError(str(error), node.place.span(), hint=hint) from None
    return replace(node, dtype=dtype, values=np.broadcast_to(values, node.shape))


def _rounded(number: Node, user: Node) -> Node:
    """A number that is compared with an array rounds as that did. Any other is a float32."""
    if number.dtype.kind != "f":
        return number
    name = user.detail if user.kind == "map" else None
    if name in COMPARISONS and all(
        each.dtype.kind != "f" for each in user.inputs if each is not number
    ):
        return number
    with np.errstate(over="ignore"):
        value = (number.dtype if name in COMPARISONS else FLOAT).type(number.number)
    is_lost = value == 0 or (np.isinf(value) and user.kind == "map" and name not in _CHOICES)
    if is_lost and value != number.number and name not in COMPARISONS:
        raise CompileError(
            f"tiles compute in float32, where {number.number} would become {value}",
            user.place.span(),
            hint="use a number from 1e-38 to 1e38 in size",
        )
    return replace(number, values=np.broadcast_to(value, number.shape))
