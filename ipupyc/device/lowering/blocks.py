"""Cuts a step's work into blocks.

The work is a box of positions: the result's axes, and then the axes that are summed away. It is cut
first among tiles. If a tile's share needs too much memory, that is cut again into passes, which run
one after another. Each cut halves the axis that leaves the least to exchange.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ipupyc.device.lowering.views import Box, View
from ipupyc.device.nodes import Shape

# What each separate run of elements costs to plan and to exchange, as a number of bytes.
_RUN_BYTES = 256
# A tile's part of a sum has at least this many terms, so that the partial sums are fewer.
_LEAST_TERMS = 4
# While there are idle tiles, a block takes no more than this share of the memory that it may.
_EASY_SHARE = 1 / 8


class Operand(NamedTuple):
    axes: tuple[int, ...]
    item_bytes: int

    @staticmethod
    def of(view: View) -> Operand:
        return Operand(view.axes, view.tensor.dtype.itemsize)

    def size_bytes(self, block: Shape) -> int:
        return self.item_bytes * math.prod(block[axis] for axis in self.axes)

    def runs(self, block: Shape, whole: Shape) -> int:
        cut = [place for place, axis in enumerate(self.axes) if block[axis] < whole[axis]]
        return math.prod(block[axis] for axis in self.axes[: max(cut, default=0)])


@dataclass(frozen=True)
class Work:
    shape: Shape
    result: Operand
    operands: Sequence[Operand]

    @property
    def rank(self) -> int:
        """That of the result."""
        return len(self.result.axes)

    def size_bytes(self, block: Shape) -> int:
        return sum(each.size_bytes(block) for each in (self.result, *self.operands))

    def among_tiles(self, tile_count: int, grain: int, most_bytes: int) -> Shape:
        """How many ways to cut each axis. A block of `grain` positions is not worth cutting."""
        cuts = (1,) * len(self.shape)
        while True:
            block = largest_block(self.shape, cuts)
            if math.prod(block) <= grain and self.size_bytes(block) <= most_bytes * _EASY_SHARE:
                return cuts
            if (finer := self._finer(self.shape, cuts, tile_count)) is None:
                return cuts
            cuts = finer

    def into_passes(self, share: Shape, most_bytes: int) -> Shape | None:
        """How many ways to cut each axis of a tile's share, or None if nothing is small enough."""
        cuts: Shape | None = (1,) * len(share)
        while cuts is not None and self.size_bytes(largest_block(share, cuts)) > most_bytes:
            cuts = self._finer(share, cuts, math.prod(share))
        return cuts

    def _finer(self, shape: Shape, cuts: Shape, most_blocks: int) -> Shape | None:
        choices = []
        for axis, count in enumerate(cuts):
            more = min(2 * count, shape[axis], most_blocks // (math.prod(cuts) // count))
            choice = (*cuts[:axis], more, *cuts[axis + 1 :])
            terms = math.prod(largest_block(shape, choice)[self.rank :])
            if more > count and (axis < self.rank or terms >= _LEAST_TERMS):
                choices.append(choice)
        return min(choices, key=lambda each: self._cost(largest_block(shape, each)), default=None)

    def _cost(self, block: Shape) -> int:
        """Partial results are written, exchanged and read again."""
        is_partial = block[self.rank :] != self.shape[self.rank :]
        moved = [*self.operands, *[self.result] * (3 if is_partial else 1)]
        return sum(e.size_bytes(block) + _RUN_BYTES * e.runs(block, self.shape) for e in moved)


def largest_block(shape: Shape, cuts: Shape) -> Shape:
    return tuple(-(-length // count) for length, count in zip(shape, cuts, strict=True))


def lengths_of(box: Box) -> Shape:
    return tuple(each.stop - each.start for each in box)


def whole_box(shape: Shape) -> Box:
    return tuple(slice(0, length) for length in shape)


def boxes(box: Box, cuts: Shape) -> Iterator[Box]:
    """In C order. Where an axis is shorter than its cuts, the last boxes along it are empty."""
    sides = []
    for side, count in zip(box, cuts, strict=True):
        size, extra = divmod(side.stop - side.start, count)
        edges = [side.start + part * size + min(part, extra) for part in range(count + 1)]
        sides.append(list(itertools.starmap(slice, itertools.pairwise(edges))))
    return itertools.product(*sides)
