"""Times steps, supersteps and tiles, and lets the host sample what Python is running.

All that is recorded goes into the host's memory. An array with no profile pays one test for each
tile in each superstep, and its programs have no timers.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_add,
    atomic_load,
    export,
    local,
    noinline,
    size_of,
    u8,
    volatile_load,
)
from ipupyc.protocol import SAMPLED_FRAMES, RecordKind, StepKind, Wait

from ..vm.interpreter.frames import Frame
from ..vm.objects.code import Code
from ..vm.port import Clock, clock_nanoseconds, copy_bytes
from ..vm.tile import Tile
from .buffers import Buffer
from .catalogue import is_shared_code
from .control import run_step
from .failures import add_frame
from .lanes import STACK_BYTES, run_on_lane
from .protocol import Call, RecordHeader, Step
from .state import Array, Crew, Slot
from .work import do_work

_SHORT_NANOSECONDS = 20_000


class _Span(Struct):
    subject: int
    detail: int
    start: int
    end: int
    size_bytes: int


class _Log(Struct):
    """`count` goes on rising after the spans are full."""

    spans: Ptr[Embedded[_Span]]
    capacity: int
    count: int

    def add(self, subject: int, detail: int, start: int, size_bytes: int) -> int:
        """Log a span that ends now, and return its length."""
        end = now()
        if (index := atomic_add(address(self.count), 1)) < self.capacity:
            span = self.spans[index]
            span.subject, span.detail, span.size_bytes = subject, detail, size_bytes
            span.start, span.end = start, end
        return end - start


class Stopwatch(Struct):
    """Gives one thread's processor time, which leaves out any time that the system took from it.

    That clock is slow to read, so a short stretch is taken to have had the processor throughout.
    """

    read_at: int
    reading: int

    def start(self) -> int:
        if (moment := now()) - self.read_at < 10 * _SHORT_NANOSECONDS:
            return moment
        self._read()
        return self.read_at

    def stop(self, start: int, elapsed: int) -> int:
        if elapsed < _SHORT_NANOSECONDS:
            return elapsed
        at_start = self.reading + (start - self.read_at)
        self._read()
        return min(max(self.reading - at_start, 1), elapsed)

    def _read(self) -> None:
        self.reading, self.read_at = int(clock_nanoseconds(Clock.THREAD)), now()


class Profile(Struct):
    steps: _Log  # Of a timer's number and a crew's.
    supersteps: _Log  # Of a count of tiles, the moment when all had run, and the bytes they sent.
    turns: _Log  # Of a vertex type or -1, a tile, and its heap.

    # By tile.
    nanoseconds: Ptr[int]
    heap_bytes: Ptr[int]
    peak_heap_bytes: Ptr[int]

    @noinline
    def run_turn(self, slot: Slot, watch: Stopwatch) -> None:
        vertex_type, start = slot.call[0].vertex_type if slot.calls_left else -1, watch.start()
        run_on_lane(slot, do_work)
        self.note_heap(slot)
        elapsed = self.turns.add(vertex_type, slot.id, start, self.heap_bytes[slot.id])
        self.nanoseconds[slot.id] += watch.stop(start, elapsed)

    def note_heap(self, slot: Slot) -> None:
        if (interpreter := atomic_load(address(slot.interpreter))) is not None:
            self.heap_bytes[slot.id] = size = interpreter.heap.taken_bytes
            self.peak_heap_bytes[slot.id] = max(self.peak_heap_bytes[slot.id], size)


class Timer(Struct):
    step: Embedded[Step]
    number: int
    executions: int
    nanoseconds: int
    by_call: Ptr[int]  # A tile's time goes to its first call.


def now() -> int:
    return int(clock_nanoseconds(Clock.STEADY))


@noinline
def run_timed(crew: Crew, timer: Timer) -> None:
    profile = cast(Profile, crew.array.profile)
    _add_tile_times(profile, timer, -1)
    start = now()
    run_step(crew, timer.step)
    timer.nanoseconds += profile.steps.add(timer.number, crew.number, start, 0)
    timer.executions += 1
    _add_tile_times(profile, timer, 1)


def _add_tile_times(profile: Profile, timer: Timer, sign: int) -> None:
    calls = cast(Ptr[Embedded[Call]], timer.step.items)
    for index in range(timer.step.count if timer.step.kind == StepKind.COMPUTE else 0):
        if index == 0 or calls[index - 1].tile != calls[index].tile:
            timer.by_call[index] += sign * profile.nanoseconds[calls[index].tile]


@noinline
def bytes_to_deliver(crew: Crew) -> int:
    """What the tiles of this superstep have sent, or brought to a collective."""
    total = 0
    for index in range(crew.active_count):
        post = crew.active[index].post
        total += post.contribution.length if post.wait > Wait.SYNC else 0
        letter = post.outgoing.first
        while letter is not None:
            total += (cast(Ptr[u8], letter) + letter.size_bytes) - letter.data
            letter = letter.next
    return total


# For the host


@export
def ipupyc_array_attach_profile(array: Array, profile: Profile) -> None:
    array.profile = profile


@export
def ipupyc_array_sample(array: Array, rows: Ptr[int], most_rows: int) -> int:
    """Write a row of codes and positions for each running tile, innermost first, ended by a 0."""
    count = 0
    for index in range(array.lane_count):
        slot = atomic_load(address(array.lanes[index].running))
        if slot is not None and not slot.is_host and count < most_rows:
            cast(Profile, array.profile).note_heap(slot)
            _sample(slot, rows + count * 2 * SAMPLED_FRAMES)
            count += 1
    return count


@export
def ipupyc_array_locate(code: Code, position: Ptr[u8], text: Ptr[u8], most_bytes: int) -> int:
    """Describe a sample as a FRAMES record does. The size is 0 if it turns out to be no code."""
    if not is_shared_code(code):
        return 0
    record = local(Buffer)
    record.begin_record(RecordKind.FRAMES, 0)
    add_frame(record, code, max(int(position - code.instructions) - 1, 0))
    size_bytes = min(record.length - size_of(RecordHeader), most_bytes)
    copy_bytes(text, record.data + size_of(RecordHeader), size_bytes)
    record.release()
    return size_bytes


def _sample(slot: Slot, row: Ptr[int]) -> None:
    """The tile runs on meanwhile, so a pointer is followed only if it leads to mapped memory."""
    interpreter: Tile | None = atomic_load(address(slot.interpreter))
    frame = 0 if interpreter is None else cast(int, volatile_load(address(interpreter.frame)))
    count = 0
    for _ in range(2 * SAMPLED_FRAMES):
        if count == SAMPLED_FRAMES - 1 or not _could_be_frame(slot, frame):
            break
        seen = cast(Frame, frame)
        row[2 * count] = cast(int, volatile_load(address(seen.code)))
        row[2 * count + 1] = cast(int, volatile_load(address(seen.pc)))
        count += row[2 * count] != 0
        frame = cast(int, volatile_load(address(seen.caller)))
    row[2 * count] = 0


def _could_be_frame(slot: Slot, place: int) -> bool:
    in_arena, below_top = place - cast(int, slot.memory), cast(int, slot.lane.top) - place
    is_in_arena = 0 <= in_arena <= slot.memory_bytes - size_of(Frame)
    return place % size_of(int) == 0 and (is_in_arena or size_of(Frame) <= below_top <= STACK_BYTES)
