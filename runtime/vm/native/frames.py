"""Primitives by which native code uses its frame and the interpreter."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import address, i64, stack_pointer, volatile_load

from ..interpreter.frames import Frame
from ..interpreter.loop import STEPS
from ..interpreter.variables import assign_global
from ..objects.code import Code
from ..objects.function import Function
from ..tile import tile
from ..values import Value
from .objects import Place
from .primitives import Failed, primitive

# An exit must make a frame for each call that has none, and is kept short by this.
_MOST_FRAMELESS_CALLS = 2000


@primitive()
def function_of(frame: Frame) -> Function:
    return frame.function


@primitive()
def register_place(frame: Frame, register: i64) -> Place:
    return cast(Place, frame.registers + int(register))


@primitive(is_unique=True)
def stand_at(frame: Frame, offset: i64) -> None:
    """Do this before setting registers: the collector empties those that are dead where it is."""
    frame.pc = cast(Code, frame.code).instructions + int(offset) + 1


@primitive(is_unique=True)
def set_register(frame: Frame, register: i64, is_set: bool, value: Value) -> None:
    if is_set:
        frame[int(register)] = value


@primitive(is_unique=True)
def set_global(frame: Frame, site: i64, is_set: bool, value: Value) -> None:
    if is_set:
        assign_global(frame, int(site), value)


@primitive(is_unique=True)
def may_interpret() -> Failed:
    """When memory is short the interpreter must run alone, as a stale word here could hold much."""
    return tile.heap.is_crowded or tile.wills_due is not None


@primitive(writes="everything")
def interpret(frame: Frame, opcode: i64, offset: i64) -> tuple[i64, bool]:
    """Have the interpreter do one instruction, and give the offset of the one that it came to.

    Every instruction that can follow is marked to come back here. Unlike any other primitive, this
    one fails with its work begun: an exception is then on its way.
    """
    start = cast(Code, frame.code).instructions
    has_finished = STEPS[int(opcode)](frame, start + int(offset))
    return frame.offset, not has_finished


@primitive(is_unique=True)
def is_paused() -> bool:
    return volatile_load(address(tile.interrupted))


@primitive(is_unique=True)
def poll() -> Failed:
    return is_paused()


@primitive(reads="places")
def headroom(frame: Frame, call_bytes: i64) -> i64:
    """How deep calls from this frame may go, if none takes more native stack than this."""
    fitting = (stack_pointer() - tile.stack_limit) // call_bytes
    return min(i64(min(tile.recursion_limit - frame.depth, _MOST_FRAMELESS_CALLS)), fitting)
