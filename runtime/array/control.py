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
)
from ipupyc.protocol import StepKind

from . import port
from .catalogue import unit_for
from .exchange import exchange
from .protocol import Call, Move, Step
from .state import Array
from .supersteps import activate, run_active_tiles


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
            _run(array, step)
            array.mailbox.finish()


@callback
def _run(array: Array, step: Step) -> bool:
    """Run a step, and say whether the run goes on. As a C function, it is known not to raise."""
    if step.kind == StepKind.SEQUENCE:
        for index in range(step.count):
            if not _run(array, cast(Ptr[Embedded[Step]], step.items)[index]):
                return False
    elif step.kind == StepKind.REPEAT:
        for _ in range(step.count):
            if not _run(array, cast(Step, step.items)):
                return False
    elif step.kind == StepKind.EXCHANGE:
        exchange(array, cast(Ptr[Embedded[Move]], step.items), step.count)
    elif step.kind == StepKind.COMPUTE:
        _compute(array, cast(Ptr[Embedded[Call]], step.items), step.count)
    else:
        _run_program(array, step)
    return not array.has_failed and not array.is_stopping


def _compute(array: Array, calls: Ptr[Embedded[Call]], count: int) -> None:
    for index in range(count):
        slot = array.slots[calls[index].tile]
        if index == 0 or calls[index - 1].tile != slot.id:
            slot.call = calls + index
            slot.calls_left = 0
            activate(slot)
        slot.calls_left += 1
    run_active_tiles(array)


def _run_program(array: Array, step: Step) -> None:
    array.program = unit_for(step.items, step.count)
    chosen = array.chosen
    for rank in range(array.tile_count if chosen is None else array.chosen_count):
        slot = array.slots[rank if chosen is None else chosen[rank]]
        slot.calls_left, slot.rank = 0, rank
        activate(slot)
    run_active_tiles(array)
