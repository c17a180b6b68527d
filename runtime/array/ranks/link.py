"""The one thing that ranks do together: each swaps a buffer with every other.

All ranks run the same control program, so their swaps pair up. Only a stop can take one out of
step. A rank that is out of the run therefore goes on swapping, saying just that, until all are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Foreign,
    Ptr,
    Struct,
    Tail,
    address,
    atomic_add,
    atomic_load,
    atomic_store,
    export,
    i32,
    size_of,
    stack,
    u8,
)

from ...vm.port import Clock, clock_nanoseconds, pause
from .. import port
from ..buffers import Buffer
from ..state import Array
from ..waiting import Lock

# The bits of a buffer's first word.
_IS_STOPPING = 1
_HAS_LEFT = 2

_PIECE_BYTES = 2**30  # MPI counts in 32 bits. A shorter piece, even an empty one, is the last.
_STATUS_WORDS = 8

# MPI's own waits spin. This one gives way at first, and then sleeps for a part of its age.
_WAKEFUL_NANOSECONDS = 200_000
_LONGEST_NAP_NANOSECONDS = 2_000_000
_AGE_PER_NAP = 16


class Library(Struct):
    """The host's MPI. Its handles are ints or pointers, and either is passed as a word."""

    isend: Foreign[Callable[[Ptr[u8], i32, int, i32, i32, int, Ptr[int]], i32]]
    test: Foreign[Callable[[Ptr[int], Ptr[i32], Ptr[int]], i32]]
    iprobe: Foreign[Callable[[i32, i32, int, Ptr[i32], Ptr[int]], i32]]
    get_count: Foreign[Callable[[Ptr[int], int, Ptr[i32]], i32]]
    recv: Foreign[Callable[[Ptr[u8], i32, int, i32, i32, int, Ptr[int]], i32]]
    communicator: int
    byte: int
    tag: int


class Rank(Struct):
    number: int
    first_tile: int
    stop_tile: int
    is_sending: bool
    is_receiving: bool
    outgoing: Embedded[Buffer]
    incoming: Embedded[Buffer]
    taken_bytes: int
    sent_bytes: int  # Before the piece that is on its way.
    request: int

    def holds(self, tile: int) -> bool:
        return self.first_tile <= tile < self.stop_tile

    def give(self, size_bytes: int) -> Ptr[u8]:
        """Aligned room in the buffer for this rank, which moves when more is given."""
        return self.outgoing.extend(_padded(size_bytes))

    def take(self, size_bytes: int) -> Ptr[u8]:
        """The next thing that this rank gave."""
        self.taken_bytes += _padded(size_bytes)
        return self.incoming.data + (self.taken_bytes - _padded(size_bytes))

    @property
    def has_more(self) -> bool:
        return self.taken_bytes < self.incoming.length


