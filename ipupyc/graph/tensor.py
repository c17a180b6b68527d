"""Variables, and the tensors that view them.

A tensor is a first position, a shape and strides, as a NumPy array is, over a source. The source is
a variable, or a patchwork of other tensors where strides cannot say what is meant. So a view costs
the same whatever its size. `numbering.py` finds the elements that it holds, when they are needed.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph import strides
from ipupyc.graph.runs import Ints
from ipupyc.graph.strides import Shape

if TYPE_CHECKING:
    from ipupyc.graph.graph import Graph

_NAMES_JOINED = 3
_ALL_IN_ORDER = ((0, 0, 0, 0),)


class Variable:
    """Storage. Every element of a graph has a number, and this owns those from `first`."""

    __slots__ = ("dtype", "first", "graph", "is_constant", "name", "shape", "size")

    def __init__(
        self, graph: Graph, name: str, dtype: np.dtype[Any], shape: Shape, first: int
    ) -> None:
        self.graph = graph
        self.name = name
        self.dtype = dtype
        self.shape = shape
        self.first = first
        self.size = math.prod(shape)
        self.is_constant = False

    def name_elements(self, start: int, stop: int) -> str:
        """Name the elements with these numbers as the user would index them."""
        if stop - start == self.size:
            return f"all of '{self.name}'"
        first, last = (
            ", ".join(str(index) for index in np.unravel_index(number - self.first, self.shape))
            for number in (start, stop - 1)
        )
        if start == stop - 1:
            return f"{self.name}[{first}]"
        return f"{self.name}[{first}] to {self.name}[{last}]"


class Patchwork:
    """Rows of `row_length` positions, each sewn from the same patches of other tensors.

    A patch is (column, part, start, step). From that column up to the next patch's, row r holds the
    elements of `parts[part]`, in C order, from `start + r * step`.
    """

    __slots__ = ("dtype", "graph", "name", "parts", "patches", "row_length")

    def __init__(
        self, parts: Sequence[Tensor], row_length: int, patches: Ints | Sequence[Sequence[int]]
    ) -> None:
        self.graph: Graph = parts[0]._source.graph
        self.dtype: np.dtype[Any] = parts[0].dtype
        self.name: str = parts[0].name if len(parts) == 1 else _joined_name(parts)
        self.parts = parts
        self.row_length = row_length
        self.patches = patches

    @property
    def only_reshapes(self) -> bool:
        return self.patches is _ALL_IN_ORDER


class Tensor:
    """A view of a graph's elements. It indexes, reshapes and transposes as a NumPy array does."""

    __slots__ = ("_first", "_shape", "_source", "_strides")

    def __init__(
        self, source: Variable | Patchwork, first: int, shape: Shape, steps: Shape
    ) -> None:
        self._source = source
        self._first = first
        self._shape = shape
        self._strides = steps

    @property
    def name(self) -> str:
        return self._source.name

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._source.dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def T(self) -> Tensor:
        return self.transpose()

    def transpose(self, *axes: int | Sequence[int]) -> Tensor:
        try:
            order = strides.permutation(self.ndim, axes)
        except (ValueError, TypeError) as error:
            raise GraphError(f"cannot transpose {self!r}: {error}") from None
        shape, steps = (tuple(each[axis] for axis in order) for each in (self.shape, self._strides))
        return Tensor(self._source, self._first, shape, steps)

    def reshape(self, *shape: int | Sequence[int]) -> Tensor:
        try:
            return self._reshaped(strides.filled_in(self._shape, shape))
        except (ValueError, TypeError) as error:
            raise GraphError(f"cannot reshape {self!r}: {error}") from None

    def flatten(self) -> Tensor:
        return self if len(self._shape) == 1 else self._reshaped((self.size,))

    def broadcast_to(self, shape: int | Sequence[int]) -> Tensor:
        """Repeat elements to fill a shape, by NumPy's rules. Such a view can only be read."""
        wanted = strides.checked_shape(shape)
        steps = strides.broadcast(self._shape, self._strides, wanted)
        if steps is None:
            raise GraphError(f"cannot broadcast {self!r} to shape {wanted}")
        return Tensor(self._source, self._first, wanted, steps)

    def __getitem__(self, key: Any) -> Tensor:
        try:
            offset, shape, steps, picks = strides.index(self._shape, self._strides, key)
            view = Tensor(self._source, self._first + offset, shape, steps)
            return view if picks is None else view._picked(picks)
        except (IndexError, ValueError, TypeError) as error:
            raise _TensorIndexError(f"cannot index {self!r}: {error}") from None

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> NoReturn:
        raise GraphError(f"{self!r} has no value on the host; to branch on it, use program.If")

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise GraphError(f"{self!r} has no values on the host; use Engine.read_tensor, or a Copy")

    def __repr__(self) -> str:
        return f"<Tensor '{self.name}' {self.dtype}{list(self.shape)}>"

    def _reshaped(self, shape: Shape) -> Tensor:
        steps = strides.reshaped(self._shape, self._strides, shape)
        if steps is None:
            return whole(Patchwork((self,), self.size, _ALL_IN_ORDER), shape)
        return Tensor(self._source, self._first, shape, steps)

    def _picked(self, picks: strides.Picks) -> Tensor:
        """Each set of indexes picks one block: all of the axes that have no array of indexes."""
        indexes = np.broadcast_arrays(*picks.arrays.values())
        others = [axis for axis in range(self.ndim) if axis not in picks.arrays]
        base = self.transpose([*picks.arrays, *others])
        block_shape = base.shape[len(indexes) :]
        block = math.prod(block_shape)
        patches = np.zeros((indexes[0].size, 4), np.int64)
        patches[:, 0] = np.arange(len(patches)) * block
        for index, step in zip(indexes, strides.dense(base.shape), strict=False):
            patches[:, 2] += index.reshape(-1) * step
        source = Patchwork((base,), len(patches) * block, patches)
        result, count = whole(source, indexes[0].shape + block_shape), indexes[0].ndim
        rest = range(count, result.ndim)
        return result.transpose([*rest[: picks.place], *range(count), *rest[picks.place :]])


