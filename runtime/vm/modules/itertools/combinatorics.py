"""Products, permutations and combinations. Each steps a row of indexes in lexicographic order."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import Ptr, i32, inline, size_of

from ...image.natives import constructor, method
from ...memory.heap import checked_size, new_as, new_bytes
from ...objects.builtin import Rest
from ...objects.int import index_of, is_int
from ...objects.singletons import NONE
from ...objects.tuple import Tuple, new_tuple, tuple_of
from ...objects.type import Type
from ...values import Object, Value
from . import tool


class Arrangement(Object):
    pool: Tuple  # For a product, a tuple of pools.
    indexes: Ptr[i32]
    width: int  # The length of each result.
    has_started: bool
    has_ended: bool

    @inline
    def advance(self, step: Callable[[Arrangement], bool]) -> bool:
        """Go to the next row of indexes with a function that says whether there is one."""
        if self.has_started and not self.has_ended:
            self.has_ended = not step(self)
        self.has_started = True
        return not self.has_ended

    def chosen(self) -> Tuple:
        made = new_tuple(self.width)
        for place in range(self.width):
            made.items[place] = self.pool.items[self.indexes[place]]
        return made


def _new_arrangement(type: Type, pool: Tuple, width: int, is_possible: bool) -> Arrangement:
    """One whose indexes are all 0. There are enough of them to permute the whole pool."""
    if width < 0:
        raise ValueError("r must be non-negative")
    indexes = new_bytes(checked_size(max(width, pool.length) if is_possible else 0, size_of(i32)))
    made = new_as(Arrangement, type)
    made.pool, made.indexes = pool, cast(Ptr[i32], indexes)
    made.width, made.has_ended = width, not is_possible
    return made


def _new_without_repeats(type: Type, pool: Tuple, width: int) -> Arrangement:
    made = _new_arrangement(type, pool, width, width <= pool.length)
    for place in range(0 if made.has_ended else pool.length):
        made.indexes[place] = place
    return made


@tool("product")
class Product(Arrangement):
    """An iterator over every tuple that has one item of each iterable."""


@constructor(Product)
def product_new(type: Type, iterables: Rest, /, *, repeat: int = 1) -> Arrangement:
    if repeat < 0:
        raise ValueError("repeat argument cannot be negative")
    pools, is_possible = new_tuple(checked_size(iterables.length, repeat)), True
    for place in range(pools.length):
        if place < iterables.length:
            pool = tuple_of(iterables.items[place])
            pools.items[place], is_possible = pool, is_possible and pool.length > 0
        else:
            pools.items[place] = pools.items[place - iterables.length]
    return _new_arrangement(type, pools, pools.length, is_possible)


def _step_product(self: Arrangement) -> bool:
    for place in range(self.width - 1, -1, -1):
        self.indexes[place] += 1
        if self.indexes[place] < cast(Tuple, self.pool.items[place]).length:
            return True
        self.indexes[place] = 0
    return False


@method(Product, "__next__")
def product_next(self: Product, /) -> Value | None:
    if not self.advance(_step_product):
        return None
    made = new_tuple(self.width)
    for place in range(self.width):
        made.items[place] = cast(Tuple, self.pool.items[place]).items[self.indexes[place]]
    return made


@tool("permutations")
class Permutations(Arrangement):
    """An iterator over every ordering of r of the items."""


@constructor(Permutations)
def permutations_new(type: Type, /, iterable: Value, r: Value | None = None) -> Arrangement:
    pool = tuple_of(iterable)
    if r is None or r is NONE:
        return _new_without_repeats(type, pool, pool.length)
    if not is_int(r):
        raise TypeError("Expected int as r")
    return _new_without_repeats(type, pool, index_of(r))


def _step_permutations(self: Arrangement) -> bool:
    # The indexes after `place` ascend. Swap in the least that is greater, or else give this one
    # back to them, where it is the greatest, and try the place before.
    indexes, last = self.indexes, self.pool.length - 1
    for place in range(self.width - 1, -1, -1):
        current = indexes[place]
        if place < last and current < indexes[last]:
            low, high = place + 1, last
            while low < high:
                middle = (low + high) // 2
                low, high = (low, middle) if indexes[middle] > current else (middle + 1, high)
            indexes[place], indexes[low] = indexes[low], current
            return True
        for later in range(place, last):
            indexes[later] = indexes[later + 1]
        indexes[last] = current
    return False


@method(Permutations, "__next__")
def permutations_next(self: Permutations, /) -> Value | None:
    return self.chosen() if self.advance(_step_permutations) else None


class Choice(Arrangement):
    """One whose indexes never descend."""


@tool("combinations")
class Combinations(Choice):
    """An iterator over every choice of r of the items, kept in their order."""


@tool("combinations_with_replacement")
class Multisets(Choice):
    """As combinations, but an item may be chosen more than once."""


@constructor(Combinations)
def combinations_new(type: Type, /, iterable: Value, r: int) -> Arrangement:
    return _new_without_repeats(type, tuple_of(iterable), r)


@constructor(Multisets)
def multisets_new(type: Type, /, iterable: Value, r: int) -> Arrangement:
    pool = tuple_of(iterable)
    return _new_arrangement(type, pool, r, pool.length > 0 or r == 0)


def _step_combinations(self: Arrangement) -> bool:
    gap = int(isinstance(self, Combinations))  # The least difference between neighbouring indexes.
    for place in range(self.width - 1, -1, -1):
        if self.indexes[place] + (self.width - 1 - place) * gap < self.pool.length - 1:
            self.indexes[place] += 1
            for later in range(place + 1, self.width):
                self.indexes[later] = self.indexes[later - 1] + gap
            return True
    return False


@method(Combinations, "__next__")
@method(Multisets, "__next__")
def combinations_next(self: Choice, /) -> Value | None:
    return self.chosen() if self.advance(_step_combinations) else None
