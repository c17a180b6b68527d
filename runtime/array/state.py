"""The array's own records. None of them is in a tile's memory.

    memory:  | tile 0 | pad | tile 1 | pad | ...            one mapping, `stride` apart
    stacks:  | guard | lane 0 | guard | lane 1 | ...        native stacks, which grow down

During a superstep a slot belongs to the thread that runs its lane, and between supersteps to the
thread that runs the control program.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Struct, address, atomic_load, i64, u8, uint

from ..vm.objects.code import Unit
from ..vm.tile import Tile
from .buffers import Buffer
from .catalogue import Catalogue
from .libipupy import Session
from .mailbox import Mailbox
from .pool import Pool
from .port import CxxExceptions
from .printing import Capture
from .protocol import Call, Parcel, Step
from .reading import Input, Request
from .stripes import Stripes
from .waiting import Signal


class Slot(Struct):
    """All that the array keeps for one tile."""

    array: Array
    id: int
    lane: Lane
    next_in_lane: Slot | None
    reserved_bytes: int  # Tensors and vertex state. The interpreter's arena is the rest.
    interpreter: Tile | None  # Made when the tile first runs Python.
    capture: Capture | None  # The running block's `stdout=` buffer.
    session: Embedded[Session]  # For libIPUpy's functions.

    # The vertices that it has yet to finish. With none, its work is the array's whole program.
    call: Ptr[Embedded[Call]]
    calls_left: int

    is_suspended: bool
    has_failed: bool
    stack_pointer: Ptr[u8]
    saved_stack: Embedded[Buffer]
    saved_exceptions: Embedded[CxxExceptions]

    request: Embedded[Request]  # For standard input.

    # In a live array: its position among the entry's tiles, and how an interruption stands.
    rank: int
    was_interrupted: bool
    grace_end: i64

    # What it has to tell the host at the end of this superstep. The account is made of records.
    stdout: Embedded[Buffer]
    stderr: Embedded[Buffer]
    account: Embedded[Buffer]

    @property
    def memory(self) -> Ptr[u8]:
        return self.array.memory + self.id * self.array.stride


class Lane(Struct):
    """A native stack, and the tiles that run on it in this superstep."""

    top: Ptr[u8]
    scheduler_stack: Ptr[u8]
    first: Slot | None
    last: Slot
    running: Slot | None


class Array(Struct):
    tile_count: int
    chip_count: int
    tile_bytes: int
    stride: int
    memory: Ptr[u8]
    slots: Ptr[Embedded[Slot]]
    is_stressed: bool
    is_only_interpreting: bool
    vertex_names: Ptr[bytes] | None  # The host's, by `Call.vertex_type`.
    arguments: Embedded[Buffer]  # Each ends in a NUL.

    lane_count: int
    lanes: Ptr[Embedded[Lane]]
    stacks: Ptr[u8]

    # The tiles of this superstep, in order, and the lanes that they are on.
    active: Ptr[Slot]
    active_count: int
    busy_lanes: Ptr[Lane]

    pool: Embedded[Pool]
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
