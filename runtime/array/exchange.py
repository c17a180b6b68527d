"""Moves bytes between tiles, and between tiles and the host."""

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Struct, callback, local, u8

from ..vm.port import copy_bytes
from .protocol import Move
from .state import Array

# Below this cost, waking other threads takes longer than it saves. A move costs its bytes, and
# about as much again as copying _MOVE_COST of them.
_SHARED_COST = 512 * 1024
_MOVE_COST = 64
_PARTS_PER_THREAD = 4


class _Exchange(Struct):
    moves: Ptr[Embedded[Move]]
    count: int
    part_size: int


def exchange(array: Array, moves: Ptr[Embedded[Move]], count: int) -> None:
    """Make moves that do not depend on each other, on several threads if they are many."""
    if array.pool.helper_count == 0 or not _is_worth_sharing(moves, count):
        make_moves(moves, count, 0, 0)
        return
    work = local(_Exchange)
    work.moves = moves
    work.count = count
    work.part_size = (count - 1) // (_PARTS_PER_THREAD * (array.pool.helper_count + 1)) + 1
    array.pool.run(_make_part, cast(Ptr[u8], work), (count - 1) // work.part_size + 1)


def make_moves(moves: Ptr[Embedded[Move]], count: int, source_base: int, target_base: int) -> None:
    for index in range(count):
        move = moves[index]
        target = cast(Ptr[u8], target_base + move.target)
        copy_bytes(target, cast(Ptr[u8], source_base + move.source), move.size_bytes)


def _is_worth_sharing(moves: Ptr[Embedded[Move]], count: int) -> bool:
    cost = 0
    for index in range(count):
        cost += moves[index].size_bytes + _MOVE_COST
        if cost >= _SHARED_COST:
            return True
    return False


@callback
def _make_part(context: Ptr[u8], part: int) -> None:
    work = cast(_Exchange, context)
    first = part * work.part_size
    make_moves(work.moves + first, min(work.part_size, work.count - first), 0, 0)
