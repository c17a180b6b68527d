"""Takes one of the user's classes apart, so that a tile can make its like.

No class statement runs again. What `dataclass`, `Enum` or `namedtuple` generated is left out, and
the tile's own library generates it anew.
"""

from __future__ import annotations

import abc
import collections.abc
import dataclasses
import enum
import functools
import numbers
import typing
from collections.abc import Mapping
from types import FunctionType, GenericAlias, GetSetDescriptorType, MemberDescriptorType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ipupyc.offloading.identities import Call, OnTile, in_submodule

_GENERATING_MODULES = ("dataclasses", "enum", "typing", "collections", "functools")
_NOT_COPIED = frozenset(
    """
    __module__ __doc__ __slots__ __slotnames__ __annotations__ __orig_bases__ __parameters__
    __type_params__ __static_attributes__ __dataclass_fields__ __dataclass_params__ _abc_impl
    _is_protocol _is_runtime_protocol __protocol_attrs__ __callable_proto_members_only__
    """.split()
)
_FIELD_OPTIONS = ("default", "default_factory", "init", "repr", "hash", "compare", "kw_only")
_DATACLASS_OPTIONS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")


class Parts(NamedTuple):
    """A class in the order that it is rebuilt. Its data may hold instances, so comes last."""

    bare: Call
    methods: dict[str, object]
    data: dict[str, object]
    is_totally_ordered: bool


def take_apart(cls: type) -> Parts:
    methods: dict[str, object] = {}
    data: dict[str, object] = {}
    is_totally_ordered = False
    for name, member in vars(cls).items():
        function = _function_in(member)
        if function is None:
            if _is_own_data(cls, name, member):
                data[name] = _method(member)  # What it wraps need not be a plain function.
        elif not _is_generated(cls, function):
            methods[name] = _method(member)
        elif function.__globals__ is vars(functools):
            is_totally_ordered = True
    return Parts(_bare_class(cls), methods, data, is_totally_ordered)


def registrations(cls: type) -> list[tuple[type, type]]:
    """Each abstract class and virtual subclass of which this class is one."""
    pairs = [(cls, each) for each in _registered_with(cls)] if isinstance(cls, abc.ABCMeta) else []
    standard = _standard_registrations(abc.get_cache_token())
    return pairs + [(abstract, cls) for abstract in standard.get(cls, ())]


@functools.lru_cache(maxsize=1)
def _standard_registrations(cache_token: object) -> Mapping[type, list[type]]:
    found: WeakKeyDictionary[type, list[type]] = WeakKeyDictionary()
    for module in (collections.abc, numbers):
        for abstract in map(vars(module).get, module.__all__):
            if isinstance(abstract, abc.ABCMeta):
                for virtual in _registered_with(abstract):
                    found.setdefault(virtual, []).append(abstract)
    return found


def _registered_with(abstract: type) -> list[type]:
    references, *_ = vars(abc)["_get_dump"](abstract)  # There is no public way to ask.
    return sorted(filter(None, (each() for each in references)), key=id)


def _function_in(member: object) -> FunctionType | None:
    if isinstance(member, staticmethod | classmethod):
        member = member.__func__
    elif isinstance(member, property):
        member = member.fget or member.fset
    elif isinstance(member, functools.cached_property):
        member = member.func
    return member if isinstance(member, FunctionType) else None


def _method(member: Any) -> object:
    if isinstance(member, staticmethod | classmethod):
        return Call(type(member), member.__func__)
    if isinstance(member, property):
        return Call(type(member), member.fget, member.fset, member.fdel)
    if isinstance(member, functools.cached_property):
        return Call(_maker("cached_property"), member.func, member.attrname)
    return member


def _is_generated(cls: type, function: FunctionType) -> bool:
    function = getattr(function, "__wrapped__", function)
    if not isinstance(function, FunctionType):
        return False
    if function.__code__.co_filename == "<string>":
        return dataclasses.is_dataclass(cls) or _is_named_tuple(cls)
    return function.__globals__.get("__name__") in _GENERATING_MODULES


def _is_own_data(cls: type, name: str, member: object) -> bool:
    if name in _NOT_COPIED or isinstance(member, GetSetDescriptorType | MemberDescriptorType):
        return False
    if issubclass(cls, enum.Enum):
        return not name.startswith("_") and name not in cls.__members__
    if _is_named_tuple(cls):
        return not name.startswith("_") and name not in vars(cls)["_fields"]
    return True


def _is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and "_field_defaults" in vars(cls)


def _bare_class(cls: Any) -> Call:
    own = vars(cls)
    if _is_named_tuple(cls):
        defaults = tuple(cls._field_defaults.values())
        return Call(_maker("named_tuple"), cls.__name__, cls._fields, defaults, _names(cls))
    bases = tuple(base for base in cls.__bases__ if base is not typing.Generic) or (object,)
    metaclass: object = type(cls)
    if metaclass is type(typing.Protocol):
        metaclass = Call(type, typing.Protocol)
    if issubclass(cls, enum.Enum):
        members = [
            (name, each._value_, _attributes(each)) for name, each in cls.__members__.items()
        ]
        return Call(_maker("enumeration"), metaclass, cls.__name__, bases, _names(cls), members)
    namespace = _names(cls)
    if own.get("_is_protocol"):
        namespace["_is_runtime_protocol"] = cls._is_runtime_protocol
        namespace["__annotations__"] = dict.fromkeys(own.get("__annotations__", ()))
    if issubclass(cls, typing.Generic):
        namespace["__class_getitem__"] = Call(classmethod, GenericAlias)
    if "__slots__" in own and "__dataclass_params__" not in own:
        namespace["__slots__"] = cls.__slots__
    bare = Call(_maker("plain_class"), metaclass, cls.__name__, bases, namespace)
    if "__dataclass_params__" not in own:
        return bare
    if "__post_init__" in own:
        namespace["__post_init__"] = None  # For `dataclass` to see that there will be one.
    options = {name: getattr(cls.__dataclass_params__, name) for name in _DATACLASS_OPTIONS}
    options |= {"slots": "__slots__" in own, "match_args": False}
    return Call(_maker("data_class"), bare, _own_fields(cls), options)


def _names(cls: type) -> dict[str, object]:
    return {"__module__": cls.__module__, "__qualname__": cls.__qualname__, "__doc__": cls.__doc__}


def _attributes(member: enum.Enum) -> dict[str, object]:
    return {
        name: value
        for name, value in vars(member).items()
        if not (name.startswith("_") and name.endswith("_"))
    }


def _own_fields(cls: Any) -> list[tuple[str, bool, dict[str, object]]]:
    """Each one's name, whether it is an InitVar, and the arguments for `field`."""
    fields = []
    for name in cls.__annotations__:
        field = cls.__dataclass_fields__.get(name)
        if field is not None and (role := field._field_type.name) != "_FIELD_CLASSVAR":
            options = {option: getattr(field, option) for option in _FIELD_OPTIONS}
            options = {
                key: each for key, each in options.items() if each is not dataclasses.MISSING
            }
            options["metadata"] = dict(field.metadata) or None
            fields.append((name, role == "_FIELD_INITVAR", options))
    return fields


def _maker(name: str) -> OnTile:
    return in_submodule("classes", name)
