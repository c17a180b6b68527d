"""The methods and operators of tuples."""

from __future__ import annotations

from ipupyc.lower.subset import i64, inline, likely, noinline, size_of, u64

from ...image.natives import constructor, method
from ...image.types import builtin_type
from ...memory.heap import checked_size, move_values, new, new_as
from ...modules.builtins import builtins
from ...protocols.comparing import Relation, comparisons, holds, is_equality, relates
from ...protocols.hashing import hash_of
from ...protocols.iteration import iterator_itself
from ...protocols.showing import is_being_shown
from ...tile import check_native_stack, nested, poll
from ...values import Object, Value, is_exactly
from ..builtin import Keywords
from ..classes import subscriptable
from ..singletons import NOT_IMPLEMENTED
from ..slice import FARTHEST, Bound, Slice, checked_index, repeat_count, subscript_of
from ..str import Str, text
from ..tuple import EMPTY_TUPLE, Tuple, new_tuple, tuple_of
from ..type import Type
from .sequences import (
    compare_sequences,
    count_of,
    fill_repeated,
    find,
    first_difference,
    gather,
    refuse_keywords,
    show_items,
)

# The primes of xxHash, on which CPython's hash of a tuple is based.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791, 14029467366897019727, 2870177450012600261

builtins.add(tuple=Tuple)
subscriptable(Tuple)


@constructor(Tuple)
def tuple_new(type: Type, iterable: Value | None = None, /, *, keywords: Keywords) -> Tuple:
    refuse_keywords(keywords, type, Tuple.TYPE, "__init__")
    plain = EMPTY_TUPLE if iterable is None else tuple_of(iterable)
    if type is Tuple.TYPE:
        return plain
    made = new_as(Tuple, type, plain.length * size_of(Value))
    made.length = plain.length
    move_values(made.items, plain.items, plain.length)
    return made


@method(Tuple, "__len__")
def tuple_length(self: Tuple, /) -> int:
    return self.length


@method(Tuple, "__repr__")
def tuple_repr(self: Tuple, /) -> Str:
    if is_being_shown(self):
        return text("(...)")
    return show_items(self, self, text("("), text(",)" if self.length == 1 else ")"))


@method(Tuple, "__hash__")
@noinline
def hash_tuple(self: Tuple, /) -> i64:
    state: u64 = _PRIME_5
    for item in self:
        state += u64(hash_of(item) if likely(item.is_small) else _hash_item(item)) * _PRIME_2
        state = (state << 31 | state >> 33) * _PRIME_1
    hashed = i64(state + (u64(self.length) ^ (_PRIME_5 ^ 3527539)))
    return 1546275796 if hashed == -1 else hashed


@noinline
def _hash_item(item: Value) -> i64:
    check_native_stack()
    poll()  # Tuples that share their items can take exponential time.
    return hash_of(item)


@comparisons(Tuple)
def compare_tuples(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, Tuple) or not isinstance(other, Tuple):
        return NOT_IMPLEMENTED
    return compare_sequences(self, other, relation)


@inline
def tuples_relate(left: Tuple, right: Tuple, relation: Relation) -> bool:
    """The truth of a comparison, for the tuples that are keys of sorts, heaps and dicts."""
    for index in range(min(left.length, right.length)):
        first, second = left.items[index], right.items[index]
        if first is not second:
            if likely(first.is_small and second.is_small):
                return relates(first.small, second.small, relation)
            return _any_tuples_relate(left, right, relation)
    return relates(left.length, right.length, relation)


@noinline
def _any_tuples_relate(left: Tuple, right: Tuple, relation: Relation) -> bool:
    poll()
    with nested(b"in comparison"):
        index = first_difference(left, right)
        if index < 0:
            return relates(left.length, right.length, relation)
        if is_equality(relation):
            return relation == Relation.NOT_EQUAL
        return holds(left.items[index], right.items[index], relation)


@method(Tuple, "__getitem__")
def tuple_get(self: Tuple, key: Value, /) -> Value:
    if not isinstance(key, Slice):
        return self.items[checked_index(subscript_of(key, b"tuple"), self.length, b"tuple")]
    chosen = key.bounds().select(self.length)
    if chosen.count == self.length and chosen.step == 1 and is_exactly(self, Tuple):
        return self
    made = new_tuple(chosen.count)
    gather(made.items, self.items, chosen)
    return made


@method(Tuple, "__contains__")
def tuple_contains(self: Tuple, item: Value, /) -> bool:
    return find(self, item, 0, FARTHEST) >= 0


@method(Tuple, "__add__")
def tuple_add(self: Tuple, other: Value, /) -> Value:
    if not isinstance(other, Tuple):
        return NOT_IMPLEMENTED
    if other.length == 0 and is_exactly(self, Tuple):
        return self
    if self.length == 0 and is_exactly(other, Tuple):
        return other
    made = new_tuple(self.length + other.length)
    move_values(made.items, self.items, self.length)
    move_values(made.items + self.length, other.items, other.length)
    return made


@method(Tuple, "__mul__", "__rmul__")
def tuple_repeat(self: Tuple, times: Value, /) -> Value:
    if (count := repeat_count(times)) < 0:
        return NOT_IMPLEMENTED
    if count == 1 and is_exactly(self, Tuple):
        return self
    made = new_tuple(checked_size(count, self.length))
    fill_repeated(made.items, made.length, self.items, self.length)
    return made


@method(Tuple, "count")
def tuple_count(self: Tuple, item: Value, /) -> int:
    return count_of(self, item)


@method(Tuple, "index")
def tuple_index(self: Tuple, item: Value, start: Bound = 0, stop: Bound = FARTHEST, /) -> int:
    index = find(self, item, start, stop)
    if index < 0:
        raise ValueError("tuple.index(x): x not in tuple")
    return index


@builtin_type("tuple_iterator")
class TupleIterator(Object):
    source: Tuple
    index: int


method(TupleIterator, "__iter__")(iterator_itself)


@method(Tuple, "__iter__")
def tuple_iterate(self: Tuple, /) -> TupleIterator:
    made = new(TupleIterator)
    made.source = self
    return made


@method(TupleIterator, "__next__")
def tuple_next(self: TupleIterator, /) -> Value | None:
    if self.index == self.source.length:
        return None
    self.index += 1
    return self.source.items[self.index - 1]


@method(TupleIterator, "__length_hint__")
def tuple_remaining(self: TupleIterator, /) -> int:
    return self.source.length - self.index