class Link(Struct):
    array: Array
    mpi: Library
    lock: Embedded[Lock]  # Held during a swap.
    is_cut: int
    has_readers: bool  # Some tile of this superstep waits for standard input.
    own_rank: int
    rank_count: int
    ranks: Tail[Embedded[Rank]]

    def others(self) -> Iterator[Rank]:
        for number in range(self.rank_count):
            if number != self.own_rank:
                yield self.ranks[number]

    def begin(self) -> None:
        for rank in self.others():
            rank.outgoing.length = 0
            rank.give(size_of(int))

    def swap(self) -> bool:
        """Say whether every rank took part. If not, or if one is stopping, this one stops too."""
        some, _ = self._swap(0)
        if some:
            atomic_add(address(self.array.stop_requests), 1)
        return some & _HAS_LEFT == 0

    def leave(self) -> bool:
        """Wait until all have left the run, and say whether any was stopped."""
        while True:
            self.begin()
            some, every = self._swap(_HAS_LEFT)
            if every & _HAS_LEFT:
                return some & _IS_STOPPING != 0

    def close(self) -> None:
        for rank in self.others():
            rank.outgoing.release()
            rank.incoming.release()
        port.free(cast(Ptr[u8], self))

    def _swap(self, status: int) -> tuple[int, int]:
        """The bits that some rank has in its status, and those that every rank has."""
        some = every = status | (_IS_STOPPING if self.array.is_stopping else 0)
        for rank in self.others():
            cast(Ptr[int], rank.outgoing.data)[0] = some
        with self.lock.held():
            if not self._transmit():
                return _HAS_LEFT | _IS_STOPPING, _HAS_LEFT
        for rank in self.others():
            status = cast(Ptr[int], rank.take(size_of(int)))[0]
            some, every = some | status, every & status
        return some, every

    def _transmit(self) -> bool:
        if self.is_cut:
            return False
        for rank in self.others():
            rank.sent_bytes = rank.taken_bytes = rank.incoming.length = 0
            rank.is_sending = rank.is_receiving = True
            self._send_piece(rank)
        start = clock_nanoseconds(Clock.STEADY)
        while not atomic_load(address(self.is_cut)):
            is_complete = True
            for rank in self.others():
                self._advance(rank)
                is_complete = is_complete and not rank.is_sending and not rank.is_receiving
            if is_complete:
                return True
            age = clock_nanoseconds(Clock.STEADY) - start
            if age < _WAKEFUL_NANOSECONDS:
                port.give_way()
            else:
                pause(min(age // _AGE_PER_NAP, _LONGEST_NAP_NANOSECONDS))
        return False

    def _send_piece(self, rank: Rank) -> None:
        mpi, data = self.mpi, rank.outgoing.data + rank.sent_bytes
        size = i32(min(rank.outgoing.length - rank.sent_bytes, _PIECE_BYTES))
        peer, tag = i32(rank.number), i32(mpi.tag)
        mpi.isend(data, size, mpi.byte, peer, tag, mpi.communicator, address(rank.request))

    def _advance(self, rank: Rank) -> None:
        mpi, answer, status = self.mpi, stack(i32, 1), stack(int, _STATUS_WORDS)
        peer, tag = i32(rank.number), i32(mpi.tag)
        if rank.is_sending:
            mpi.test(address(rank.request), answer, status)
            if answer[0]:
                rank.sent_bytes += _PIECE_BYTES
                rank.is_sending = rank.sent_bytes <= rank.outgoing.length
                if rank.is_sending:
                    self._send_piece(rank)
        if rank.is_receiving:
            mpi.iprobe(peer, tag, mpi.communicator, answer, status)
            if answer[0]:
                mpi.get_count(status, mpi.byte, answer)
                room = rank.incoming.extend(answer[0])
                mpi.recv(room, i32(answer[0]), mpi.byte, peer, tag, mpi.communicator, status)
                rank.is_receiving = answer[0] == _PIECE_BYTES


def _padded(size_bytes: int) -> int:
    return (size_bytes + size_of(int) - 1) & -size_of(int)


@export
def ipupyc_array_link(
    array: Array, mpi: Library, own_rank: int, rank_count: int, bounds: Ptr[int]
) -> None:
    """Before the first run: rank r is to hold the tiles from bounds[r] up to bounds[r + 1]."""
    link = cast(Link, port.allocate_zeros(size_of(Link) + rank_count * size_of(Rank)))
    link.array, link.mpi, link.own_rank, link.rank_count = array, mpi, own_rank, rank_count
    for number in range(rank_count):
        rank = link.ranks[number]
        rank.number, rank.first_tile, rank.stop_tile = number, bounds[number], bounds[number + 1]
    for tile in range(array.tile_count):
        array.slots[tile].is_elsewhere = not link.ranks[own_rank].holds(tile)
    array.link = link


@export
def ipupyc_array_cut_link(array: Array) -> None:
    """For a run that cannot be ended. Once this returns, the array makes no more calls to MPI."""
    link = cast(Link, array.link)
    atomic_store(address(link.is_cut), 1)
    with link.lock.held():
        pass
