"""The tables that the host hands to the array, and the records that go back.

`ipupyc/protocol` numbers their kinds. Every field is a 64-bit word, so that the host can write a
table as a NumPy array.
"""

from collections.abc import Callable

from ipupyc.lower.subset import Embedded, Foreign, Ptr, Struct, i32, u8, u32, u64

VertexEntry = Foreign[Callable[[Ptr[u8], u32, Ptr[u8], int], i32]]


class Step(Struct):
    kind: int
    count: int
    items: Ptr[u8]


class Move(Struct):
    """`count` copies of `size_bytes`, each a step further on than the last."""

    source: int
    target: int
    size_bytes: int
    count: int
    source_step: int
    target_step: int


class Moves(Struct):
    items: Ptr[Embedded[Move]]
    count: int


class Predicate(Struct):
    element: Ptr[u8]
    size_bytes: int


class Choice(Predicate):
    values: Ptr[u64]  # Ascending.
    cases: Ptr[Embedded[Step]]  # One for each value, and then the default.


class Loop(Predicate):
    goes_on_at_zero: int
    preamble: Embedded[Step]
    body: Embedded[Step]


class Channel(Struct):
    """A ring of batches in the host's memory. `moved` and `allowed` count them from the first."""

    data: Ptr[u8]
    batch_bytes: int
    batch_count: int
    moved: int
    allowed: int
    demand: int  # The request for the next batch to be allowed.
    prefetch: int  # The request to make after each copy, or -1.
    is_synchronous: int  # Whether a copy ends only when the next is allowed.


class StreamCopy(Struct):
    channel: Channel
    is_input: int
    moves: Embedded[Moves]


class RemoteCopy(Struct):
    rows: Ptr[u8]
    row_bytes: int
    is_read: int
    index_bytes: int  # 0 when there is no index, and so only one row.
    index_limit: u64  # Those from here up are out of range, or else negative.
    complaint: int  # The request to make about such an index.
    staging: Ptr[u8]  # Room for the indexes, and then for their rows.
    outward: Embedded[Moves]
    inward: Embedded[Moves]


class Notice(Struct):
    """Bytes to gather from the tiles, and send to the host with a request."""

    request: int
    staging: Ptr[u8]
    moves: Embedded[Moves]


class Call(Struct):
    tile: int
    vertex_type: int
    state: Ptr[u8]
    entry: VertexEntry
    inbound: Embedded[Moves]  # For a tile's first call: its part of the exchange before the step.


class Parcel(Struct):
    data: Ptr[u8]
    size_bytes: int


class RecordHeader(Struct):
    """Its text follows it, and the next record follows that with no padding."""

    kind: int
    tile: int
    number: int
    text_bytes: int