class _TensorIndexError(GraphError, IndexError):
    """A bad index is a mistake in the graph, and also what NumPy's users expect to catch."""


def whole(source: Variable | Patchwork, shape: Shape) -> Tensor:
    return Tensor(source, 0, shape, strides.dense(shape))


def concatenate(tensors: Iterable[Tensor], axis: int = 0) -> Tensor:
    """A view of tensors side by side along an axis, as `numpy.concatenate` would place them."""
    parts = list(tensors) if isinstance(tensors, Iterable) else []
    if not parts or not all(isinstance(part, Tensor) for part in parts):
        raise GraphError(f"concatenate takes a list of one or more tensors, not {tensors!r}")
    head = parts[0]
    if not isinstance(axis, int | np.integer) or not -head.ndim <= axis < head.ndim:
        raise GraphError(f"cannot concatenate along axis {axis!r}, which {head!r} does not have")
    axis = operator.index(axis) % head.ndim
    before, after = head.shape[:axis], head.shape[axis + 1 :]
    for part in parts:
        if part._source.graph is not head._source.graph:
            raise GraphError(f"cannot concatenate {head!r} and {part!r} of another graph")
        others = part.ndim, part.shape[:axis], part.shape[axis + 1 :]
        if part.dtype != head.dtype or others != (head.ndim, before, after):
            raise GraphError(
                f"cannot concatenate {head!r} and {part!r}: "
                f"they need the same dtype, and the same shape but for axis {axis}"
            )
    shape = strides.checked_shape((*before, sum(part.shape[axis] for part in parts), *after))
    widths = [math.prod(part.shape[axis:]) for part in parts]
    columns = list(accumulate(widths, initial=0))
    patches = [(columns[part], part, 0, width) for part, width in enumerate(widths) if width]
    return whole(Patchwork(parts, columns[-1], patches), shape)


def _joined_name(parts: Sequence[Tensor]) -> str:
    names = list(dict.fromkeys(name for part in parts for name in part.name.split("+")))
    return "+".join(names if len(names) <= _NAMES_JOINED else [*names[:_NAMES_JOINED], "..."])
