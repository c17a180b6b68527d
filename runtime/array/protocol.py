"""The tables that the host hands to the array, and the events and records that go back.

`ipupyc/host/protocol.py` is the other half. Every field is a 64-bit word, so that the host can
write a table as a NumPy array.
"""

from collections.abc import Callable
from enum import IntEnum

from ipupyc.lower.subset import Foreign, Ptr, Struct, i32, u8, u32

VertexEntry = Foreign[Callable[[Ptr[u8], u32, Ptr[u8], int], i32]]


class StepKind(IntEnum):
    SEQUENCE = 0  # `count` steps.
    REPEAT = 1  # One step, `count` times.
    EXCHANGE = 2  # `count` moves.
    COMPUTE = 3  # `count` calls, in order of tile.
    PROGRAM = 4  # A unit of `count` bytes, for every tile to run.


class Step(Struct):
    kind: int
    count: int
    items: Ptr[u8]


class Move(Struct):
    source: int
    target: int
    size_bytes: int


class Call(Struct):
    tile: int
    vertex_type: int
    state: Ptr[u8]
    entry: VertexEntry


class Event(IntEnum):
    NONE = 0
    FINISHED = 1
    REPORT = 2  # The message is a run of records.
    IMPORT = 3  # The message names a module, and awaits a reply.


class ModuleKind(IntEnum):
    """The kind of reply to an import. The first two come with a unit, the others with a reason."""

    MODULE = 0
    PACKAGE = 1
    MISSING = 2
    UNUSABLE = 3


class RecordKind(IntEnum):
    STDOUT = 0
    STDERR = 1
    EXIT = 2  # The number is the status.
    FAILED = 3  # The number is the vertex type, or -1. The records below give the details.
    STOPPED = 4  # The same, for a tile that the host interrupted.
    EXCEPTION = 5  # The number is a Link, and the text names the type.
    MESSAGE = 6
    NOTE = 7
    # For each frame: its line as a word, and its file and function, each ended by a NUL. The
    # outermost comes first for a tile that failed, and last for one that was stopped.
    FRAMES = 8
    END_OF_SUPERSTEP = 9


class Link(IntEnum):
    """How an exception hangs from the one reported before it."""

    NONE = 0
    CAUSE = 1
    CONTEXT = 2


class RecordHeader(Struct):
    """Its text follows it, and the next record follows that with no padding."""

    kind: int
    tile: int
    number: int
    text_bytes: int
