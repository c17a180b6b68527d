"""The module `_matching`: the tests that `match` makes of sequences, mappings and classes.

Compiled code reaches these through `load_support`.
"""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import cold

from ..image.natives import BuiltinModule, function
from ..objects.bytes import Bytes
from ..objects.classes import check_against
from ..objects.containers.dict_methods import update_dict
from ..objects.dict import Dict, new_dict
from ..objects.elements import ByteArray, TypedArray
from ..objects.float import Float
from ..objects.instance import Instance
from ..objects.int import Int
from ..objects.list import List
from ..objects.mapping_proxy import MappingProxy
from ..objects.memoryview import MemoryView
from ..objects.range import Range
from ..objects.set import FrozenSet, Set
from ..objects.singletons import NONE
from ..objects.str import Str, text
from ..objects.tuple import Tuple, new_tuple
from ..objects.type import Type
from ..protocols.attributes import find_attribute
from ..protocols.calling import call, call_method
from ..protocols.items import delete_item
from ..protocols.truth import length_of
from ..values import Value, is_exactly
from .collections.deque import Deque

matching: BuiltinModule = BuiltinModule("_matching")
MATCHING: Dict = matching.image


class _Pattern(IntEnum):
    """Which patterns take a class's instances apart, in the numbers of `__abc_tpflags__`."""

    NEITHER = 0
    SEQUENCE = 1 << 5
    MAPPING = 1 << 6


@function(matching)
def pattern_of(type: Type, /) -> int:
    for ancestor in type.mro:
        if cast(Type, ancestor).pattern:
            return cast(Type, ancestor).pattern
        for sequence in List, Tuple, Range, MemoryView, TypedArray, Deque:
            if ancestor is sequence.TYPE:
                return _Pattern.SEQUENCE
        if ancestor is Dict.TYPE or ancestor is MappingProxy.TYPE:
            return _Pattern.MAPPING
    return _Pattern.NEITHER


@function(matching)
def set_pattern(type: Type, pattern: int, /) -> bool:
    """For `abc`: whether this changed the class. A built-in one stays, so a str is no sequence."""
    if type.is_builtin or pattern_of(type) == pattern:
        return False
    type.pattern = pattern
    return True


@function(matching)
def is_sequence(subject: Value, length: int, has_star: bool, /) -> bool:
    """Whether a sequence pattern with this many plain items could match."""
    if pattern_of(subject.type) != _Pattern.SEQUENCE:
        return False
    if has_star:
        return length == 0 or length_of(subject) >= length
    return length_of(subject) == length


@function(matching)
def is_mapping(subject: Value, length: int, /) -> bool:
    """Whether a mapping pattern with this many keys could match."""
    if pattern_of(subject.type) != _Pattern.MAPPING:
        return False
    return length == 0 or length_of(subject) >= length


@function(matching)
def match_keys(subject: Value, keys: Tuple, /) -> Value:
    """The values of the keys, or None if one is missing."""
    values, seen = new_tuple(keys.length), new_dict()
    for index in range(keys.length):
        key = keys.items[index]
        if seen.get(key) is not None:
            raise ValueError(f"mapping pattern checks duplicate key ({key!r})")
        seen.set(key, key)
        if (value := _value_of_key(subject, key)) is None:
            return NONE
        values.items[index] = value
    return values


def _value_of_key(mapping: Value, key: Value) -> Value | None:
    if is_exactly(mapping, Dict):
        return cast(Dict, mapping).get(key)
    missing = call(Instance.TYPE)
    value = call_method(mapping, text("get"), key, missing)
    return None if value is missing else value


@function(matching)
def other_items(subject: Value, keys: Tuple, /) -> Dict:
    """What `**rest` captures."""
    rest = new_dict()
    update_dict(rest, subject)
    for key in keys:
        delete_item(rest, key)
    return rest


@function(matching)
def match_class(subject: Value, wanted: Value, count: int, keywords: Tuple, /) -> Value:
    """The values for `count` positional sub-patterns and then the keyword ones, or None."""
    if not isinstance(wanted, Type):
        raise TypeError("called match pattern must be a type")
    if not check_against(subject, wanted, wants_subclass=False):
        return NONE
    values = new_tuple(count + keywords.length)
    positional = _positional_names(wanted, count) if count else keywords
    first = int(positional is None)
    if first:
        values.items[0] = subject
    for index in range(first, values.length):
        name = _name_at(index, cast(Tuple, positional), count, keywords)
        for earlier in range(first, min(index, count)):  # The compiler has checked the keywords.
            if name.equals(_name_at(earlier, cast(Tuple, positional), count, keywords)):
                raise TypeError(f"{wanted.name}() got multiple sub-patterns for attribute {name!r}")
        if (value := find_attribute(subject, name)) is None:
            return NONE
        values.items[index] = value
    return values


def _positional_names(wanted: Type, count: int) -> Tuple | None:
    """The class's `__match_args__`, or None if its one sub-pattern is for the subject itself."""
    names = find_attribute(wanted, text("__match_args__"))
    if names is None:
        allowed = int(_matches_itself(wanted))
    elif is_exactly(names, Tuple):
        allowed = cast(Tuple, names).length
    else:
        raise TypeError(f"{wanted.name}.__match_args__ must be a tuple (got {names.type.name})")
    if count > allowed:
        _refuse_count(wanted, allowed, count)
    return cast("Tuple | None", names)


def _matches_itself(wanted: Type) -> bool:
    for cls in Int, Str, Float, List, Tuple, Dict, Bytes, ByteArray, Set, FrozenSet:
        if wanted.is_subtype(cls.TYPE):
            return True
    return False


@cold
def _refuse_count(wanted: Type, allowed: int, count: int) -> None:
    noun = "sub-pattern" if allowed == 1 else "sub-patterns"
    raise TypeError(f"{wanted.name}() accepts {allowed} positional {noun} ({count} given)")


def _name_at(index: int, positional: Tuple, count: int, keywords: Tuple) -> Str:
    name = positional.items[index] if index < count else keywords.items[index - count]
    if not is_exactly(name, Str):
        raise TypeError(f"__match_args__ elements must be strings (got {name.type.name})")
    return cast(Str, name)
