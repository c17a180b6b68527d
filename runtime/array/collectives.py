"""The calls that all the tiles of a run make together.

Each packs its contribution and waits. When the last has arrived, `rounds.py` puts the bytes in one
place, and each tile unpacks what concerns it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from ipupyc.lower.subset import (
    i32,
    i64,
    inline,
    load_unaligned,
    local,
    noinline,
    size_of,
    store_unaligned,
)
from ipupyc.protocol import ANY_TILE, Op, Wait

from ..vm.image.natives import function
from ..vm.memory.heap import LARGEST_ARENA_BYTES
from ..vm.modules.builtins import builtins
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.list import List, new_list
from ..vm.objects.singletons import NONE
from ..vm.objects.str import text
from ..vm.protocols.calling import call_library
from ..vm.tile import poll
from ..vm.values import Value, is_exactly
from .buffers import Buffer
from .conventions import SUM, combined, no_such_root, number_of, one_for_each, public
from .identity import running_slot
from .messages import read_value, wait, write_value
from .rounds import Round
from .state import Slot
from .unpacking import packed_number, unpack

_MOST_MEMORIES = 8  # All that a tile gives to an exchange may take this many times its memory.
# An item is in two lists, and in a table that is copied once.
_LEAST_EXCHANGED_BYTES = 32


@function(public)
def sync() -> None:
    """Wait until every tile that is still running has called this."""
    wait(running_slot(), Wait.SYNC, ANY_TILE)


@function(public)
def bcast(value: Value = NONE, root: int = 0) -> Value:
    """A copy of the root's value, on every tile."""
    slot = running_slot()
    rank = _rank_of(slot, root)
    _contribute(slot, value if slot.id == root else None)
    wait(slot, Wait.BCAST, root)
    with _reading(slot) as round:
        _check_room(slot, b"bcast", round.size_bytes)
        return _value_from(slot, round, rank)


@function(public)
def scatter(values: Value = NONE, root: int = 0) -> Value:
    """This tile's item of the root's values."""
    slot = running_slot()
    rank = _rank_of(slot, root)
    if slot.id == root:
        _contribute_each(slot, values, b"scatter", LARGEST_ARENA_BYTES)
    else:
        _contribute(slot, None)
    wait(slot, Wait.SCATTER, root)
    with _reading(slot) as round:
        return _item_from(slot, round, rank, slot.rank)


@function(public)
def gather(value: Value, root: int = 0) -> Value:
    """On the root, a list of every tile's value. Elsewhere None."""
    slot = running_slot()
    _rank_of(slot, root)
    _contribute(slot, value)
    wait(slot, Wait.GATHER, root)
    return _from_each(slot, is_own_item=False) if slot.id == root else cast(Value, NONE)


@function(public)
@function(builtins, "alltoall")
def allgather(value: Value) -> List:
    """A list of every tile's value."""
    slot = running_slot()
    _contribute(slot, value)
    wait(slot, Wait.ALLGATHER, ANY_TILE)
    round = cast(Round, slot.crew.round)
    _check_room(slot, b"allgather", round.size_bytes + round.count * size_of(Value))
    return _from_each(slot, is_own_item=False)


@function(public)
def exchange(values: Value) -> List:
    """Give each tile its item of the values, and list what each tile gave this one."""
    slot = running_slot()
    _check_room(slot, b"exchange", slot.crew.member_count * _LEAST_EXCHANGED_BYTES)
    most_bytes = min(_MOST_MEMORIES * slot.memory_bytes, LARGEST_ARENA_BYTES)
    _contribute_each(slot, values, b"exchange", most_bytes)
    wait(slot, Wait.EXCHANGE, ANY_TILE)
    return _from_each(slot, is_own_item=True)


@function(public)
def reduce(value: Value, op: Value = SUM, root: int = 0) -> Value:
    """On the root, all the tiles' values combined in order. Elsewhere None."""
    slot = running_slot()
    _rank_of(slot, root)
    return _reduce(slot, value, op, Wait.REDUCE, root)


@function(public)
def allreduce(value: Value, op: Value = SUM) -> Value:
    """All the tiles' values combined in order: by "sum", "prod", "min", "max" or a function."""
    return _reduce(running_slot(), value, op, Wait.ALLREDUCE, ANY_TILE)


@inline
def _reduce(slot: Slot, value: Value, op: Value, kind: int, root: int) -> Value:
    number = number_of(op)
    if value.is_object:
        _contribute(slot, value)
    slot.post.number = packed_number(slot.post.contribution.data) if value.is_object else value
    wait(slot, kind, root, number)
    if slot.crew.round is not None:
        return _reduce_in_python(slot, op, kind, root)
    return slot.crew.result if root == ANY_TILE or root == slot.id else NONE


