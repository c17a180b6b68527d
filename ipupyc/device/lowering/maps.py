"""Element-wise steps and reductions, as code for the `Map` vertex."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ipupyc.device.lowering import blocks
from ipupyc.device.lowering.blocks import Operand, Work
from ipupyc.device.lowering.builder import Builder
from ipupyc.device.lowering.views import View, walk
from ipupyc.device.nodes import BOOL, FLOAT, HALF, INT, DType, Reduction, Shape
from ipupyc.device.vertices import elementwise

_TYPES = {dtype: dtype.name for dtype in (FLOAT, HALF, INT, BOOL)}
_GRAIN = 2**13
_MOST_WIDTH = 256
_REGISTER_TYPE = np.dtype(float)


class Call(NamedTuple):
    """An opcode's name, and the places in the formula of its operands."""

    name: str
    operands: tuple[int, ...]


# Each term is an array of the step's shape, a number or a call. The last is the result.
Formula = Sequence[View | float | Call]


def add_map(
    builder: Builder,
    formula: Formula,
    shape: Shape,
    dtype: DType,
    name: str,
    reduction: Reduction | None = None,
) -> View:
    """A dense array: the formula at each position of a shape, less any axes that are reduced."""
    summed = reduction.axes if reduction else ()
    order = [axis for axis in range(len(shape)) if axis not in summed] + list(summed)
    formula = [each.transposed(order) if isinstance(each, View) else each for each in formula]
    shape, rank = tuple(shape[axis] for axis in order), len(shape) - len(summed)
    code = _Code(formula, builder.step_bytes // 4)

    partial_type = FLOAT if dtype == HALF and reduction else dtype
    operands = [Operand.of(each) for each in code.views]
    work = Work(shape, Operand(tuple(range(rank)), partial_type.itemsize), operands)
    most_bytes = builder.step_bytes - code.register_count * code.width * _REGISTER_TYPE.itemsize
    cuts = work.among_tiles(builder.target.num_tiles, _GRAIN, most_bytes)
    shares = list(blocks.boxes(blocks.whole_box(shape), cuts))
    passes = builder.passes_for(work, blocks.largest_block(shape, cuts), most_bytes, name)
    pieces = [list(blocks.boxes(share, passes)) for share in shares]

    # Each stretch of the reduced axes has a row of partial results.
    corners = {
        _corner(box[rank:]) for each in pieces for box in each if all(blocks.lengths_of(box))
    }
    rows = {corner: row for row, corner in enumerate(sorted(corners))}
    is_partial = len(rows) > 1
    graph, tiles = builder.graph, builder.next_tiles(len(shares))
    result = graph.add_variable(
        partial_type if is_partial else dtype, (len(rows), *shape[:rank]), name
    )
    width = min(code.width, math.prod(blocks.largest_block(shape, cuts)))
    registers = graph.add_variable(
        _REGISTER_TYPE, (len(tiles), code.register_count * width), "registers"
    )
    builder.map_evenly(registers, tiles)
    common: dict[str, Any] = {
        **{f"{each}_{role}": [] for each in _TYPES.values() for role in ("operands", "result")},
        "numbers": np.array(code.numbers, float),
        "width": width,
        "reduction": _opcode(reduction.ufunc) if reduction else 0,
        "divisor": float(reduction.divisor) if reduction and not is_partial else 1.0,
    }

    @functools.cache
    def state_for(lengths: Shape) -> dict[str, Any]:
        sizes = {"positions": math.prod(lengths), "span": math.prod(lengths[rank:])}
        return common | sizes | code.for_block(lengths, width)

    for turn in zip(*pieces, strict=True):
        step = builder.new_compute_set(name)
        for index, (tile, box) in enumerate(zip(tiles, turn, strict=True)):
            if all(lengths := blocks.lengths_of(box)):
                part = result[rows[_corner(box[rank:])], *box[:rank]]
                graph.set_tile_mapping(part, tile)
                fields = state_for(lengths) | {"registers": registers[index]}
                fields[f"{_TYPES[result.dtype]}_result"] = [part.flatten()]
                for field, views in code.views_by_field.items():
                    fields[field] = [each.block(box) for each in views]
                builder.add_vertex(step, "Map", tile, fields)

    if reduction is None or not is_partial:
        return View.of(result[0])
    return add_map(
        builder, [View.of(result)], result.shape, dtype, name, reduction._replace(axes=(0,))
    )


def _corner(box: Sequence[slice]) -> Shape:
    return tuple(each.start for each in box)


def _opcode(name: str) -> int:
    opcode: int = getattr(elementwise, name.upper())
    return opcode


class _Code:
    """A formula with registers allotted. They take about `most_bytes`, at `width` doubles each."""

    def __init__(self, formula: Formula, most_bytes: int) -> None:
        self._formula = formula
        self.views = [each for each in formula if isinstance(each, View)]
        self.numbers = [each for each in formula if isinstance(each, float)]
        self.views_by_field: dict[str, list[View]] = {}
        for view in self.views:
            self.views_by_field.setdefault(f"{view.tensor.dtype.name}_operands", []).append(view)

        calls = {place: each for place, each in enumerate(formula) if isinstance(each, Call)}
        last_use = {operand: place for place, call in calls.items() for operand in call.operands}
        self._registers: list[int] = []
        busy: set[int] = set()
        for place in range(len(formula)):
            used = calls[place].operands if place in calls else ()
            busy -= {self._registers[each] for each in used if last_use[each] == place}
            self._registers.append(min(set(range(len(busy) + 1)) - busy))
            busy.add(self._registers[-1])
        self.register_count = max(self._registers) + 1
        room = most_bytes // (self.register_count * _REGISTER_TYPE.itemsize)
        self.width = max(1, min(room, _MOST_WIDTH))

    def for_block(self, lengths: Shape, width: int) -> dict[str, Any]:
        code: list[int] = []
        walks: list[int] = []
        loaded = dict.fromkeys(["number", *_TYPES.values()], 0)
        for term, register in zip(self._formula, self._registers, strict=True):
            if isinstance(term, Call):
                name, operands = (
                    term.name,
                    [self._registers[each] * width for each in term.operands],
                )
            else:
                source = _TYPES[term.tensor.dtype] if isinstance(term, View) else "number"
                name, operands = f"load_{source}", [loaded[source], len(walks)]
                loaded[source] += 1
                walks += walk(lengths, term.strides(lengths)) if isinstance(term, View) else []
            instruction = [_opcode(name), register * width, *operands, 0, 0]
            code += instruction[: elementwise.INSTRUCTION_LENGTH]
        return {"code": np.array(code, INT), "walks": np.array(walks, INT)}
