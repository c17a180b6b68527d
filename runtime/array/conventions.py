"""What the module `tile` is on every target: its names, its reductions, and its complaints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NoReturn, cast

from ipupyc.lower.subset import cold, inline
from ipupyc.protocol import Op

from ..vm.image.natives import BuiltinModule
from ..vm.objects.dict import Dict
from ..vm.objects.str import Str, text
from ..vm.protocols.calling import call, is_callable
from ..vm.protocols.comparing import Relation, holds
from ..vm.protocols.operators import ADD, MULTIPLY, operate
from ..vm.tile import tile
from ..vm.values import Value

SUM = cast(Value, "sum")
_OPS = (("sum", Op.SUM), ("prod", Op.PROD), ("min", Op.MIN), ("max", Op.MAX))

public: BuiltinModule = BuiltinModule("tile")
# The Nones hold places, so that a tile's copy of the module need not grow.
public.add(
    __doc__="This tile's place among the others, and its messages to them.",
    __all__=tuple(
        """id count ipu worker state host peers sync send recv sendrecv probe bcast scatter gather
        allgather reduce allreduce exchange""".split()
    ),
    id=None,
    count=None,
    ipu=None,
    state=None,
)


def number_of(op: Value) -> int:
    if isinstance(op, Str):
        for name, number in _OPS:
            if op.equals(text(name)):
                return number
        raise ValueError(f"op must be 'sum', 'prod', 'min', 'max' or a function, not {op!r}")
    if not is_callable(op):
        raise TypeError(f"op must be a str or a function, not {op.type.name}")
    return Op.FUNCTION


@inline
def combined(op: Value, number: int, total: Value, value: Value) -> Value:
    if number == Op.FUNCTION:
        return call(op, total, value)
    if number == Op.SUM or number == Op.PROD:
        return operate(ADD if number == Op.SUM else MULTIPLY, total, value)
    is_better = holds(value, total, Relation.LESS if number == Op.MIN else Relation.GREATER)
    return value if is_better else total


def one_for_each(values: Value, count: int, name: bytes) -> Iterator[tuple[int, Value]]:
    """As `enumerate`, for values that must be as many as the tiles."""
    if isinstance(values, Dict):  # Its keys would go, where its values were meant.
        raise TypeError(f"{name!s}() takes a value for each tile in order, not a dict")
    given = 0
    for value in values:
        if given == count:
            raise ValueError(f"{name!s}() got more values than there are tiles: {count}")
        yield given, value
        given += 1
    if given < count:
        raise ValueError(f"{name!s}() needs a value for each of {count} tiles, but got {given}")


@cold
def no_such_tile(peer: int) -> NoReturn:
    raise ValueError(f"there is no tile {peer}: the tiles are 0 to {tile.count - 1}")


@cold
def no_such_root(root: int) -> NoReturn:
    raise ValueError(f"the root must be one of the tiles in this run, and {root} is not")
