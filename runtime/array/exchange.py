"""Moves bytes between tiles, and between tiles and the host."""

from typing import Any, cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    callback,
    inline,
    load_unaligned,
    local,
    store_unaligned,
    u8,
    u16,
    u32,
    u64,
)

from ..vm.port import copy_bytes
from .protocol import Move
from .state import Array

# Below this cost, waking other threads takes longer than it saves. A copy costs its bytes, and
# about as much again as _COPY_COST of them.
_SHARED_COST = 512 * 1024
_COPY_COST = 32
_PARTS_PER_THREAD = 4


class _Exchange(Struct):
    moves: Ptr[Embedded[Move]]
    count: int
    source_base: int
    target_base: int
    part_size: int


def exchange(
    array: Array, moves: Ptr[Embedded[Move]], count: int, source_base: int, target_base: int
) -> None:
    """Make moves that do not depend on each other, on several threads if they are many."""
    if array.pool.helper_count == 0 or not _is_worth_sharing(moves, count):
        make_moves(moves, count, source_base, target_base)
        return
    work = local(_Exchange)
    work.moves, work.count = moves, count
    work.source_base, work.target_base = source_base, target_base
    work.part_size = (count - 1) // (_PARTS_PER_THREAD * (array.pool.helper_count + 1)) + 1
    array.pool.run(_make_part, cast(Ptr[u8], work), (count - 1) // work.part_size + 1)


def make_moves(moves: Ptr[Embedded[Move]], count: int, source_base: int, target_base: int) -> None:
    for index in range(count):
        move = moves[index]
        source = cast(Ptr[u8], source_base + move.source)
        target = cast(Ptr[u8], target_base + move.target)
        if move.size_bytes == 4:
            _move_elements(u32, move, source, target)
        elif move.size_bytes == 8:
            _move_elements(u64, move, source, target)
        elif move.size_bytes == 2:
            _move_elements(u16, move, source, target)
        elif move.size_bytes == 1:
            _move_elements(u8, move, source, target)
        else:
            for _ in range(move.count):
                copy_bytes(target, source, move.size_bytes)
                source += move.source_step
                target += move.target_step


def unsigned_at(element: Ptr[u8], size_bytes: int) -> u64:
    if size_bytes == 1:
        return u64(element[0])
    if size_bytes == 2:
        return u64(load_unaligned(u16, element))
    if size_bytes == 4:
        return u64(load_unaligned(u32, element))
    return load_unaligned(u64, element)


@inline
def _move_elements(element: type[Any], move: Move, source: Ptr[u8], target: Ptr[u8]) -> None:
    source_step, target_step = move.source_step, move.target_step
    for _ in range(move.count):
        store_unaligned(element, target, load_unaligned(element, source))
        source += source_step
        target += target_step


def _is_worth_sharing(moves: Ptr[Embedded[Move]], count: int) -> bool:
    cost = 0
    for index in range(count):
        cost += (moves[index].size_bytes + _COPY_COST) * moves[index].count
        if cost >= _SHARED_COST:
            return True
    return False


@callback
def _make_part(context: Ptr[u8], part: int) -> None:
    work = cast(_Exchange, context)
    first = part * work.part_size
    count = min(work.part_size, work.count - first)
    make_moves(work.moves + first, count, work.source_base, work.target_base)
