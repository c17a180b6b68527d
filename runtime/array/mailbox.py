"""Carries reports and questions from the array's threads to the host, which polls for them.

Reports gather in an outbox, so that a superstep seldom waits for the host. When the host falls
behind, as it does when its own output is blocked, the array waits instead of filling memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_exchange,
    atomic_load,
    atomic_store,
    u8,
)
from ipupyc.protocol import Event

from .buffers import Buffer
from .waiting import Lock, Signal

_OUTBOX_BYTES = 256 * 1024


class Mailbox(Struct):
    lock: Embedded[Lock]  # Guards `outbox`.
    outbox: Embedded[Buffer]
    to_host: Embedded[Signal]
    from_host: Embedded[Signal]
    is_running: int
    is_urgent: int

    # Whoever asks holds a lock of its own, so there is one question at a time.
    is_asking: int  # The question's Event, until it is answered.
    question: Embedded[Buffer]
    answer: Embedded[Buffer]
    answer_kind: int

    # What came with the event that the host took last.
    message: Embedded[Buffer]

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Add to the outbox, and then wait until it has room again."""
        with self.lock.held():
            yield
        while True:
            ticket = self.from_host.ticket
            if not self._is_full():
                break
            self.to_host.send()
            self.from_host.wait(ticket)

    def ask(self, event: int, question: Ptr[u8], size_bytes: int) -> None:
        """Block this thread until the host has answered. The tile's superstep goes on after."""
        self.question.length = 0
        self.question.append(question, size_bytes)
        atomic_store(address(self.is_asking), event)
        self.to_host.send()
        while True:
            ticket = self.from_host.ticket
            if not atomic_load(address(self.is_asking)):
                return
            self.from_host.wait(ticket)

    def hurry(self) -> None:
        """Have the host take the outbox now, and not when it next looks."""
        atomic_store(address(self.is_urgent), 1)
        self.to_host.send()

    def finish(self) -> None:
        atomic_store(address(self.is_running), 0)
        self.to_host.send()

    def next_event(self, milliseconds: int) -> int:
        """For the host: wait a while for something that needs it. Reports come first."""
        ticket = self.to_host.ticket
        is_urgent = atomic_exchange(address(self.is_urgent), 0)
        is_awaited = is_urgent or self._is_full() or atomic_load(address(self.is_asking))
        if atomic_load(address(self.is_running)) and not is_awaited:
            self.to_host.wait(ticket, milliseconds)

        has_finished = not atomic_load(address(self.is_running))
        asked = atomic_load(address(self.is_asking))
        self.message.length = 0
        with self.lock.held():
            self.message.swap(self.outbox)
        if self.message.length:
            self.from_host.send()
            return Event.REPORT
        if asked:
            self.message.append(self.question.data, self.question.length)
            return asked
        return Event.FINISHED if has_finished else Event.NONE

    def reply(self, kind: int, data: Ptr[u8], size_bytes: int) -> None:
        self.answer_kind = kind
        self.answer.length = 0
        self.answer.append(data, size_bytes)
        atomic_store(address(self.is_asking), 0)
        self.from_host.send()

    def release(self) -> None:
        self.outbox.release()
        self.question.release()
        self.answer.release()
        self.message.release()

    def _is_full(self) -> bool:
        return atomic_load(address(self.outbox.length)) >= _OUTBOX_BYTES
