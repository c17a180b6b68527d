"""Runs the branches of a Parallel on threads of their own, each with its own crew.

The planner has checked that no two branches use one tile, so their results cannot depend on timing.
Nor does their output: a branch with something to show first waits for those before it to end.
Branches are claimed in order, so that wait ends however few threads there are.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_add,
    atomic_exchange,
    atomic_load,
    atomic_store,
    callback,
    local,
    size_of,
    stack,
    u8,
    uint,
)

from . import port
from .control import run_step
from .post import settle_branches
from .protocol import Step
from .state import Array, Crew
from .waiting import Lock, Signal

_MOST_RUNNERS = 63
_POLL_MILLISECONDS = 10


class Fork(Struct):
    """One execution of a Parallel, which is itself in branch `outer_branch` of `outer`."""

    steps: Ptr[Embedded[Step]]
    count: int
    claimed: int
    has_ended: Ptr[int]
    runner_count: int
    outer: Fork | None
    outer_branch: int


class Runner(Struct):
    """A thread that is kept for branches."""

    crew: Embedded[Crew]
    thread: uint
    called: Embedded[Signal]
    order: Fork | None
    next_idle: Runner | None


class Runners(Struct):
    lock: Embedded[Lock]  # Guards `idle` and `count`.
    idle: Runner | None
    count: int
    news: Embedded[Signal]  # A branch has ended, or a runner has left its fork.

    def close(self) -> None:
        """For an array that is closing."""
        while (runner := self.idle) is not None:
            self.idle = runner.next_idle
            runner.called.send()
            port.join_thread(runner.thread, None)
            _free(runner)


def run_branches(crew: Crew, steps: Ptr[Embedded[Step]], count: int) -> None:
    runners, fork = crew.array.runners, local(Fork)
    fork.steps, fork.count, fork.outer, fork.outer_branch = steps, count, crew.fork, crew.branch
    fork.has_ended = cast(Ptr[int], port.allocate_zeros(count * size_of(int)))
    fork.claimed = 1
    for _ in range(count - 1):
        if (runner := _take_runner(crew.array)) is None:
            break
        atomic_add(address(fork.runner_count), 1)
        atomic_store(address(runner.order), fork)
        runner.called.send()
    _work(crew, fork, 0)
    while True:
        ticket = runners.news.ticket
        if atomic_load(address(fork.runner_count)) == 0:
            break
        runners.news.wait(ticket)
    crew.fork, crew.branch = fork.outer, fork.outer_branch
    port.free(cast(Ptr[u8], fork.has_ended))
    if crew.fork is None:
        settle_branches(crew)


def await_turn(crew: Crew) -> None:
    """Return when all that a Sequence would have run before this branch has ended."""
    news, fork, branch = crew.array.runners.news, crew.fork, crew.branch
    while fork is not None and not crew.array.is_stopping:
        ticket = news.ticket
        if branch == 0:
            branch, fork = fork.outer_branch, fork.outer
        elif atomic_load(fork.has_ended + (branch - 1)):
            branch -= 1
        else:
            news.wait(ticket, _POLL_MILLISECONDS)


def _work(crew: Crew, fork: Fork, branch: int) -> None:
    array = crew.array
    while branch < fork.count:
        crew.fork, crew.branch = fork, branch
        if not array.has_failed and not array.is_stopping:
            run_step(crew, fork.steps[branch])
        atomic_store(fork.has_ended + branch, 1)
        array.runners.news.send()
        branch = atomic_add(address(fork.claimed), 1)


def _take_runner(array: Array) -> Runner | None:
    runners = array.runners
    with runners.lock.held():
        if (runner := runners.idle) is not None:
            runners.idle = runner.next_idle
            return runner
        if runners.count == _MOST_RUNNERS:
            return None
        made = cast(Runner, port.allocate_zeros(size_of(Runner)))
        made.crew.open(array)
        made.crew.number = runners.count + 1
        if not port.start_thread(address(made.thread), _serve, cast(Ptr[u8], made)):
            _free(made)
            return None
        runners.count += 1
        return made


def _free(runner: Runner) -> None:
    runner.crew.close()
    port.free(cast(Ptr[u8], runner))


@callback
def _serve(argument: Ptr[u8]) -> Ptr[u8]:
    runner = cast(Runner, argument)
    array = runner.crew.array
    port.use_signal_stack(stack(u8, port.SIGNAL_STACK_BYTES))
    while True:
        ticket = runner.called.ticket
        if atomic_load(address(array.is_closing)):
            return argument
        fork = atomic_exchange(address(runner.order), None)
        if fork is None:
            runner.called.wait(ticket)
            continue
        _work(runner.crew, fork, atomic_add(address(fork.claimed), 1))
        with array.runners.lock.held():
            runner.next_idle, array.runners.idle = array.runners.idle, runner
        atomic_add(address(fork.runner_count), -1)
        array.runners.news.send()
