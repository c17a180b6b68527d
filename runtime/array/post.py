"""What happens between supersteps: delivery, the granting of room, and finding deadlocks.

During a superstep a tile touches only its own `Post`. Afterwards the controller visits the tiles
that ran, in order, and moves their bytes. So nothing here depends on the number of threads.
"""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_add,
    atomic_load,
    atomic_store,
    i32,
    local,
    u8,
)
from ipupyc.protocol import ANY_TILE, RecordKind, Wait

from ..vm.values import Value
from . import port
from .buffers import Buffer
from .letters import Inbox, Letter, Queue
from .rounds import complete_round
from .state import Array, Crew, Slot
from .waiting import Lock
from .warming import warm_tile

# A tile may have its share of the total, within these bounds, waiting to be received.
_TOTAL_BYTES = 64 * 2**20
_LEAST_BYTES = 2 * 2**10
_MOST_BYTES = 256 * 2**10
# When nothing else can go on, senders get more: in all, the tiles' own memory within these bounds.
_LEAST_SPARE_BYTES = 64 * 2**20
_MOST_SPARE_BYTES = 512 * 2**20


class Verdict(IntEnum):
    """Why no wait of this run will end."""

    NONE = 0
    DEADLOCK = 1
    ABANDONED = 2


class Post(Struct):
    """One tile's part."""

    wait: i32  # These three go to the host as they are, in a report of deadlock.
    peer: i32  # Or a collective's root.
    op: i32
    number: Value | None  # What it gives to a reduction, if that is a small int or a float.
    outgoing: Embedded[Queue]
    received: Embedded[Queue]  # Their senders have yet to get the room back.
    inbox: Embedded[Inbox]
    outstanding_bytes: int
    spare_bytes: int
    contribution: Embedded[Buffer]  # To the collective that it waits in.

    def charge(self, letter: Letter) -> None:
        """Count a letter from this tile until it is received."""
        self.outstanding_bytes += letter.size_bytes
        self.inbox.channel(letter.target).unreceived += 1

    def release(self) -> None:
        self.outgoing.release()
        self.received.release()
        self.inbox.release()
        self.contribution.release()
        self.outstanding_bytes = self.spare_bytes = 0


class Office(Struct):
    """The whole array's part."""

    run_count: int
    collective_bytes: int  # The most that one collective may take of the host's memory, if not 0.
    spare_bytes: int  # The room that senders have been granted beyond their allowance.
    # Letters received in a branch of a Parallel, whose senders may be busy in another.
    lock: Embedded[Lock]
    received: Embedded[Queue]


def abandon(slot: Slot) -> None:
    """For a live tile with an uncaught exception: after this superstep, no tile waits any more."""
    atomic_store(address(slot.crew.is_abandoned), 1)


def has_room(slot: Slot) -> bool:
    return slot.post.outstanding_bytes < _allowance(slot.array) + slot.post.spare_bytes


