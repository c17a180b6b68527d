"""The methods and operators of sets and frozensets.

The order of a result depends on which operand is walked, so each choice of that is CPython's.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import i32, i64, inline, u64, unlikely

from ...image.natives import F, constructor, method
from ...image.types import builtin_type, class_attribute
from ...memory.heap import is_in_arena, new
from ...modules.builtins import builtins
from ...protocols.comparing import Relation, comparisons, relates
from ...protocols.hashing import hash_of
from ...protocols.iteration import iterator_itself
from ...protocols.showing import is_being_shown
from ...protocols.specials import find_special
from ...values import Object, Value, is_exactly
from ..builtin import Keywords, Rest
from ..classes import subscriptable
from ..dict import Dict
from ..list import list_of
from ..set import AnySet, FrozenSet, Set, new_frozenset, new_set
from ..singletons import NONE, NOT_IMPLEMENTED, make_bool
from ..str import Str, text
from ..type import Type
from .sequences import refuse_keywords, show_items

builtins.add(set=Set, frozenset=FrozenSet)
class_attribute(Set, "__hash__", None)
subscriptable(Set)
subscriptable(FrozenSet)


@constructor(Set)
def set_new(type: Type, arguments: Rest, keywords: Keywords, /) -> Set:
    return new_set(type)


@method(Set, "__init__")
def set_init(self: Set, iterable: Value | None = None, /) -> None:
    self.clear()
    if iterable is not None:
        self.update(iterable)


@constructor(FrozenSet)
def frozenset_new(type: Type, iterable: Value | None = None, /, *, keywords: Keywords) -> Value:
    refuse_keywords(keywords, type, FrozenSet.TYPE, "__init__")
    if iterable is None:
        return new_frozenset(type)
    if type is FrozenSet.TYPE and is_exactly(iterable, FrozenSet):
        return iterable
    made = new_frozenset(type)
    made.update(iterable)
    return made


def _hash_members(members: AnySet) -> i64:
    """CPython's hash of a frozenset. Each member is scrambled, so that near ones do not cancel."""
    state: u64 = 0
    for _, hashed in members.members():
        state ^= (u64(hashed) ^ 89869747 ^ u64(hashed) << 16) * 3644798167
    state ^= u64(members.length + 1) * 1927868237
    state ^= state >> 11 ^ state >> 25
    result = i64(state * 69069 + 907133923)
    return 590923713 if result == -1 else result


@method(FrozenSet, "__hash__")
def frozenset_hash(self: FrozenSet, /) -> i64:
    hashed = self.known_hash if self.known_hash else _hash_members(self)
    if is_in_arena(self):
        self.known_hash = hashed
    return hashed


@inline
def _hash_for_search(key: Value) -> i64:
    """A set may be looked for as if it were frozen."""
    if unlikely(isinstance(key, Set)) and find_special(key, "__hash__") is NONE:
        return _hash_members(cast(Set, key))
    return hash_of(key)


# The algebra


def _empty_like(model: AnySet) -> AnySet:
    return cast(AnySet, new_set()) if isinstance(model, Set) else cast(AnySet, new_frozenset())


def _filled_like(model: AnySet, iterable: Value) -> AnySet:
    made = _empty_like(model)
    made.update(iterable)
    return made


def _as_set(iterable: Value) -> AnySet:
    if isinstance(iterable, AnySet):
        return iterable
    made = new_set()
    made.update(iterable)
    return made


def _is_subset(self: AnySet, other: AnySet) -> bool:
    if self.length > other.length:
        return False
    for key, hashed in self.members():
        if not other.has(key, hashed):
            return False
    return True


def union_of(self: AnySet, other: Value) -> AnySet:
    made = _filled_like(self, self)
    if other is not self:
        made.update(other)
    return made


def intersection_of(self: AnySet, other: Value) -> AnySet:
    if other is self:
        return _filled_like(self, self)
    made = _empty_like(self)
    if isinstance(other, AnySet):
        walked, searched = (self, other) if other.length > self.length else (other, self)
        for key, hashed in walked.members():
            if searched.has(key, hashed):
                made.insert(key, hashed)
        return made
    for key in other:
        hashed = hash_of(key)
        if self.has(key, hashed):
            made.insert(key, hashed)
            if made.length >= self.length:
                break
    return made


