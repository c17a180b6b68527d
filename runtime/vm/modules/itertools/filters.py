"""The iterators that pick from, or transform, the items of one other."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ...image.natives import constructor, method
from ...image.types import builtin_type
from ...memory.heap import new, new_as
from ...objects.int import clamped_index_of, has_index
from ...objects.singletons import NONE
from ...objects.tuple import make_tuple, tuple_of
from ...objects.type import Type
from ...protocols.calling import call, call_spread
from ...protocols.comparing import same_or_equal
from ...protocols.iteration import iterate, iterator_itself, next_item
from ...protocols.operators import ADD, operate
from ...protocols.truth import is_true
from ...values import Object, Value
from . import tool

_ENDLESS = 2**63 - 1


@tool("islice")
class IteratorSlice(Object):
    """An iterator over the items of another from a start to a stop, in steps."""

    iterator: Value | None  # None once exhausted.
    taken: i64
    upcoming: i64
    stop: i64
    step: i64


def _position(value: Value | None, default: i64) -> i64:
    """An argument of islice, or -1 if it is no use."""
    if value is None or value is NONE:
        return default
    if not has_index(value):
        return -1
    number, fits = clamped_index_of(value)
    return number if fits else -1


@constructor(IteratorSlice)
def islice_new(
    type: Type,
    iterable: Value,
    first: Value,
    second: Value | None = None,
    step: Value | None = None,
    /,
) -> IteratorSlice:
    made = new_as(IteratorSlice, type)
    made.stop = _position(first if second is None else second, _ENDLESS)
    if made.stop == -1:
        raise ValueError(
            "Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize."
        )
    made.upcoming = 0 if second is None else _position(first, 0)
    if made.upcoming < 0 or made.stop < 0:
        raise ValueError("Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    made.step = _position(step, 1)
    if made.step < 1:
        raise ValueError("Step for islice() must be a positive integer or None.")
    made.iterator = iterate(iterable)
    return made


@method(IteratorSlice, "__next__")
def islice_next(self: IteratorSlice, /) -> Value | None:
    iterator, self.iterator = self.iterator, None  # It is put back only if it gives an item.
    if iterator is None:
        return None
    while self.taken < self.upcoming:
        if next_item(iterator) is None:
            return None
        self.taken += 1
    if self.taken >= self.stop or (item := next_item(iterator)) is None:
        return None
    self.taken += 1
    self.upcoming += min(self.step, self.stop - self.upcoming)
    self.iterator = iterator
    return item


class Applier(Object):
    """What the tools that take a function and an iterable have in common."""

    function: Value
    iterator: Value
    has_switched: bool

    def next_false(self, function: Value | None) -> Value | None:
        """The next item that is false, or for which a function is."""
        try:
            while (item := next_item(self.iterator)) is not None:
                if not is_true(item if function is None else call(function, item)):
                    return item
        except StopIteration:
            pass
        return None


@tool("filterfalse")
class FilterFalse(Applier):
    """An iterator over the items for which a function is false."""


@tool("dropwhile")
class DropWhile(Applier):
    """An iterator over the items from the first for which a function is false."""


@tool("takewhile")
class TakeWhile(Applier):
    """An iterator over the items before the first for which a function is false."""


@tool("starmap")
class StarMap(Applier):
    """An iterator over what a function gives for each item, taken as its arguments."""


@constructor(FilterFalse)
@constructor(DropWhile)
@constructor(TakeWhile)
@constructor(StarMap)
def applier_new(type: Type, function: Value, iterable: Value, /) -> Applier:
    iterator, made = iterate(iterable), new_as(Applier, type)
    made.function, made.iterator = function, iterator
    return made


@method(FilterFalse, "__next__")
def filterfalse_next(self: FilterFalse, /) -> Value | None:
    return self.next_false(None if self.function is NONE else self.function)


@method(DropWhile, "__next__")
def dropwhile_next(self: DropWhile, /) -> Value | None:
    if self.has_switched:
        return next_item(self.iterator)
    item = self.next_false(self.function)
    self.has_switched = item is not None
    return item


@method(TakeWhile, "__next__")
def takewhile_next(self: TakeWhile, /) -> Value | None:
    if self.has_switched or (item := next_item(self.iterator)) is None:
        return None
    verdict = _apply(self.function, item)
    self.has_switched = verdict is None or not is_true(verdict)
    return None if self.has_switched else item


@method(StarMap, "__next__")
def starmap_next(self: StarMap, /) -> Value | None:
    if (item := next_item(self.iterator)) is None:
        return None
    try:
        return call_spread(self.function, tuple_of(item), None)
    except StopIteration:
        return None


def _apply(function: Value, first: Value, second: Value | None = None) -> Value | None:
    try:
        return call(function, first, second)
    except StopIteration:
        return None


@tool("compress")
class Compress(Object):
    """An iterator over the items whose selectors are true."""

    data: Value
    selectors: Value


@constructor(Compress)
def compress_new(type: Type, /, data: Value, selectors: Value) -> Compress:
    data, selectors, made = iterate(data), iterate(selectors), new_as(Compress, type)
    made.data, made.selectors = data, selectors
    return made


@method(Compress, "__next__")
def compress_next(self: Compress, /) -> Value | None:
    while (item := next_item(self.data)) is not None:
        if (selector := next_item(self.selectors)) is None:
            break
        if is_true(selector):
            return item
    return None


@tool("accumulate")
class Accumulate(Object):
    """An iterator over running sums, or the running results of another function."""

    iterator: Value
    function: Value | None
    total: Value | None
    is_total_new: bool  # It is the initial one, and has yet to be given.


@constructor(Accumulate)
def accumulate_new(
    type: Type, /, iterable: Value, func: Value | None = None, *, initial: Value | None = None
) -> Accumulate:
    iterator, made = iterate(iterable), new_as(Accumulate, type)
    made.iterator, made.function = iterator, None if func is NONE else func
    made.total = None if initial is NONE else initial
    made.is_total_new = made.total is not None
    return made


@method(Accumulate, "__next__")
def accumulate_next(self: Accumulate, /) -> Value | None:
    if self.is_total_new:
        self.is_total_new = False
        return self.total
    item = next_item(self.iterator)
    if item is not None and self.total is not None:
        if self.function is None:
            item = operate(ADD, self.total, item)
        else:
            item = _apply(self.function, self.total, item)
    if item is not None:
        self.total = item
    return item


@tool("pairwise")
class Pairwise(Object):
    """An iterator over each item together with the one after it."""

    iterator: Value | None  # None once exhausted.
    previous: Value | None


@constructor(Pairwise)
def pairwise_new(type: Type, iterable: Value, /) -> Pairwise:
    made = new_as(Pairwise, type)
    made.iterator = iterate(iterable)
    return made


@method(Pairwise, "__next__")
def pairwise_next(self: Pairwise, /) -> Value | None:
    iterator, self.iterator = self.iterator, None  # It is put back only if it gives an item.
    if iterator is None:
        return None
    first = next_item(iterator) if self.previous is None else self.previous
    if first is None or (second := next_item(iterator)) is None:
        return None
    self.iterator, self.previous = iterator, second
    return make_tuple(first, second)


@tool("groupby")
class GroupBy(Object):
    """An iterator over each run of items with equal keys: the key, and an iterator over the run."""

    iterator: Value
    function: Value | None
    group: Group | None  # Only the latest may still give items.
    item: Value | None  # One that has been read and not given, if any,
    key: Value | None  # and its key.
    group_key: Value | None

    def read(self) -> bool:
        """Read the next item and its key. False if there is none."""
        if (item := next_item(self.iterator)) is None:
            return False
        if (key := item if self.function is None else _apply(self.function, item)) is None:
            return False
        self.item, self.key = item, key
        return True

    def is_in_group(self) -> bool:
        if self.key is None or self.group_key is None:
            return False
        return same_or_equal(self.group_key, self.key)


@builtin_type("itertools._grouper")
class Group(Object):
    parent: GroupBy


method(Group, "__iter__")(iterator_itself)


@constructor(GroupBy)
def groupby_new(type: Type, /, iterable: Value, key: Value | None = None) -> GroupBy:
    iterator, made = iterate(iterable), new_as(GroupBy, type)
    made.iterator, made.function = iterator, None if key is NONE else key
    return made


@method(GroupBy, "__next__")
def groupby_next(self: GroupBy, /) -> Value | None:
    self.group = None
    while self.is_in_group() or (key := self.key) is None:
        if not self.read():
            return None
    group = new(Group)
    group.parent, self.group, self.group_key = self, group, key
    return make_tuple(key, group)


@method(Group, "__next__")
def group_next(self: Group, /) -> Value | None:
    parent = self.parent
    if parent.group is not self or (parent.item is None and not parent.read()):
        return None
    if not parent.is_in_group():
        return None
    item, parent.item, parent.key = parent.item, None, None
    return item
