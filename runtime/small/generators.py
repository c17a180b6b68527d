"""Generators that are only ever iterated over, and that no exception enters or leaves."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, offset_of, u8

from ..metal.standing_in import replaces
from ..vm.interpreter import generators
from ..vm.interpreter.frames import Frame
from ..vm.interpreter.loop import run_frame
from ..vm.interpreter.opcodes import Register, Target
from ..vm.memory.heap import allocate
from ..vm.objects import generator
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.generator import Generator, Resumable, State, resumable_of
from ..vm.objects.singletons import NONE
from ..vm.port import copy_bytes
from ..vm.tile import tile
from ..vm.values import Value
from .verdicts import needs_whole_interpreter


@replaces(generator.new_resumable)
def new_generator(frame: Frame) -> Resumable:
    frame_bytes = frame.function.frame_bytes
    made = cast(Resumable, allocate(Generator.TYPE, offset_of(Resumable, "frame") + frame_bytes))
    copy_bytes(cast(Ptr[u8], made.frame), cast(Ptr[u8], frame), frame_bytes)
    return made


@replaces(generators.yield_value)
def _yield(frame: Frame, result: Target, value: Register) -> Frame:
    """The item waits in `delegate`, so that the analysis can tell it from what is returned."""
    resumable = resumable_of(frame)
    resumable.state, resumable.delegate = State.SUSPENDED, frame[value]
    frame[result] = NONE
    tile.frame = caller = cast(Frame, frame.caller)
    return caller


@replaces(Resumable.advance)
def _advance(self: Resumable, returned: Ptr[Value]) -> Value | None:
    if self.state == State.RUNNING:
        raise ValueError("generator already executing")
    returned[0] = NONE
    if self.state == State.FINISHED:
        return None
    self._enter(tile.frame)
    self.delegate = None
    result = run_frame(self.frame)
    if self.state == State.RUNNING:
        self.state, returned[0] = State.FINISHED, result
    return self._leave(cast(Value, self.delegate))


@replaces(Resumable.resume)
def _resume(
    self: Resumable, sent: Value, error: ExceptionObject | None, returned: Ptr[Value]
) -> Value | None:
    if sent is not NONE or error is not None:
        needs_whole_interpreter(b"this does more with a generator than iterate over it")
    return _advance(self, returned)