def difference_of(self: AnySet, other: Value) -> AnySet:
    other_length = cast(Dict, other).length if is_exactly(other, Dict) else -1
    if isinstance(other, AnySet):
        other_length = other.length
    if other_length < self.length // 4:
        made = _filled_like(self, self)
        remove_all(made, other)
        return made
    made = _empty_like(self)
    for key, hashed in self.members():
        if isinstance(other, AnySet):
            is_shared = other.has(key, hashed)
        else:
            is_shared = cast(Dict, other).get(key) is not None
        if not is_shared:
            made.insert(key, hashed)
    return made


def symmetric_difference_of(self: AnySet, other: Value) -> AnySet:
    made = _filled_like(self, other)
    toggle_all(made, self)
    return made


def add_all(self: AnySet, other: Value) -> None:
    self.update(other)


def keep_only(self: AnySet, other: Value) -> None:
    self.take_over(intersection_of(self, other))


def remove_all(self: AnySet, other: Value) -> None:
    if other is self:
        self.clear()
    elif isinstance(other, AnySet):
        unwanted = intersection_of(self, other) if other.length // 8 > self.length else other
        for key, hashed in unwanted.members():
            self.discard(key, hashed)
    else:
        for key in other:
            self.discard(key, hash_of(key))
    self.sweep()


def toggle_all(self: AnySet, other: Value) -> None:
    if other is self:
        self.clear()
    elif is_exactly(other, Dict):
        for key, _ in cast(Dict, other).items():
            _toggle(self, key, hash_of(key))
    else:
        for key, hashed in _as_set(other).members():
            _toggle(self, key, hashed)


def _toggle(self: AnySet, key: Value, hashed: i64) -> None:
    if not self.discard(key, hashed):
        self.insert(key, hashed)


def _declare_operator(
    name: str,
    combine: Callable[[AnySet, Value], AnySet],
    change: Callable[[AnySet, Value], None],
) -> None:
    @_method_of_both(f"__{name}__")
    def forward(self: AnySet, other: Value, /) -> Value:
        return combine(self, other) if isinstance(other, AnySet) else NOT_IMPLEMENTED

    @_method_of_both(f"__r{name}__")
    def reflected(self: AnySet, other: Value, /) -> Value:
        return combine(other, self) if isinstance(other, AnySet) else NOT_IMPLEMENTED

    @method(Set, f"__i{name}__")
    def in_place(self: Set, other: Value, /) -> Value:
        if not isinstance(other, AnySet):
            return NOT_IMPLEMENTED
        change(self, other)
        return self


def _method_of_both(*names: str) -> Callable[[F], F]:
    return lambda function: method(Set, *names)(method(FrozenSet, *names)(function))


_declare_operator("or", union_of, add_all)
_declare_operator("and", intersection_of, keep_only)
_declare_operator("sub", difference_of, remove_all)
_declare_operator("xor", symmetric_difference_of, toggle_all)


# What both types have


@_method_of_both("__len__")
def set_length(self: AnySet, /) -> int:
    return self.length


@_method_of_both("__contains__")
def set_contains(self: AnySet, key: Value, /) -> bool:
    return self.has(key, _hash_for_search(key))


@_method_of_both("__repr__")
def set_repr(self: AnySet, /) -> Str:
    name = self.type.name
    if is_being_shown(self):
        return text(f"{name}(...)")
    if self.length == 0:
        return text(f"{name}()")
    if is_exactly(self, Set):
        return show_items(self, list_of(self), text("{"), text("}"))
    return show_items(self, list_of(self), text(f"{name}({{"), text("})"))


@comparisons(Set)
@comparisons(FrozenSet)
def compare_sets(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, AnySet) or not isinstance(other, AnySet):
        return NOT_IMPLEMENTED
    if relation == Relation.NOT_EQUAL:
        return make_bool(self.length != other.length or not _is_subset(self, other))
    if not relates(self.length, other.length, relation):
        return make_bool(False)
    return make_bool(
        _is_subset(other, self) if relation >= Relation.GREATER else _is_subset(self, other)
    )


