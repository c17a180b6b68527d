"""A stable merge sort that makes use of the order that is already there.

The keys are cut into runs that ascend, short ones being lengthened by binary insertion. Runs are
merged in the order of Munro and Wild's powersort, and a merge gallops through a run that keeps
winning. Whatever the comparisons answer or raise, every item is left in the list exactly once.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated, cast

from ipupyc.lower.subset import (
    Const,
    Inline,
    Ptr,
    Record,
    Struct,
    i32,
    i64,
    inline,
    leading_zeros,
    local,
    table,
    u64,
)

from ...image.natives import function, method
from ...memory.heap import move_values, new_values
from ...modules.builtins import builtins
from ...protocols.calling import call
from ...protocols.comparing import Relation, holds
from ...tile import poll
from ...values import Value, is_exactly
from ..list import List, list_of
from ..singletons import NONE
from ..str import Str
from ..text.sequence import compare_narrow
from ..tuple import Tuple
from .radix_sorting import try_radix_sort
from .sequences import reverse_values
from .tuple_methods import tuples_relate

_LONGEST_INSERTION, _LONGEST_BLIND_INSERTION = 64, 16
_WINS_BEFORE_GALLOP = 7
_MOST_RUNS = 34  # Waiting runs have distinct depths, and a length has 31 bits.
_WHILE_SORTING: Ptr[Value] = table(Value, [None])


class Rows(Record):
    """Keys, and the items that move with them unless they are the keys themselves."""

    keys: Ptr[Value]
    items: Ptr[Value] | None

    @inline
    def put_either(self, index: int, mask: int, own: int, other: Rows, others: int) -> None:
        """Copy one of these rows if the mask is set, and else one of the other's."""
        self.keys[index] = _choose_value(mask, self.keys[own], other.keys[others])
        if self.items is not None:
            rival = cast(Ptr[Value], other.items)[others]
            self.items[index] = _choose_value(mask, self.items[own], rival)

    def put_run(self, index: int, source: Rows, origin: int, count: int, step: int) -> None:
        """Copy rows that run forwards from the two indexes, or backwards if the step is -1."""
        if step < 0:
            index, origin = index - count + 1, origin - count + 1
        move_values(self.keys + index, source.keys + origin, count)
        if self.items is not None:
            move_values(self.items + index, cast(Ptr[Value], source.items) + origin, count)

    def reverse(self, start: int, count: int) -> None:
        reverse_values(self.keys + start, count)
        if self.items is not None:
            reverse_values(self.items + start, count)


class Keys(IntEnum):
    """What is known of all the keys. The inner loops are built once for each."""

    ANY = 0
    SMALL_INTS = 1
    FLOATS = 2
    NARROW_STRS = 3  # One byte a character.
    TUPLES = 4


@inline
def _precedes(kind: Const[Keys], first: Value, second: Value, step: int = 1) -> bool:
    """Whether one key comes strictly before another, for someone who walks in this direction."""
    left, right = first if step > 0 else second, second if step > 0 else first
    if kind == Keys.SMALL_INTS:
        return left.small < right.small
    if kind == Keys.FLOATS:
        return left.double < right.double
    if kind == Keys.NARROW_STRS:
        return compare_narrow(cast(Str, left), cast(Str, right)) < 0
    if kind == Keys.TUPLES:
        return tuples_relate(cast(Tuple, left), cast(Tuple, right), Relation.LESS)
    return holds(left, right, Relation.LESS)


@inline
def _kind_of(key: Value) -> Keys:
    if not key.is_object:
        return Keys.SMALL_INTS if key.is_small else Keys.FLOATS
    if is_exactly(key, Tuple):
        return Keys.TUPLES
    return Keys.NARROW_STRS if is_exactly(key, Str) and cast(Str, key).shift == 0 else Keys.ANY


@inline
def _choose(mask: int, if_set: int, if_clear: int) -> int:
    """Choose without a branch, which would be mispredicted half the time. The mask is -1 or 0."""
    return if_clear + (if_set - if_clear & mask)


@inline
def _choose_value(mask: int, if_set: Value, if_clear: Value) -> Value:
    return cast(Value, if_clear.bits ^ (if_set.bits ^ if_clear.bits) & u64(i64(mask)))


