"""`deque`: a ring of items, in one block that grows and shrinks with it.

items  | d  e  .  .  a  b  c |        slots outside the ring are kept empty
                     ^ head
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, i32, inline, noinline, size_of, u32, unlikely

from ...image.natives import constructor, getter, method, written_in_python
from ...image.types import builtin_type, class_attribute, shape_of
from ...memory.heap import Values, new, new_as, new_values, try_allocate
from ...objects.builtin import Keywords, Rest
from ...objects.classes import subscriptable
from ...objects.containers.sequences import matches, show_items
from ...objects.int import has_index, index_of, is_int, make_int
from ...objects.list import known_length, list_of
from ...objects.singletons import NONE, NOT_IMPLEMENTED
from ...objects.slice import FARTHEST, Bound, checked_index, clamp_bound, subscript_of
from ...objects.str import Str, text
from ...objects.type import Type
from ...protocols.comparing import Relation, compare, comparisons
from ...protocols.iteration import iterator_itself
from ...protocols.showing import is_being_shown
from ...values import Object, Value
from . import collections

_NEVER_SHRUNK = 32  # A deque keeps this many slots, however short it gets.


@builtin_type("collections.deque", subclassable=True)
class Deque(Object):
    """A sequence that is quick to change at either end."""

    items: Ptr[Value]
    head: i32
    length: i32
    capacity: i32
    changes: u32  # Iterators watch this.
    limit: int  # The greatest length, or -1.

    @inline
    def slot(self, index: int) -> Ptr[Value]:
        """Where an item is, or would be, for an index from 0 up to the capacity."""
        position = self.head + index
        return self.items + (position if position < self.capacity else position - self.capacity)

    def push(self, item: Value, at_end: bool) -> None:
        if unlikely(self.length == self.limit):
            if self.length == 0:
                return
            self.take(not at_end)
        if unlikely(self.length == self.capacity):
            self.grow(1)
        if not at_end:
            self.head = (self.head if self.head else self.capacity) - 1
        self.slot(self.length if at_end else 0)[0] = item
        self.length += 1
        self.changes += 1

    def take(self, at_end: bool) -> Value:
        """Remove an item from a deque that has one."""
        slot = self.slot(self.length - 1 if at_end else 0)
        item, slot[0] = slot[0], cast(Value, None)
        if not at_end:
            self.head = self.head + 1 if self.head + 1 < self.capacity else 0
        self.length -= 1
        self.changes += 1
        if unlikely(self.length < self.capacity // 4 and self.capacity > _NEVER_SHRUNK):
            self._shrink()
        return item

    def clear(self) -> None:
        self.items = cast(Ptr[Value], None)
        self.head = self.length = self.capacity = 0
        self.changes += 1

    def carry(self, source: int, target: int) -> None:
        """Move an item to another index, shifting those in between."""
        item, step = self.slot(source)[0], 1 if source < target else -1
        while source != target:
            self.slot(source)[0] = self.slot(source + step)[0]
            source += step
        self.slot(target)[0] = item

    @noinline
    def grow(self, more: int) -> None:
        capacity = self.length + max(self.length // 2, more, 4) | 1
        capacity = min(capacity, self.limit) if self.limit > 0 else capacity
        self._move_to(new_values(capacity), capacity)

    @noinline
    def _shrink(self) -> None:
        capacity = self.length * 2 | 1
        block = try_allocate(shape_of(Values), size_of(Values) + capacity * size_of(Value))
        if block is not None:
            self._move_to(cast(Values, block).items, capacity)

    def _move_to(self, items: Ptr[Value], capacity: int) -> None:
        for index in range(self.length):
            items[index] = self.slot(index)[0]
        self.items, self.head, self.capacity = items, 0, capacity


@constructor(Deque)
def deque_new(type: Type, arguments: Rest, keywords: Keywords, /) -> Deque:
    made = new_as(Deque, type)
    made.limit = -1
    return made


@method(Deque, "__init__")
def deque_init(self: Deque, /, iterable: Value | None = None, maxlen: Value | None = None) -> None:
    limit = -1
    if maxlen is not None and maxlen is not NONE:
        if not is_int(maxlen):
            raise TypeError("an integer is required")
        if (limit := index_of(maxlen)) < 0:
            raise ValueError("maxlen must be non-negative")
    self.clear()
    self.limit = limit
    if iterable is not None:
        _push_all(self, iterable, True)


@getter(Deque)
def maxlen(self: Deque, /) -> Value:
    return NONE if self.limit < 0 else make_int(self.limit)


@method(Deque, "__len__")
def deque_length(self: Deque, /) -> int:
    return self.length


@method(Deque, "__repr__")
def deque_repr(self: Deque, /) -> Str:
    if is_being_shown(self):
        return text("[...]")
    name = text("deque") if self.type.is_builtin else self.type.name
    after = text("])" if self.limit < 0 else f"], maxlen={self.limit})")
    return show_items(self, list_of(self), text(f"{name}(["), after)


@comparisons(Deque)
def compare_deques(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, Deque) or not isinstance(other, Deque):
        return NOT_IMPLEMENTED
    return compare(list_of(self), list_of(other), relation)


# The ends


@method(Deque)
def append(self: Deque, item: Value, /) -> None:
    self.push(item, True)


@method(Deque)
def appendleft(self: Deque, item: Value, /) -> None:
    self.push(item, False)


def _push_all(self: Deque, iterable: Value, at_end: bool) -> None:
    source = cast(Value, list_of(self)) if iterable is self else iterable
    if self.limit < 0 and (more := known_length(source)) > self.capacity - self.length:
        self.grow(more)
    for item in source:
        self.push(item, at_end)


@method(Deque)
def extend(self: Deque, iterable: Value, /) -> None:
    _push_all(self, iterable, True)


@method(Deque)
def extendleft(self: Deque, iterable: Value, /) -> None:
    _push_all(self, iterable, False)


@method(Deque, "__iadd__")
def deque_add_in_place(self: Deque, iterable: Value, /) -> Deque:
    _push_all(self, iterable, True)
    return self


@inline
def _pop(self: Deque, at_end: bool) -> Value:
    if self.length == 0:
        raise IndexError("pop from an empty deque")
    return self.take(at_end)


@method(Deque)
def pop(self: Deque, /) -> Value:
    return _pop(self, True)


@method(Deque)
def popleft(self: Deque, /) -> Value:
    return _pop(self, False)


@method(Deque)
def rotate(self: Deque, steps: int = 1, /) -> None:
    if self.length > 1:
        steps %= self.length
        to_end = steps > self.length // 2  # Whichever way round is shorter.
        for _ in range(self.length - steps if to_end else steps):
            self.push(self.take(not to_end), to_end)
        self.changes += 1


@method(Deque)
def clear(self: Deque, /) -> None:
    self.clear()


# The middle


def _index_in(self: Deque, key: Value) -> int:
    if not has_index(key):
        raise TypeError(f"sequence index must be integer, not '{key.type.name}'")
    return checked_index(subscript_of(key, b"deque"), self.length, b"deque")


@method(Deque, "__getitem__")
def deque_get(self: Deque, key: Value, /) -> Value:
    return self.slot(_index_in(self, key))[0]


@method(Deque, "__setitem__")
def deque_set(self: Deque, key: Value, item: Value, /) -> None:
    self.slot(_index_in(self, key))[0] = item


@method(Deque, "__delitem__")
def deque_delete(self: Deque, key: Value, /) -> None:
    _delete(self, _index_in(self, key))


def _delete(self: Deque, index: int) -> None:
    at_end = index >= self.length // 2
    self.carry(index, self.length - 1 if at_end else 0)
    self.take(at_end)


@method(Deque)
def insert(self: Deque, index: int, item: Value, /) -> None:
    if self.length == self.limit:
        raise IndexError("deque already at its maximum size")
    index = clamp_bound(index, self.length)
    at_end = index >= self.length // 2
    self.push(item, at_end)
    self.carry(self.length - 1 if at_end else 0, index)


@method(Deque)
def reverse(self: Deque, /) -> None:
    for index in range(self.length // 2):
        low, high = self.slot(index), self.slot(self.length - 1 - index)
        low[0], high[0] = high[0], low[0]
    self.changes += 1


def _find(self: Deque, wanted: Value, start: int, stop: int) -> int:
    """The first index of an equal item between two valid ones, or -1."""
    changes = self.changes
    for index in range(start, stop):
        is_match = matches(self.slot(index)[0], wanted)
        if self.changes != changes:
            raise RuntimeError("deque mutated during iteration")
        if is_match:
            return index
    return -1


@method(Deque, "__contains__")
def deque_contains(self: Deque, item: Value, /) -> bool:
    return _find(self, item, 0, self.length) >= 0


@method(Deque, "index")
def deque_index(self: Deque, item: Value, start: Bound = 0, stop: Bound = FARTHEST, /) -> int:
    index = _find(self, item, clamp_bound(start, self.length), clamp_bound(stop, self.length))
    if index < 0:
        raise ValueError(f"{item!r} is not in deque")
    return index


@method(Deque, "count")
def deque_count(self: Deque, item: Value, /) -> int:
    count, index = 0, -1
    while (index := _find(self, item, index + 1, self.length)) >= 0:
        count += 1
    return count


@method(Deque)
def remove(self: Deque, item: Value, /) -> None:
    _delete(self, deque_index(self, item))


# Iteration


class DequeWalk(Object):
    source: Deque
    remaining: i32
    expected_changes: u32


@builtin_type("_collections._deque_iterator")
class DequeIterator(DequeWalk):
    pass


@builtin_type("_collections._deque_reverse_iterator")
class ReverseDequeIterator(DequeWalk):
    pass


def deque_next(self: DequeWalk, /) -> Value | None:
    if self.source.changes != self.expected_changes:
        self.remaining = 0
        raise RuntimeError("deque mutated during iteration")
    if self.remaining == 0 or self.remaining > self.source.length:
        return None
    self.remaining -= 1
    if isinstance(self, ReverseDequeIterator):
        return self.source.slot(self.remaining)[0]
    return self.source.slot(self.source.length - 1 - self.remaining)[0]


def deque_remaining(self: DequeWalk, /) -> int:
    return self.remaining


def _declare_iterator(name: str, cls: type[DequeWalk]) -> None:
    method(cls, "__iter__")(iterator_itself)
    method(cls, "__next__")(deque_next)
    method(cls, "__length_hint__")(deque_remaining)

    @method(Deque, name)
    def deque_iterate(self: Deque, /) -> DequeWalk:
        made = new(cls)
        made.source, made.remaining, made.expected_changes = self, self.length, self.changes
        return made


_declare_iterator("__iter__", DequeIterator)
_declare_iterator("__reversed__", ReverseDequeIterator)
class_attribute(Deque, "__hash__", None)
subscriptable(Deque)
written_in_python(
    Deque,
    "_ipupyc.deque_methods",
    *"copy __copy__ __add__ __mul__ __rmul__ __imul__ __reduce__".split(),
    prefix="deque",
)
collections.add(deque=Deque)
