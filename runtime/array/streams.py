"""The steps of a control program that reach beyond the tiles.

They make *requests*, which are numbered functions on the host. A request travels among the reports,
so the host meets it in order with what the tiles have printed.
"""

from typing import cast

from ipupyc.lower.subset import Ptr, address, atomic_add, atomic_load, atomic_store, export, u8, u64
from ipupyc.protocol import RecordKind

from ..vm.port import copy_bytes
from .exchange import exchange, unsigned_at
from .protocol import Channel, Moves, Notice, RemoteCopy, StreamCopy
from .state import Array

_POLL_MILLISECONDS = 10


@export
def ipupyc_array_allow(array: Array, channel: Channel, batch_count: int) -> None:
    atomic_store(address(channel.allowed), batch_count)
    array.mailbox.from_host.send()


def copy_stream(array: Array, copy: StreamCopy) -> None:
    channel = copy.channel
    if not _await_batch(array, channel):
        return
    batch = channel.data + channel.moved % channel.batch_count * channel.batch_bytes
    if copy.is_input:
        _move_in(array, copy.moves, batch)
    else:
        _move_out(array, copy.moves, batch)
    channel.moved += 1
    if channel.prefetch >= 0:
        _request(array, channel.prefetch, channel.moved)
    if channel.is_synchronous:
        _await_batch(array, channel)


def copy_remote(array: Array, copy: RemoteCopy, row_count: int) -> None:
    """No row is copied unless every index is in range."""
    _move_out(array, copy.outward, copy.staging)
    for position in range(row_count):
        if _index_at(copy, position) >= copy.index_limit:
            end_run(array, copy.complaint, position)
            return
    staged = copy.staging + row_count * copy.index_bytes
    for position in range(row_count):
        row = copy.rows + int(_index_at(copy, position)) * copy.row_bytes
        if copy.is_read:
            copy_bytes(staged + position * copy.row_bytes, row, copy.row_bytes)
        else:
            copy_bytes(row, staged + position * copy.row_bytes, copy.row_bytes)
    _move_in(array, copy.inward, staged)


def send_notice(array: Array, notice: Notice, size_bytes: int) -> None:
    _move_out(array, notice.moves, notice.staging)
    with array.mailbox.reporting():
        array.mailbox.outbox.begin_record(RecordKind.REQUEST, notice.request)
        array.mailbox.outbox.extend_record(notice.staging, size_bytes)


def end_run(array: Array, request: int, argument: int) -> None:
    """The request raises the error on the host."""
    _request(array, request, argument)
    atomic_add(address(array.stop_requests), 1)


def _request(array: Array, request: int, argument: int) -> None:
    with array.mailbox.reporting():
        array.mailbox.outbox.begin_record(RecordKind.REQUEST, request, argument)
    array.mailbox.hurry()


def _await_batch(array: Array, channel: Channel) -> bool:
    """Say whether the host allowed another batch before the run was stopped."""
    if channel.moved >= atomic_load(address(channel.allowed)):
        _request(array, channel.demand, channel.moved)
    while not array.is_stopping:
        ticket = array.mailbox.from_host.ticket
        if channel.moved < atomic_load(address(channel.allowed)):
            return True
        array.mailbox.from_host.wait(ticket, _POLL_MILLISECONDS)
    return False


def _index_at(copy: RemoteCopy, position: int) -> u64:
    if copy.index_bytes == 0:
        return u64(0)
    return unsigned_at(copy.staging + position * copy.index_bytes, copy.index_bytes)


def _move_in(array: Array, moves: Moves, source: Ptr[u8]) -> None:
    exchange(array, moves.items, moves.count, cast(int, source), 0)


def _move_out(array: Array, moves: Moves, target: Ptr[u8]) -> None:
    exchange(array, moves.items, moves.count, 0, cast(int, target))
