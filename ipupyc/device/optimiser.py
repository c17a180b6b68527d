"""Folds constants, merges repeated work, and chooses the element-wise steps that share a vertex."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import HALF, INT, Node, Values

# These bound a vertex's registers and copies of operands.
_MOST_FUSED_STEPS = 24
# A constant of so many elements may be spelled out, although it was a broadcast.
_SMALL = 2**14

# For each ufunc, the number that changes nothing, and the places where it may stand.
_IDENTITIES = {
    "multiply": (1, (0, 1)),
    "divide": (1, (1,)),
    "power": (1, (1,)),
    "subtract": (0, (1,)),
}


def simplified(roots: Sequence[Node]) -> list[Node]:
    known: dict[Hashable, Node] = {}

    def simplest(node: Node) -> Node:
        node = _without_identity(_folded(node))
        if node.kind == "constant" and node.number is None:
            return node
        detail = node.number.tobytes() if node.kind == "constant" else node.detail
        key = node.kind, node.inputs, node.shape, node.dtype, detail, node.repetition
        return known.setdefault(key, node)

    return nodes.rewritten(roots, simplest)


def _without_identity(node: Node) -> Node:
    unchanged = node.inputs[:1] if node.kind == "reshape" else ()
    if node.kind == "map" and node.detail in _IDENTITIES:
        number, places = _IDENTITIES[node.detail]
        unchanged = tuple(node.inputs[1 - at] for at in places if _is(node.inputs[at], number))
    return next((e for e in unchanged if (e.shape, e.dtype) == (node.shape, node.dtype)), node)


def _is(node: Node, number: float) -> bool:
    return node.number == number and not np.signbit(node.number)


def _folded(node: Node) -> Node:
    """Nothing large is folded into more memory than it took, so a view of weights stays one."""
    operands = [each.values for each in node.inputs if each.values is not None]
    if not operands or len(operands) < len(node.inputs):
        return node
    if node.kind in nodes.VIEWS:
        is_small = all(nodes.compact(each).size <= _SMALL for each in operands)
        values = _viewed(node, operands[0]) if is_small else None
        return node if values is None else _constant_like(node, values)
    if node.kind == "map":
        operands = [nodes.compact(each) for each in operands]
    shape = np.broadcast_shapes(*(e.shape for e in operands)) if node.kind == "map" else node.shape
    most = max(_SMALL, *(nodes.compact(each).size for each in operands))
    if math.prod(shape) > most or any(each.size > most for each in operands):
        return node
    with np.errstate(all="ignore"):
        exact = _evaluated(node, [each.astype(float) for each in operands])
        if exact is None or (node.dtype == INT and not (abs(exact) < 2**31).all()):
            return node  # What would fail on the tiles is left to do so.
        return _constant_like(node, np.asarray(exact).astype(node.dtype))


def _viewed(node: Node, values: Values) -> Values | None:
    match node.kind:
        case "broadcast":
            return values
        case "transpose":
            return values.transpose(node.detail)
        case "slice":
            return values[tuple(map(nodes.as_slice, node.detail))]
        case "reshape" if node.size <= _SMALL or node.inputs[0].number is not None:
            return values.reshape(node.shape)
    return None


def _evaluated(node: Node, operands: list[Values]) -> Values | None:
    result = None
    if node.kind == "reduce":
        ufunc, axes, divisor = node.detail
        result = getattr(np, ufunc).reduce(operands[0], axes) / divisor
    elif node.kind == "product":
        if not node.detail and node.inputs[0].dtype != HALF:  # Its partial sums may be halves.
            result = np.matmul(*operands)
    elif node.detail == "astype":
        result = operands[0]
    elif hasattr(np, node.detail):
        result = getattr(np, node.detail)(*operands)
    return None if result is None else np.asarray(result)


def _constant_like(node: Node, values: Values) -> Node:
    values = np.broadcast_to(values, node.shape)
    return replace(node, kind="constant", inputs=(), detail=None, values=values)


def fused(roots: Sequence[Node]) -> set[Node]:
    """The element-wise nodes that need no tensor, as a single later vertex uses all of them."""
    users: dict[Node, set[Node]] = defaultdict(set)  # As the last node of each one's vertex.
    steps: dict[Node, int] = defaultdict(int)
    found, stored = set(), set(roots)
    for node in reversed(nodes.in_order(roots)):
        last = node
        if node.kind == "map" and node not in stored and len(users[node]) == 1:
            (user,) = users[node]
            positions = user.inputs[0].shape if user.kind == "reduce" else user.shape
            is_elementwise = user.kind in ("map", "reduce") and positions == node.shape
            if is_elementwise and steps[user] < _MOST_FUSED_STEPS:
                found.add(node)
                last = user
        steps[last] += 1
        for each in node.inputs:
            users[each].add(last)
    return found
