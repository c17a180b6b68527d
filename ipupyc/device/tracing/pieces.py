"""Slices of nodes, and nodes in which a slice is replaced.

Assigning to a slice computes nothing. It concatenates what lies before, the new values, and what
lies after, and a later slice goes straight to the pieces that it needs. So a loop that fills an
array row by row costs no more than its rows.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import Node
from ipupyc.device.tracing.arrays import Traced, node_of

Ranges = tuple[range, ...]

# A slice looks through so many concatenations, and is shared among so many pieces of each.
_MOST_DEPTH, _MOST_PIECES = 6, 3


def sliced(node: Node, ranges: Ranges, depth: int = _MOST_DEPTH) -> Node:
    shape = tuple(map(len, ranges))
    if ranges == _whole(node):
        return node
    if node.number is not None or 0 in shape:
        return nodes.constant(np.array(node.number if all(shape) else 0, node.dtype), shape)
    if node.kind == "slice":
        pairs = zip(node.detail, ranges, strict=True)
        return sliced(node.inputs[0], tuple(old[nodes.as_slice(new)] for old, new in pairs), depth)
    if node.kind == "concatenate" and depth and ranges[node.detail].step == 1:
        axis = node.detail
        parts = _parts_within(node, axis, ranges[axis], depth - 1)
        if len(parts) <= _MOST_PIECES:
            cut = [sliced(e, _with(ranges, axis, range(e.shape[axis])), depth - 1) for e in parts]
            return _joined(cut, axis)
        node, ranges = _joined(parts, axis), _with(ranges, axis, range(shape[axis]))
    return node if ranges == _whole(node) else nodes.view("slice", node, shape, ranges)


def replaced(base: Node, ranges: Ranges, new: Node) -> Node:
    """`new` has the dtype of the base, and the shape of its slice."""
    if not new.size:
        return base
    axis = next((at for at, whole in enumerate(_whole(base)) if ranges[at] != whole), None)
    if axis is None:
        return new
    taken = ranges[axis]
    if taken.step < 0:
        new, taken = node_of(np.flip(Traced(new), axis)), taken[::-1]
    span = range(taken[0], taken[-1] + 1)
    old = sliced(base, _with(_whole(base), axis, taken))
    middle = replaced(old, _with(ranges, axis, range(len(taken))), new)
    if len(span) > len(taken):
        middle = _interleaved(
            middle, sliced(base, _with(_whole(base), axis, span)), axis, taken.step
        )
    before, after = (
        _parts_within(base, axis, each, _MOST_DEPTH)
        for each in (range(span.start), range(span.stop, base.shape[axis]))
    )
    return _joined([*before, middle, *after], axis)


def _interleaved(new: Node, old: Node, axis: int, step: int) -> Node:
    """The old values, but for every so many along an axis."""
    spread = sliced(node_of(np.repeat(Traced(new), step, axis)), _whole(old))
    is_new = np.arange(old.shape[axis]) % step == 0
    is_new = is_new.reshape(-1, *[1] * (len(old.shape) - 1 - axis))
    return node_of(np.where(is_new, Traced(spread), Traced(old)))


def _parts_within(node: Node, axis: int, span: range, depth: int) -> list[Node]:
    """The nodes that, side by side, hold a stretch of an axis."""
    if not span:
        return []
    parts = node.inputs if (node.kind, node.detail) == ("concatenate", axis) else (node,)
    starts = [0, *accumulate([each.shape[axis] for each in parts])]
    first, stop = bisect_right(starts, span.start) - 1, bisect_left(starts, span.stop)
    found = list(parts[first:stop])
    for index in {first, stop - 1}:
        part, start = parts[index], starts[index]
        taken = range(max(span.start, start) - start, min(span.stop, starts[index + 1]) - start)
        found[index - first] = sliced(part, _with(_whole(part), axis, taken), depth)
    return found


def _joined(parts: Sequence[Node], axis: int) -> Node:
    if len(parts) == 1:
        return parts[0]
    before, after = parts[0].shape[:axis], parts[0].shape[axis + 1 :]
    shape = (*before, sum([each.shape[axis] for each in parts]), *after)
    return nodes.derived("concatenate", parts, shape, parts[0].dtype, axis)


def _whole(node: Node) -> Ranges:
    return tuple(map(range, node.shape))


def _with(ranges: Ranges, axis: int, taken: range) -> Ranges:
    return (*ranges[:axis], taken, *ranges[axis + 1 :])
