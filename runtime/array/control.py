"""The controller: the thread that runs control programs, one step after another."""

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    address,
    atomic_exchange,
    atomic_load,
    callback,
    stack,
    u8,
    u64,
)
from ipupyc.protocol import StepKind

from . import port
from .branches import await_turn, run_branches
from .catalogue import unit_for
from .exchange import exchange, unsigned_at
from .lanes import move_to_lane
from .post import finish_run
from .profiling import Timer, run_timed
from .protocol import Call, Choice, Loop, Move, Notice, RemoteCopy, Step, StreamCopy
from .ranks.crossing import Route, cross
from .ranks.link import Link
from .ranks.notes import leave_run
from .state import Array, Crew
from .streams import copy_remote, copy_stream, end_run, send_notice
from .supersteps import activate, run_active_tiles

# With several, work that is heavy in one part of a graph still falls on several lanes.
_STRETCHES_PER_LANE = 3


@callback
def control(argument: Ptr[u8]) -> Ptr[u8]:
    array = cast(Array, argument)
    port.use_signal_stack(stack(u8, port.SIGNAL_STACK_BYTES))
    while True:
        ticket = array.orders.ticket
        if atomic_load(address(array.is_closing)):
            return argument
        step = atomic_exchange(address(array.order), None)
        if step is None:
            array.orders.wait(ticket)
        else:
            run_step(array.crew, step)
            finish_run(array)
            if array.link is not None:
                leave_run(array.link)
            array.mailbox.finish()


@callback
def run_step(crew: Crew, step: Step) -> bool:
    """Run a step, and say whether the run goes on. As a C function, it is known not to raise."""
    array = crew.array
    if step.kind == StepKind.SEQUENCE:
        for index in range(step.count):
            if not run_step(crew, cast(Ptr[Embedded[Step]], step.items)[index]):
                return False
    elif step.kind == StepKind.REPEAT:
        for _ in range(step.count):
            if not run_step(crew, cast(Step, step.items)):
                return False
    elif step.kind == StepKind.EXCHANGE:
        exchange(array, cast(Ptr[Embedded[Move]], step.items), step.count, 0, 0)
    elif step.kind == StepKind.COMPUTE:
        _compute(crew, cast(Ptr[Embedded[Call]], step.items), step.count)
    elif step.kind == StepKind.SWITCH:
        return run_step(crew, _choose(cast(Choice, step.items), step.count))
    elif step.kind == StepKind.WHILE:
        loop = cast(Loop, step.items)
        while run_step(crew, loop.preamble) and _goes_on(loop) and run_step(crew, loop.body):
            pass
    elif step.kind == StepKind.STREAM:
        copy_stream(array, cast(StreamCopy, step.items))
    elif step.kind == StepKind.REMOTE:
        copy_remote(array, cast(RemoteCopy, step.items), step.count)
    elif step.kind == StepKind.NOTICE:
        await_turn(crew)
        send_notice(array, cast(Notice, step.items), step.count)
    elif step.kind == StepKind.PARALLEL:
        run_branches(crew, cast(Ptr[Embedded[Step]], step.items), step.count)
    elif step.kind == StepKind.TIMED:
        run_timed(crew, cast(Timer, step.items))
    elif step.kind == StepKind.CROSSING:
        cross(cast(Link, array.link), cast(Ptr[Embedded[Route]], step.items))
    elif step.kind == StepKind.ABORT:
        end_run(array, step.count, 0)
    else:
        _run_program(crew, step)
    return not array.has_failed and not array.is_stopping


def _choose(choice: Choice, case_count: int) -> Step:
    value: u64 = unsigned_at(choice.element, choice.size_bytes)
    low, high = 0, case_count
    while low < high:
        middle = (low + high) >> 1
        if choice.values[middle] == value:
            return choice.cases[middle]
        if choice.values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return choice.cases[case_count]


def _goes_on(loop: Loop) -> bool:
    is_zero = unsigned_at(loop.element, loop.size_bytes) == 0
    return is_zero if loop.goes_on_at_zero else not is_zero


def _compute(crew: Crew, calls: Ptr[Embedded[Call]], count: int) -> None:
    """Neighbouring tiles go on one lane, so that each thread works through memory in order."""
    array, tile_count = crew.array, 1
    for index in range(1, count):
        tile_count += calls[index].tile != calls[index - 1].tile
    lane = calls[0].tile % array.lane_count
    room = stretch = max(tile_count // (_STRETCHES_PER_LANE * array.lane_count), 1)
    for index in range(count):
        slot = array.slots[calls[index].tile]
        if index == 0 or calls[index - 1].tile != slot.id:
            slot.call = calls + index
            slot.calls_left = 0
            activate(crew, slot)
            if slot.lane_index != lane:
                move_to_lane(slot, lane)
            room -= 1
            if room == 0:
                lane, room = lane + 1 if lane + 1 < array.lane_count else 0, stretch
        slot.calls_left += 1
    run_active_tiles(crew)


def _run_program(crew: Crew, step: Step) -> None:
    array = crew.array
    array.program = unit_for(step.items, step.count)
    chosen = array.chosen
    for rank in range(array.tile_count if chosen is None else array.chosen_count):
        slot = array.slots[rank if chosen is None else chosen[rank]]
        slot.calls_left, slot.rank = 0, rank
        activate(crew, slot)
    run_active_tiles(crew)