@inline
def _sink(rows: Rows, source: int, target: int) -> None:
    keys, items = rows.keys, rows.keys if rows.items is None else cast(Ptr[Value], rows.items)
    key, item = keys[source], items[source]
    for index in range(source, target, -1):
        keys[index], items[index] = keys[index - 1], items[index - 1]
    keys[target], items[target] = key, item


def _make_run(kind: Const[Keys], rows: Rows, start: int, least_end: int, limit: int) -> int:
    """Put the rows from start in order, at least up to least_end. Gives where that order ends."""
    keys, end = rows.keys, start + 1
    if end == limit:
        return end
    descends = _precedes(kind, keys[end], keys[start])
    end += 1
    while end < limit and _precedes(kind, keys[end], keys[end - 1]) == descends:
        end += 1
    if descends:
        rows.reverse(start, end - start)  # It descends strictly, so this is stable.
    while end < least_end:
        low, high = start, end
        while low < high:
            middle = (low + high) // 2
            before = -int(_precedes(kind, keys[end], keys[middle]))
            low, high = _choose(before, low, middle + 1), _choose(before, middle, high)
        _sink(rows, end, low)
        end += 1
    return end


def _gallop(keys: Ptr[Value], count: int, step: int, rival: Value, wins_ties: bool) -> int:
    """How many keys of a run go before a rival, found in time logarithmic in the answer."""
    low, high, stride = 0, count, 1
    while low < high:
        middle = min(low + stride, high) - 1 if stride else (low + high) // 2
        # Going first or level is the same as not going first when seen from the other side.
        if (
            _precedes(Keys.ANY, keys[middle * step], rival, -step if wins_ties else step)
            != wins_ties
        ):
            low, stride = middle + 1, stride * 2
        else:
            high, stride = middle, 0
    return low


class Sorter(Struct):
    kind: Keys
    spare: Ptr[Value]
    spare_count: int
    waiting: int  # How many runs are on the stack.
    starts: Annotated[Ptr[i32], Inline(_MOST_RUNS)]
    depths: Annotated[Ptr[i32], Inline(_MOST_RUNS)]  # Of the boundary at which each run ends.

    def sort(self, rows: Rows, length: int) -> None:
        self.kind = _kind_of(rows.keys[0])
        for index in range(1, length):
            if _kind_of(rows.keys[index]) != self.kind:
                self.kind = Keys.ANY
                break
        if self.kind == Keys.SMALL_INTS and try_radix_sort(rows.keys, rows.items, length):
            return
        shortest, is_inexact = length, 0
        # The order of comparisons is CPython's wherever a program, or a NaN, could tell.
        is_blind = self.kind in (Keys.SMALL_INTS, Keys.NARROW_STRS)
        while shortest >= (_LONGEST_BLIND_INSERTION if is_blind else _LONGEST_INSERTION):
            shortest, is_inexact = shortest // 2, is_inexact | shortest & 1
        shortest += is_inexact  # So that the count of runs is a power of two, or just under.
        start, end = 0, self._make_run(rows, 0, min(shortest, length), length)
        while end < length or self.waiting:
            poll()
            following_end, depth = length, -1
            if end < length:
                following_end = self._make_run(rows, end, min(end + shortest, length), length)
                depth = _boundary_depth(start, end, following_end, length)
            while self.waiting and self.depths[self.waiting - 1] > depth:
                self.waiting -= 1
                self._merge(rows, self.starts[self.waiting], start, end)
                start = self.starts[self.waiting]
            if end < length:
                self.starts[self.waiting], self.depths[self.waiting] = start, depth
                self.waiting += 1
                start, end = end, following_end

    def _make_run(self, rows: Rows, start: int, least_end: int, limit: int) -> int:
        for kind in Keys.SMALL_INTS, Keys.FLOATS, Keys.NARROW_STRS, Keys.TUPLES:
            if self.kind == kind:
                return _make_run(kind, rows, start, least_end, limit)
        return _make_run(Keys.ANY, rows, start, least_end, limit)

    def _merge(self, rows: Rows, start: int, middle: int, end: int) -> None:
        """Merge neighbouring runs, leaving alone what is in place at either end."""
        keys = rows.keys
        start += _gallop(keys + start, middle - start, 1, keys[middle], True)
        if start == middle:
            return
        end -= _gallop(keys + end - 1, end - middle, -1, keys[middle - 1], True)
        left, right = middle - start, end - middle
        held_count, step = min(left, right), 1 if left <= right else -1
        held = self._hold(rows, start if step > 0 else middle, held_count)
        target = start if step > 0 else end - 1
        for kind in Keys:
            if self.kind == kind:
                _merge_held(kind, rows, target, max(left, right), held, held_count, step)

    def _hold(self, rows: Rows, start: int, count: int) -> Rows:
        """A copy of some rows."""
        needed = count if rows.items is None else 2 * count
        if needed > self.spare_count:
            self.spare, self.spare_count = cast(Ptr[Value], None), 0  # So that it can be freed.
            self.spare, self.spare_count = new_values(needed), needed
        held = Rows(self.spare, None if rows.items is None else self.spare + count)
        held.put_run(0, rows, start, count, 1)
        return held


