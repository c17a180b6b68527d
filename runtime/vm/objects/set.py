"""How sets are stored: an open-addressed table of keys.

Programs print sets of numbers and walk sets of tuples, so the table is probed and resized at the
same points as CPython's, which gives the same order. Only a large set grows more gently.

Small ints and strings know their hashes. A table of hashes is added when any other key arrives.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import (
    Pending,
    Ptr,
    i32,
    i64,
    inline,
    likely,
    noinline,
    retyped,
    size_of,
    table,
    u8,
    u64,
    unlikely,
    unreachable,
)

from ..image.types import builtin_type
from ..memory.heap import move_values, new_as, new_bytes, new_values
from ..port import copy_bytes
from ..protocols.comparing import are_plainly_equal, same_or_equal
from ..protocols.hashing import hash_of
from ..values import Object, Value, is_exactly
from .dict import Dict
from .str import HASH_POSITION, Str
from .type import Type

_FEWEST_SLOTS = 8
_NEIGHBOURS = 9  # How many slots after a collision are tried before jumping elsewhere.
_LARGE_LENGTH = 1200  # From here on a table doubles. A smaller one grows fourfold.
_UNUSED = retyped(Value, 0)
_DELETED = retyped(Value, 1)
_NO_KEYS: Ptr[Value] = table(Value, [None] * _FEWEST_SLOTS)


def _probes(hashed: i64, mask: int) -> Iterator[int]:
    """The slots where a key may be, in order and without end."""
    start, upper_bits = int(hashed) & mask, u64(hashed)
    while True:
        last = start + _NEIGHBOURS if start + _NEIGHBOURS <= mask else start
        for slot in range(start, last + 1):
            yield slot
        upper_bits >>= 5
        start = (start * 5 + 1 + int(upper_bits)) & mask


@inline
def _unused_slot(keys: Ptr[Value], mask: int, hashed: i64) -> int:
    for slot in _probes(hashed, mask):
        if keys[slot] is _UNUSED:
            return slot
    unreachable()


@inline
def _knows_hash(key: Value) -> bool:
    return key.is_small or is_exactly(key, Str)


@inline
def _known_hash(key: Value) -> i64:
    """Of a key in a set that has no table of hashes."""
    return hash_of(key) if key.is_small else cast(Str, key).state >> HASH_POSITION


@inline
def _hash_at(keys: Ptr[Value], hashes: Ptr[i64] | None, slot: int) -> i64:
    return _known_hash(keys[slot]) if hashes is None else hashes[slot]


@inline
def _is_live(key: Value) -> bool:
    return key.bits > _DELETED.bits


class AnySet(Object):
    keys: Ptr[Value]
    hashes: Ptr[i64] | None
    mask: i32  # One less than the number of slots, which is a power of two.
    length: i32
    filled: i32  # The slots that are live or deleted.
    last_taken: i32  # Where `take_any` goes on.

    def members(self) -> Iterator[tuple[Value, i64]]:
        """Each key and its hash. Safe against a loop body that changes the set."""
        slot = 0
        while (slot := self.next_live(slot)) >= 0:
            yield self.keys[slot], _hash_at(self.keys, self.hashes, slot)
            slot += 1

    @inline
    def next_live(self, start: int) -> int:
        """The first slot from start on that has a key, or -1."""
        for slot in range(start, self.mask + 1):
            if _is_live(self.keys[slot]):
                return slot
        return -1

    @inline
    def _locate(self, key: Value, hashed: i64) -> tuple[int, bool]:
        """Where a key is or else belongs, and whether it is there."""
        keys, hashes, vacancy = self.keys, self.hashes, -1
        for slot in _probes(hashed, self.mask):
            candidate = keys[slot]
            if candidate is key:
                return slot, True
            if candidate is _UNUSED:
                return vacancy if vacancy >= 0 else slot, False
            if unlikely(candidate is _DELETED):
                vacancy = slot
            elif hashes is None and key.is_small and candidate.is_small:
                continue
            elif (_known_hash(candidate) if hashes is None else hashes[slot]) == hashed:
                if likely(are_plainly_equal(candidate, key)):
                    return slot, True
                break
        return self._locate_by_asking(key, hashed)

    @noinline
    def _locate_by_asking(self, key: Value, hashed: i64) -> tuple[int, bool]:
        while True:
            keys, vacancy = self.keys, -1
            for slot in _probes(hashed, self.mask):
                candidate = keys[slot]
                if candidate is key:
                    return slot, True
                if candidate is _UNUSED:
                    return vacancy if vacancy >= 0 and keys[vacancy] is _DELETED else slot, False
                if candidate is _DELETED:
                    vacancy = slot
                elif _hash_at(keys, self.hashes, slot) == hashed:
                    is_match = same_or_equal(candidate, key)
                    if unlikely(self.keys != keys or keys[slot] is not candidate):
                        break  # That `__eq__` changed the set: start again.
                    if is_match:
                        return slot, True

    def has(self, key: Value, hashed: i64) -> bool:
        return self._locate(key, hashed)[1]

    def add(self, key: Value) -> None:
        self.insert(key, hash_of(key))

    def insert(self, key: Value, hashed: i64) -> None:
        slot, is_there = self._locate(key, hashed)
        if is_there:
            return
        was_unused = self.keys[slot] is _UNUSED
        self._store(slot, key, hashed)
        if was_unused and unlikely(self._is_crowded(0)):
            try:
                self._resize_for_growth()
            except Pending:
                # Or a program that ignores MemoryErrors could fill every slot.
                self.keys[slot] = _UNUSED
                self.length, self.filled = self.length - 1, self.filled - 1
                raise Pending

    @inline
    def _store(self, slot: int, key: Value, hashed: i64) -> None:
        if unlikely(self.keys == _NO_KEYS):
            self.keys = new_values(_FEWEST_SLOTS)
        if self.hashes is None and not _knows_hash(key):
            self._keep_hashes()
        if self.hashes is not None:
            self.hashes[slot] = hashed
        self.filled += self.keys[slot] is _UNUSED
        self.length += 1
        self.keys[slot] = key

    @noinline
    def _keep_hashes(self) -> None:
        hashes = _new_hashes(self.mask + 1)
        for slot in range(self.mask + 1):
            if _is_live(self.keys[slot]):
                hashes[slot] = _known_hash(self.keys[slot])
        self.hashes = hashes

    def discard(self, key: Value, hashed: i64) -> bool:
        """Remove a key, and say whether it was there."""
        slot, is_there = self._locate(key, hashed)
        if is_there:
            self.keys[slot] = _DELETED
            self.length -= 1
        return is_there

    def take_any(self) -> Value:
        """Remove a key from a set that has one."""
        slot = self.next_live(self.last_taken & self.mask)
        slot = self.next_live(0) if slot < 0 else slot
        key, self.keys[slot] = self.keys[slot], _DELETED
        self.length, self.last_taken = self.length - 1, slot + 1
        return key

    def clear(self) -> None:
        self.keys, self.hashes, self.mask = _NO_KEYS, None, _FEWEST_SLOTS - 1
        self.length = self.filled = 0

    def take_over(self, other: AnySet) -> None:
        """Become the owner of another set's table. The other must not be used again."""
        self.keys, self.hashes, self.mask = other.keys, other.hashes, other.mask
        self.length, self.filled = other.length, other.filled

    def sweep(self) -> None:
        """After many removals, free the slots that they left."""
        if self.filled - self.length > self.mask // 4:
            self._resize_for_growth()

    @inline
    def _is_crowded(self, more: int) -> bool:
        return i64(self.filled + more) * 5 >= self.mask * 3

    def _resize_for_growth(self) -> None:
        self._resize(self.length * (4 if self.length < _LARGE_LENGTH else 2))

    def _make_room(self, more: int) -> None:
        if self._is_crowded(more):
            self._resize((self.length + more) * 2)

    @noinline
    def _resize(self, too_few_slots: int) -> None:
        count = _FEWEST_SLOTS
        while count <= too_few_slots:
            count *= 2
        keys, hashes, old_count = self.keys, self.hashes, self.mask + 1
        new_keys, new_hashes = new_values(count), None if hashes is None else _new_hashes(count)
        self.keys, self.hashes, self.mask, self.filled = (
            new_keys,
            new_hashes,
            count - 1,
            self.length,
        )
        for slot in range(old_count):
            if _is_live(keys[slot]):
                hashed = _hash_at(keys, hashes, slot)
                place = _unused_slot(new_keys, count - 1, hashed)
                new_keys[place] = keys[slot]
                if new_hashes is not None:
                    new_hashes[place] = hashed

    def update(self, iterable: Value) -> None:
        if isinstance(iterable, AnySet):
            self._merge(iterable)
            return
        if is_exactly(iterable, Dict):
            self._make_room(cast(Dict, iterable).length)
        for key in iterable:
            self.add(key)

    def _merge(self, other: AnySet) -> None:
        if other is self or other.length == 0:
            return
        self._make_room(other.length)
        if self.filled:
            for key, hashed in other.members():
                self.insert(key, hashed)
            return
        if self.keys == _NO_KEYS:
            self.keys = new_values(_FEWEST_SLOTS)
        if other.hashes is not None and self.hashes is None:
            self._keep_hashes()
        keys, hashes, mask = self.keys, self.hashes, self.mask
        is_same_layout = mask == other.mask and other.filled == other.length
        self.length = self.filled = other.length
        if is_same_layout and (hashes is None) == (other.hashes is None):
            move_values(keys, other.keys, mask + 1)
            if hashes is not None:
                copy_bytes(cast(Ptr[u8], hashes), cast(Ptr[u8], other.hashes), (mask + 1) * 8)
            return
        for slot in range(other.mask + 1):
            if _is_live(other.keys[slot]):
                hashed = _hash_at(other.keys, other.hashes, slot)
                place = slot if is_same_layout else _unused_slot(keys, mask, hashed)
                keys[place] = other.keys[slot]
                if hashes is not None:
                    hashes[place] = hashed


@builtin_type("set", subclassable=True)
class Set(AnySet):
    """A mutable collection of distinct, hashable values."""


@builtin_type("frozenset", subclassable=True)
class FrozenSet(AnySet):
    """An immutable collection of distinct, hashable values."""

    known_hash: i64  # Or 0.


def _new_hashes(count: int) -> Ptr[i64]:
    return cast(Ptr[i64], new_bytes(count * size_of(i64)))


def new_set(type: Type | None = None) -> Set:
    made = new_as(Set, Set.TYPE if type is None else type)
    made.clear()
    return made


def new_frozenset(type: Type | None = None) -> FrozenSet:
    """An empty one, for the caller to fill before Python can see it."""
    made = new_as(FrozenSet, FrozenSet.TYPE if type is None else type)
    made.clear()
    return made
