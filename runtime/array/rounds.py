"""A collective, once every tile has arrived: its bytes in one place, or its numbers folded."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    Struct,
    Tail,
    address,
    atomic_add,
    checked_multiply,
    size_of,
    u8,
)
from ipupyc.protocol import Op, Wait

from ..vm.objects.singletons import NONE
from ..vm.port import copy_bytes
from ..vm.values import Value, fits_small, make_float, small_int
from . import port
from .packing import pack_number
from .state import Crew

_KEPT_BYTES = 1024  # A tile keeps the memory of a contribution up to this size, for its next.


class Round(Struct):
    """Every member's contribution, once for all the tiles that read them."""

    readers: int  # With the crew, until its next round.
    count: int
    starts: Tail[Ptr[u8]]  # By rank, and then the end. The bytes follow.

    @property
    def size_bytes(self) -> int:
        return cast(int, self.starts[self.count]) - cast(int, self.starts[0])

    def hold(self) -> None:
        atomic_add(address(self.readers), 1)

    def let_go(self) -> None:
        if atomic_add(address(self.readers), -1) == 1:
            port.free(cast(Ptr[u8], self))


def complete_round(crew: Crew) -> None:
    """Leave the crew with either a round, or a result that is the same for all."""
    forget_round(crew)
    first = crew.first_arrival.post
    if first.wait == Wait.SYNC:
        crew.result = NONE
    elif first.op == Op.NONE or first.op == Op.FOLDED:
        crew.round = _gather(crew)
    elif first.op != Op.FUNCTION and (number := _fold_numbers(crew, first.op)) is not None:
        crew.result = number
    else:
        _pack_numbers(crew)
        crew.round = _gather(crew)


def forget_round(crew: Crew) -> None:
    if crew.round is not None:
        crew.round.let_go()
        crew.round = None


def _gather(crew: Crew) -> Round:
    size_bytes = head_bytes = size_of(Round) + (crew.member_count + 1) * size_of(int)
    for rank in range(crew.member_count):
        size_bytes += crew.members[rank].post.contribution.length
    made = cast(Round, port.resize(None, size_bytes))
    made.readers, made.count = 1, crew.member_count
    made.starts[0] = cast(Ptr[u8], made) + head_bytes
    for rank in range(crew.member_count):
        contribution = crew.members[rank].post.contribution
        copy_bytes(made.starts[rank], contribution.data, contribution.length)
        made.starts[rank + 1] = made.starts[rank] + contribution.length
        if contribution.capacity > _KEPT_BYTES:
            contribution.release()
    return made


def _pack_numbers(crew: Crew) -> None:
    for rank in range(crew.member_count):
        post = crew.members[rank].post
        if post.number is not None:
            post.contribution.length = 0
            pack_number(post.number, post.contribution)


def _fold_numbers(crew: Crew, op: int) -> Value | None:
    """What Python would give, unless that needs more than small ints and floats."""
    total: Value | None = None
    for rank in range(crew.member_count):
        number = crew.members[rank].post.number
        if number is None:
            return None
        total = number if total is None else _combine(op, total, number)
        if total is None:
            return None
    return total


def _combine(op: int, left: Value, right: Value) -> Value | None:
    if op == Op.MIN:
        return right if _real(right) < _real(left) else left
    if op == Op.MAX:
        return right if _real(right) > _real(left) else left
    if not left.is_small or not right.is_small:
        x, y = _real(left), _real(right)
        return make_float(x + y if op == Op.SUM else x * y)
    result, overflowed = left.small + right.small, False
    if op == Op.PROD:
        result, overflowed = checked_multiply(left.small, right.small)
    return small_int(result) if fits_small(result) and not overflowed else None


def _real(number: Value) -> float:
    """Exact, since a small int has fewer bits than a double."""
    return float(number.small) if number.is_small else number.double
