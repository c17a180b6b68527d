"""How ranges are stored and walked."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ..image.types import builtin_type
from ..values import Object, Value


@builtin_type("range")
class Range(Object):
    """An arithmetic progression of ints."""

    start: Value
    stop: Value
    step: Value
    length: Value


@builtin_type("range_iterator")
class RangeIterator(Object):
    # Only for a range whose every item is a small int. The interpreter steps this itself.
    upcoming: i64
    step: i64
    remaining: i64
