"""`longyield` in a vertex: one worker is parked, and the tile goes on with the rest of its work.

A parked worker is a copy of the lane's stack, kept in the tile's heap. So it is charged to the
tile, scanned by the collector, and lost with the interpreter. It is known by its vertex's state
and its number. Stacks are changed from the scheduler's side:

    longyield       asks to be parked   ->   its stack is copied out, and the work starts anew
    resume_worker   asks for a copy     ->   that replaces the stack, and `longyield` returns

Nothing is lost with the replaced stack, since the tile's place among its vertices is in its slot.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, address, noinline, size_of, stack_pointer, u8

from ..vm.activations import activation_set_aside, copy_of_frames
from ..vm.image.natives import BuiltinModule, function
from ..vm.memory.heap import new, new_values
from ..vm.port import copy_bytes
from ..vm.tile import Tile, tile
from ..vm.values import Object, Value
from . import port
from .blocks import bind_again, release_arrays
from .lanes import move_exceptions
from .state import Slot

# More than `switch_stack` and its caller add to the stack.
_SWITCH_BYTES = 256


class Parked(Object):
    next: Parked | None
    state: Ptr[u8]
    worker: int
    frames: Ptr[Value]
    stack: Ptr[u8]
    stack_pointer: Ptr[u8]
    exceptions: Embedded[port.CxxExceptions]
    is_saved: bool


_module = BuiltinModule("_vertex")


@function(_module)
def longyield() -> bool:
    """Return at the vertex's next execution, or give False at once if no vertex is running."""
    slot = cast(Slot, tile.embedder)
    if slot.array.is_private:
        raise RuntimeError("longyield needs a vertex on a tile array, which will be executed again")
    if not slot.calls_left:
        return False
    parked = new(Parked)
    parked.state, parked.worker, parked.frames = slot.call[0].state, slot.worker, copy_of_frames()
    stack_bytes = slot.lane.top - stack_pointer() + _SWITCH_BYTES
    parked.stack = cast(Ptr[u8], new_values(stack_bytes // size_of(Value)))
    _link_for(tile, parked.state, parked.worker)[0] = parked

    block, capture, fields = slot.block, slot.capture, slot.cxx_worker.fields
    slot.block, slot.capture, slot.handover = None, None, parked
    release_arrays(block)
    with activation_set_aside():
        port.switch_stack(address(parked.stack_pointer), slot.lane.scheduler_stack)
    slot.block, slot.capture, slot.cxx_worker.fields = block, capture, fields
    bind_again(block)
    return True


@noinline
def resume_worker(slot: Slot, interpreter: Tile) -> None:
    """If the worker whose turn it is has been parked, go on with it, and never return."""
    link = _link_for(interpreter, slot.call[0].state, slot.worker)
    if (parked := link[0]) is not None:
        link[0], slot.handover = parked.next, parked
        port.switch_stack(address(slot.stack_pointer), slot.lane.scheduler_stack)


def hand_over(slot: Slot, work: port.Routine) -> None:
    """On the scheduler's stack: do as the tile asked, and run it until it next comes back."""
    parked, lane = cast(Parked, slot.handover), slot.lane
    slot.handover = None
    stack_bytes = lane.top - parked.stack_pointer
    if parked.is_saved:
        copy_bytes(parked.stack_pointer, parked.stack, stack_bytes)
        move_exceptions(parked.exceptions, port.cxx_exceptions())
        port.switch_stack(address(lane.scheduler_stack), parked.stack_pointer)
    else:
        copy_bytes(parked.stack, parked.stack_pointer, stack_bytes)
        move_exceptions(port.cxx_exceptions(), parked.exceptions)
        parked.is_saved = True
        slot.worker += 1
        port.call_on_stack(address(lane.scheduler_stack), lane.top, work, cast(Ptr[u8], slot))


def _link_for(interpreter: Tile, state: Ptr[u8], worker: int) -> Ptr[Parked | None]:
    """The link of the tile's chain that leads to this worker, or else the last."""
    link = cast("Ptr[Parked | None]", address(interpreter.parked))
    while (parked := link[0]) is not None and (parked.state != state or parked.worker != worker):
        link = address(parked.next)
    return link
