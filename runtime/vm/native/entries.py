"""Entering native code: where it is attached to bytecode, and when it is worth trying.

Attaching overwrites opcode bytes, in code that other threads may be running. Each is one store, and
the step that it leads to can always go on with the original.
"""

from __future__ import annotations

from collections.abc import Callable

from ipupyc.lower.subset import (
    Foreign,
    Ptr,
    Struct,
    address,
    atomic_store,
    i32,
    i64,
    inline,
    later,
    likely,
    noinline,
    stack_pointer,
    table,
    u8,
    u16,
    volatile_store,
)
from ipupyc.protocol.native import WORTHWHILE_LAPS

from ..interpreter.frames import Frame
from ..interpreter.opcodes import number_of
from ..objects.code import Code
from ..tile import Tile, tile

# Native code that has the interpreter make a call holds some stack meanwhile. This much is left for
# calls that make no frame, and recursion beyond that goes on in the interpreter alone.
_STACK_MARGIN_BYTES = 2**20
RECORD_COUNT = 16
_MOST_STRIKES = 12

_MARKS: Ptr[u8] = table(u8, later(lambda _: map(number_of, ["resume_native", "enter_native"])))


class Entry(Struct):
    """One native version of a loop or a function. There may be several for one instruction."""

    run: Foreign[Callable[[Tile, Frame], i64]]  # Gives what `exits.leave` does.
    next: Entry | None
    offset: i32
    serial: u16
    arithmetic: u16  # An `Arithmetic`.


class Record(Struct):
    """A tile's memory of an entry that has lately not paid."""

    serial: u16
    strikes: u8
    turns_to_miss: u8


def mark(code: Code, offset: int, original: Ptr[u8], is_entry: bool) -> None:
    """Divert an instruction. `original` is a copy of the code's instructions, which lasts."""
    atomic_store(address(code.original), original)
    if code.instructions[offset] != _MARKS[1]:
        volatile_store(code.instructions + offset, _MARKS[is_entry])


def attach(code: Code, entry: Entry) -> None:
    """Entries are tried in the order in which they were attached."""
    link = address(code.entries)
    while (other := link[0]) is not None:
        link = address(other.next)
    atomic_store(link, entry)


@inline
def _may_try(entry: Entry) -> bool:
    record = tile.records[entry.serial % RECORD_COUNT]
    if likely(record.turns_to_miss == 0 or record.serial != entry.serial):
        return True
    record.turns_to_miss -= 1
    return False


@inline
def _judge(entry: Entry, laps: int) -> None:
    record = tile.records[entry.serial % RECORD_COUNT]
    is_known = record.serial == entry.serial
    if laps < WORTHWHILE_LAPS:
        record.strikes = min(record.strikes + 1, _MOST_STRIKES) if is_known else 1
        record.serial, record.turns_to_miss = entry.serial, (1 << record.strikes // 2) - 1
    elif is_known:
        record.strikes = 0


@inline
def _next_version(offset: int, start: Entry | None) -> Entry | None:
    entry = start
    while entry is not None and (
        entry.offset != offset or entry.arithmetic & tile.refused_arithmetic
    ):
        entry = entry.next
    return entry


@inline
def first_entry(code: Code, offset: int) -> Entry | None:
    """The first version at an instruction has the record for them all."""
    entry = _next_version(offset, code.entries)
    return entry if entry is not None and _may_try(entry) else None


@noinline
def run_entries(frame: Frame, first: Entry, pc: Ptr[u8]) -> int:
    """Try each version until one gets somewhere. This ends as `exits.leave` does."""
    frame.pc = pc
    if stack_pointer() - tile.stack_limit < _STACK_MARGIN_BYTES:
        return 0
    outer, tile.awaited_frame = tile.awaited_frame, frame
    entry: Entry | None = first
    laps = 0
    while entry is not None and laps == 0 and tile.frame is frame and frame.pc == pc:
        frame.pc = pc + 1  # While an instruction runs, the pc is beyond its start.
        laps = int(entry.run(tile, frame))
        entry = _next_version(entry.offset, entry.next)
    tile.awaited_frame = outer
    _judge(first, laps)
    return laps
