"""What Python sees of a weak reference. The library builds the module `_weakref` on it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import i64

from ..image.natives import constructor, function, getter, method
from ..memory.heap import new_as
from ..memory.mortality import WeakReference, refer_weakly
from ..objects.builtin import Builtin, Keywords, Rest
from ..objects.classes import subscriptable
from ..objects.code import Code
from ..objects.function import Function, Method
from ..objects.generator import Resumable
from ..objects.int import make_int, wide_index_of
from ..objects.list import List, new_list
from ..objects.module import Module
from ..objects.set import Set
from ..objects.singletons import NONE, NOT_IMPLEMENTED, make_bool, or_none
from ..objects.type import Type
from ..protocols.comparing import Relation, compare, comparisons
from ..protocols.hashing import hash_of, identity_of
from ..tile import tile
from ..values import Object, Value
from .collections.deque import Deque
from .vm import vm

vm.add(ReferenceType=WeakReference)
subscriptable(WeakReference)


def _references_to(referent: Value) -> Iterator[WeakReference]:
    reference = tile.weak_references
    while reference is not None:
        if reference.get() is referent:
            yield reference
        reference = cast("WeakReference | None", reference.next)


def first_reference(self: Value, /) -> Value:
    for reference in _references_to(self):
        return reference
    return NONE


def _can_be_referred_to(value: Value) -> bool:
    for cls in (Type, Function, Method, Builtin, Module, Resumable, Set, Deque, Code):
        if isinstance(value, cls):
            return True
    return value.type.allows_weak_references


@constructor(WeakReference)
def reference_new(
    type: Type, referent: Value, callback: Value = NONE, /, *, keywords: Keywords
) -> WeakReference:
    if not _can_be_referred_to(referent):
        raise TypeError(f"cannot create weak reference to '{referent.type.name}' object")
    made = new_as(WeakReference, type)
    refer_weakly(made, cast(Object, referent), None if callback is NONE else callback)
    return made


@method(WeakReference, "__init__")
def reference_init(self: WeakReference, arguments: Rest, /) -> None:
    pass


@method(WeakReference, "__call__")
def reference_call(self: WeakReference, /) -> Value:
    return or_none(self.get())


@getter(WeakReference, "__callback__")
def reference_callback(self: WeakReference, /) -> Value:
    return or_none(self.callback)


@method(WeakReference, "__hash__")
def reference_hash(self: WeakReference, /) -> i64:
    if self.known_hash is None:
        referent = self.get()
        if referent is None:
            raise TypeError("weak object has gone away")
        self.known_hash = make_int(hash_of(referent))
    return wide_index_of(self.known_hash)


@comparisons(WeakReference, ordered=False)
def reference_compare(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, WeakReference) or not isinstance(other, WeakReference):
        return NOT_IMPLEMENTED
    first, second = self.get(), other.get()
    if first is None or second is None:
        return make_bool((self is other) == (relation == Relation.EQUAL))
    return compare(first, second, relation)


@method(WeakReference, "__repr__")
def reference_repr(self: WeakReference, /) -> str:
    referent = self.get()
    state = (
        "dead" if referent is None else f"to '{referent.type.name}' at 0x{identity_of(referent):x}"
    )
    return f"<weakref at 0x{identity_of(self):x}; {state}>"


@function(vm)
def getweakrefs(referent: Value, /) -> List:
    count = 0
    for _ in _references_to(referent):
        count += 1
    found = new_list()
    found.reserve(count)  # So that no collection rearranges the chain while it is walked.
    for reference in _references_to(referent):
        found.append(reference)
    return found
