"""Arrays as arrangements of tensors.

A transposed or broadcast `Tensor` is exchanged element by element. A view instead keeps its tensor
in the order of storage, so that blocks of it move in long runs, and vertices follow strides.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ipupyc import Tensor
from ipupyc.device.nodes import Shape, as_slice
from ipupyc.graph.strides import fused

Box = tuple[slice, ...]


class View(NamedTuple):
    """`axes` has the array's axis for each of the tensor's. Along any other, elements repeat.

    No axis of the tensor has a length of 1.
    """

    tensor: Tensor
    axes: tuple[int, ...]
    shape: Shape

    @staticmethod
    def of(tensor: Tensor) -> View:
        axes = _long_axes(tensor.shape)
        return View(tensor.reshape([tensor.shape[axis] for axis in axes]), axes, tensor.shape)

    @property
    def is_dense(self) -> bool:
        """Whether the tensor has all the elements, in C order."""
        return self.axes == _long_axes(self.shape)

    def dense(self) -> Tensor:
        assert self.is_dense
        return self.tensor.reshape(self.shape)

    def transposed(self, order: Sequence[int]) -> View:
        shape = tuple(self.shape[axis] for axis in order)
        return View(self.tensor, tuple(map(order.index, self.axes)), shape)

    def broadcast(self, shape: Shape) -> View:
        added = len(shape) - len(self.shape)
        return View(self.tensor, tuple(axis + added for axis in self.axes), shape)

    def sliced(self, ranges: Sequence[range]) -> View:
        taken = [ranges[axis] for axis in self.axes]
        key = tuple(each[0] if len(each) == 1 else as_slice(each) for each in taken)
        axes = tuple(axis for axis in self.axes if len(ranges[axis]) > 1)
        return View(self.tensor[key], axes, tuple(map(len, ranges)))

    def reshaped(self, shape: Shape) -> View | None:
        """None if the elements would have to be put in order first."""
        old, new = _long_axes(self.shape), _long_axes(shape)
        if not self.axes or [self.shape[axis] for axis in old] == [shape[axis] for axis in new]:
            return View(self.tensor, tuple(new[old.index(axis)] for axis in self.axes), shape)
        return View.of(self.tensor.reshape(shape)) if self.is_dense else None

    def block(self, box: Box) -> Tensor:
        return self.tensor[tuple(box[axis] for axis in self.axes)].flatten()

    def strides(self, lengths: Shape) -> list[int]:
        """Within a block with these lengths."""
        strides, stride = [0] * len(lengths), 1
        for axis in reversed(self.axes):
            strides[axis] = stride
            stride *= lengths[axis]
        return strides


def _long_axes(shape: Shape) -> tuple[int, ...]:
    return tuple(axis for axis, length in enumerate(shape) if length != 1)


def walk(lengths: Sequence[int], strides: Sequence[int]) -> list[int]:
    """What `elementwise.offset_at` follows. Axes that continue one another become one."""
    axes = fused(tuple(lengths), tuple(strides)) or [(1, 0)]
    return [len(axes), *itertools.chain(*axes)]
