"""What ranks tell each other after a superstep.

Every rank has a slot for every tile, and takes stock of them all just as a lone process would. So
all come to the same decisions, with no second swap. For that, each sends a note on each of its
tiles that ran, in order:

    | note | item | its bytes | item | its bytes | note | ...

Bytes go only to the ranks that will read them. The others get a letter's envelope, which is enough
to wake its receiver and to count it against its sender.
"""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import Ptr, Struct, address, atomic_add, i32, size_of, u8
from ipupyc.protocol import Op, Wait

from ...vm.port import copy_bytes
from ...vm.values import Value
from .. import port
from ..buffers import Buffer
from ..letters import Letter
from ..reading import SERVED, WANTED, Request, serve_input
from ..state import Crew, Slot
from .link import Link, Rank


class Note(Struct):
    wait: u8
    op: u8
    is_suspended: bool
    has_failed: bool
    peer: i32
    item_count: int
    number: Value | None


class Kind(IntEnum):
    LETTER = 0  # To `tile`, and of `number` bytes in all.
    RECEIPT = 1  # For such a letter from `tile`.
    CONTRIBUTION = 2  # Without its first `number` bytes.
    STDOUT = 3
    STDERR = 4
    ACCOUNT = 5
    REQUEST = 6


class Item(Struct):
    kind: i32
    tile: i32
    number: int
    size_bytes: int


def share_superstep(link: Link, crew: Crew) -> None:
    """Make the slots of other ranks' tiles look as if those had run here."""
    link.begin()
    for index in range(crew.active_count):
        if not (slot := crew.active[index]).is_elsewhere:
            link.has_readers = link.has_readers or slot.request.status == WANTED
            for rank in link.others():
                _write_note(rank, slot)
            if link.own_rank != 0:
                slot.request.status = 0
    if link.swap():
        writer = 0
        for index in range(crew.active_count):
            if (slot := crew.active[index]).is_elsewhere:
                while not link.ranks[writer].holds(slot.id):
                    writer += 1
                _read_note(link, link.ranks[writer], slot)


def leave_run(link: Link) -> None:
    """A stop may come between ranks, which then differ about the mail. So all of it is dropped."""
    if link.leave():
        link.array.office.spare_bytes = 0
        for tile in range(link.array.tile_count):
            link.array.slots[tile].post.release()


# Writing


def _write_note(rank: Rank, slot: Slot) -> None:
    post, place, count = slot.post, rank.outgoing.length, 0
    rank.give(size_of(Note))
    letter = post.received.first
    while letter is not None:
        _add_item(rank, Kind.RECEIPT, letter.source, letter.size_bytes, 0)
        letter, count = letter.next, count + 1
    letter = post.outgoing.first
    while letter is not None:
        size = letter.size_bytes - size_of(Letter) if rank.holds(letter.target) else 0
        room = _add_item(rank, Kind.LETTER, letter.target, letter.size_bytes, size)
        copy_bytes(room, letter.data, size)
        letter, count = letter.next, count + 1
    if post.wait > Wait.SYNC and post.contribution.length:
        count += _add_contribution(rank, slot)
    if rank.number == 0:
        count += _hand_over(rank, Kind.STDOUT, slot.stdout)
        count += _hand_over(rank, Kind.STDERR, slot.stderr)
        count += _hand_over(rank, Kind.ACCOUNT, slot.account)
    if slot.request.status == WANTED:
        _add_request(rank, slot, 0)
        count += 1
    note = cast(Note, rank.outgoing.data + place)
    note.wait, note.op, note.peer, note.number = post.wait, post.op, post.peer, post.number
    note.is_suspended, note.has_failed, note.item_count = slot.is_suspended, slot.has_failed, count


def _add_item(rank: Rank, kind: int, tile: int, number: int, size_bytes: int) -> Ptr[u8]:
    item = cast(Item, rank.give(size_of(Item)))
    item.kind, item.tile, item.number, item.size_bytes = kind, tile, number, size_bytes
    return rank.give(size_bytes)


def _hand_over(rank: Rank, kind: int, buffer: Buffer) -> bool:
    if buffer.length == 0:
        return False
    copy_bytes(_add_item(rank, kind, 0, 0, buffer.length), buffer.data, buffer.length)
    buffer.length = 0
    return True


def _add_contribution(rank: Rank, slot: Slot) -> bool:
    post, whole = slot.post, slot.post.contribution
    if post.wait == Wait.SCATTER or post.wait == Wait.EXCHANGE:
        return _add_shares(rank, slot.crew, whole)
    if post.wait == Wait.GATHER and not rank.holds(post.peer):
        return False
    is_to_fold = Op.NONE < post.op < Op.FOLDED
    if is_to_fold and (post.number is not None or not rank.holds(slot.crew.members[0].id)):
        return False
    copy_bytes(_add_item(rank, Kind.CONTRIBUTION, 0, 0, whole.length), whole.data, whole.length)
    return True