@noinline
def _reduce_in_python(slot: Slot, op: Value, kind: int, root: int) -> Value:
    """The first tile folds for all. A second round carries its result, or else its exception."""
    own_error: ExceptionObject | None = None
    if slot.rank != 0:
        _contribute(slot, None)
    else:
        try:
            _contribute(slot, _fold(slot, op))
        except Exception as error:
            own_error = cast(ExceptionObject, error)
            _contribute(slot, call_library(text("_ipupyc.packing"), text("portable"), own_error))
        slot.post.contribution.extend(1)[0] = own_error is not None
    wait(slot, kind, root, Op.FOLDED)
    if own_error is not None:
        raise own_error
    with _reading(slot) as round:
        data, size_bytes = round.starts[0], (round.starts[1] - round.starts[0]) - 1
        if data[size_bytes]:
            raise cast(ExceptionObject, unpack(data, size_bytes))
        return read_value(slot, data, size_bytes) if root == ANY_TILE or root == slot.id else NONE


def _fold(slot: Slot, op: Value) -> Value:
    number = number_of(op)
    with _reading(slot) as round:
        total = _value_from(slot, round, 0)
        for rank in range(1, round.count):
            poll()
            total = combined(op, number, total, _value_from(slot, round, rank))
        return total


def _rank_of(slot: Slot, root: int) -> int:
    if not 0 <= root <= slot.array.tile_count or not slot.crew.includes(slot.array.slots[root]):
        no_such_root(root)
    return slot.array.slots[root].rank


def _check_room(slot: Slot, name: bytes, bytes_each: int) -> None:
    """Tiles cost only the pages that they touch, so each may have room and the machine not."""
    count, most_bytes = slot.crew.member_count, slot.array.office.collective_bytes
    if 0 < most_bytes < (size_bytes := i64(count) * bytes_each):
        raise MemoryError(
            f"{name!s}() among {count} tiles would take {size_bytes >> 20} MiB of the host's "
            f"memory, and may take {most_bytes >> 20} MiB; use fewer tiles, or smaller values"
        )


@contextmanager
def _contributing(slot: Slot) -> Iterator[Buffer]:
    """Packing may run code that makes a collective call of its own, so it borrows the buffer."""
    buffer = local(Buffer)
    buffer.swap(slot.post.contribution)
    buffer.length = 0
    try:
        yield buffer
    finally:
        buffer.swap(slot.post.contribution)
        if buffer.capacity:
            buffer.release()


@noinline
def _contribute(slot: Slot, value: Value | None) -> None:
    with _contributing(slot) as buffer:
        if value is not None:
            write_value(slot, value, buffer)


@noinline
def _contribute_each(slot: Slot, values: Value, name: bytes, most_bytes: int) -> None:
    """A table with the start and end of each member's item, and then the items."""
    count = slot.crew.member_count
    previous: Value | None = None
    with _contributing(slot) as buffer:
        buffer.extend(2 * count * size_of(i32))
        start = buffer.length
        for rank, value in one_for_each(values, count, name):
            if value is not previous or not is_exactly(values, List):  # A generator may alter it.
                start, previous = buffer.length, value
                write_value(slot, value, buffer)
            if buffer.length > most_bytes:
                raise MemoryError(f"the values for {name!s}() take more than {most_bytes} bytes")
            entry = buffer.data + 2 * rank * size_of(i32)
            store_unaligned(i32, entry, start)
            store_unaligned(i32, entry + size_of(i32), buffer.length)


@contextmanager
def _reading(slot: Slot) -> Iterator[Round]:
    """Unpacking may run code that makes a collective call too, which must not free this round."""
    round = cast(Round, slot.crew.round)
    round.hold()
    try:
        yield round
    finally:
        round.let_go()


def _value_from(slot: Slot, round: Round, rank: int) -> Value:
    return read_value(slot, round.starts[rank], round.starts[rank + 1] - round.starts[rank])


def _item_from(slot: Slot, round: Round, rank: int, own_rank: int) -> Value:
    entry = round.starts[rank] + 2 * own_rank * size_of(i32)
    start, end = load_unaligned(i32, entry), load_unaligned(i32, entry + size_of(i32))
    return read_value(slot, round.starts[rank] + start, end - start)


def _from_each(slot: Slot, is_own_item: bool) -> List:
    own_rank = slot.rank
    with _reading(slot) as round:
        values = new_list(round.count)
        for rank in range(values.length):
            values.items[rank] = (
                _item_from(slot, round, rank, own_rank)
                if is_own_item
                else _value_from(slot, round, rank)
            )
        return values
