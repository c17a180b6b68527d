"""The array's own records. None of them is in a tile's memory.

    memory:  | tile 0 | pad | tile 1 | pad | ...            one mapping, `stride` apart
    stacks:  | guard | lane 0 | guard | lane 1 | ...        native stacks, which grow down

During a superstep a slot belongs to the thread that runs its lane, and between supersteps to the
thread that runs the control program.
"""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.lower.subset import (
    Embedded,
    Inline,
    Ptr,
    Struct,
    address,
    atomic_load,
    i64,
    size_of,
    u8,
    uint,
)

from ..vm.bindings import Block, Capture
from ..vm.objects.code import Unit
from ..vm.tile import Tile
from ..vm.values import Value
from . import port
from .branches import Fork, Runners
from .buffers import Buffer
from .catalogue import Catalogue
from .host_peer import HostLine
from .libipupy import Session
from .mailbox import Mailbox
from .pool import Pool
from .port import CxxExceptions
from .post import Office, Post, Verdict
from .profiling import Profile
from .protocol import Call, Parcel, Step
from .ranks.link import Link
from .reading import Input, Request
from .rounds import Round
from .stripes import Stripes
from .tile_sets import TileSet
from .waiting import Lock, Signal
from .warming import WorkingSet
from .workers import CxxWorker
from .yielding import Parked

MESSAGE_BYTES = 1024


class Slot(Struct):
    """All that the array keeps for one tile."""

    # What every superstep uses comes first, to share few cache lines.
    array: Array
    id: int
    lane: Lane
    lane_index: int
    next_in_lane: Slot | None
    crew: Crew
    rank: int  # Its position among the crew's members.
    is_host: bool  # It makes the host's calls, when the host is a peer.
    is_elsewhere: bool  # Another MPI rank runs the tile, and has its memory.
    is_suspended: bool
    has_failed: bool
    interpreter: Tile | None  # Made when the tile first runs Python.
    post: Embedded[Post]

    stack_pointer: Ptr[u8]
    saved_stack: Embedded[Buffer]
    saved_exceptions: Embedded[CxxExceptions]
    working_set: Embedded[WorkingSet]
    handover: Parked | None  # A worker whose stack is about to leave the lane, or come back.

    # What it has to tell the host at the end of this superstep. The account is made of records.
    stdout: Embedded[Buffer]
    stderr: Embedded[Buffer]
    account: Embedded[Buffer]

    memory: Ptr[u8]
    memory_bytes: int
    is_arena_used: bool  # By an interpreter that was discarded. The next one clears it.
    reserved_bytes: int  # Charged for tensors, vertex state or a disk. The arena is the rest.
    capture: Capture | None  # The running block's `stdout=` buffer.
    session: Embedded[Session]  # For libIPUpy's functions.

    # The vertices that it has yet to finish. With none, its work is the array's whole program.
    call: Ptr[Embedded[Call]]
    calls_left: int
    worker: int  # Of the first of them.
    cxx_worker: Embedded[CxxWorker]
    block: Block | None  # The innermost one that this worker is in.

    request: Embedded[Request]  # For standard input.

    # In a live array: how an interruption stands.
    was_interrupted: bool
    grace_end: i64


class Lane(Struct):
    """A native stack. Its lock is needed only while several crews are at work."""

    lock: Embedded[Lock]
    top: Ptr[u8]
    scheduler_stack: Ptr[u8]
    running: Slot | None
    # For a vertex's C++ exception. On the stack, it would be saved with every suspended vertex.
    message: Annotated[Ptr[u8], Inline(MESSAGE_BYTES)]