def _add_shares(rank: Rank, crew: Crew, whole: Buffer) -> bool:
    """Cut a table of starts and ends, and the items after it, down to those of a rank's tiles."""
    first = 2 * _members_below(crew, rank.first_tile)
    stop = 2 * _members_below(crew, rank.stop_tile)
    if first == stop:
        return False
    table = cast(Ptr[i32], whole.data)
    start, size = table[first], table[stop - 1] - table[first]
    table_bytes = (stop - first) * size_of(i32)
    room = _add_item(rank, Kind.CONTRIBUTION, 0, first * size_of(i32), table_bytes + size)
    for index in range(first, stop):
        cast(Ptr[i32], room)[index - first] = table[index] - start + stop * size_of(i32)
    copy_bytes(room + table_bytes, whole.data + start, size)
    return True


def _members_below(crew: Crew, tile: int) -> int:
    low, high = 0, crew.member_count
    while low < high:
        middle = (low + high) >> 1
        if crew.members[middle].id < tile:
            low = middle + 1
        else:
            high = middle
    return low


# Reading


def _read_note(link: Link, writer: Rank, slot: Slot) -> None:
    post, note = slot.post, cast(Note, writer.take(size_of(Note)))
    post.wait, post.op, post.peer, post.number = note.wait, note.op, note.peer, note.number
    post.contribution.length = 0
    slot.is_suspended, slot.has_failed = note.is_suspended, note.has_failed
    if note.has_failed:
        atomic_add(address(slot.array.failure_count), 1)
    for _ in range(note.item_count):
        item = cast(Item, writer.take(size_of(Item)))
        _read_item(link, slot, item, writer.take(item.size_bytes))


def _read_item(link: Link, slot: Slot, item: Item, data: Ptr[u8]) -> None:
    post = slot.post
    if item.kind == Kind.LETTER:
        letter = cast(Letter, port.resize(None, size_of(Letter) + item.size_bytes))
        letter.source, letter.target, letter.size_bytes = slot.id, item.tile, item.number
        letter.run = slot.array.office.run_count
        copy_bytes(letter.data, data, item.size_bytes)
        post.outgoing.add(letter)
        post.charge(letter)
    elif item.kind == Kind.RECEIPT:
        letter = post.inbox.take(item.tile)
        letter.size_bytes = item.number  # If unpacking receives too, the later letter comes first.
        post.received.add(letter)
    elif item.kind == Kind.CONTRIBUTION:
        post.contribution.extend(item.number)
        post.contribution.append(data, item.size_bytes)
    elif item.kind == Kind.STDOUT:
        slot.stdout.append(data, item.size_bytes)
    elif item.kind == Kind.STDERR:
        slot.stderr.append(data, item.size_bytes)
    elif item.kind == Kind.ACCOUNT:
        slot.account.append(data, item.size_bytes)
    else:
        link.has_readers = True
        if link.own_rank == 0:
            copy_bytes(cast(Ptr[u8], slot.request), data, size_of(Request))
            slot.array.input.reader_count += 1


# Standard input


def share_input(link: Link, crew: Crew) -> None:
    """Rank 0 serves all the readers, and their answers take one more swap."""
    if not link.has_readers:
        return
    link.has_readers = False
    link.begin()
    if link.own_rank == 0:
        serve_input(link.array, crew.active, crew.active_count)
        _write_answers(link, crew)
    if link.swap() and link.own_rank != 0:
        _read_answers(link)


def _add_request(rank: Rank, slot: Slot, answer_bytes: int) -> Ptr[u8]:
    room = _add_item(rank, Kind.REQUEST, slot.id, 0, size_of(Request) + answer_bytes)
    copy_bytes(room, cast(Ptr[u8], slot.request), size_of(Request))
    return room + size_of(Request)


def _write_answers(link: Link, crew: Crew) -> None:
    reader, text = 0, link.array.input.text
    for index in range(crew.active_count):
        slot = crew.active[index]
        if slot.is_elsewhere and (request := slot.request).status:
            while not link.ranks[reader].holds(slot.id):
                reader += 1
            size = request.size_bytes if request.status == SERVED else 0
            room = _add_request(link.ranks[reader], slot, size)
            copy_bytes(room, text.data + request.start, size)
            request.status = 0


def _read_answers(link: Link) -> None:
    writer, text = link.ranks[0], link.array.input.text
    text.length = 0
    while writer.has_more:
        item = cast(Item, writer.take(size_of(Item)))
        data, request = writer.take(item.size_bytes), link.array.slots[item.tile].request
        copy_bytes(cast(Ptr[u8], request), data, size_of(Request))
        request.start = text.length
        text.append(data + size_of(Request), item.size_bytes - size_of(Request))
