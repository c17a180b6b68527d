"""Shares batches of jobs among host threads.

One thread posts a batch and works on it too. The batch ends when its jobs are done, not when every
thread has arrived, so a thread that is slow to wake holds nobody up.

A short batch is done soonest by one thread, whose cache has its data. So helpers are woken only
once a batch proves long, or if a recent one was. They also look in by themselves now and then,
since the poster may be held up in its first job.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Foreign,
    Ptr,
    Struct,
    address,
    atomic_add,
    atomic_load,
    atomic_replace,
    atomic_store,
    callback,
    size_of,
    stack,
    u8,
    u32,
    uint,
)

from ..vm.port import Clock, clock_nanoseconds
from . import port
from .waiting import Signal

Job = Foreign[Callable[[Ptr[u8], int], None]]

_LONG_NANOSECONDS = 40_000
_BATCHES_REMEMBERED = 8
_NAP_MILLISECONDS = 1


class Pool(Struct):
    helpers: Ptr[uint]
    helper_count: int
    is_closing: int
    is_taken: int
    posted: Embedded[Signal]
    finished: Embedded[Signal]
    batch_count: int
    eager_until: int  # The batch up to which helpers are woken at once.
    dormant_count: int  # Helpers that have stopped looking in, as no batches were coming.

    # A thread reads these three only after claiming a job, when the batch cannot end without it.
    job: Job
    context: Ptr[u8]
    job_count: int

    unclaimed: int
    unfinished: int

    def open(self, helper_count: int) -> bool:
        self.helpers = cast(Ptr[uint], port.resize(None, (helper_count + 1) * size_of(uint)))
        while self.helper_count < helper_count:
            if not port.start_thread(self.helpers + self.helper_count, _help, cast(Ptr[u8], self)):
                return False
            self.helper_count += 1
        return True

    def close(self) -> None:
        atomic_store(address(self.is_closing), 1)
        self.posted.send()
        for index in range(self.helper_count):
            port.join_thread(self.helpers[index], None)
        port.free(cast(Ptr[u8], self.helpers))

    def run(self, job: Job, context: Ptr[u8], job_count: int) -> None:
        """Call job(context, index) for every index, and return when all have returned.

        While another thread's batch has the helpers, this one works through its own alone.
        """
        for index in range(job_count):
            left = job_count - index
            if left > 1 and self.helper_count and atomic_replace(address(self.is_taken), 0, 1):
                self.job, self.context, self.job_count = job, context, job_count
                self._share(left)
                atomic_store(address(self.is_taken), 0)
                return
            job(context, index)

    def _share(self, left: int) -> None:
        self.unfinished = left
        atomic_store(address(self.unclaimed), left)
        batch = atomic_add(address(self.batch_count), 1)
        is_shared = batch < self.eager_until or atomic_load(address(self.dormant_count)) != 0
        if is_shared:
            self.posted.send()
        long_from = clock_nanoseconds(Clock.STEADY) + _LONG_NANOSECONDS
        while self.do_job():
            if not is_shared and clock_nanoseconds(Clock.STEADY) > long_from:
                is_shared = True
                self.posted.send()
        while True:
            ticket = self.finished.ticket
            if atomic_load(address(self.unfinished)) == 0:
                break
            self.finished.wait(ticket)
        if is_shared and clock_nanoseconds(Clock.STEADY) > long_from:
            self.eager_until = batch + _BATCHES_REMEMBERED

    def do_job(self) -> bool:
        """Claim a job and do it. False if none is left."""
        while left := atomic_load(address(self.unclaimed)):
            if atomic_replace(address(self.unclaimed), left, left - 1):
                self.job(self.context, self.job_count - left)
                if atomic_add(address(self.unfinished), -1) == 1:
                    self.finished.send()
                return True
        return False

    def rest(self, ticket: u32) -> None:
        """Return when woken, or on finding that one batch has lasted a whole nap."""
        seen = -1
        while (batch_count := atomic_load(address(self.batch_count))) != seen:
            seen = batch_count
            self.posted.wait(ticket, _NAP_MILLISECONDS)
            if self.posted.ticket != ticket:
                return
        atomic_add(address(self.dormant_count), 1)
        if atomic_load(address(self.unclaimed)) == 0:
            self.posted.wait(ticket)
        atomic_add(address(self.dormant_count), -1)


@callback
def _help(argument: Ptr[u8]) -> Ptr[u8]:
    pool = cast(Pool, argument)
    port.use_signal_stack(stack(u8, port.SIGNAL_STACK_BYTES))
    while True:
        ticket = pool.posted.ticket
        if atomic_load(address(pool.is_closing)):
            return argument
        if not pool.do_job():
            pool.rest(ticket)
