"""Call frames. They lie in the tile's heap, so calls between Python functions use no native stack.

    segment  | frame | registers | frame | registers | ... room ... | next segment |
                                                     ^ top

Each frame knows where the next would go, so returning restores nothing. A generator's frame lies
in the generator, and borrows its resumer's `top`. A frame with no code is a boundary, where the
interpreter was entered from native code, or else the tile's root.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.bytecode import format
from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    Tail,
    i32,
    i64,
    inline,
    noinline,
    offset_of,
    size_of,
    u8,
    volatile_store,
)

from ..image.types import shape_of
from ..memory.heap import allocate, allocate_if_free
from ..objects.code import Code
from ..objects.dict import Dict
from ..objects.function import Function
from ..objects.str import Str
from ..tile import tile
from ..values import Object, Value
from .caches import Site

# A new frame's registers are cleared this many at a time, so it needs that much room beyond them.
_CLEARED_AT_ONCE = 4
SLACK_BYTES = 8 * _CLEARED_AT_ONCE
_FIRST_SEGMENT_BYTES, _LARGEST_SEGMENT_BYTES = 1024, 16 * 1024


class Frame(Struct):
    caller: Frame | None
    code: Code | None
    function: Function
    pc: Ptr[u8]  # The end of the instruction that is being executed.
    sites: Ptr[Embedded[Site]]
    result: Ptr[Value]  # Where the value that it returns will go.
    top: Ptr[u8]
    room: i32
    depth: i32
    registers: Tail[Value]

    @inline
    def __getitem__(self, register: int) -> Value:
        return self.registers[register]

    @inline
    def __setitem__(self, register: int, value: Value | None) -> None:
        self.registers[register] = cast(Value, value)

    @inline
    def peek(self, register: int) -> Value | None:
        """A register that may be empty."""
        return self.registers[register]

    @inline
    def constant(self, index: int) -> Value:
        return cast(Code, self.code).constants[index]

    @inline
    def name(self, index: int) -> Str:
        return cast(Str, self.constant(index))

    @inline
    def site_name(self, index: int) -> Str:
        return cast(Code, self.code).site_names[index]

    @property
    def globals(self) -> Dict:
        return self.function.globals

    @property
    def namespace(self) -> Value | None:
        """Where the code's own names live. A function has no such place."""
        code = self.function.code
        if code.flavour == format.CLASS_BODY:
            return self[0]
        return self.globals if code.index == 0 else None

    @property
    def offset(self) -> int:
        """Of a byte of the current instruction, in the code."""
        return int(self.pc - cast(Code, self.code).instructions) - 1

    @inline
    def can_call(self, function: Function, count: int) -> bool:
        """Whether so many arguments can simply be copied to a frame that begins at `top`."""
        has_room = self.room >= function.frame_bytes + SLACK_BYTES
        return function.arity == count and has_room and self.depth < tile.recursion_limit

    @inline
    def begin(self, function: Function, start: Ptr[u8], room: int) -> Frame:
        """Lay out a frame that this one calls. Its registers are left for the caller to fill."""
        callee, code, frame_bytes = cast(Frame, start), function.code, function.frame_bytes
        callee.pc, callee.sites = code.instructions, function.sites
        callee.caller, callee.function, callee.code = self, function, code
        callee.top, callee.room = start + frame_bytes, room - frame_bytes
        callee.depth = self.depth + 1
        tile.frame = callee
        return callee

    @inline
    def clear_registers(self, first: int) -> None:
        place, top = self.registers + first, self.top
        while cast(Ptr[u8], place) < top:
            for index in tuple(range(_CLEARED_AT_ONCE)):
                # Volatile, or the optimiser makes this short loop a call of memset.
                volatile_store(place + index, cast(Value, None))
            place += _CLEARED_AT_ONCE

    @inline
    def finish(self, result: Value) -> Frame:
        """Give a value to the caller, and make that the current frame."""
        self.result[0] = result
        tile.frame = caller = cast(Frame, self.caller)
        return caller

    @property
    def _next_segment(self) -> Ptr[Segment | None]:
        return cast("Ptr[Segment | None]", self.top + self.room)

    def drop_spare_segment(self) -> None:
        self._next_segment[0] = None


class Segment(Object):
    room: int
    frames: Tail[i64]  # Not scanned: the collector visits the frames that are in use.


def push_frame(function: Function) -> Frame:
    """Make a frame with empty registers the current one."""
    caller = tile.frame
    if caller.depth >= tile.recursion_limit:
        raise RecursionError("maximum recursion depth exceeded")
    start, room = caller.top, caller.room
    if room < function.frame_bytes + SLACK_BYTES:
        segment = caller._next_segment[0]
        if segment is None or segment.room < function.frame_bytes + SLACK_BYTES:
            segment = _add_segment(caller, function.frame_bytes + SLACK_BYTES)
        start, room = cast(Ptr[u8], segment.frames), segment.room
    frame = caller.begin(function, start, room)
    frame.clear_registers(0)
    return frame


@noinline
def _add_segment(caller: Frame, needed_bytes: int) -> Segment:
    overhead = offset_of(Segment, "frames") + size_of(Value)
    room = max(min(_FIRST_SEGMENT_BYTES + 256 * caller.depth, _LARGEST_SEGMENT_BYTES), needed_bytes)
    block = allocate_if_free(shape_of(Segment), room + overhead)
    if block is None:
        room = needed_bytes
        block = allocate(shape_of(Segment), room + overhead)
    segment = caller._next_segment[0] = cast(Segment, block)
    segment.room = room
    return segment


def python_frames() -> Iterator[Frame]:
    """The frames that run code, innermost first."""
    frame: Frame | None = tile.frame
    while frame is not None:
        if frame.code is not None:
            yield frame
        frame = frame.caller


def calling_frame() -> Frame:
    """The frame from which the running builtin was called."""
    for frame in python_frames():
        return frame
    raise RuntimeError("no Python code is running")