@_method_of_both()
def copy(self: AnySet, /) -> AnySet:
    return self if is_exactly(self, FrozenSet) else _filled_like(self, self)


@_method_of_both()
def union(self: AnySet, others: Rest, /) -> AnySet:
    made = _filled_like(self, self)
    for other in others:
        if other is not self:
            made.update(other)
    return made


@_method_of_both()
def intersection(self: AnySet, others: Rest, /) -> AnySet:
    made = self if others.length else _filled_like(self, self)
    for other in others:
        made = intersection_of(made, other)
    return made


@_method_of_both()
def difference(self: AnySet, others: Rest, /) -> AnySet:
    made = difference_of(self, others.items[0]) if others.length else _filled_like(self, self)
    for index in range(1, others.length):
        remove_all(made, others.items[index])
    return made


@_method_of_both()
def symmetric_difference(self: AnySet, other: Value, /) -> AnySet:
    return symmetric_difference_of(self, other)


@_method_of_both()
def issubset(self: AnySet, other: Value, /) -> bool:
    return _is_subset(self, _as_set(other))


@_method_of_both()
def issuperset(self: AnySet, other: Value, /) -> bool:
    if isinstance(other, AnySet):
        return _is_subset(other, self)
    return not _has_any_that(self, other, is_member=False)


@_method_of_both()
def isdisjoint(self: AnySet, other: Value, /) -> bool:
    if isinstance(other, AnySet) and other.type.is_builtin and other.length > self.length:
        return not _has_any_that(other, self, is_member=True)
    return not _has_any_that(self, other, is_member=True)


def _has_any_that(self: AnySet, keys: Value, is_member: bool) -> bool:
    """Whether one of the keys is, or is not, a member."""
    for key in keys:
        if self.has(key, hash_of(key)) == is_member:
            return True
    return False


# What changes a set


@method(Set)
def add(self: Set, key: Value, /) -> None:
    self.add(key)


@method(Set)
def discard(self: Set, key: Value, /) -> None:
    self.discard(key, _hash_for_search(key))


@method(Set)
def remove(self: Set, key: Value, /) -> None:
    if not self.discard(key, _hash_for_search(key)):
        raise KeyError(key)


@method(Set)
def pop(self: Set, /) -> Value:
    if self.length == 0:
        raise KeyError("pop from an empty set")
    return self.take_any()


@method(Set)
def clear(self: Set, /) -> None:
    self.clear()


@method(Set)
def update(self: Set, others: Rest, /) -> None:
    for other in others:
        self.update(other)


@method(Set)
def intersection_update(self: Set, others: Rest, /) -> None:
    self.take_over(intersection(self, others))


@method(Set)
def difference_update(self: Set, others: Rest, /) -> None:
    for other in others:
        remove_all(self, other)


@method(Set)
def symmetric_difference_update(self: Set, other: Value, /) -> None:
    toggle_all(self, other)


# Iteration


@builtin_type("set_iterator")
class SetIterator(Object):
    source: AnySet | None  # None once exhausted.
    slot: i32
    expected_length: i32
    remaining: i32


method(SetIterator, "__iter__")(iterator_itself)


@_method_of_both("__iter__")
def set_iterate(self: AnySet, /) -> SetIterator:
    made = new(SetIterator)
    made.source = self
    made.expected_length = made.remaining = self.length
    return made


@method(SetIterator, "__next__")
def set_next(self: SetIterator, /) -> Value | None:
    source = self.source
    if source is None:
        return None
    if source.length != self.expected_length:
        self.expected_length = -1  # So that it stays broken.
        raise RuntimeError("Set changed size during iteration")
    if (slot := source.next_live(self.slot)) < 0:
        self.source = None
        return None
    self.slot, self.remaining = slot + 1, self.remaining - 1
    return source.keys[slot]


@method(SetIterator, "__length_hint__")
def set_remaining(self: SetIterator, /) -> int:
    is_sound = self.source is not None and self.source.length == self.expected_length
    return max(self.remaining, 0) if is_sound else 0
