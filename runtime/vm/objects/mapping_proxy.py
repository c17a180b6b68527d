"""A read-only view of a mapping. It is how a class shows its dict, which caches depend on."""

from __future__ import annotations

from ..image.natives import constructor, method
from ..image.types import builtin_type, class_attribute
from ..memory.heap import new
from ..protocols.calling import call_method
from ..protocols.comparing import Relation, compare, comparisons
from ..protocols.items import contains, get_item
from ..protocols.iteration import iterate
from ..protocols.operators import BIT_OR, operate
from ..protocols.showing import str_of
from ..protocols.specials import find_special
from ..protocols.truth import length_of
from ..values import Object, Value, is_exactly
from .classes import subscriptable
from .dict import Dict
from .list import List
from .singletons import NONE, NOT_IMPLEMENTED
from .str import Str, text
from .tuple import Tuple
from .type import Type


@builtin_type("mappingproxy")
class MappingProxy(Object):
    mapping: Value

    def expendable(self) -> Value:
        """What may be handed to another object's methods, which could change it."""
        return (
            call_method(self.mapping, text("copy"))
            if is_exactly(self.mapping, Dict)
            else self.mapping
        )


def make_mapping_proxy(mapping: Value) -> MappingProxy:
    made = new(MappingProxy)
    made.mapping = mapping
    return made


class_attribute(MappingProxy, "__hash__", None)
subscriptable(MappingProxy)


@constructor(MappingProxy)
def proxy_new(type: Type, /, mapping: Value) -> MappingProxy:
    is_sequence = isinstance(mapping, List) or isinstance(mapping, Tuple)
    if is_sequence or find_special(mapping, "__getitem__") is None:
        raise TypeError(f"mappingproxy() argument must be a mapping, not {mapping.type.name}")
    return make_mapping_proxy(mapping)


@method(MappingProxy, "__getitem__")
def proxy_item(self: MappingProxy, key: Value, /) -> Value:
    return get_item(self.mapping, key)


@method(MappingProxy, "__contains__")
def proxy_contains(self: MappingProxy, key: Value, /) -> bool:
    return contains(self.mapping, key)


@method(MappingProxy, "__len__")
def proxy_length(self: MappingProxy, /) -> int:
    return length_of(self.mapping)


@method(MappingProxy, "__iter__")
def proxy_iterate(self: MappingProxy, /) -> Value:
    return iterate(self.mapping)


@method(MappingProxy)
def get(self: MappingProxy, key: Value, default: Value = NONE, /) -> Value:
    return call_method(self.mapping, text("get"), key, default)


def _forward(name: str) -> None:
    @method(MappingProxy, name)
    def forwarded(self: MappingProxy, /) -> Value:
        return call_method(self.mapping, text(name))


for _name in "keys", "values", "items", "copy", "__reversed__":
    _forward(_name)


@method(MappingProxy, "__or__")
def proxy_or(self: MappingProxy, other: Value, /) -> Value:
    return operate(BIT_OR, self.expendable(), other)


@method(MappingProxy, "__ror__")
def proxy_reflected_or(self: MappingProxy, other: Value, /) -> Value:
    return operate(BIT_OR, other, self.expendable())


@comparisons(MappingProxy, ordered=False)
def proxy_compare(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, MappingProxy):
        return NOT_IMPLEMENTED
    return compare(self.expendable(), other, relation)


@method(MappingProxy, "__repr__")
def proxy_repr(self: MappingProxy, /) -> str:
    return f"mappingproxy({self.mapping!r})"


@method(MappingProxy, "__str__")
def proxy_str(self: MappingProxy, /) -> Str:
    return str_of(self.mapping)
