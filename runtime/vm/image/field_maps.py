"""Tells the collector which words of each kind of object may point into the arena."""

from __future__ import annotations

from collections.abc import Iterator

from ipupyc.lower import types as machine
from ipupyc.lower.subset import Embedded, Ptr, Struct, i32, later, table, u32

from .types import object_structs


class FieldMap(Struct):
    pointers: u32  # One bit for each word of the fixed part. The shape is dealt with apart.
    tail_offset: i32  # Where a tail that holds pointers begins, or 0.
    is_leaf: bool


def _pointer_offsets(types: machine.Types, stored: machine.Type) -> Iterator[int]:
    if isinstance(stored, machine.Pointer | machine.Reference | machine.WordType):
        yield 0
    elif isinstance(stored, machine.InPlace):
        if isinstance(stored.decayed, machine.Reference):
            for field in types.layout(stored.decayed.cls).fields.values():
                yield from (field.offset + at for at in _pointer_offsets(types, field.type))
        else:
            element = stored.decayed.element
            for index in range(stored.count):
                start = index * types.measure(element)[0]
                yield from (start + at for at in _pointer_offsets(types, element))


def _field_map(types: machine.Types, cls: type) -> dict[str, int]:
    pointers = tail_offset = 0
    for field in list(types.layout(cls).fields.values())[1:]:
        for offset in _pointer_offsets(types, field.type):
            pointers |= 1 << (field.offset + offset) // types.word_bytes
        match field.type:
            case machine.InPlace(decayed=machine.Pointer(element=element), count=0):
                if list(_pointer_offsets(types, element)):
                    tail_offset = field.offset
    return {"pointers": pointers, "tail_offset": tail_offset, "is_leaf": not pointers | tail_offset}


FIELD_MAPS: Ptr[FieldMap] = table(
    Embedded[FieldMap],
    later(lambda types: [_field_map(types, cls) for cls in object_structs()]),
    "field maps",
)