def _boundary_depth(start: int, middle: int, end: int, length: int) -> int:
    """How often the whole must be halved before a cut falls between two runs' midpoints."""
    first, second = (i64(start + middle) << 31) // length, (i64(middle + end) << 31) // length
    return int(leading_zeros(first ^ second))


def _merge_held(
    kind: Const[Keys],
    rows: Rows,
    target: int,
    resting_count: int,
    held: Rows,
    held_count: int,
    step: int,
) -> None:
    """Fill rows from target on in the step's direction. The held run wins ties.

    The gap that the held run left lies first, and then the run that still rests in place.
    """
    resting = target + held_count * step
    source = 0 if step > 0 else held_count - 1
    streak = 0  # Wins in a row: above zero for the resting run, below for the held one.
    try:
        while held_count and resting_count:
            rests = -int(_precedes(kind, rows.keys[resting], held.keys[source], step))
            rows.put_either(target, rests, resting, held, source)
            resting, resting_count = resting + (step & rests), resting_count + rests
            source, held_count = source + (step & ~rests), held_count + ~rests
            streak = _choose(rests, max(streak, 0) + 1, min(streak, 0) - 1)
            target += step
            if streak == _WINS_BEFORE_GALLOP:
                count = _gallop(rows.keys + resting, resting_count, step, held.keys[source], False)
                rows.put_run(target, rows, resting, count, step)
                resting, resting_count = resting + count * step, resting_count - count
                target += count * step
            elif streak == -_WINS_BEFORE_GALLOP:
                count = _gallop(held.keys + source, held_count, step, rows.keys[resting], True)
                held_count -= count
                rows.put_run(target, held, source, count, step)
                source, target = source + count * step, target + count * step
    finally:
        rows.put_run(target, held, source, held_count, step)


def _sort_items(items: Ptr[Value], length: int, key: Value | None, descending: bool) -> None:
    rows = Rows(items, None)
    if key is not None and key is not NONE:
        rows = Rows(new_values(length), items)
        for index in range(length):
            rows.keys[index] = call(key, items[index])
    if length < 2:
        return
    if descending:
        rows.reverse(0, length)  # And again afterwards, which keeps equal items in their order.
    try:
        local(Sorter).sort(rows, length)
    finally:
        if descending:
            reverse_values(items, length)


@method(List, "sort")
def sort_list(self: List, /, *, key: Value | None = None, reverse: int = 0) -> None:
    # Python code that looks at the list meanwhile finds it empty, and cannot disturb the items.
    items, length, capacity = self.items, self.length, self.capacity
    self.items, self.length, self.capacity = _WHILE_SORTING, 0, 0
    try:
        _sort_items(items, length, key, reverse != 0)
        if self.items != _WHILE_SORTING:
            raise ValueError("list modified during sort")
    finally:
        self.items, self.length, self.capacity = items, length, capacity


@function(builtins, "sorted")
def sorted_list(iterable: Value, /, *, key: Value | None = None, reverse: int = 0) -> List:
    made = list_of(iterable)
    _sort_items(made.items, made.length, key, reverse != 0)
    return made
