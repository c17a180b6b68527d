"""What a class takes from its bases: the layout of its instances, and the order of lookups.

Every MRO has `object` in it, and only classes whose layout the instances really have.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import local

from ..image.natives import method, setter
from ..interpreter.caches import flush_caches
from ..protocols.calling import call_method
from ..protocols.specials import find_special, special_of
from ..tile import check_native_stack
from ..values import Value
from .classes import check_mutable, type_subclasses
from .dict import new_dict
from .instance import Instance
from .list import List, list_of, new_list
from .singletons import NONE
from .str import text
from .tuple import Tuple, tuple_from, tuple_of
from .type import Type
from .writer import Writer


def _layout_owner(type: Type) -> Type:
    """The nearest class, from this one up, that changed what its instances hold."""
    while (
        (base := type.base) is not None
        and base.kind == type.kind
        and base.member_count == type.member_count
    ):
        type = base
    return type


def layout_base(bases: Tuple) -> Type:
    best = Instance.TYPE
    for index in range(bases.length):
        base = bases.items[index]
        if not isinstance(base, Type):
            raise TypeError("bases must be types")
        if not base.is_subclassable:
            raise TypeError(f"type '{base.name}' is not an acceptable base type")
        if index and _is_built_on(best, _layout_owner(base)):
            continue
        if not _is_built_on(base, _layout_owner(best)):
            raise TypeError("multiple bases have instance lay-out conflict")
        best = base
    return best


# The method resolution order


def linearise(made: Type) -> Tuple:
    """C3: merge the bases' own orders and the list of the bases, keeping each of them."""
    bases, order = made.bases, new_list()
    order.append(made)
    sequences = new_list()  # Each reversed, so that its head is its last item.
    for index in range(bases.length + 1):
        source = bases if index == bases.length else cast(Type, bases.items[index]).mro
        backwards = new_list(source.length)
        for position in range(source.length):
            backwards.items[source.length - 1 - position] = source.items[position]
        sequences.append(backwards)
        for earlier in range(index if index < bases.length else 0):
            if bases.items[earlier] is bases.items[index]:
                raise TypeError(f"duplicate base class {cast(Type, bases.items[index]).name}")
    while (head := _next_in_order(sequences)) is not None:
        order.append(head)
        for sequence in sequences:
            if _head(sequence) is head:
                cast(List, sequence).pop()
    return tuple_of(order)


def _head(sequence: Value) -> Type | None:
    items = cast(List, sequence)
    return cast(Type, items.items[items.length - 1]) if items.length else None


def _next_in_order(sequences: List) -> Type | None:
    blocked = new_dict()
    for sequence in sequences:
        if (head := _head(sequence)) is not None:
            if not _is_in_a_tail(head, sequences):
                return head
            blocked.set(head.name, NONE)
    if blocked.length == 0:
        return None
    names = local(Writer)
    for name, _ in blocked.items():
        names.add(text(f", {name}" if names.length else f"{name}"))
    raise TypeError(
        f"Cannot create a consistent method resolution\norder (MRO) for bases {names.finish()}"
    )


def _is_in_a_tail(candidate: Type, sequences: List) -> bool:
    for sequence in sequences:
        for index in range(cast(List, sequence).length - 1):
            if cast(List, sequence).items[index] is candidate:
                return True
    return False


@method(Type)
def mro(self: Type, /) -> List:
    return list_of(linearise(self))


def _chooses_its_order(type: Type) -> bool:
    return find_special(type, "mro") is not special_of(Type.TYPE, "mro")


def let_metaclass_order(made: Type) -> None:
    """Replace the usual order by what a metaclass's own `mro` method gives."""
    if not _chooses_its_order(made):
        return
    order, has_object = tuple_of(list_of(call_method(made.type, text("mro"), made))), False
    for ancestor in order:
        if not isinstance(ancestor, Type):
            raise TypeError(f"mro() returned a non-class ('{ancestor.type.name}')")
        if not _is_built_on(made, _layout_owner(ancestor)):
            raise TypeError(f"mro() returned base with unsuitable layout ('{ancestor.name}')")
        has_object |= ancestor is Instance.TYPE
    if not has_object:
        raise TypeError("on a tile, what mro() returns must include 'object'")
    made.mro = order
    flush_caches()


def _is_built_on(type: Type, other: Type) -> bool:
    ancestor: Type | None = type
    while ancestor is not None and ancestor is not other:
        ancestor = ancestor.base
    return ancestor is not None


# Changing the bases


@setter(Type, "__bases__")
def set_type_bases(self: Type, bases: Tuple, /) -> None:
    check_mutable(self, text("__bases__"))
    if bases.length == 0:
        raise TypeError(f"can only assign non-empty tuple to {self.name}.__bases__, not ()")
    base, old_base, old_bases = layout_base(bases), cast(Type, self.base), self.bases
    for each in bases:
        if cast(Type, each).is_subtype(self) or _is_built_on(cast(Type, each), self):
            raise TypeError("a __bases__ item causes an inheritance cycle")
    if _layout_owner(base) is not _layout_owner(old_base) or base.has_dict != old_base.has_dict:
        raise TypeError(
            f"__bases__ assignment: '{base.name}' object layout differs from '{old_base.name}'"
        )
    self.bases = tuple_from(bases.items, bases.length)
    try:
        _reorder(self)
    except TypeError:
        self.bases = old_bases
        _reorder(self)
        raise
    self.base = base


def _reorder(type: Type) -> None:
    check_native_stack()
    if _chooses_its_order(type):
        raise TypeError(f"a tile cannot change the ancestors of '{type.name}', which has an mro()")
    type.mro = linearise(type)
    type.has_finaliser = type.locate(text("__del__")) is not None
    flush_caches()
    for subclass in type_subclasses(type):
        _reorder(cast(Type, subclass))
