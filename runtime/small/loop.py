"""The interpreter as a `switch` loop, made from the handlers of the program's opcodes."""

from __future__ import annotations

from functools import cache
from typing import Any, cast

from ipupyc.lower.subset import Ptr, build_time, load_unaligned, size_of, stack, u8, unreachable

from ..metal.standing_in import replaces
from ..vm.interpreter import loop
from ..vm.interpreter.frames import Frame
from ..vm.interpreter.opcodes import all_opcodes, number_of
from ..vm.tile import check_native_stack, tile
from ..vm.values import Value
from .linking import PROGRAM


@build_time
@cache
def _cases() -> list[tuple[int, Any, Any, Any, int]]:
    cases = []
    for number, (name, is_wide) in enumerate(PROGRAM.opcodes):
        opcode = all_opcodes()[number_of(name)]
        outcome = opcode.signature.return_annotation
        cases.append((number, opcode.handler, outcome, *opcode.layout(is_wide)))
    return cases


def step(frame: Frame, pc: Ptr[u8]) -> Frame:
    """Execute one instruction, and give the frame that goes on."""
    found = pc[0]
    for number, handler, outcome, places, size in _cases():
        if found == number:
            frame.pc = pc + size
            if outcome is Frame:
                return cast(
                    Frame, handler(frame, *[load_unaligned(kind, pc + at) for kind, at in places])
                )
            if outcome is not bool:
                handler(frame, *[load_unaligned(kind, pc + at) for kind, at in places])
            elif is_taken(
                frame, handler(frame, *[load_unaligned(kind, pc + at) for kind, at in places])
            ):
                frame.pc = pc + size + load_unaligned(places[-1][0], pc + places[-1][1])
            return frame
    unreachable()


def is_taken(frame: Frame, flag: bool) -> bool:
    """From this the analysis learns which ways a jump can go."""
    return flag


def interpret(frame: Frame, boundary: Frame) -> None:
    while frame is not boundary:
        frame = step(frame, frame.pc)


@replaces(loop.run_frame)
def _run_frame(frame: Frame, is_throwing: bool = False) -> Value:
    boundary, result = cast(Frame, stack(u8, size_of(Frame))), stack(Value, 1)
    caller = cast(Frame, frame.caller)
    boundary.caller, boundary.code = caller, None
    frame.caller, frame.result = boundary, result
    check_native_stack()
    interpret(frame, boundary)
    tile.frame = caller
    return result[0]
