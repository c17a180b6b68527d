"""All that the VM asks of the machine beneath it, apart from the mathematics in `libm`."""

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import Ptr, atomic_exchange, atomic_store, extern, i32, i64, stack, u8

NANOSECONDS_PER_SECOND = 10**9

_READ_WRITE = 0x3
_PRIVATE_ANONYMOUS_UNRESERVED = 0x4022


@extern("memcpy")
def copy_bytes(target: Ptr[u8], source: Ptr[u8], count: int) -> Ptr[u8]:
    """Copy between stretches that do not overlap."""


@extern("memmove")
def move_bytes(target: Ptr[u8], source: Ptr[u8], count: int) -> Ptr[u8]:
    """Copy between stretches that may overlap."""


@extern("memset")
def fill_bytes(target: Ptr[u8], byte: i32, count: int) -> Ptr[u8]:
    """Set every byte of a stretch."""


@extern("memcmp")
def compare_bytes(left: Ptr[u8], right: Ptr[u8], count: int) -> i32:
    """Negative, zero or positive, as the first byte that differs is."""


@extern("memchr")
def find_byte(start: Ptr[u8], byte: i32, count: int) -> Ptr[u8] | None:
    """The first place where the byte occurs."""


@extern("strlen")
def terminated_length(start: Ptr[u8]) -> int:
    """How many bytes stand before the first NUL."""


@extern("mmap")
def _mmap(at: Ptr[u8] | None, size: int, access: i32, flags: i32, file: i32, offset: i64) -> int:
    """The address of a new mapping, or -1."""


@extern("sched_yield")
def _let_others_run() -> i32:
    """Give up the processor."""


def reserve_memory(size_bytes: int) -> Ptr[u8] | None:
    """Cleared memory that is never given back, and that costs nothing until it is touched."""
    start = _mmap(None, size_bytes, _READ_WRITE, _PRIVATE_ANONYMOUS_UNRESERVED, -1, 0)
    return None if start == -1 else cast(Ptr[u8], start)


def lock(flag: Ptr[i32]) -> None:
    while atomic_exchange(flag, 1):
        _let_others_run()


def unlock(flag: Ptr[i32]) -> None:
    atomic_store(flag, 0)


class Clock(IntEnum):
    CALENDAR = 0
    STEADY = 1
    PROCESSOR = 2
    THREAD = 3


@extern("clock_gettime")
def _read_clock(clock: i32, moment: Ptr[int]) -> i32:
    """Write whole seconds, and then nanoseconds."""


@extern("nanosleep")
def _sleep(length: Ptr[int], remaining: Ptr[int] | None) -> i32:
    """Wait for whole seconds, and then nanoseconds."""


def clock_nanoseconds(clock: Clock) -> i64:
    moment = stack(int, 2)
    _read_clock(clock, moment)
    return i64(moment[0]) * NANOSECONDS_PER_SECOND + moment[1]


def pause(nanoseconds: i64) -> None:
    """For less than a second. It may end early."""
    length = stack(int, 2)
    length[0], length[1] = 0, int(nanoseconds)
    _sleep(length, None)
