"""The numbers by which the host and the tile array understand each other. Both import them."""

from enum import IntEnum

ANY_TILE = -1


class StepKind(IntEnum):
    SEQUENCE = 0  # `count` steps.
    REPEAT = 1  # One step, `count` times.
    EXCHANGE = 2  # `count` moves.
    COMPUTE = 3  # `count` calls, in order of tile.
    PROGRAM = 4  # A unit of `count` bytes, for every tile to run.
    SWITCH = 16  # A Choice among `count` cases.
    WHILE = 17  # A Loop.
    STREAM = 18  # A StreamCopy.
    REMOTE = 19  # A RemoteCopy of `count` rows.
    NOTICE = 20  # A Notice of `count` bytes.
    ABORT = 21  # The host's request number `count`, which ends the run.
    PARALLEL = 22  # `count` steps, at the same time.
    TIMED = 23  # A Timer.
    CROSSING = 24  # A Route for each MPI rank.


SAMPLED_FRAMES = 32


class Event(IntEnum):
    NONE = 0
    FINISHED = 1
    REPORT = 2  # The message is a run of records.
    IMPORT = 3  # The message names a module, and awaits a reply.
    # The kind of reply to these two is whether the host could answer.
    INPUT = 10  # The reply is some standard input, and empty at its end.
    QUESTION = 11  # The message is the name of a service, a NUL, and bytes for it.


class Urgency(IntEnum):
    """How the host is interrupting an entry."""

    NONE = 0
    ONCE = 1  # Each tile gets one KeyboardInterrupt.
    INSISTENT = 2  # Each gets one after another, which takes it out through any handlers.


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
    FAILED = 3  # The number is the vertex type, or -1, and the text its worker. Details follow.
    STOPPED = 4  # The same, for a tile that the host interrupted.
    EXCEPTION = 5  # The number is a Link, and the text names the type.
    MESSAGE = 6
    NOTE = 7
    # For each frame: its line as a word, and its file and function, each ended by a NUL. The
    # outermost comes first for a tile that failed, and last for one that was stopped.
    FRAMES = 8
    END_OF_SUPERSTEP = 9
    # In a deadlock. The tile is the host's id, and the text a word for each tile of the run: its
    # id, inverted if it has ended.
    MEMBERS = 10
    STUCK = 11  # The number is as for FAILED. The text is a Wait, a peer and an Op, then frames.
    RAISED = 20  # By a live tile, which keeps its state. The text is the records of the details.
    RESULT = 21
    REQUEST = 32  # From a control program. In place of a tile, it has the request's number.


class Wait(IntEnum):
    """Why a tile has suspended. Those from SYNC on are collectives."""

    NOTHING = 0
    POLL = 1
    RECEIVE = 2
    ROOM = 3
    RECEIPT = 4
    SYNC = 5
    BCAST = 6
    SCATTER = 7
    GATHER = 8
    ALLGATHER = 9
    EXCHANGE = 10
    REDUCE = 11
    ALLREDUCE = 12


class Op(IntEnum):
    """How a reduction combines."""

    NONE = 0
    SUM = 1
    PROD = 2
    MIN = 3
    MAX = 4
    FUNCTION = 5
    FOLDED = 6  # Its second round, which carries the result.


class Link(IntEnum):
    """How an exception hangs from the one reported before it."""

    NONE = 0
    CAUSE = 1
    CONTEXT = 2
