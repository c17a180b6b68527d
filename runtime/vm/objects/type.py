"""How types are stored, and how names are found along their bases."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import Ptr, address, i32, inline, u8

from ..image.types import builtin_type
from ..interpreter.caches import lookup_cached
from ..values import Object, Value
from .dict import Dict
from .function import Function
from .instance import Instance
from .shape import Shape
from .str import Str
from .tuple import Tuple


@builtin_type("type", subclassable=True)
class Type(Shape):
    """The type of types."""

    name: Str  # As messages show it: dotted for a type in a built-in module.
    qualified_name: Str
    module: Str  # Of a built-in type. A class has `__module__` in its dict.
    base: Type | None  # The base whose layout instances have.
    bases: Tuple
    mro: Tuple
    dict: Dict
    specials: Ptr[Object | None] | None  # For a built-in type: its special methods, by number.
    next: (
        Callable[[Value], Value | None] | None
    )  # A built-in `__next__`, which skips StopIteration.
    fresh: Shape  # What a new instance starts with.
    dictionary_shape: Shape | None
    initialiser: Function | None  # What `plain_initialiser` found,
    initialiser_found_at: int  # and one more than the flushes of the caches before it did.
    serial: i32  # Counts a tile's classes from 1, in the order in which they were finished.
    attributes_offset: u8  # Where a built-in type's objects keep their `attributes` dict, or 0.
    member_count: u8  # The slots that `__slots__` takes, in this class and its bases.
    wanted_slots: u8  # The most that an instance has needed.
    pattern: u8  # If `abc` made it a sequence or a mapping: see modules/matching.py.
    has_dict: bool
    is_subclassable: bool
    is_cached: bool  # Some cache relies on what this class's dict holds, or lacks.
    is_abstract: bool
    has_finaliser: bool
    allows_weak_references: bool

    @property
    @inline
    def is_builtin(self) -> bool:
        return self.specials is not None

    @property
    @inline
    def is_plain(self) -> bool:
        """Whether `object.__new__` would make an instance without complaint."""
        return self.kind == Instance.TYPE.kind and not self.is_abstract

    def is_subtype(self, other: Type) -> bool:
        for ancestor in self.mro:
            if ancestor is other:
                return True
        return False

    def locate(self, name: Str, start: int = 0) -> Ptr[Value] | None:
        """Where the first dict to have a name keeps its value, from a position in the MRO on."""
        for index in range(start, self.mro.length):
            entry = cast(Type, self.mro.items[index]).dict.find_name(name)
            if entry is not None:
                return address(entry.value)
        return None

    @inline
    def lookup(self, name: Str) -> Value | None:
        return lookup_cached(self, name)


def is_instance(value: Value, type: Type) -> bool:
    """Whether a value's own type is, or derives from, the given one."""
    return value.type is type or value.type.is_subtype(type)


def check_constructible(builtin: Type, wanted: Value) -> None:
    """Refuse a `__new__` that would make an object of the wrong struct for its type."""
    name = builtin.name
    if not isinstance(wanted, Type):
        raise TypeError(f"{name}.__new__(X): X is not a type object ({wanted.type.name})")
    if wanted.kind == builtin.kind:
        return
    if not wanted.is_subtype(builtin):
        raise TypeError(f"{name}.__new__({wanted.name}): {wanted.name} is not a subtype of {name}")
    if wanted.is_builtin and wanted.dict.find_name(cast(Str, "__new__")) is None:
        raise TypeError(f"cannot create '{wanted.name}' instances")
    raise TypeError(f"{name}.__new__({wanted.name}) is not safe, use {wanted.name}.__new__()")
