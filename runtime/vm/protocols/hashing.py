"""Hashes, and the identities that stand in for addresses."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, i64, inline, noinline, u8

from ..memory.bitmaps import GRANULE_BYTES
from ..memory.heap import LARGEST_ARENA_BYTES, is_in_arena
from ..objects.containers.tuple_methods import hash_tuple
from ..objects.instance import Instance, object_hash
from ..objects.int import Bool, Int, is_int
from ..objects.numbers.hashing import hash_float, hash_int
from ..objects.singletons import NONE
from ..objects.str import Str
from ..objects.tuple import Tuple
from ..tile import tile
from ..values import Object, Value, is_exactly
from .specials import call_special, find_special, special_of


@inline
def hash_of(value: Value) -> i64:
    if value.is_small:
        return -2 if value.small == -1 else value.small
    if is_exactly(value, Str):
        return cast(Str, value).hash()
    return hash_tuple(cast(Tuple, value)) if is_exactly(value, Tuple) else _hash_by_method(value)


@noinline
def _hash_by_method(value: Value) -> i64:
    if value.is_double:
        return hash_float(value.double)
    if is_exactly(value, Int) or is_exactly(value, Bool):
        return hash_int(value)
    special = find_special(value, "__hash__")
    if special is special_of(Instance.TYPE, "__hash__"):
        return object_hash(value)
    if special is None or special is NONE:
        raise TypeError(f"unhashable type: '{value.type.name}'")
    result = call_special(special, value)
    if not is_int(result):
        raise TypeError("__hash__ method should return an integer")
    if not isinstance(result, Int):
        return hash_of(result)
    hashed, fits = result.to_machine()
    if fits:
        return -2 if hashed == -1 else hashed
    return hash_of(call_special(cast(Value, special_of(Int.TYPE, "__hash__")), result))


def identity_of(value: Value) -> i64:
    """What `id` gives. It depends neither on the tile nor on where anything was mapped."""
    if not value.is_object:
        return i64(value.bits)
    start = cast(Ptr[u8], value)
    if is_in_arena(cast(Object, value)):
        return i64(start - tile.heap.base) + GRANULE_BYTES
    return i64(start - cast(Ptr[u8], NONE)) + 4 * LARGEST_ARENA_BYTES
