"""A trace is a graph of nodes, each an array that is made once and never changed.

| Kind        | Inputs                    | `detail`                                          |
|-------------|---------------------------|---------------------------------------------------|
| input       |                           | Its place among the arrays passed in              |
| resident    |                           | Its place among the residents                     |
| constant    |                           | None. It has `values`, which may be a broadcast.  |
| map         | Broadcast to its shape    | The name of a ufunc, "where", "index" or "astype" |
| reduce      | One                       | A `Reduction`                                     |
| product     | (..., m, k), (..., k, n)  | Whether the first only selects rows of the second |
| transpose   | One                       | The order of the axes                             |
| slice       | One                       | A range for each axis                             |
| pick        | A matrix, constant rows   |                                                   |
| concatenate | Several                   | The axis                                          |
| reshape, broadcast | One                |                                                   |

Those from transpose on are views, which compute nothing. Nodes run in the order of their making.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from ipupyc.device.places import Place, users_place

Shape = tuple[int, ...]
DType = np.dtype[Any]
Values = NDArray[Any]
ViewKind = Literal["transpose", "slice", "pick", "concatenate", "reshape", "broadcast"]
Kind = Literal["input", "resident", "constant", "map", "reduce", "product"] | ViewKind

VIEWS = get_args(ViewKind)
COMPARISONS = ("less", "less_equal", "equal", "not_equal")
HALF, FLOAT, INT, BOOL = (np.dtype(name) for name in ("float16", "float32", "int32", "bool"))

next_serial = itertools.count().__next__


class Reduction(NamedTuple):
    """Folds axes away with a ufunc, and divides by `divisor` before rounding."""

    ufunc: str
    axes: tuple[int, ...]
    divisor: float = 1


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    kind: Kind
    inputs: tuple[Node, ...]
    shape: Shape
    dtype: DType
    detail: Any = None
    values: Values | None = None
    # Nonzero in a node that repeats an earlier one on purpose, so that the two are not merged.
    repetition: int = 0
    place: Place = field(default_factory=users_place)
    serial: int = field(default_factory=next_serial, init=False)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def number(self) -> Any:
        """The value of a constant that repeats one element, or else None."""
        if self.values is None or compact(self.values).size != 1:
            return None
        return self.values.flat[0]


def compact(values: Values) -> Values:
    """An array without the repeats of a broadcast."""
    return values[..., *(slice(None if stride else 1) for stride in values.strides)]


def constant(values: Values, shape: Shape | None = None) -> Node:
    """Takes the array for its own."""
    values = np.broadcast_to(values, values.shape if shape is None else shape)
    return Node("constant", (), values.shape, values.dtype, values=values)


def derived(kind: Kind, inputs: Sequence[Node], shape: Shape, dtype: DType, detail: Any) -> Node:
    """Nothing is computed for an empty array, so later stages meet one only as a constant."""
    if 0 in shape:
        return constant(np.empty(shape, dtype))
    return Node(kind, tuple(inputs), tuple(map(int, shape)), dtype, detail)


def view(kind: Kind, source: Node, shape: Shape, detail: Any = None) -> Node:
    return derived(kind, [source], shape, source.dtype, detail)


def in_order(roots: Iterable[Node], since: int = 0) -> list[Node]:
    """The roots and all that they need, leaving out those from before a serial number."""
    found: set[Node] = set()
    waiting = list(roots)
    while waiting:
        if (node := waiting.pop()) not in found and node.serial >= since:
            found.add(node)
            waiting += node.inputs
    return sorted(found, key=lambda node: node.serial)


def rewritten(roots: Sequence[Node], rule: Callable[[Node], Node]) -> list[Node]:
    """Pass each node through a rule, once its inputs have been."""
    new: dict[Node, Node] = {}
    for node in in_order(roots):
        new[node] = rule(replace(node, inputs=tuple(new[each] for each in node.inputs)))
    return [new[root] for root in roots]


def as_slice(indexes: range) -> slice:
    return slice(indexes.start, None if indexes.stop < 0 else indexes.stop, indexes.step)
