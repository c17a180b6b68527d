"""Sorts by small ints that lie close together: a byte at a time, with no comparing."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, i32, i64, leading_zeros, size_of, stack, u8, u64

from ...image.types import shape_of
from ...memory.bitmaps import GRANULE_BYTES
from ...memory.heap import Values, move_values, try_allocate
from ...port import fill_bytes
from ...tile import tile
from ...values import Value

_ROWS_FOR_A_PASS = 32  # With fewer, clearing and summing the counts would cost more than it saves.
_MOST_PASSES = 4
_FEWEST_DESCENTS = 8  # Keys that are nearly in order, either way, are better merged.


def try_radix_sort(keys: Ptr[Value], items: Ptr[Value] | None, length: int) -> bool:
    """A stable sort of the keys, and of any items with them. False if it would not pay."""
    lowest = highest = keys[0].small
    descents = 0
    for index in range(1, length):
        lowest, highest = min(lowest, keys[index].small), max(highest, keys[index].small)
        descents += keys[index].small < keys[index - 1].small
    passes = int(71 - leading_zeros(u64(highest - lowest))) // 8
    is_shuffled = _FEWEST_DESCENTS <= descents <= length - _FEWEST_DESCENTS
    if not is_shuffled or passes > min(length // _ROWS_FOR_A_PASS, _MOST_PASSES):
        return False
    spare_bytes = length * size_of(Value) * (1 if items is None else 2)
    if spare_bytes > tile.heap.granules * GRANULE_BYTES // 8:
        return False
    if (block := try_allocate(shape_of(Values), size_of(Values) + spare_bytes)) is None:
        return False

    # With no items the keys stand in for them, and are merely moved twice.
    own_items = keys if items is None else items
    spare_keys = cast(Values, block).items
    spare_items = spare_keys if items is None else spare_keys + length
    for number in range(passes):
        if number % 2 == 0:
            _deal(spare_keys, spare_items, keys, own_items, length, lowest, 8 * number)
        else:
            _deal(keys, own_items, spare_keys, spare_items, length, lowest, 8 * number)
    if passes % 2:
        move_values(keys, spare_keys, length)
        move_values(own_items, spare_items, length)
    return True


def _deal(
    to_keys: Ptr[Value],
    to_items: Ptr[Value],
    keys: Ptr[Value],
    items: Ptr[Value],
    length: int,
    lowest: i64,
    shift: int,
) -> None:
    """Copy rows in the order of one byte of their keys' distance from the lowest."""
    places = stack(i32, 256)
    fill_bytes(cast(Ptr[u8], places), 0, 256 * size_of(i32))
    for index in range(length):
        places[int(keys[index].small - lowest >> shift & 0xFF)] += 1
    total = 0
    for byte in range(256):
        places[byte], total = total, total + places[byte]
    for index in range(length):
        place = places + int(keys[index].small - lowest >> shift & 0xFF)
        to_keys[place[0]], to_items[place[0]] = keys[index], items[index]
        place[0] += 1
