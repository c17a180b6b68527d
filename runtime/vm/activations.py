"""Lets a run of Python stand aside, with its frames, while others use the same interpreter.

An activation is everything from an entry into the interpreter to the innermost call. Whoever sets
one aside must also keep its native stack where the collector will scan it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from ipupyc.lower.subset import Ptr, size_of, u8

from .interpreter.frames import Frame, python_frames
from .memory.heap import new_values
from .objects.code import Code
from .port import copy_bytes
from .tile import tile
from .values import Value


@contextmanager
def activation_set_aside() -> Iterator[None]:
    """Leave the interpreter idle. Every field of `Tile` that belongs to an activation is here."""
    frame, tile.frame = tile.frame, tile.root_frame
    awaited_frame, tile.awaited_frame = tile.awaited_frame, None
    stack_base, tile.stack_base = tile.stack_base, cast(Ptr[u8], 0)
    native_depth, tile.native_depth = tile.native_depth, 0
    being_shown, tile.being_shown = tile.being_shown, None
    is_executing_wills, tile.is_executing_wills = tile.is_executing_wills, False
    tile.first_segment = None
    yield
    tile.frame, tile.awaited_frame = frame, awaited_frame
    tile.stack_base, tile.native_depth = stack_base, native_depth
    tile.being_shown, tile.is_executing_wills = being_shown, is_executing_wills


def copy_of_frames() -> Ptr[Value]:
    """A block that keeps the frames alive, and all that they hold, for as long as they stand still.

    The collector cannot walk them meanwhile, since their chain runs through the native stack.
    """
    size_bytes = 0
    for frame in python_frames():
        size_bytes += size_of(Value) + _used_bytes(frame)
    copy = new_values(size_bytes // size_of(Value))
    end = cast(Ptr[u8], copy)
    for frame in python_frames():
        frame.drop_spare_segment()
        cast(Ptr[Frame], end)[0] = frame
        copy_bytes(end + size_of(Value), cast(Ptr[u8], frame), _used_bytes(frame))
        end += size_of(Value) + _used_bytes(frame)
    return copy


def _used_bytes(frame: Frame) -> int:
    end = frame.registers + cast(Code, frame.code).register_count
    return int(cast(Ptr[u8], end) - cast(Ptr[u8], frame))
