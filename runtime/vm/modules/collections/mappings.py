"""`defaultdict`, `OrderedDict`, and the inner loop of `Counter`."""

from __future__ import annotations

from typing import cast

from ...image.natives import (
    class_method,
    constructor,
    function,
    getter,
    method,
    setter,
    written_in_python,
)
from ...image.types import builtin_type
from ...memory.heap import new_as
from ...objects.builtin import Keywords, Rest
from ...objects.containers.dict_methods import dict_repr, dict_update, fromkeys, pop, popitem
from ...objects.containers.dict_views import Items, Keys, ValuesView, declare_view_method
from ...objects.dict import Dict, short_hash
from ...objects.instance import declare_dict
from ...objects.int import make_int
from ...objects.singletons import NONE, or_none
from ...objects.str import text
from ...objects.tuple import Tuple, make_tuple
from ...objects.type import Type
from ...protocols.calling import call, call_method, is_callable
from ...protocols.items import set_item
from ...protocols.operators import ADD, operate
from ...protocols.showing import is_being_shown, showing
from ...protocols.specials import find_special, special_of
from ...values import Value, small_int
from . import collections


@builtin_type("collections.defaultdict", base=Dict, subclassable=True)
class DefaultDict(Dict):
    """A dict that calls a factory for the value of a missing key."""

    factory: Value | None


@constructor(DefaultDict)
def defaultdict_new(type: Type, arguments: Rest, keywords: Keywords, /) -> DefaultDict:
    made = new_as(DefaultDict, type)
    made.clear()
    return made


@method(DefaultDict, "__init__")
def defaultdict_init(self: DefaultDict, arguments: Rest, keywords: Keywords, /) -> None:
    factory = arguments.items[0] if arguments.length else NONE
    if factory is not NONE and not is_callable(factory):
        raise TypeError("first argument must be callable or None")
    self.factory = factory
    dict_update(self, Rest(arguments.items + 1, max(arguments.length - 1, 0)), keywords)


@getter(DefaultDict)
def default_factory(self: DefaultDict, /) -> Value:
    return or_none(self.factory)


@setter(DefaultDict, "default_factory")
def set_default_factory(self: DefaultDict, factory: Value | None = None, /) -> None:
    self.factory = factory


@method(DefaultDict, "__missing__")
def defaultdict_missing(self: DefaultDict, key: Value, /) -> Value:
    if self.factory is None or self.factory is NONE:
        raise KeyError(key)
    value = call(self.factory)
    set_item(self, key, value)
    return value


@method(DefaultDict, "__repr__")
def defaultdict_repr(self: DefaultDict, /) -> str:
    name, items, factory = self.type.qualified_name, dict_repr(self), or_none(self.factory)
    name = name if self.type.is_builtin else self.type.name
    if is_being_shown(factory):
        return f"{name}(..., {items})"
    with showing(factory):
        return f"{name}({factory!r}, {items})"


@builtin_type("collections.OrderedDict", base=Dict, subclassable=True)
class OrderedDict(Dict):
    """A dict whose keys can be moved, and whose order counts in comparisons."""

    attributes: Dict | None


@constructor(OrderedDict)
def ordered_new(type: Type, arguments: Rest, keywords: Keywords, /) -> OrderedDict:
    made = new_as(OrderedDict, type)
    made.clear()
    return made


@method(OrderedDict)
def move_to_end(self: OrderedDict, /, key: Value, last: bool = True) -> None:
    if not self.move(key, short_hash(key), last):
        raise KeyError(key)


@method(OrderedDict, "pop")
def ordered_pop(self: OrderedDict, /, key: Value, default: Value | None = None) -> Value:
    return pop(self, key, default)


@class_method(OrderedDict, "fromkeys")
def ordered_fromkeys(cls: Value, /, iterable: Value, value: Value | None = None) -> Value:
    return fromkeys(cls, iterable, value)


@method(OrderedDict, "popitem")
def ordered_popitem(self: OrderedDict, /, last: bool = True) -> Tuple:
    if self.length == 0:
        raise KeyError("dictionary is empty")
    if last:
        return popitem(self)
    entry = self.entries[self.first_live()]
    item = make_tuple(entry.key, entry.value)
    self.remove_entry(entry)
    return item


@builtin_type("odict_keys", base=Keys)
class OrderedKeys(Keys):
    pass


@builtin_type("odict_values", base=ValuesView)
class OrderedValues(ValuesView):
    pass


@builtin_type("odict_items", base=Items)
class OrderedItems(Items):
    pass


declare_dict(OrderedDict)
declare_view_method(OrderedDict, "keys", OrderedKeys)
declare_view_method(OrderedDict, "values", OrderedValues)
declare_view_method(OrderedDict, "items", OrderedItems)


@function(collections, "_count_elements")
def count_elements(counts: Value, elements: Value, /) -> None:
    is_plain = (
        isinstance(counts, Dict)
        and find_special(counts, "get") is special_of(Dict.TYPE, "get")
        and find_special(counts, "__setitem__") is special_of(Dict.TYPE, "__setitem__")
    )
    for element in elements:
        if is_plain:
            _count_one(cast(Dict, counts), element)
        else:
            count = call_method(counts, text("get"), element, small_int(0))
            set_item(counts, element, operate(ADD, count, small_int(1)))


def _count_one(counts: Dict, element: Value) -> None:
    hashed = short_hash(element)
    if (entry := counts.find(element, hashed)) is None:
        counts.add(element, hashed, small_int(1))
    elif entry.value.is_small:
        entry.value = make_int(entry.value.small + 1)
    else:
        counts.set(element, operate(ADD, entry.value, small_int(1)))


written_in_python(
    DefaultDict,
    "_ipupyc.defaultdict_methods",
    *"copy __copy__ __or__ __ror__ __reduce__".split(),
    prefix="defaultdict",
)
written_in_python(
    OrderedDict,
    "_ipupyc.ordereddict_methods",
    *"__init__ update setdefault copy __repr__ __eq__ __ne__".split(),
    *"__or__ __ror__ __ior__ __reduce__".split(),
    prefix="ordered",
)
collections.add(defaultdict=DefaultDict, OrderedDict=OrderedDict)
