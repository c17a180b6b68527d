"""The six rich comparisons."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar, cast

from ipupyc.lower.subset import Ptr, inline, likely, noinline, table

from ..image.natives import method
from ..objects.containers.sequences import compare_sequences
from ..objects.containers.tuple_methods import tuples_relate
from ..objects.instance import Instance
from ..objects.int import Bool, is_exact_int
from ..objects.list import List
from ..objects.numbers.arithmetic import int_compare
from ..objects.singletons import NOT_IMPLEMENTED, make_bool
from ..objects.str import Str
from ..objects.text.sequence import compare_narrow, compare_str
from ..objects.tuple import Tuple
from ..tile import nested
from ..values import Object, Value, is_exactly
from .specials import call_special, find_special, numbered_special, special_number, special_of
from .truth import is_true

Number = TypeVar("Number", int, float)
Comparer = TypeVar("Comparer", bound=Callable[..., Any])


class Relation(IntEnum):
    """In the order of their special methods, and of the `compare` instruction's operand."""

    LESS = 0
    LESS_EQUAL = 1
    EQUAL = 2
    NOT_EQUAL = 3
    GREATER = 4
    GREATER_EQUAL = 5


_METHODS = "__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"
_SYMBOLS: Ptr[Str] = table(Str, ["<", "<=", "==", "!=", ">", ">="])
_SWAPPED: Ptr[Relation] = table(int, [4, 5, 2, 3, 0, 1])


@inline
def is_equality(relation: Relation) -> bool:
    return relation in (Relation.EQUAL, Relation.NOT_EQUAL)


@inline
def relates(left: Number, right: Number, relation: Relation) -> bool:
    """Compare two machine numbers of one type."""
    if is_equality(relation):
        return (left == right) == (relation == Relation.EQUAL)
    if relation == Relation.LESS:
        return left < right
    if relation == Relation.LESS_EQUAL:
        return left <= right
    return left > right if relation == Relation.GREATER else left >= right


def comparisons(owner: type, ordered: bool = True) -> Callable[[Comparer], Comparer]:
    """Declare a type's comparison methods from one function of (self, other, relation).

    That function takes `self` as a Value, and gives NOT_IMPLEMENTED if either is of a wrong type.
    """

    def declare_one(compare: Comparer, relation: Relation) -> None:
        @method(owner, _METHODS[relation])
        def comparison(self: Value, other: Value, /) -> Value:
            return cast(Value, compare(self, other, relation))

    def declare(compare: Comparer) -> Comparer:
        for relation in Relation if ordered else (Relation.EQUAL, Relation.NOT_EQUAL):
            declare_one(compare, relation)
        return compare

    return declare


def _ask(left: Value, right: Value, relation: Relation) -> Value:
    special = numbered_special(left.type, special_number("__lt__") + relation)
    return NOT_IMPLEMENTED if special is None else call_special(special, left, right)


@inline
def _is_only_itself(value: Value, relation: Relation) -> bool:
    """Whether a value leaves `==`, or both that and `!=`, to `object`."""
    if find_special(value, "__eq__") is not special_of(Instance.TYPE, "__eq__"):
        return False
    usual = special_of(Instance.TYPE, "__ne__")
    return relation == Relation.EQUAL or find_special(value, "__ne__") is usual


@inline
def _differ_unless_same(left: Value, right: Value, relation: Relation) -> bool:
    """Whether neither operand would have anything to say about the other."""
    if not left.is_object or is_exactly(left, Str):
        return _is_only_itself(right, relation)
    if not _is_only_itself(left, relation):
        return False
    return not right.is_object or right.type is left.type or _is_only_itself(right, relation)


def compare(left: Value, right: Value, relation: Relation) -> Value:
    """What the operator gives, which need not be a bool."""
    if is_exactly(left, Str) and is_exactly(right, Str):
        return compare_str(left, right, relation)
    if not left.is_object and not right.is_object:
        return make_bool(holds(left, right, relation))
    if is_equality(relation) and _differ_unless_same(left, right, relation):
        return make_bool((left is right) == (relation == Relation.EQUAL))
    right_is_first = left.type is not right.type and right.type.is_subtype(left.type)
    with nested(b"in comparison"):
        if (
            right_is_first
            and (result := _ask(right, left, _SWAPPED[relation])) is not NOT_IMPLEMENTED
        ):
            return result
        if (result := _ask(left, right, relation)) is not NOT_IMPLEMENTED:
            return result
        if (
            not right_is_first
            and (result := _ask(right, left, _SWAPPED[relation])) is not NOT_IMPLEMENTED
        ):
            return result
    if is_equality(relation):
        return make_bool((left is right) == (relation == Relation.EQUAL))
    raise TypeError(
        f"'{_SYMBOLS[relation]}' not supported between instances of "
        f"'{left.type.name}' and '{right.type.name}'"
    )


@inline
def holds(left: Value, right: Value, relation: Relation) -> bool:
    """The truth of a comparison."""
    if likely(left.is_small and right.is_small):
        return relates(left.small, right.small, relation)
    if left.is_double and right.is_double:
        return relates(left.double, right.double, relation)
    return _holds_otherwise(left, right, relation)


@noinline
def _holds_otherwise(left: Value, right: Value, relation: Relation) -> bool:
    if not left.is_object and not right.is_object:
        first = float(left.small) if left.is_small else left.double
        return relates(first, float(right.small) if right.is_small else right.double, relation)
    if is_exactly(left, Str) and is_exactly(right, Str):
        one, other = cast(Str, left), cast(Str, right)
        if is_equality(relation):
            return one.has_text_of(other) == (relation == Relation.EQUAL)
        if one.shift | other.shift == 0:
            return relates(compare_narrow(one, other), 0, relation)
    if is_exactly(left, Tuple) and is_exactly(right, Tuple):
        return tuples_relate(cast(Tuple, left), cast(Tuple, right), relation)
    return _holds_by_methods(left, right, relation)


@noinline
def _holds_by_methods(left: Value, right: Value, relation: Relation) -> bool:
    if _is_plain_int(left) and _is_plain_int(right):
        return relates(int_compare(left, right), 0, relation)
    if is_exactly(left, List) and is_exactly(right, List) and not is_equality(relation):
        with nested(b"in comparison"):
            result = compare_sequences(cast(List, left), cast(List, right), relation)
        return is_true(result)
    return is_true(compare(left, right, relation))


@inline
def _is_plain_int(value: Value) -> bool:
    return is_exact_int(value) or is_exactly(value, Bool)


@inline
def are_plainly_equal(left: Value, right: Value) -> bool:
    """True for equal strings, and for tuples of the very same items. False proves nothing."""
    if not left.is_object or not right.is_object:
        return False
    shape = cast(Object, left).shape
    if shape is not cast(Object, right).shape:
        return False
    if shape is Str.TYPE:
        return cast(Str, left).has_text_of(cast(Str, right))
    if shape is not Tuple.TYPE or cast(Tuple, left).length != cast(Tuple, right).length:
        return False
    for index in range(cast(Tuple, left).length):
        if cast(Tuple, left).items[index] is not cast(Tuple, right).items[index]:
            return False
    return True


def same_or_equal(left: Value, right: Value) -> bool:
    """How containers compare their items: an object always matches itself."""
    return left is right or holds(left, right, Relation.EQUAL)
