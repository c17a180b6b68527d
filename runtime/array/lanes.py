"""Runs tiles on native stacks, where they can suspend at any depth of C++ and Python.

A stack for each tile would need more guard pages than a process may have, so tiles share lanes. A
tile that suspends has the used part of its stack copied out, and later back to the same address.
So it keeps to one lane meanwhile, but any thread may take any lane: code that runs on a lane must
keep no thread-local address across `suspend`.
"""

from typing import cast

from ipupyc.lower.subset import Ptr, Struct, address, atomic_load, u8, u32, variable, volatile_store

from ..vm.port import copy_bytes
from . import port
from .state import Lane, Slot
from .waiting import Lock
from .warming import note_working_set
from .yielding import hand_over

STACK_BYTES = 8 * 2**20
# Vertices are compiled to touch every page of a large frame, but what they call may not be.
GUARD_BYTES = 2**20
# The tops of the stacks are staggered by up to this, or they would all share a few sets of a cache.
STAGGER_BYTES = 2**16


class _CurrentSlotKey(Struct):
    key: u32
    exists: bool


_CURRENT = variable(_CurrentSlotKey)
_CURRENT_LOCK = variable(Lock)


def prepare_process() -> bool:
    with _CURRENT_LOCK.held():
        if not _CURRENT.exists:
            _CURRENT.exists = port.create_thread_key(address(_CURRENT.key), None) == 0
        return _CURRENT.exists


def current_slot() -> Slot | None:
    """The tile that this thread is running, if any."""
    return cast(Slot | None, port.thread_value(_CURRENT.key)) if _CURRENT.exists else None


def forget_current_slot() -> None:
    """For a thread that goes back to other work after running a tile."""
    port.set_thread_value(_CURRENT.key, None)


def move_to_lane(slot: Slot, index: int) -> None:
    """For a tile that is about to start. One with workers parked at `longyield` must stay."""
    if slot.interpreter is None or slot.interpreter.parked is None:
        slot.lane, slot.lane_index = slot.array.lanes[index], index


def run_on_lane(slot: Slot, work: port.Routine) -> None:
    """Start work(slot), or resume it, and return when it has ended or suspended."""
    lane = slot.lane
    port.set_thread_value(_CURRENT.key, cast(Ptr[u8], slot))
    volatile_store(address(lane.running), slot)  # The host looks again if it misses this.
    if slot.is_suspended:
        _resume(slot, lane)
    else:
        slot.worker, slot.block = 0, None
        port.call_on_stack(address(lane.scheduler_stack), lane.top, work, cast(Ptr[u8], slot))
    while slot.handover is not None:
        hand_over(slot, work)
    volatile_store(address(lane.running), None)
    if slot.is_suspended:
        if slot.calls_left:
            move_exceptions(port.cxx_exceptions(), slot.saved_exceptions)
        if not slot.has_failed:  # Such a tile never resumes, and may have left from a signal stack.
            note_working_set(slot)
            slot.saved_stack.length = 0
            slot.saved_stack.append(slot.stack_pointer, lane.top - slot.stack_pointer)


def suspend(slot: Slot) -> None:
    """On the tile's own stack: end its superstep, and return in the next."""
    slot.is_suspended = True
    port.switch_stack(address(slot.stack_pointer), slot.lane.scheduler_stack)


def _resume(slot: Slot, lane: Lane) -> None:
    slot.is_suspended = False
    if atomic_load(address(slot.array.urgency)) and slot.interpreter is not None:
        slot.interpreter.interrupted = True
    copy_bytes(slot.stack_pointer, slot.saved_stack.data, slot.saved_stack.length)
    if slot.calls_left:
        move_exceptions(slot.saved_exceptions, port.cxx_exceptions())
    port.switch_stack(address(lane.scheduler_stack), slot.stack_pointer)


def move_exceptions(source: port.CxxExceptions, target: port.CxxExceptions) -> None:
    """A tile that suspends in a C++ handler takes its exceptions along; the thread keeps none."""
    target.caught, target.uncaught_count = source.caught, source.uncaught_count
    source.caught = None
    source.uncaught_count = 0
