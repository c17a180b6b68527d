"""Where containers treat values as bits, for speed, the analysis could not follow them."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, size_of, u32, view

from ..metal.standing_in import replaces
from ..vm.interpreter import containers
from ..vm.memory.heap import Values, checked_size, move_values, new, new_bytes
from ..vm.objects.containers import radix_sorting, sorting
from ..vm.objects.dict import Dict, Entry
from ..vm.objects.list import List
from ..vm.objects.tuple import Tuple, new_tuple
from ..vm.protocols.iteration import is_iterable, iterate, next_item
from ..vm.values import Value, is_exactly


@replaces(Dict.rebuild)
def _rebuild(self: Dict, capacity: int, skipped: int = 0) -> None:
    """The buckets lie apart from the entries."""
    entries = new(Values, checked_size(capacity, size_of(Entry))).items
    buckets = new_bytes(capacity * size_of(u32))
    old, old_count = self.entries, self.used
    self.clear()
    self.entries, self.capacity = cast(Ptr[Embedded[Entry]], entries), capacity
    self.buckets, self.bucket_count = view(Ptr[u32], buckets), capacity
    self.used = self.skipped = skipped
    self._take_entries(old, old_count)


@replaces(containers._unpack)
def _unpack(source: Value, targets: Ptr[Value], count: int) -> None:
    """Only `move_values` tells the analysis which item goes to which target."""
    if is_exactly(source, Tuple):
        items, length = cast(Tuple, source).items, cast(Tuple, source).length
    elif is_exactly(source, List):
        items, length = cast(List, source).items, cast(List, source).length
    else:
        if not is_iterable(source):
            containers._cannot_unpack(source)
        iterator, items, length = iterate(source), new_tuple(count + 1).items, 0
        while length <= count and (item := next_item(iterator)) is not None:
            items[length] = item
            length += 1
    if length < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {length})")
    if length > count:
        raise ValueError(f"too many values to unpack (expected {count})")
    move_values(targets, items, count)


@replaces(sorting._choose_value)
def _choose_value(mask: int, if_set: Value, if_clear: Value) -> Value:
    return if_set if mask else if_clear


@replaces(radix_sorting.try_radix_sort)
def _leave_to_merging(keys: Ptr[Value], items: Ptr[Value] | None, length: int) -> bool:
    return False
