"""Matrix products, as blocks for the `Product` vertex."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from ipupyc import concatenate, program
from ipupyc.device.lowering import blocks
from ipupyc.device.lowering.blocks import Operand, Work
from ipupyc.device.lowering.builder import Builder, TooManyPassesError
from ipupyc.device.lowering.maps import add_map
from ipupyc.device.lowering.views import View, walk
from ipupyc.device.nodes import FLOAT, HALF, INT, DType, Reduction, Shape

_NO_ROWS: dict[str, Any] = {
    f"{dtype}_{role}": [] for dtype in (FLOAT, HALF, INT) for role in ("operands", "sums")
}
_GRAIN = 2**17


def add_product(
    builder: Builder, left: View, right: View, dtype: DType, selects: bool, name: str
) -> View:
    """The positions of the work have the axes (..., row, column, term)."""
    *stack, rows, depth = left.shape
    shape, rank = (*stack, rows, right.shape[-1], depth), len(left.shape)
    left = View(left.tensor, tuple(axis + (axis == rank - 1) for axis in left.axes), shape)
    right = View(right.tensor, tuple(rank if a == rank - 2 else a for a in right.axes), shape)
    first = builder.compute_set_count
    return _add_part(builder, left, right, dtype, selects, name, first + builder.most_passes)


def _add_part(
    builder: Builder, left: View, right: View, dtype: DType, selects: bool, name: str, limit: int
) -> View:
    """All the parts of a product must be done before the graph has `limit` compute sets."""
    if builder.compute_set_count > limit:
        raise TooManyPassesError(name, builder.product_bytes)
    shape, rank, element = left.shape, len(left.shape) - 1, left.tensor.dtype
    is_narrow = builder.options.enable_half_partials and not selects
    partial_type = FLOAT if element == HALF and not is_narrow else element
    sums = Operand(tuple(range(rank)), partial_type.itemsize)
    work = Work(shape, sums, [Operand.of(left), Operand.of(right)])
    cuts = work.among_tiles(builder.target.num_tiles, _GRAIN, builder.product_bytes)
    share = blocks.largest_block(shape, cuts)

    # Sums that are not yet the result are temporaries too, and last through all the passes.
    are_final = cuts[-1] == 1 and partial_type == dtype
    held_bytes = 0 if are_final else sums.size_bytes(share)
    if held_bytes > builder.product_bytes // 2 and math.prod(share[:rank]) > 1:
        axis = int(np.argmax(shape[:rank]))
        halves = []
        for side in range(shape[axis] // 2), range(shape[axis] // 2, shape[axis]):
            ranges = [side if each == axis else range(shape[each]) for each in range(len(shape))]
            parts = left.sliced(ranges), right.sliced(ranges)
            halves.append(_add_part(builder, *parts, dtype, selects, name, limit).dense())
        return View.of(concatenate(halves, axis))

    passes = builder.passes_for(work, share, builder.product_bytes - held_bytes, name)
    used_bytes = held_bytes + work.size_bytes(blocks.largest_block(share, passes))
    builder.product_bytes_used = max(builder.product_bytes_used, used_bytes)

    graph, shares = builder.graph, list(blocks.boxes(blocks.whole_box(shape), cuts))
    tiles = builder.next_tiles(len(shares))
    result = graph.add_variable(partial_type, (cuts[-1], *shape[:rank]), name)
    for index, (tile, box) in enumerate(zip(tiles, shares, strict=True)):
        graph.set_tile_mapping(result[index % cuts[-1], *box[:rank]], tile)
    builder.steps.append(program.WriteUndef(result))

    operands_field, sums_field = f"{element}_operands", f"{partial_type}_sums"
    state_for = functools.cache(functools.partial(_state, left, right))
    for turn in zip(*(blocks.boxes(each, passes) for each in shares), strict=True):
        step = builder.new_compute_set(name)
        for index, (tile, box) in enumerate(zip(tiles, turn, strict=True)):
            if all(lengths := blocks.lengths_of(box)):
                fields = state_for(lengths) | {
                    operands_field: [left.block(box), right.block(box)],
                    sums_field: [result[index % cuts[-1], *box[:rank]].flatten()],
                    "continues": int(box[-1].start > shares[index][-1].start),
                    "selects": int(selects),
                }
                builder.add_vertex(step, "Product", tile, fields)

    if are_final:
        return View.of(result[0])
    return add_map(builder, [View.of(result)], result.shape, dtype, name, Reduction("add", (0,)))


def _state(left: View, right: View, lengths: Shape) -> dict[str, Any]:
    *stack, rows, columns, depth = lengths
    *left_stack, left_row, _, left_term = left.strides(lengths)
    *right_stack, _, right_column, right_term = right.strides(lengths)
    left_walk = walk(stack, left_stack)
    return _NO_ROWS | {
        "walks": np.array(left_walk + walk(stack, right_stack), INT),
        "right_walk": len(left_walk),
        "rows": rows,
        "columns": columns,
        "depth": depth,
        "left_row": left_row,
        "left_term": left_term,
        "right_term": right_term,
        "right_column": right_column,
    }
