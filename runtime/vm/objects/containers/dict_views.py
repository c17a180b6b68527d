"""A dict's keys, values and items, and the iterators over them."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import cold, i32, inline, u16, uint, unlikely

from ...image.natives import getter, method
from ...image.types import builtin_type, class_attribute
from ...memory.heap import new, new_as
from ...modules.collections.mappings import OrderedDict
from ...protocols.comparing import Relation, comparisons, relates, same_or_equal
from ...protocols.items import contains
from ...protocols.iteration import iterator_itself
from ...protocols.showing import is_being_shown
from ...protocols.truth import length_of
from ...values import Object, Value, is_exactly
from ..dict import Dict, Entry
from ..list import list_of
from ..mapping_proxy import make_mapping_proxy
from ..set import AnySet, Set, new_set
from ..singletons import NOT_IMPLEMENTED, make_bool
from ..str import Str, text
from ..tuple import Tuple, make_tuple
from ..type import Type
from .sequences import show_items
from .set_methods import intersection_of, remove_all, toggle_all


class DictIterator(Object):
    source: Dict | None  # None once exhausted.
    index: i32
    step: i32
    expected_length: i32
    remaining: i32
    expected_moves: u16

    @inline
    def advance(self) -> Entry | None:
        source = self.source
        if source is None:
            return None
        if unlikely(source.length != self.expected_length or source.moves != self.expected_moves):
            self._complain(b"changed size")
        while uint(self.index) < uint(source.used):
            entry = source.entries[self.index]
            self.index += self.step
            if entry.is_live:
                if unlikely(self.remaining == 0):
                    self._complain(b"keys changed")
                self.remaining -= 1
                return entry
        self.source = None
        return None

    @cold
    def _complain(self, change: bytes) -> None:
        self.expected_length = -1  # So that it stays broken.
        if isinstance(self.source, OrderedDict):
            raise RuntimeError("OrderedDict mutated during iteration")
        raise RuntimeError(f"dictionary {change!s} during iteration")


@builtin_type("dict_keyiterator")
class KeyIterator(DictIterator):
    pass


@builtin_type("dict_valueiterator")
class ValueIterator(DictIterator):
    pass


@builtin_type("dict_itemiterator")
class ItemIterator(DictIterator):
    pass


@builtin_type("dict_reversekeyiterator")
class ReverseKeyIterator(DictIterator):
    pass


@builtin_type("dict_reversevalueiterator")
class ReverseValueIterator(DictIterator):
    pass


@builtin_type("dict_reverseitemiterator")
class ReverseItemIterator(DictIterator):
    pass


def _new_iterator(type: Type, source: Dict, step: int) -> DictIterator:
    made = new_as(DictIterator, type)
    made.source, made.step, made.expected_moves = source, step, source.moves
    made.index = source.first_live() if step > 0 else source.used - 1
    made.expected_length = made.remaining = source.length
    return made


def next_key(self: DictIterator, /) -> Value | None:
    entry = self.advance()
    return None if entry is None else entry.key


def next_value(self: DictIterator, /) -> Value | None:
    entry = self.advance()
    return None if entry is None else entry.value


def next_pair(self: DictIterator, /) -> Value | None:
    entry = self.advance()
    return None if entry is None else make_tuple(entry.key, entry.value)


def remaining(self: DictIterator, /) -> int:
    is_sound = self.source is not None and self.source.length == self.expected_length
    return self.remaining if is_sound else 0


@method(Dict, "__iter__")
def dict_iterate(self: Dict, /) -> DictIterator:
    return _new_iterator(KeyIterator.TYPE, self, 1)


@method(Dict, "__reversed__")
def dict_reversed(self: Dict, /) -> DictIterator:
    return _new_iterator(ReverseKeyIterator.TYPE, self, -1)


# Views


class View(Object):
    source: Dict


class SetView(View):
    """A view whose members are distinct."""


@builtin_type("dict_keys")
class Keys(SetView):
    pass


@builtin_type("dict_items")
class Items(SetView):
    pass


@builtin_type("dict_values")
class ValuesView(View):
    pass


def view_length(self: View, /) -> int:
    return self.source.length


def view_repr(self: View, /) -> Str:
    if is_being_shown(self):
        return text("...")
    return show_items(self, list_of(self), text(f"{self.type.name}(["), text("])"))


def view_mapping(self: View, /) -> Value:
    return make_mapping_proxy(self.source)


def declare_view_method(owner: type[Dict], name: str, cls: type[View]) -> None:
    @method(owner, name)
    def view_of(self: Dict, /) -> View:
        made = new(cls)
        made.source = self
        return made


def _declare_view(
    name: str,
    cls: type[View],
    forward: type[DictIterator],
    backward: type[DictIterator],
    step: Callable[[DictIterator], Value | None],
) -> None:
    declare_view_method(Dict, name, cls)
    method(cls, "__len__")(view_length)
    method(cls, "__repr__")(view_repr)
    getter(cls, "mapping")(view_mapping)
    for iterator in forward, backward:
        method(iterator, "__iter__")(iterator_itself)
        method(iterator, "__next__")(step)
        method(iterator, "__length_hint__")(remaining)

    @method(cls, "__iter__")
    def view_iterate(self: View, /) -> DictIterator:
        return _new_iterator(forward.TYPE, self.source, 1)

    @method(cls, "__reversed__")
    def view_reversed(self: View, /) -> DictIterator:
        return _new_iterator(backward.TYPE, self.source, -1)


_declare_view("keys", Keys, KeyIterator, ReverseKeyIterator, next_key)
_declare_view("values", ValuesView, ValueIterator, ReverseValueIterator, next_value)
_declare_view("items", Items, ItemIterator, ReverseItemIterator, next_pair)


@method(Keys, "__contains__")
def keys_contain(self: Keys, key: Value, /) -> bool:
    return self.source.get(key) is not None


@method(Items, "__contains__")
def items_contain(self: Items, pair: Value, /) -> bool:
    if not isinstance(pair, Tuple) or pair.length != 2:
        return False
    value = self.source.get(pair.items[0])
    return value is not None and same_or_equal(value, pair.items[1])


# Keys and items as sets. Either operand of an operator may be any iterable.


def _is_set_like(value: Value) -> bool:
    return isinstance(value, AnySet) or isinstance(value, SetView)


def _is_within(members: Value, container: Value) -> bool:
    for member in members:
        if not contains(container, member):
            return False
    return True


def _compare_views(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, SetView) or not _is_set_like(other):
        return NOT_IMPLEMENTED
    own, others = length_of(self), length_of(other)
    if relation == Relation.NOT_EQUAL:
        return make_bool(own != others or not _is_within(self, other))
    if not relates(own, others, relation):
        return make_bool(False)
    return make_bool(
        _is_within(other, self) if relation >= Relation.GREATER else _is_within(self, other)
    )


def _as_set(members: Value) -> Set:
    made = new_set()
    is_keys = isinstance(members, Keys) and is_exactly(members.source, Dict)
    made.update(cast(Value, cast(Keys, members).source) if is_keys else members)
    return made


def view_and(self: SetView, other: Value, /) -> Value:
    if is_exactly(other, Set) and self.source.length <= cast(Set, other).length:
        return intersection_of(cast(Set, other), self)
    searched: Value = self
    if isinstance(other, SetView) and other.source.length > self.source.length:
        searched, other = other, self
    made = new_set()
    for member in other:
        if contains(searched, member):
            made.add(member)
    return made


def _union(left: Value, right: Value) -> Set:
    made = _as_set(left)
    made.update(right)
    return made


def _difference(left: Value, right: Value) -> Set:
    made = _as_set(left)
    remove_all(made, right)
    return made


def _symmetric_difference(left: Value, right: Value) -> Set:
    if not isinstance(left, Items) or not isinstance(right, Items):
        made = _as_set(left)
        toggle_all(made, right)
        return made
    # Items that the two share are left out before they are hashed, as they need not be hashable.
    made = new_set()
    _add_unshared(made, right, left)
    _add_unshared(made, left, right)
    return made


def _add_unshared(made: Set, own: Items, other: Items) -> None:
    for pair in own:
        if not items_contain(other, pair):
            made.add(pair)


def isdisjoint(self: SetView, other: Value, /) -> bool:
    searched: Value = self
    if _is_set_like(other) and length_of(other) > self.source.length:
        searched, other = other, self
    for member in other:
        if contains(searched, member):
            return False
    return True


def _declare_operator(name: str, combine: Callable[[Value, Value], Set]) -> None:
    def forward(self: SetView, other: Value, /) -> Set:
        return combine(self, other)

    def reflected(self: SetView, other: Value, /) -> Set:
        return combine(other, self)

    for cls in Keys, Items:
        method(cls, f"__{name}__")(forward)
        method(cls, f"__r{name}__")(reflected)


_declare_operator("or", _union)
_declare_operator("sub", _difference)
_declare_operator("xor", _symmetric_difference)
for _cls in Keys, Items:
    class_attribute(_cls, "__hash__", None)
    comparisons(_cls)(_compare_views)
    method(_cls, "__and__", "__rand__")(view_and)
    method(_cls)(isdisjoint)
