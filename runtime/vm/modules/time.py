"""The `time` module's clocks. They are the machine's, and so the same for every tile."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ..image.natives import BuiltinModule, function, written_in_python
from ..objects.float import is_float, real_of
from ..objects.int import integer_of
from ..objects.numbers.real_conversion import is_nan
from ..port import NANOSECONDS_PER_SECOND, Clock, clock_nanoseconds, pause
from ..tile import poll, tile
from ..values import Value

_POLL_NANOSECONDS = 20_000_000

time = BuiltinModule("time")
written_in_python(time, "_ipupyc.dates", "struct_time", "gmtime", "localtime", "mktime", "strftime")
written_in_python(time, "_ipupyc.dates", "asctime", "ctime", "tzname", "strptime")
time.add(timezone=0, altzone=0, daylight=0, _STRUCT_TM_ITEMS=11)


def _declare(clock: Clock, *names: str) -> None:
    @function(time, *names)
    def seconds() -> float:
        return clock_nanoseconds(clock) / NANOSECONDS_PER_SECOND

    @function(time, *(f"{name}_ns" for name in names))
    def nanoseconds() -> i64:
        return clock_nanoseconds(clock)


_declare(Clock.CALENDAR, "time")
_declare(Clock.STEADY, "monotonic", "perf_counter")
_declare(Clock.PROCESSOR, "process_time")


@function(time)
def sleep(seconds: Value, /) -> None:
    length = real_of(seconds if is_float(seconds) else integer_of(seconds)) * NANOSECONDS_PER_SECOND
    if is_nan(length):
        raise ValueError("Invalid value NaN (not a number)")
    if abs(length) >= 2.0**63:
        raise OverflowError("timestamp too large to convert to C _PyTime_t")
    if length < 0:
        raise ValueError("sleep length must be non-negative")
    start = clock_nanoseconds(Clock.STEADY)
    tile.services.give_way()  # So that tiles which share a thread sleep at the same time.
    while (slept := clock_nanoseconds(Clock.STEADY) - start) < length:
        poll()
        pause(min(i64(length - slept), slept, _POLL_NANOSECONDS) + 1)
