"""Chooses the order in which a tensor's elements cross to and from the host.

A transposed or reversed view would take a move for each element. So its elements cross in the order
in which they are stored, and NumPy rearranges them on the host.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from ipupyc.graph.layout import Layout
from ipupyc.graph.numbering import runs_of
from ipupyc.graph.strides import straight_order
from ipupyc.graph.tensor import Tensor

Viewable = TypeVar("Viewable", Tensor, NDArray[Any])

_FEWEST_ELEMENTS = 256  # Fewer are not worth a look at their layout.
_FEWEST_IN_A_PIECE = 8


class Arrangement(NamedTuple):
    """Reverses some axes and then permutes them, in a tensor or an array alike."""

    flips: tuple[slice, ...] = ()
    axes: tuple[int, ...] = ()

    def __call__(self, thing: Viewable) -> Viewable:
        return thing[self.flips].transpose(self.axes) if self.axes else thing


def choose_arrangement(layout: Layout, tensor: Tensor) -> Arrangement:
    """A view is left as it is unless the order of storage has long pieces."""
    steps = tensor._strides
    axes = straight_order(steps)
    is_straight = axes == sorted(axes) and min(steps, default=0) >= 0
    if is_straight or tensor.size < _FEWEST_ELEMENTS:
        return Arrangement()
    flips = tuple(slice(None, None, -1 if step < 0 else 1) for step in steps)
    straight = Arrangement(flips, tuple(axes))
    piece_count = len(layout.locate(runs_of([straight(tensor)])).owner)
    return straight if piece_count * _FEWEST_IN_A_PIECE <= tensor.size else Arrangement()
