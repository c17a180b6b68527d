"""The methods and operators of dicts."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import local

from ...image.natives import class_method, constructor, method
from ...image.types import class_attribute
from ...modules.builtins import builtins
from ...protocols.attributes import find_attribute
from ...protocols.calling import call
from ...protocols.comparing import Relation, comparisons, same_or_equal
from ...protocols.items import get_item, set_item
from ...protocols.iteration import is_iterable
from ...protocols.showing import is_being_shown, repr_of, showing
from ...protocols.specials import call_special, find_special, special_of
from ...tile import poll
from ...values import Value, is_exactly
from ..builtin import Keywords, Rest
from ..classes import subscriptable
from ..dict import Dict, new_dict, short_hash
from ..list import list_of
from ..singletons import NOT_IMPLEMENTED, make_bool, or_none
from ..str import Str, text
from ..tuple import Tuple, make_tuple, tuple_of
from ..type import Type
from ..writer import Writer

builtins.add(dict=Dict)
class_attribute(Dict, "__hash__", None)
subscriptable(Dict)


@constructor(Dict)
def dict_new(type: Type, arguments: Rest, keywords: Keywords, /) -> Dict:
    return new_dict(0, type)


@method(Dict, "__init__", "update")
def dict_update(self: Dict, sources: Rest, keywords: Keywords, /) -> None:
    if sources.length > 1:
        raise TypeError(f"dict expected at most 1 argument, got {sources.length}")
    for source in sources:
        update_dict(self, source)
    for name, value in keywords.items():
        self.set(name, value)


def update_dict(self: Dict, source: Value) -> None:
    """Add the items of a mapping, or of an iterable of pairs."""
    iterates_as_dict = find_special(source, "__iter__") is special_of(Dict.TYPE, "__iter__")
    if isinstance(source, Dict) and iterates_as_dict:
        _add_entries(self, source)
    elif (keys := find_attribute(source, text("keys"))) is not None:
        for key in list_of(call(keys)):
            self.set(key, get_item(source, key))
    else:
        _add_pairs(self, source)


def _add_entries(self: Dict, source: Dict) -> None:
    if self.length == 0:
        self.fill_from(source)
        return
    used = source.used
    for index in range(used):
        entry = source.entries[index]
        if entry.is_live:
            key, hashed, value = entry.key, entry.hash, entry.value
            if (found := self.find(key, hashed)) is None:
                self.add(key, hashed, value)
            else:
                found.value = value
            if source.used != used:
                raise RuntimeError("dict mutated during update")


def _add_pairs(self: Dict, pairs: Value) -> None:
    number = 0
    for element in pairs:
        if not is_exactly(element, Tuple) and not is_iterable(element):
            raise TypeError(
                f"cannot convert dictionary update sequence element #{number} to a sequence"
            )
        pair = tuple_of(element)
        if pair.length != 2:
            raise ValueError(
                f"dictionary update sequence element #{number} has length {pair.length}; "
                "2 is required"
            )
        self.set(pair.items[0], pair.items[1])
        number += 1


@class_method(Dict)
def fromkeys(cls: Value, keys: Value, value: Value | None = None, /) -> Value:
    made = call(cls)
    for key in keys:
        set_item(made, key, or_none(value))
    return made


@method(Dict, "__len__")
def dict_length(self: Dict, /) -> int:
    return self.length


@method(Dict, "__repr__")
def dict_repr(self: Dict, /) -> Str:
    if is_being_shown(self):
        return text("{...}")
    writer, separator = local(Writer), text("")
    writer.add(text("{"))
    with showing(self):
        for key, value in self.items():
            writer.add(separator)
            writer.add(repr_of(key))
            writer.add(text(": "))
            writer.add(repr_of(value))
            separator = text(", ")
    writer.add(text("}"))
    return writer.finish()


@comparisons(Dict, ordered=False)
def compare_dicts(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, Dict) or not isinstance(other, Dict):
        return NOT_IMPLEMENTED
    return make_bool(_have_same_items(self, other) == (relation == Relation.EQUAL))


def _have_same_items(self: Dict, other: Dict) -> bool:
    if self.length != other.length:
        return False
    poll()  # Dicts that share their values can take exponential time.
    index = 0
    while index < self.used:
        entry = self.entries[index]
        if entry.is_live:
            value = entry.value
            found = other.find(entry.key, entry.hash)
            if found is None or not same_or_equal(value, found.value):
                return False
        index += 1
    return True


@method(Dict, "__getitem__")
def dict_get(self: Dict, key: Value, /) -> Value:
    if (value := self.get(key)) is not None:
        return value
    if (missing := find_special(self, "__missing__")) is None:
        raise KeyError(key)
    return call_special(missing, self, key)


@method(Dict, "__setitem__")
def dict_set(self: Dict, key: Value, value: Value, /) -> None:
    self.set(key, value)


@method(Dict, "__delitem__")
def dict_delete(self: Dict, key: Value, /) -> None:
    if self.remove(key) is None:
        raise KeyError(key)


@method(Dict, "__contains__")
def dict_contains(self: Dict, key: Value, /) -> bool:
    return self.get(key) is not None


@method(Dict, "__or__")
def dict_or(self: Value, other: Value, /) -> Value:
    if not isinstance(self, Dict) or not isinstance(other, Dict):
        return NOT_IMPLEMENTED
    made = copy(self)
    update_dict(made, other)
    return made


@method(Dict, "__ror__")
def dict_reflected_or(self: Dict, other: Value, /) -> Value:
    return dict_or(other, self)


@method(Dict, "__ior__")
def dict_or_in_place(self: Dict, other: Value, /) -> Dict:
    update_dict(self, other)
    return self


@method(Dict)
def get(self: Dict, key: Value, default: Value | None = None, /) -> Value:
    value = self.get(key)
    return or_none(default) if value is None else value


@method(Dict)
def setdefault(self: Dict, key: Value, default: Value | None = None, /) -> Value:
    hashed = short_hash(key)
    if (entry := self.find(key, hashed)) is not None:
        return entry.value
    self.add(key, hashed, or_none(default))
    return or_none(default)


@method(Dict)
def pop(self: Dict, key: Value, default: Value | None = None, /) -> Value:
    value = self.remove(key) if self.length else None
    if value is None and default is None:
        raise KeyError(key)
    return cast(Value, default) if value is None else value


@method(Dict)
def popitem(self: Dict, /) -> Tuple:
    if self.length == 0:
        raise KeyError("popitem(): dictionary is empty")
    self.trim()
    entry = self.entries[self.used - 1]
    item = make_tuple(entry.key, entry.value)
    self.remove_entry(entry)
    return item


@method(Dict)
def clear(self: Dict, /) -> None:
    self.clear()


@method(Dict)
def copy(self: Dict, /) -> Dict:
    if is_exactly(self, Dict):
        return self.copy()
    made = new_dict()
    update_dict(made, self)
    return made