class Crew(Struct):
    """The tiles that run together: those of a program, an entry or a compute set."""

    array: Array
    members: Ptr[Slot]
    member_count: int
    ended_count: int
    has_host: bool

    # Each thread that runs control programs has a crew, and may be in a branch of a Parallel.
    number: int
    fork: Fork | None
    branch: int

    # The tiles of this superstep, in order. They also form a queue for each lane that has any.
    active: Ptr[Slot]
    active_count: int
    queues: Ptr[Slot]
    last_by_lane: Ptr[Slot | None]
    light_streak: int  # How many supersteps in a row have been light.
    silent_count: int  # Those that ran only C++ to its end, and have nothing to tell.

    # Those of the next, how many of them have only probed, and the senders that wait.
    woken: Embedded[TileSet]
    polling_count: int
    short_of_room: Embedded[TileSet]

    # The collective that tiles are arriving at, and the last one's bytes or else its result.
    arrived_count: int
    first_arrival: Slot
    is_mismatched: bool
    round: Round | None
    result: Value

    is_abandoned: int
    verdict: int

    def open(self, array: Array) -> None:
        self.array, count = array, array.tile_count + 1
        words = 2 * (count + array.lane_count)
        self.members = cast(Ptr[Slot], port.allocate_zeros(words * size_of(int)))
        self.active = self.members + count
        self.queues = self.active + count
        self.last_by_lane = cast(Ptr[Slot | None], self.queues + array.lane_count)
        self.woken.open(count)
        self.short_of_room.open(count)

    def close(self) -> None:
        port.free(cast(Ptr[u8], self.members))
        self.woken.close()
        self.short_of_room.close()

    @property
    def was_cut_short(self) -> bool:
        if self.array.has_failed or self.array.is_stopping:
            return True
        return self.is_abandoned != 0 or self.verdict != Verdict.NONE

    def includes(self, slot: Slot) -> bool:
        rank = atomic_load(address(slot.rank))  # Another crew may be changing it.
        return rank < self.member_count and self.members[rank] is slot


class Array(Struct):
    tile_count: int  # With the virtual cores, which come last. One more slot is the host's.
    virtual_count: int
    chip_count: int
    tile_bytes: int
    shared_bytes: int  # So many of them stand for the tile's share of shared memory.
    overflows: bool
    stride: int
    memory: Ptr[u8]
    slots: Ptr[Embedded[Slot]]
    is_stressed: bool
    refused_arithmetic: int
    vertex_names: Ptr[bytes] | None  # The host's, by `Call.vertex_type`.
    arguments: Embedded[Buffer]  # Each ends in a NUL.

    lane_count: int
    lanes: Ptr[Embedded[Lane]]
    stacks: Ptr[u8]

    crew: Embedded[Crew]
    office: Embedded[Office]
    host: Embedded[HostLine]
    link: Link | None  # To the other MPI ranks.

    pool: Embedded[Pool]
    runners: Embedded[Runners]
    profile: Profile | None
    mailbox: Embedded[Mailbox]
    modules: Embedded[Catalogue]
    disk: Embedded[Stripes]

    # The thread that runs control programs, and what the host has asked of it.
    controller: uint
    has_controller: bool
    orders: Embedded[Signal]
    order: Step | None
    is_closing: int

    # A thread's private tile has no host. The thread runs it, and is told why it last failed.
    is_private: bool
    traceback: Embedded[Buffer]

    input: Embedded[Input]
    data_shares: Ptr[Embedded[Parcel]] | None  # The host's, by tile.
    is_data_text: bool

    # A live array's programs are entries. These are the present one's, and the tables the host's.
    is_live: bool
    chosen: Ptr[int] | None  # The tiles that run it, in order. None for all.
    chosen_count: int
    visible_count: int  # What `tile.count` is meanwhile.
    parcels: Ptr[Embedded[Parcel]]
    parcel_count: int
    urgency: int

    # The present run.
    program: Unit | None
    prints_directly: bool
    stop_requests: int
    failure_count: int

    @property
    def is_stopping(self) -> bool:
        return atomic_load(address(self.stop_requests)) != 0

    @property
    def has_failed(self) -> bool:
        return atomic_load(address(self.failure_count)) != 0

    @property
    def opaque(self) -> Ptr[u8]:
        return cast(Ptr[u8], self)
