"""Variables, and the tensors that view them.

Every element of a graph has a number, and a variable owns a consecutive range of them. A tensor is
a NumPy array of such numbers, so NumPy itself defines what indexing and reshaping mean, and taking
a view moves no data. The numbers are written out only when something reads them: most views are
consecutive stretches, for which an address in the untouched array says all.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ipupyc.diagnostics import GraphError

if TYPE_CHECKING:
    from ipupyc.graph.graph import Graph


class Variable:
    """Storage for the elements numbered from `first`."""

    def __init__(
        self, graph: Graph, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], first: int
    ) -> None:
        self.graph = graph
        self.name = name
        self.dtype = dtype
        self.shape = shape
        self.first = first
        self.size = math.prod(shape)
        self.numbers = np.empty(shape, np.int32 if first + self.size < 2**31 else np.int64)
        self.is_numbered = False
        self._address = self.numbers.ctypes.data

    def write_numbers(self) -> None:
        if not self.is_numbered:
            numbers = np.arange(self.first, self.first + self.size, dtype=self.numbers.dtype)
            self.numbers[...] = numbers.reshape(self.shape)
            self.is_numbered = True

    def first_if_consecutive(self, view: NDArray[Any]) -> int | None:
        """The first of some numbers, if they are known without reading them to be one run."""
        if not (self.is_viewed_by(view) and view.flags.c_contiguous):
            return None
        return self.first + (view.ctypes.data - self._address) // view.itemsize

    def is_viewed_by(self, array: NDArray[Any]) -> bool:
        return array.base is self.numbers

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

    __slots__ = ("_numbers", "_variable")

    def __init__(self, variable: Variable, numbers: NDArray[Any]) -> None:
        self._variable = variable
        self._numbers = numbers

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
        return self.transpose()

    def transpose(self, *axes: int | Sequence[int]) -> Tensor:
        try:
            return self._view(lambda numbers: numbers.transpose(*axes))
        except (ValueError, TypeError) as error:
            raise GraphError(f"cannot transpose {self!r}: {error}") from None

    def reshape(self, *shape: int | Sequence[int]) -> Tensor:
        try:
            return self._view(lambda numbers: numbers.reshape(*shape))  # type: ignore[arg-type]
        except (ValueError, TypeError) as error:
            raise GraphError(f"cannot reshape {self!r}: {error}") from None

    def flatten(self) -> Tensor:
        return self.reshape(-1)

    def __getitem__(self, key: Any) -> Tensor:
        key = key if isinstance(key, tuple) else (key,)
        if not any(part is Ellipsis for part in key):
            key += (Ellipsis,)  # With one, NumPy gives a view even of a single element.
        try:
            return self._view(lambda numbers: numbers[key])
        except (IndexError, ValueError, TypeError) as error:
            raise _TensorIndexError(f"cannot index {self!r}: {error}") from None

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise GraphError(f"{self!r} has no values on the host; use Engine.read_tensor, or a Copy")

    def __repr__(self) -> str:
        return f"<Tensor '{self.name}' {self.dtype}{list(self.shape)}>"

    def _view(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> Tensor:
        variable, numbers = self._variable, change(self._numbers)
        if not variable.is_numbered and not variable.is_viewed_by(numbers):
            variable.write_numbers()
            numbers = change(self._numbers)
        return Tensor(variable, numbers)


class _TensorIndexError(GraphError, IndexError):
    """A bad index is a mistake in the graph, and also what NumPy's users expect to catch."""


def whole(variable: Variable) -> Tensor:
    """The tensor that views all of a variable."""
    return Tensor(variable, variable.numbers.view())


def variable_of(tensor: Tensor) -> Variable:
    return tensor._variable


def numbers_of(tensor: Tensor) -> NDArray[Any]:
    tensor._variable.write_numbers()
    return tensor._numbers


def first_if_consecutive(tensor: Tensor) -> int | None:
    return tensor._variable.first_if_consecutive(tensor._numbers)
