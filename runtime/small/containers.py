"""Where containers treat values as bits, for speed, the analysis could not follow them."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, size_of, u32, view

from ..vm.memory.heap import Values, checked_size, new, new_bytes
from ..vm.objects.containers import radix_sorting, sorting
from ..vm.objects.dict import Dict, Entry
from ..vm.values import Value
from .standing_in import replaces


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


@replaces(sorting._choose_value)
def _choose_value(mask: int, if_set: Value, if_clear: Value) -> Value:
    return if_set if mask else if_clear


@replaces(radix_sorting.try_radix_sort)
def _leave_to_merging(keys: Ptr[Value], items: Ptr[Value] | None, length: int) -> bool:
    return False
