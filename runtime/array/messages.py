"""Messages from one tile to another, as the tile sees them, and how it waits."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import (
    Ptr,
    address,
    atomic_load,
    cold,
    inline,
    local,
    noinline,
    size_of,
    u8,
    unlikely,
)
from ipupyc.protocol import ANY_TILE, Op, Wait

from ..vm.image.natives import function
from ..vm.objects.bytes import Bytes, bytes_from
from ..vm.objects.classes import type_module
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.int import index_of
from ..vm.objects.singletons import NONE
from ..vm.objects.str import Str, text
from ..vm.protocols.calling import call_library
from ..vm.tile import tile
from ..vm.values import Value
from . import port
from .buffers import Buffer
from .conventions import no_such_tile, public
from .failures import report_deadlock
from .identity import running_slot
from .lanes import suspend
from .letters import Letter
from .packing import pack
from .post import Verdict, has_room
from .state import Slot
from .travelling import private
from .unpacking import unpack
from .warming import warm_slot


@function(public)
def send(value: Value, dest: int) -> None:
    """Copy a value to a tile. This waits only while too much that was sent is still unreceived."""
    slot = running_slot()
    _check_peer(slot, dest)
    if slot.crew.fork is not None and not slot.crew.includes(slot.array.slots[dest]):
        raise ValueError(f"in a Parallel, cannot send to tile {dest}, outside the compute set")
    warm_slot(slot.array.slots[dest])
    while not has_room(slot):
        wait(slot, Wait.ROOM, dest)
    letter = _write_letter(slot, value)
    letter.source, letter.target, letter.run = slot.id, dest, slot.array.office.run_count
    slot.post.outgoing.add(letter)
    slot.post.charge(letter)


@function(public)
def recv(source: Value = NONE) -> Value:
    """Wait for the next value from a tile, or from any."""
    slot = running_slot()
    peer = _source_of(slot, source)
    if not slot.post.inbox.has(peer):
        wait(slot, Wait.RECEIVE, peer)
    letter = slot.post.inbox.take(peer)
    try:
        return read_value(slot, letter.data, letter.size_bytes - size_of(Letter))
    finally:
        slot.post.received.add(letter)


@function(public)
def sendrecv(value: Value, peer: Value) -> Value:
    """Send a value to a tile, and wait for one from it."""
    send(value, index_of(peer))
    return recv(peer)


@function(public)
def probe(source: Value = NONE) -> bool:
    """Whether `recv` would return at once. If there is nothing yet, the others get a turn first."""
    slot = running_slot()
    peer = _source_of(slot, source)
    if not slot.post.inbox.has(peer):
        wait(slot, Wait.POLL, peer)
    return slot.post.inbox.has(peer)


@function(private)
def was_received(dest: int, waits: bool, /) -> bool:
    """Whether a tile has taken all that this one sent it."""
    slot = running_slot()
    _check_peer(slot, dest)
    if slot.post.inbox.channel(dest).unreceived:
        wait(slot, Wait.RECEIPT if waits else Wait.POLL, dest)
    return slot.post.inbox.channel(dest).unreceived == 0


@inline
def wait(slot: Slot, kind: int, peer: int, op: int = Op.NONE) -> None:
    """End the tile's superstep, and return in the one for which `post.py` wakes it."""
    if slot.crew.verdict == Verdict.NONE:
        slot.post.wait, slot.post.peer, slot.post.op = kind, peer, op
        tile.has_waited = True
        suspend(slot)
    if unlikely(slot.crew.verdict != Verdict.NONE):
        _give_up(slot)


@inline
def write_value(slot: Slot, value: Value, buffer: Buffer) -> None:
    """The host's own tile handles values only in their packed form."""
    if slot.is_host:
        buffer.append(cast(Bytes, value).data, cast(Bytes, value).length)
    else:
        pack(value, buffer)


@inline
def read_value(slot: Slot, data: Ptr[u8], size_bytes: int) -> Value:
    return bytes_from(data, size_bytes) if slot.is_host else unpack(data, size_bytes)


@noinline
def _write_letter(slot: Slot, value: Value) -> Letter:
    buffer = local(Buffer)
    buffer.extend(size_of(Letter))
    try:
        write_value(slot, value, buffer)
    except BaseException:
        buffer.release()
        raise
    is_loose = buffer.capacity - buffer.length > size_of(Letter)
    letter = cast(Letter, port.resize(buffer.data, buffer.length) if is_loose else buffer.data)
    letter.size_bytes = buffer.length
    return letter


def _source_of(slot: Slot, source: Value) -> int:
    return ANY_TILE if source is NONE else _check_peer(slot, index_of(source))


def _check_peer(slot: Slot, peer: int) -> int:
    if not 0 <= peer < tile.count and not (peer == slot.array.tile_count and slot.crew.has_host):
        no_such_tile(peer)
    return peer


def is_abandonment(error: ExceptionObject) -> bool:
    """Whether an exception only says that the tile was waiting when another failed."""
    module = type_module(error.type)
    return isinstance(module, Str) and module.equals(text("_ipupyc.waiting"))


@cold
def _give_up(slot: Slot) -> NoReturn:
    array, crew, post = slot.array, slot.crew, slot.post
    is_stuck = crew.verdict == Verdict.DEADLOCK and post.wait != Wait.NOTHING
    if is_stuck and not array.is_private:
        report_deadlock(slot)
    post.wait = Wait.NOTHING
    if array.is_private:
        crew.verdict = Verdict.NONE
        raise RuntimeError("deadlock: this tile is the only one, so its wait would never end")
    if not array.is_live:
        suspend(slot)
    if atomic_load(address(array.urgency)):
        slot.was_interrupted = True
        raise KeyboardInterrupt
    raise cast(ExceptionObject, call_library(text("_ipupyc.waiting"), text("Abandoned")))
