"""How dicts are stored: entries in order of insertion, chained from an array of buckets.

    buckets  | 3 | 0 | 2 |        entry numbers count from 1, so that 0 ends a chain
    entries  | key value hash next=0 | key value hash next=0 | key value hash next=1 |

Chains allow any capacity, so a dict can grow by less than double. A deleted entry leaves its chain,
and stays empty until the next rebuild. Inline caches point straight at the values of a *watched*
dict, so whatever moves or reuses its entries must flush them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    i32,
    inline,
    likely,
    noinline,
    offset_of,
    size_of,
    table,
    u8,
    u16,
    u32,
    u64,
    unlikely,
)

from ..image.types import builtin_type
from ..interpreter.caches import flush_caches, note_new_name
from ..memory.heap import Values, checked_size, new, new_as
from ..protocols.comparing import are_plainly_equal, same_or_equal
from ..protocols.hashing import hash_of
from ..values import Object, Value, is_exactly
from .str import Str
from .type import Type

BUCKET_MULTIPLIER = 0x9E37_79B1  # 2**32 over the golden ratio, to spread regular hashes.
_FEW_ENTRIES, _MANY_ENTRIES = 8, 1024
_NO_BUCKETS: Ptr[u32] = table(u32, [0])


class Entry(Struct):
    key: Value  # Both are empty once the entry is deleted.
    value: Value
    hash: u32
    next: u32

    @property
    @inline
    def is_live(self) -> bool:
        return cast("Value | None", self.key) is not None


@inline
def entry_of(place: Ptr[Value | None]) -> Entry:
    """The entry whose value is kept here."""
    return cast(Entry, cast(Ptr[u8], place) - offset_of(Entry, "value"))


@inline
def short_hash(key: Value) -> u32:
    if is_exactly(key, Str):
        return cast(Str, key).hash()
    hashed = hash_of(key)
    return u32(hashed ^ hashed >> 32)


@builtin_type("dict", subclassable=True)
class Dict(Object):
    """A mapping that keeps its keys in order of insertion."""

    entries: Ptr[Embedded[Entry]]
    buckets: Ptr[u32]
    length: i32
    used: i32  # Entries, the deleted ones included.
    capacity: i32
    bucket_count: i32
    skipped: i32  # No entry before this one is live. It keeps a dict that is used as a queue quick.
    moves: u16  # How often an entry has changed places, which iterators must notice.
    is_watched: bool
    is_private: bool  # These are a block's globals, which Python has not seen: see blocks.py.

    def items(self) -> Iterator[tuple[Value, Value]]:
        """Safe against a loop body that changes the dict."""
        index = 0
        while index < self.used:
            if self.entries[index].is_live:
                yield self.entries[index].key, self.entries[index].value
            index += 1

    @inline
    def _bucket(self, hashed: u32) -> Ptr[u32]:
        return self.buckets + int(u64(hashed * BUCKET_MULTIPLIER) * u64(self.bucket_count) >> 32)

    def find(self, key: Value, hashed: u32) -> Entry | None:
        number = self._bucket(hashed)[0]
        while number:
            entry = self.entries[int(number) - 1]
            if entry.hash == hashed:
                is_found = entry.key is key or are_plainly_equal(entry.key, key)
                return entry if likely(is_found) else self._find_by_asking(key, hashed)
            number = entry.next
        return None

    @noinline
    def _find_by_asking(self, key: Value, hashed: u32) -> Entry | None:
        number = self._bucket(hashed)[0]
        while number:
            entries = self.entries
            entry = entries[int(number) - 1]
            candidate = entry.key
            if candidate is key:
                return entry
            if entry.hash == hashed:
                is_match = same_or_equal(candidate, key)
                if unlikely(self.entries != entries or entry.key is not candidate):
                    number = self._bucket(hashed)[0]  # That `__eq__` changed the dict: start again.
                    continue
                if is_match:
                    return entry
            number = entry.next
        return None

    def find_name(self, name: Str) -> Entry | None:
        """Find an attribute or a variable. Only strings match, so no Python code runs."""
        hashed = name.hash()
        number = self._bucket(hashed)[0]
        while number:
            entry = self.entries[int(number) - 1]
            key = entry.key
            if key is name or (entry.hash == hashed and isinstance(key, Str) and key.equals(name)):
                return entry
            number = entry.next
        return None

    def get(self, key: Value) -> Value | None:
        entry = self.find(key, short_hash(key))
        return None if entry is None else entry.value

    def get_name(self, name: Str) -> Value | None:
        entry = self.find_name(name)
        return None if entry is None else entry.value

    def set(self, key: Value, value: Value) -> None:
        hashed = short_hash(key)
        entry = self.find(key, hashed)
        if entry is None:
            self.add(key, hashed, value)
        else:
            entry.value = value

    def add(self, key: Value, hashed: u32, value: Value) -> None:
        """Add a key that is known to be absent."""
        if unlikely(self.used == self.capacity):
            self.rebuild(self.length + max(self.length // 2, 4))
        if unlikely(self.is_watched):
            note_new_name(key)
        self._link(self.used, key, hashed, value)
        self.used += 1

    @inline
    def _link(self, index: int, key: Value, hashed: u32, value: Value) -> None:
        entry, bucket = self.entries[index], self._bucket(hashed)
        entry.key, entry.value, entry.hash, entry.next = key, value, hashed, bucket[0]
        self.length += 1
        bucket[0] = u32(index + 1)

    def remove(self, key: Value) -> Value | None:
        """Delete a key if it is there, and give its value."""
        entry = self.find(key, short_hash(key))
        return None if entry is None else self.remove_entry(entry)

    def remove_entry(self, entry: Entry) -> Value:
        link = self._bucket(entry.hash)
        while self.entries[int(link[0]) - 1] is not entry:
            link = address(self.entries[int(link[0]) - 1].next)
        link[0] = entry.next
        value = entry.value
        entry.key = entry.value = cast(Value, None)
        self.length -= 1
        return value

    def trim(self) -> None:
        """Free the deleted entries at the end for reuse, so that the last one used is live."""
        self._forget_watchers()
        while self.used and not self.entries[self.used - 1].is_live:
            self.used -= 1
        self.skipped = min(self.skipped, self.used)

    def first_live(self) -> int:
        """The index of the oldest entry, or `used` if there is none."""
        while self.skipped < self.used and not self.entries[self.skipped].is_live:
            self.skipped += 1
        return self.skipped

    def move(self, key: Value, hashed: u32, to_end: bool) -> bool:
        """Make a key the newest or the oldest. False if it is not there."""
        while (entry := self.find(key, hashed)) is not None:
            self.trim()
            if entry is self.entries[self.used - 1 if to_end else self.first_live()]:
                return True
            if self.used < self.capacity if to_end else self.first_live() > 0:
                self._move_entry(entry, self.used if to_end else self.skipped - 1)
                return True
            spare = self.length // 2 + 4
            self.rebuild(self.length + spare, 0 if to_end else spare // 2)
        return False

    def _move_entry(self, entry: Entry, index: int) -> None:
        key, hashed = entry.key, entry.hash
        self._link(index, key, hashed, self.remove_entry(entry))
        self.used, self.skipped = max(self.used, index + 1), min(self.skipped, index)
        self.moves += 1

    def clear(self) -> None:
        self._forget_watchers()
        self.entries, self.buckets = cast(Ptr[Embedded[Entry]], None), _NO_BUCKETS
        self.length = self.used = self.capacity = self.bucket_count = self.skipped = 0

    @noinline
    def rebuild(self, capacity: int, skipped: int = 0) -> None:
        """Move the live entries to a new block with room for this many, some of it in front."""
        # Spare buckets make chains shorter. A tiny dict needs none, and a large one has no room.
        bucket_count = 2 * capacity if _FEW_ENTRIES < capacity <= _MANY_ENTRIES else capacity
        block = new(Values, checked_size(capacity, size_of(Entry)) + bucket_count * size_of(u32))
        old, old_count = self.entries, self.used
        self.clear()
        self.entries, self.capacity = cast(Ptr[Embedded[Entry]], block.items), capacity
        self.buckets, self.bucket_count = cast(Ptr[u32], self.entries + capacity), bucket_count
        self.used = self.skipped = skipped
        self._take_entries(old, old_count)

    def _take_entries(self, entries: Ptr[Embedded[Entry]], count: int) -> None:
        """Append the live ones, which are known to be new and to fit."""
        used = self.used
        for index in range(count):
            entry = entries[index]
            if entry.is_live:
                self._link(used, entry.key, entry.hash, entry.value)
                used += 1
        self.used = used

    @inline
    def _forget_watchers(self) -> None:
        if unlikely(self.is_watched):
            self.is_watched = False
            flush_caches()

    def fill_from(self, source: Dict) -> None:
        """For a dict that is empty."""
        if source.length:
            self.rebuild(source.length)
            self._take_entries(source.entries, source.used)

    def copy(self) -> Dict:
        made = new_dict()
        made.fill_from(self)
        return made


def new_dict(capacity: int = 0, type: Type | None = None) -> Dict:
    made = new(Dict) if type is None else new_as(Dict, type)
    made.buckets = _NO_BUCKETS
    if capacity:
        made.rebuild(capacity)
    return made
