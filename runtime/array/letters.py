"""Messages in the host's memory, and the inbox in which a tile finds any of them at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Struct, Tail, i32, size_of, u8, u32
from ipupyc.protocol import ANY_TILE

from . import port

_FEWEST_CHANNELS = 4
_SPREAD = 0x9E37_79B1


class Letter(Struct):
    next: Letter | None  # In a queue, or in an inbox's order of arrival.
    previous: Letter | None
    next_from_source: Letter  # A ring, in an inbox.
    source: i32
    target: i32
    run: int  # The office's `run_count` when it was sent.
    size_bytes: int  # With these fields.
    data: Tail[u8]


class Queue(Struct):
    first: Letter | None
    last: Letter

    def add(self, letter: Letter) -> None:
        if self.first is None:
            self.first = letter
        else:
            self.last.next = letter
        self.last, letter.next = letter, None

    def drain(self) -> Iterator[Letter]:
        """The loop's body may free a letter, or put it elsewhere."""
        while (letter := self.first) is not None:
            self.first = letter.next
            yield letter

    def release(self) -> None:
        for letter in self.drain():
            port.free(cast(Ptr[u8], letter))


class Channel(Struct):
    """What is under way between a tile and one peer."""

    peer_plus_one: i32
    unreceived: i32  # Letters that the peer has yet to take.
    newest: Letter | None  # Of those from the peer. It leads to the oldest.

    @property
    def is_busy(self) -> bool:
        return self.unreceived != 0 or self.newest is not None


class Inbox(Struct):
    """All zeros is an empty one."""

    arrivals: Embedded[Queue]
    channels: Ptr[Embedded[Channel]]  # An open table. Idle channels go when it is rebuilt.
    capacity: i32
    used: i32

    def has(self, source: int) -> bool:
        if source == ANY_TILE or self.arrivals.first is None:
            return self.arrivals.first is not None
        return self._place(source).newest is not None

    def add(self, letter: Letter) -> None:
        letter.previous = None if self.arrivals.first is None else self.arrivals.last
        self.arrivals.add(letter)
        channel = self.channel(letter.source)
        if (newest := channel.newest) is None:
            letter.next_from_source = letter
        else:
            letter.next_from_source, newest.next_from_source = newest.next_from_source, letter
        channel.newest = letter

    def take(self, source: int) -> Letter:
        """The oldest letter from a source that `has` one."""
        if source == ANY_TILE:
            source = cast(Letter, self.arrivals.first).source
        channel = self._place(source)
        newest = cast(Letter, channel.newest)
        letter = newest.next_from_source
        newest.next_from_source = letter.next_from_source
        if letter is newest:
            channel.newest = None
        if letter.previous is None:
            self.arrivals.first = letter.next
        else:
            letter.previous.next = letter.next
        if letter.next is None:
            self.arrivals.last = cast(Letter, letter.previous)
        else:
            letter.next.previous = letter.previous
        return letter

    def channel(self, peer: int) -> Channel:
        """Find or add one. It moves when another is added."""
        if 4 * self.used >= 3 * self.capacity:
            self._rebuild()
        channel = self._place(peer)
        self.used += channel.peer_plus_one == 0
        channel.peer_plus_one = peer + 1
        return channel

    def release(self) -> None:
        self.arrivals.release()
        port.free(cast(Ptr[u8], self.channels))
        self.channels = cast(Ptr[Embedded[Channel]], 0)
        self.capacity = self.used = 0

    def _place(self, peer: int) -> Channel:
        mixed = u32(peer) * _SPREAD
        index = int(mixed ^ mixed >> 16)
        while True:
            channel = self.channels[index & self.capacity - 1]
            if channel.peer_plus_one == 0 or channel.peer_plus_one == peer + 1:
                return channel
            index += 1

    def _rebuild(self) -> None:
        old, old_capacity = self.channels, self.capacity
        self.used, self.capacity = 0, _FEWEST_CHANNELS
        for index in range(old_capacity):
            self.used += old[index].is_busy
        while self.capacity <= 2 * self.used:
            self.capacity *= 2
        memory = port.allocate_zeros(self.capacity * size_of(Channel))
        self.channels = cast(Ptr[Embedded[Channel]], memory)
        for index in range(old_capacity):
            if (channel := old[index]).is_busy:
                moved = self._place(channel.peer_plus_one - 1)
                moved.peer_plus_one, moved.unreceived = channel.peer_plus_one, channel.unreceived
                moved.newest = channel.newest
        port.free(cast(Ptr[u8], old))
