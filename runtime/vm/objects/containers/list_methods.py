"""The methods and operators of lists."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import uint

from ...image.natives import constructor, method
from ...image.types import builtin_type, class_attribute
from ...memory.heap import checked_size, move_values, new, new_as
from ...modules.builtins import builtins
from ...protocols.comparing import Relation, comparisons, is_equality
from ...protocols.iteration import is_iterable, iterator_itself
from ...protocols.showing import is_being_shown
from ...protocols.specials import call_special, find_special
from ...values import Object, Value, is_exactly
from ..builtin import Keywords, Rest
from ..classes import subscriptable
from ..list import List, ListIterator, list_from, list_of, new_list
from ..singletons import NOT_IMPLEMENTED, make_bool
from ..slice import (
    FARTHEST,
    Bound,
    Bounds,
    Selection,
    Slice,
    checked_index,
    clamp_bound,
    repeat_count,
    subscript_of,
)
from ..str import Str, text
from ..type import Type
from .sequences import (
    compare_sequences,
    count_of,
    fill_repeated,
    find,
    gather,
    refuse_keywords,
    reverse_values,
    show_items,
)

builtins.add(list=List)
class_attribute(List, "__hash__", None)
subscriptable(List)


@constructor(List)
def list_new(type: Type, arguments: Rest, keywords: Keywords, /) -> List:
    return new_as(List, type)


@method(List, "__init__")
def list_init(self: List, iterable: Value | None = None, /, *, keywords: Keywords) -> None:
    refuse_keywords(keywords, self.type, List.TYPE, "__new__")
    self.clear()
    if iterable is not None:
        self.extend(iterable)


@method(List, "__len__")
def list_length(self: List, /) -> int:
    return self.length


@method(List, "__repr__")
def list_repr(self: List, /) -> Str:
    return text("[...]") if is_being_shown(self) else show_items(self, self, text("["), text("]"))


@comparisons(List)
def compare_lists(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, List) or not isinstance(other, List):
        return NOT_IMPLEMENTED
    if is_equality(relation) and self.length != other.length:
        return make_bool(relation == Relation.NOT_EQUAL)
    return compare_sequences(self, other, relation)


# Subscripts


@method(List, "__getitem__")
def list_get(self: List, key: Value, /) -> Value:
    if isinstance(key, Slice):
        chosen = key.bounds().select(self.length)
        made = new_list(chosen.count)
        gather(made.items, self.items, chosen)
        return made
    index = checked_index(subscript_of(key, b"list"), self.length, b"list")
    return self.items[index]


@method(List, "__setitem__")
def list_set(self: List, key: Value, value: Value, /) -> None:
    if isinstance(key, Slice):
        _assign_slice(self, key.bounds(), value)
    else:
        index = checked_index(subscript_of(key, b"list"), self.length, b"list assignment")
        self.items[index] = value


def _assign_slice(self: List, bounds: Bounds, iterable: Value) -> None:
    if not is_iterable(iterable):
        if bounds.step == 1:
            raise TypeError("can only assign an iterable")
        raise TypeError("must assign iterable to extended slice")
    is_ready = is_exactly(iterable, List) and iterable is not self
    source = cast(List, iterable) if is_ready else list_of(iterable)
    chosen = bounds.select(self.length)
    if chosen.step == 1:
        self.splice(chosen.start, chosen.count, source.length)
        move_values(self.items + chosen.start, source.items, source.length)
        return
    if source.length != chosen.count:
        raise ValueError(
            f"attempt to assign sequence of size {source.length} "
            f"to extended slice of size {chosen.count}"
        )
    for number in range(chosen.count):
        self.items[chosen.start + number * chosen.step] = source.items[number]


@method(List, "__delitem__")
def list_delete(self: List, key: Value, /) -> None:
    if isinstance(key, Slice):
        _delete_selection(self, key.bounds().select(self.length).ascending())
    else:
        self.splice(
            checked_index(subscript_of(key, b"list"), self.length, b"list assignment"), 1, 0
        )


def _delete_selection(self: List, chosen: Selection) -> None:
    if chosen.count == 0:
        return
    # Close up the items between the chosen ones, which leaves one run to remove.
    kept, between = chosen.start, chosen.step - 1
    for number in range(chosen.count - 1 if between else 0):
        source = self.items + chosen.start + number * chosen.step + 1
        move_values(self.items + kept, source, between)
        kept += between
    self.splice(kept, chosen.count, 0)


# Operators


@method(List, "__contains__")
def list_contains(self: List, item: Value, /) -> bool:
    return find(self, item, 0, FARTHEST) >= 0


@method(List, "__add__")
def list_add(self: List, other: Value, /) -> Value:
    if not isinstance(other, List):
        return NOT_IMPLEMENTED
    made = new_list(self.length + other.length)
    move_values(made.items, self.items, self.length)
    move_values(made.items + self.length, other.items, other.length)
    return made


@method(List, "__iadd__")
def list_add_in_place(self: List, iterable: Value, /) -> Value:
    # CPython asks the other operand before it extends a list, which classes like vectors rely on.
    if not iterable.type.is_builtin and is_exactly(self, List):
        if (reflected := find_special(iterable, "__radd__")) is not None:
            if (result := call_special(reflected, iterable, self)) is not NOT_IMPLEMENTED:
                return result
    self.extend(iterable)
    return self


@method(List, "__mul__", "__rmul__")
def list_repeat(self: List, times: Value, /) -> Value:
    if (count := repeat_count(times)) < 0:
        return NOT_IMPLEMENTED
    made = new_list(checked_size(count, self.length))
    fill_repeated(made.items, made.length, self.items, self.length)
    return made


@method(List, "__imul__")
def list_repeat_in_place(self: List, times: Value, /) -> Value:
    if (count := repeat_count(times)) < 0:
        return NOT_IMPLEMENTED
    length = self.length
    if count == 0:
        self.clear()
    else:
        self.splice(length, 0, checked_size(count - 1, length))
        fill_repeated(self.items, self.length, self.items, length)
    return self


# Methods


@method(List)
def append(self: List, item: Value, /) -> None:
    self.append(item)


@method(List)
def extend(self: List, iterable: Value, /) -> None:
    self.extend(iterable)


@method(List)
def insert(self: List, index: int, item: Value, /) -> None:
    index = clamp_bound(index, self.length)
    self.splice(index, 0, 1)
    self.items[index] = item


@method(List)
def pop(self: List, index: int = -1, /) -> Value:
    if self.length == 0:
        raise IndexError("pop from empty list")
    index = checked_index(index, self.length, b"pop")
    item = self.items[index]
    if index == self.length - 1:
        self.pop()
        self.release_spare()
    else:
        self.splice(index, 1, 0)
    return item


@method(List)
def remove(self: List, item: Value, /) -> None:
    index = find(self, item, 0, FARTHEST)
    if index < 0:
        raise ValueError("list.remove(x): x not in list")
    if index < self.length:
        self.splice(index, 1, 0)


@method(List)
def clear(self: List, /) -> None:
    self.clear()


@method(List)
def copy(self: List, /) -> List:
    return list_from(self.items, self.length)


@method(List)
def reverse(self: List, /) -> None:
    reverse_values(self.items, self.length)


@method(List, "count")
def list_count(self: List, item: Value, /) -> int:
    return count_of(self, item)


@method(List, "index")
def list_index(self: List, item: Value, start: Bound = 0, stop: Bound = FARTHEST, /) -> int:
    index = find(self, item, start, stop)
    if index < 0:
        raise ValueError(f"{item!r} is not in list")
    return index


# Iteration


@builtin_type("list_reverseiterator")
class ReverseListIterator(Object):
    source: List | None  # None once exhausted.
    index: int


method(ListIterator, "__iter__")(iterator_itself)
method(ReverseListIterator, "__iter__")(iterator_itself)


@method(List, "__iter__")
def list_iterate(self: List, /) -> ListIterator:
    made = new(ListIterator)
    made.source = self
    return made


@method(ListIterator, "__next__")
def list_next(self: ListIterator, /) -> Value | None:
    if self.source is None or self.index >= self.source.length:
        self.source = None
        return None
    self.index += 1
    return self.source.items[self.index - 1]


@method(ListIterator, "__length_hint__")
def list_remaining(self: ListIterator, /) -> int:
    return 0 if self.source is None else max(self.source.length - self.index, 0)


@method(List, "__reversed__")
def list_reversed(self: List, /) -> ReverseListIterator:
    made = new(ReverseListIterator)
    made.source, made.index = self, self.length - 1
    return made


@method(ReverseListIterator, "__next__")
def list_previous(self: ReverseListIterator, /) -> Value | None:
    if self.source is None or uint(self.index) >= uint(self.source.length):
        self.source = None
        return None
    self.index -= 1
    return self.source.items[self.index + 1]


@method(ReverseListIterator, "__length_hint__")
def list_remaining_before(self: ReverseListIterator, /) -> int:
    return 0 if self.source is None or self.index >= self.source.length else self.index + 1
