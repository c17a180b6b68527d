"""The interpreter loop: each opcode's step decodes, calls its handler, and jumps to the next step.

The tile, the frame and the program counter never leave their machine registers. The last step gives
True, or False with an exception in flight.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn, cast

from ipupyc.lower.subset import (
    Pending,
    Ptr,
    Threaded,
    address,
    cold,
    inline,
    later,
    load_unaligned,
    size_of,
    stack,
    table,
    tail_call,
    threaded,
    u8,
    u16,
    unlikely,
    unoptimised,
    volatile_load,
)

from ..memory.collector import scrub_stack
from ..memory.mortality import execute_wills
from ..native.entries import first_entry, run_entries
from ..native.exits import RAISING
from ..objects.code import Code
from ..objects.exception import ExceptionObject, add_traceback, resume_raising, take_exception
from ..tile import check_native_stack, poll, tile
from ..values import Value
from .frames import Frame
from .opcodes import Opcode, all_opcodes, final_opcode, number_of, opcode

Step = Threaded[Callable[[Frame, Ptr[u8]], bool]]

STEPS: Ptr[Step] = table(Step, later(lambda _: _steps(is_wide=False)), "steps")
_WIDE_STEPS: Ptr[Step] = table(Step, later(lambda _: _steps(is_wide=True)), "wide steps")
_LEAVE: Ptr[u8] = table(u8, later(lambda _: [number_of("leave")]), "leave")


@opcode
def wide(frame: Frame) -> None:
    """Give the next instruction 32-bit operands."""


@final_opcode
def leave(frame: Frame) -> None:
    """Return to native code. Only a boundary frame executes this."""


@final_opcode
def enter_native(frame: Frame) -> None:
    """Try native code. Attaching that puts this in place of an instruction's opcode."""


@final_opcode
def resume_native(frame: Frame) -> None:
    """Go back to native code that waits for this frame. This too takes an opcode's place."""


@threaded
def _wide_step(frame: Frame, pc: Ptr[u8]) -> bool:
    return tail_call(_WIDE_STEPS[pc[1]](frame, pc))


@threaded
def _leave_step(frame: Frame, pc: Ptr[u8]) -> bool:
    return True


@threaded
def _enter_native_step(frame: Frame, pc: Ptr[u8]) -> bool:
    code = cast(Code, frame.code)
    if frame is not tile.awaited_frame:
        if (entry := first_entry(code, int(pc - code.instructions))) is not None:
            laps = run_entries(frame, entry, pc)
            frame, pc = tile.frame, tile.frame.pc
            if laps == RAISING:
                return tail_call(_unwind(frame, pc))
            if tile.heap.is_crowded:
                return tail_call(_scrub_and_resume(frame, pc))
    return tail_call(_resume_native_step(frame, pc))


@threaded
def _scrub_and_resume(frame: Frame, pc: Ptr[u8]) -> bool:
    """Native code keeps values in the registers that all its callees save, however deep."""
    scrub_stack(8)
    return tail_call(_resume_native_step(frame, pc))


@threaded
def _resume_native_step(frame: Frame, pc: Ptr[u8]) -> bool:
    if frame is tile.awaited_frame:
        frame.pc = pc + 1
        return True
    code = cast(Code, frame.code)
    return tail_call(STEPS[code.original[pc - code.instructions]](frame, pc))


def _steps(is_wide: bool) -> list[object]:
    special = {
        "wide": _wide_step,
        "leave": _leave_step,
        "enter_native": _enter_native_step,
        "resume_native": _resume_native_step,
    }
    return [special.get(each.name) or _make_step(each, is_wide) for each in all_opcodes()]


def _make_step(instruction: Opcode, is_wide: bool) -> object:
    handler, outcome = instruction.handler, instruction.signature.return_annotation
    places, size = instruction.layout(is_wide)

    @threaded
    def step(frame: Frame, pc: Ptr[u8]) -> bool:
        frame.pc = following = pc + size
        try:
            if outcome is None or outcome is NoReturn:
                handler(frame, *[load_unaligned(kind, pc + at) for kind, at in places])
            else:
                result = handler(frame, *[load_unaligned(kind, pc + at) for kind, at in places])
        except Pending:
            return tail_call(_unwind(frame, following))
        if instruction.releases and unlikely(tile.heap.is_crowded):
            return tail_call(_scrub(frame, following))
        if outcome is Frame:
            if not instruction.falls_through and unlikely(frame.depth <= tile.heap.scrub_depth):
                tile.heap.scrub_depth = frame.depth - 1
                return tail_call(_scrub(result, result.pc))
            frame, following = result, result.pc
        elif outcome is bool and result:
            target = following + load_unaligned(places[-1][0], pc + places[-1][1])
            if unlikely(volatile_load(cast(Ptr[u16], address(tile.interrupted))) != 0):
                return tail_call(_interrupted(frame, target))
            return tail_call(STEPS[target[0]](frame, target))
        return tail_call(STEPS[following[0]](frame, following))

    step.__qualname__ = f"{'wide_' * is_wide}step_{instruction.name}"
    # Wide instructions are rare, and optimising every handler twice would slow the build.
    return unoptimised(step) if is_wide else step


@threaded
def _interrupted(frame: Frame, pc: Ptr[u8]) -> bool:
    """Pause at a jump. The frame still stands there, so the collector can tell what is live."""
    try:
        poll()
        if tile.has_chores:
            execute_wills()
    except Pending:
        return tail_call(_unwind(frame, pc))
    return tail_call(_scrub(frame, pc))


@threaded
def _scrub(frame: Frame, pc: Ptr[u8]) -> bool:
    """Between two instructions, nothing on the native stack below here is in use."""
    scrub_stack()
    return tail_call(STEPS[pc[0]](frame, pc))


@threaded
def _unwind(frame: Frame, pc: Ptr[u8]) -> bool:
    """Go on at the innermost handler for the exception in flight, or else leave to native code."""
    if unlikely(volatile_load(address(tile.interrupted))):
        _interrupt_while_raising()
    while (code := frame.code) is not None and frame is not tile.awaited_frame:
        if not tile.is_raising_again:
            add_traceback(cast(ExceptionObject, tile.raised), frame)
        tile.is_raising_again = False
        target, register = code.find_catch(frame.offset)
        if target >= 0:
            frame[register] = take_exception()
            pc = code.instructions + target
            if tile.heap.is_crowded:
                return tail_call(_scrub(frame, pc))
            return tail_call(STEPS[pc[0]](frame, pc))
        tile.frame = frame = cast(Frame, frame.caller)
    return False


@cold
def _interrupt_while_raising() -> None:
    """A recursion that only ever raises would never reach a jump."""
    error = take_exception()
    try:
        poll()
        resume_raising(error)
    except Pending:
        pass


@inline
def run_frame(frame: Frame, is_throwing: bool = False) -> Value:
    """Run the current frame until it returns or yields, starting with a raise if so told."""
    boundary, result = cast(Frame, stack(u8, size_of(Frame))), stack(Value, 1)
    caller = cast(Frame, frame.caller)
    boundary.caller, boundary.code, boundary.pc = caller, None, _LEAVE
    frame.caller, frame.result = boundary, result
    try:
        check_native_stack()
        if unlikely(tile.forbids_python):
            raise SystemError("native code is running")
    except Pending:
        is_throwing = True
    first: Step = STEPS[frame.pc[0]]
    if unlikely(is_throwing):
        first = _unwind
    has_finished = first(frame, frame.pc)
    tile.frame = caller
    if not has_finished:
        raise Pending
    return result[0]
