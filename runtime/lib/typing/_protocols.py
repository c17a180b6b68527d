"""Protocols: classes whose members, not whose descendants, say what belongs to them."""

from __future__ import annotations

import sys
from abc import ABCMeta, abstractmethod

from . import Generic
from ._forms import TypeVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ASKING_IN_PASSING = ("abc", "functools", __name__)

# What every class has, and so says nothing about a protocol.
_BOOKKEEPING = (
    "__abstractmethods__ __annotations__ __class_getitem__ __dict__ __doc__ __final__ __init__ "
    "__module__ __new__ __orig_bases__ __parameters__ __slots__ __subclasshook__ __weakref__ "
    "__found_at__ _is_protocol _is_runtime_protocol"
)


def _members(protocol: type) -> list[str]:
    names: list[str] = []
    for base in protocol.__mro__:
        if base not in (Protocol, Generic, object):
            names += [*base.__dict__, *base.__dict__.get("__annotations__", ())]
    ignored = _BOOKKEEPING.split()
    return [name for name in names if name not in ignored and not name.startswith("_abc_")]


def _is_method(protocol: type, name: str) -> bool:
    return callable(getattr(protocol, name, None))


def _conforms(thing: Any, protocol: Any) -> bool:
    """A method that is set to None counts as absent."""
    return all(
        hasattr(thing, name) and not (getattr(thing, name) is None and _is_method(protocol, name))
        for name in _members(protocol)
    )


class _ProtocolType(ABCMeta):
    _is_protocol: bool
    _is_runtime_protocol: bool

    def _require_checkable(cls) -> None:
        if not cls._is_runtime_protocol:
            problem = "Instance and class checks can only be used with"
            raise TypeError(f"{problem} @runtime_checkable protocols")

    def __instancecheck__(cls, value: Any) -> bool:
        if not cls._is_protocol:
            return super().__instancecheck__(value)
        cls._require_checkable()
        return super().__subclasscheck__(type(value)) or _conforms(value, cls)

    def __subclasscheck__(cls, candidate: Any) -> bool:
        # ABCMeta also asks this of every subclass of the class that it was asked about.
        is_asked_directly = sys._getframe(1).f_globals.get("__name__") not in _ASKING_IN_PASSING
        is_structural = cls._is_protocol and all(_is_method(cls, name) for name in _members(cls))
        if cls._is_protocol and is_asked_directly:
            cls._require_checkable()
            if not is_structural:
                raise TypeError("Protocols with non-method members don't support issubclass()")
        return super().__subclasscheck__(candidate) or (
            is_structural and cls._is_runtime_protocol and _conforms(candidate, cls)
        )

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        if cls._is_protocol and "__init__" not in cls.__dict__ and not cls.__abstractmethods__:
            raise TypeError("Protocols cannot be instantiated")
        return super().__call__(*arguments, **keywords)


class Protocol(Generic, metaclass=_ProtocolType):
    __module__ = "typing"
    __slots__ = ()
    _is_protocol = _is_runtime_protocol = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls._is_protocol = Protocol in cls.__bases__
        for base in cls.__bases__ if cls._is_protocol else ():
            is_standard = base.__module__ in ("builtins", "collections.abc", "contextlib", "typing")
            if not is_standard and not getattr(base, "_is_protocol", False):
                raise TypeError(f"Protocols can only inherit from other protocols, got {base!r}")


def runtime_checkable(cls: Any) -> Any:
    if not getattr(cls, "_is_protocol", False):
        raise TypeError(f"@runtime_checkable can be only applied to protocol classes, got {cls!r}")
    cls._is_runtime_protocol = True
    return cls


def __getattr__(name: str) -> Any:
    """SupportsInt and its like, each of which asks for the method of its name."""
    if not name.startswith("Supports"):
        raise AttributeError(name)
    method = f"__{name.removeprefix('Supports').lower()}__"
    members = {"__module__": "typing", "__slots__": (), method: abstractmethod(lambda self: None)}
    made = runtime_checkable(_ProtocolType(name, (Protocol,), members))
    if name in ("SupportsAbs", "SupportsRound"):
        made.__parameters__ = (TypeVar("T_co", covariant=True),)
    return made
