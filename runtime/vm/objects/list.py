"""How lists are stored and grown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import Ptr, i32, inline, noinline, size_of, u8, unlikely

from ..image.types import builtin_type, shape_of
from ..memory.heap import (
    LARGEST_ARENA_BYTES,
    Lengthening,
    Values,
    checked_size,
    clear_values,
    move_values,
    new,
    new_values,
    try_allocate,
    try_lengthen,
)
from ..protocols.iteration import iterate, next_item
from ..protocols.specials import find_special
from ..protocols.truth import length_of
from ..values import Object, Value, is_exactly
from .exception import raise_memory_error
from .tuple import Tuple

_SHORT = 32  # A block of fewer slots is not worth shrinking, or lengthening where it lies.


@builtin_type("list", subclassable=True)
class List(Object):
    """A mutable sequence."""

    items: Ptr[Value]  # Those from `length` to `capacity` are kept empty.
    length: i32
    capacity: i32

    def __iter__(self) -> Iterator[Value]:
        """Safe against a loop body that changes the list."""
        index = 0
        while index < self.length:
            yield self.items[index]
            index += 1

    @inline
    def reserve(self, length: int) -> None:
        if unlikely(length > self.capacity):
            self._grow(length)

    @noinline
    def _grow(self, length: int) -> None:
        if length < _SHORT:
            capacity = max(length, 2 * self.length, 3) | 1
            items = new_values(capacity)
            for index in range(self.length):
                items[index] = self.items[index]
            self.items, self.capacity = items, capacity
            return
        # The old items and the new may both have to fit for a moment, so a long list grows gently.
        spare = self.length if self.length < 64 else self.length // 4
        if not self._try_resize(max(length, self.length + spare, 3)):
            if self.length < 64 or not self._try_resize(max(length, self.length + spare // 8)):
                raise_memory_error()

    @noinline
    def _try_resize(self, capacity: int) -> bool:
        capacity |= 1  # An odd count fills its last granule.
        size_bytes = checked_size(capacity, size_of(Value))
        more_bytes = size_bytes - self.capacity * size_of(Value)
        end = cast(Ptr[u8], self.items + self.capacity)
        if more_bytes < 0 or self.capacity < _SHORT or not try_lengthen(end, more_bytes):
            is_growing = self.length > 0 and more_bytes > 0
            shape = shape_of(Lengthening) if is_growing else shape_of(Values)
            if (block := try_allocate(shape, size_of(Values) + size_bytes)) is None:
                return False
            move_values(cast(Values, block).items, self.items, self.length)
            self.items = cast(Values, block).items
        self.capacity = capacity
        return True

    @inline
    def append(self, item: Value) -> None:
        self.reserve(self.length + 1)
        self.items[self.length] = item
        self.length += 1

    def pop(self) -> Value:
        """Take the last item of a list that has one."""
        self.length -= 1
        item = self.items[self.length]
        self.items[self.length] = cast(Value, None)
        return item

    def extend(self, iterable: Value) -> None:
        if is_exactly(iterable, Tuple):
            self._append_all(cast(Tuple, iterable).items, cast(Tuple, iterable).length)
        elif is_exactly(iterable, List) or iterable is self:
            self._append_all(cast(List, iterable).items, cast(List, iterable).length)
        else:
            iterator = iterate(iterable)
            self.reserve(self.length + known_length(iterable))
            while (item := next_item(iterator)) is not None:
                self.append(item)

    def clear(self) -> None:
        if self.capacity:
            self.items, self.length, self.capacity = cast(Ptr[Value], None), 0, 0

    def splice(self, start: int, removed: int, added: int) -> None:
        """Replace a run of items by a gap for the caller to fill."""
        length, end = self.length + added - removed, start + removed
        self.reserve(length)
        move_values(self.items + start + added, self.items + end, self.length - end)
        if added < removed:
            self.truncate(length)
        else:
            self.length = length

    def truncate(self, length: int) -> None:
        clear_values(self.items + length, self.length - length)
        self.length = length
        self.release_spare()

    @inline
    def release_spare(self) -> None:
        """Give memory back if three quarters of it lie idle."""
        if unlikely(self.length < self.capacity // 4 and self.capacity > _SHORT):
            self._try_resize(self.length * 2)

    def _append_all(self, items: Ptr[Value], count: int) -> None:
        self.reserve(self.length + count)
        move_values(self.items + self.length, items, count)
        self.length += count


@builtin_type("list_iterator")
class ListIterator(Object):
    source: List | None  # None once exhausted.
    index: int


def known_length(iterable: Value) -> int:
    """How many items to make room for: 0 unless that can be told without running Python."""
    if not iterable.type.is_builtin or find_special(iterable, "__len__") is None:
        return 0
    return min(length_of(iterable), LARGEST_ARENA_BYTES)


def new_list(length: int = 0) -> List:
    """A list for the caller to fill before Python can see it."""
    made = new(List)
    if length:
        made.items = new_values(length)
        made.length, made.capacity = length, length | 1
    return made


def list_from(items: Ptr[Value], length: int) -> List:
    made = new_list(length)
    for index in range(length):
        made.items[index] = items[index]
    return made


def list_of(iterable: Value) -> List:
    """What `list(iterable)` gives."""
    made = new_list()
    made.extend(iterable)
    return made