def _allowance(array: Array) -> int:
    return min(max(_TOTAL_BYTES // array.tile_count, _LEAST_BYTES), _MOST_BYTES)


def take_note(crew: Crew, slot: Slot) -> None:
    """Deliver what a tile has sent in this superstep, and see what it does next."""
    post = slot.post
    for letter in post.received.drain():
        if crew.fork is None or crew.includes(crew.array.slots[letter.source]):
            _give_room_back(crew, letter)
        else:
            with crew.array.office.lock.held():
                crew.array.office.received.add(letter)
    for letter in post.outgoing.drain():
        _deliver(crew, letter)
    if not slot.is_suspended or slot.has_failed:
        crew.ended_count += 1
    elif post.wait == Wait.NOTHING or post.wait == Wait.POLL:
        crew.polling_count += post.wait == Wait.POLL
        _wake(crew, slot)
    elif post.wait == Wait.ROOM:
        crew.short_of_room.add(slot.id)
    elif post.wait >= Wait.SYNC:
        _arrive(crew, slot)


def choose_next(crew: Crew) -> None:
    """Once every tile that ran has been noted, list those that run in the next superstep."""
    array, absent_count = crew.array, crew.member_count - crew.arrived_count - crew.ended_count
    if crew.arrived_count and crew.first_arrival.post.wait != Wait.SYNC and crew.ended_count:
        crew.is_mismatched = True
    if crew.ended_count < crew.member_count and crew.verdict == Verdict.NONE:
        is_cut_short = array.has_failed or array.is_stopping or atomic_load(address(array.urgency))
        if crew.is_abandoned or is_cut_short:
            _pass_verdict(crew, Verdict.ABANDONED)
        elif crew.arrived_count and absent_count == 0 and not crew.is_mismatched:
            complete_round(crew)
            _wake_all(crew)
        elif crew.woken.count == crew.polling_count or crew.is_mismatched:
            _grant_room(crew)
            if crew.woken.count == 0 or crew.is_mismatched:
                _pass_verdict(crew, Verdict.DEADLOCK)
    crew.active_count = crew.polling_count = 0
    for tile in crew.woken.drain():
        crew.active[crew.active_count] = array.slots[tile]
        crew.active_count += 1


def settle_branches(crew: Crew) -> None:
    """When no branch is running any more."""
    for letter in crew.array.office.received.drain():
        _give_room_back(crew, letter)


def finish_run(array: Array) -> None:
    if array.crew.was_cut_short:
        _drop_letters_of_run(array)
    array.office.run_count += 1


def _drop_letters_of_run(array: Array) -> None:
    """Keep only what earlier runs sent."""
    kept = local(Queue)
    for tile in range(array.tile_count + 1):
        post = array.slots[tile].post
        for letter in post.inbox.arrivals.drain():
            (post.received if letter.run == array.office.run_count else kept).add(letter)
        post.release()
    array.office.spare_bytes = 0
    for letter in kept.drain():
        array.slots[letter.target].post.inbox.add(letter)
        array.slots[letter.source].post.charge(letter)


def _wake(crew: Crew, slot: Slot) -> None:
    slot.post.wait = Wait.NOTHING
    crew.woken.add(slot.id)


def _wake_all(crew: Crew) -> None:
    crew.arrived_count = 0
    for rank in range(crew.member_count):
        if crew.members[rank].is_suspended:
            _wake(crew, crew.members[rank])


def _deliver(crew: Crew, letter: Letter) -> None:
    target = crew.array.slots[letter.target]
    post = target.post
    if post.wait == Wait.RECEIVE and (post.peer == ANY_TILE or post.peer == letter.source):
        if crew.woken.count == 0:
            warm_tile(target)
        _wake(crew, target)
    post.inbox.add(letter)


def _give_room_back(crew: Crew, letter: Letter) -> None:
    array = crew.array
    sender = array.slots[letter.source]
    post, channel = sender.post, sender.post.inbox.channel(letter.target)
    channel.unreceived -= 1
    post.outstanding_bytes -= letter.size_bytes
    if post.spare_bytes and post.outstanding_bytes < _allowance(array):
        atomic_add(address(array.office.spare_bytes), -post.spare_bytes)
        post.spare_bytes = 0
    if post.wait == Wait.ROOM and has_room(sender):
        _wake(crew, sender)
    elif post.wait == Wait.RECEIPT and post.peer == letter.target and channel.unreceived == 0:
        _wake(crew, sender)
    port.free(cast(Ptr[u8], letter))


def _arrive(crew: Crew, slot: Slot) -> None:
    if crew.arrived_count == 0:
        crew.first_arrival = slot
    crew.arrived_count += 1
    own, first = slot.post, crew.first_arrival.post
    if own.wait != first.wait or own.peer != first.peer or own.op != first.op:
        crew.is_mismatched = True


def _grant_room(crew: Crew) -> None:
    """Let each sender that waits have twice as much outstanding, while there is any to spare."""
    array = crew.array
    most = min(max(array.tile_count * array.tile_bytes, _LEAST_SPARE_BYTES), _MOST_SPARE_BYTES)
    for tile in crew.short_of_room.drain():
        slot = array.slots[tile]
        if crew.includes(slot) and slot.post.wait == Wait.ROOM:
            wanted = 2 * slot.post.outstanding_bytes - _allowance(array) - slot.post.spare_bytes
            granted = min(wanted, max(most - atomic_load(address(array.office.spare_bytes)), 0))
            slot.post.spare_bytes += granted
            atomic_add(address(array.office.spare_bytes), granted)
            if has_room(slot):
                _wake(crew, slot)
            else:
                crew.short_of_room.add(tile)


def _pass_verdict(crew: Crew, verdict: int) -> None:
    """Resume every tile. One that finds its `wait` still set knows that it was waiting in vain."""
    crew.verdict, crew.arrived_count, crew.is_mismatched = verdict, 0, False
    for rank in range(crew.member_count):
        if crew.members[rank].is_suspended and not crew.members[rank].has_failed:
            crew.woken.add(crew.members[rank].id)
    if verdict == Verdict.DEADLOCK and not crew.array.is_private:
        _report_members(crew)


def _report_members(crew: Crew) -> None:
    mailbox = crew.array.mailbox
    with mailbox.reporting():
        mailbox.outbox.begin_record(RecordKind.MEMBERS, crew.array.tile_count)
        for rank in range(crew.member_count):
            slot = crew.members[rank]
            entry: int = slot.id if slot.is_suspended else ~slot.id
            mailbox.outbox.extend_record(cast(Ptr[u8], address(entry)), 8)
