"""Slices, and the indexes that they select."""

from __future__ import annotations

from ..image.types import builtin_type
from ..memory.heap import new
from ..values import Object, Value


@builtin_type("slice")
class Slice(Object):
    """The start, stop and step of a subscript such as `[1:9:2]`."""

    start: Value
    stop: Value
    step: Value


def make_slice(start: Value, stop: Value, step: Value) -> Slice:
    made = new(Slice)
    made.start, made.stop, made.step = start, stop, step
    return made
