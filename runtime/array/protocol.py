"""The tables that the host hands to the array, and the records that go back.

`ipupyc/protocol` numbers their kinds. Every field is a 64-bit word, so that the host can write a
table as a NumPy array.
"""

from collections.abc import Callable

from ipupyc.lower.subset import Foreign, Ptr, Struct, i32, u8, u32

VertexEntry = Foreign[Callable[[Ptr[u8], u32, Ptr[u8], int], i32]]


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


class Parcel(Struct):
    data: Ptr[u8]
    size_bytes: int


class RecordHeader(Struct):
    """Its text follows it, and the next record follows that with no padding."""

    kind: int
    tile: int
    number: int
    text_bytes: int
