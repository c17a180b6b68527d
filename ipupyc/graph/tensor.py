"""Variables, and the tensors that view them.

Every element of a graph has a number, and a variable owns a consecutive range of them. A tensor is
a NumPy array of such numbers, so NumPy itself defines what indexing and reshaping mean, and taking
a view moves no data.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ipupyc.diagnostics import GraphError

if TYPE_CHECKING:
    from ipupyc.graph.graph import Graph


@dataclass(frozen=True, eq=False)
class Variable:
    """Storage for the elements numbered from `first`."""

    graph: Graph
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    first: int

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def name_elements(self, start: int, stop: int) -> str:
        """Name the elements with these numbers as the user would index them."""
        first, last = (
            ", ".join(str(index) for index in np.unravel_index(number - self.first, self.shape))
            for number in (start, stop - 1)
        )
        if stop - start == self.size:
            return f"all of '{self.name}'"
        if start == stop - 1:
            return f"{self.name}[{first}]"
        return f"{self.name}[{first}] to {self.name}[{last}]"


class Tensor:
    """A view of a variable's elements. It indexes, reshapes and transposes as a NumPy array."""

    __slots__ = ("_ascending", "_numbers", "_variable")

    def __init__(self, variable: Variable, numbers: NDArray[Any], ascending: bool) -> None:
        self._variable = variable
        self._numbers = numbers
        # True while `numbers` shares the memory of the variable's own ascending numbers. Being
        # contiguous in that memory then proves, without a look at them, that they are consecutive.
        self._ascending = ascending

    @property
    def name(self) -> str:
        return self._variable.name

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._variable.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._numbers.shape

    @property
    def ndim(self) -> int:
        return self._numbers.ndim

    @property
    def size(self) -> int:
        return self._numbers.size

    @property
    def T(self) -> Tensor:
        return self._view(self._numbers.T)

    def transpose(self, *axes: int | Sequence[int]) -> Tensor:
        try:
            return self._view(self._numbers.transpose(*axes))
        except (ValueError, TypeError) as error:
            raise GraphError(f"cannot transpose {self!r}: {error}") from None

    def reshape(self, *shape: int | Sequence[int]) -> Tensor:
        try:
            return self._view(self._numbers.reshape(*shape))  # type: ignore[arg-type]
        except (ValueError, TypeError) as error:
            raise GraphError(f"cannot reshape {self!r}: {error}") from None

    def flatten(self) -> Tensor:
        return self.reshape(-1)

    def __getitem__(self, key: Any) -> Tensor:
        try:
            numbers = self._numbers[key]
        except (IndexError, ValueError, TypeError) as error:
            raise _TensorIndexError(f"cannot index {self!r}: {error}") from None
        if isinstance(numbers, np.ndarray):
            return self._view(numbers)
        return Tensor(self._variable, np.asarray(numbers), ascending=False)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Tensor '{self.name}' {self.dtype}{list(self.shape)}>"

    def _view(self, numbers: NDArray[Any]) -> Tensor:
        owner = self._numbers if self._numbers.base is None else self._numbers.base
        return Tensor(self._variable, numbers, self._ascending and numbers.base is owner)


class _TensorIndexError(GraphError, IndexError):
    """A bad index is a mistake in the graph, and also what NumPy's users expect to catch."""


def whole(variable: Variable) -> Tensor:
    """The tensor that views all of a variable."""
    stop = variable.first + variable.size
    numbers = np.arange(variable.first, stop, dtype=np.int32 if stop < 2**31 else np.int64)
    return Tensor(variable, numbers.reshape(variable.shape), ascending=True)


def variable_of(tensor: Tensor) -> Variable:
    return tensor._variable


def numbers_of(tensor: Tensor) -> NDArray[Any]:
    return tensor._numbers


def is_consecutive(tensor: Tensor) -> bool:
    """Whether the elements are known, without a search, to be one run of numbers."""
    return tensor.size == 1 or (tensor._ascending and tensor._numbers.flags.c_contiguous)
