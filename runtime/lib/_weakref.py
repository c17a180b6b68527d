"""Weak references and proxies, under the standard library's own `weakref`."""

from __future__ import annotations

from _vm import ReferenceType, getweakrefs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ref = ReferenceType


def getweakrefcount(referent: object) -> int:
    return len(getweakrefs(referent))


def _remove_dead_weakref(mapping: dict[object, Any], key: object) -> None:
    if key in mapping and mapping[key]() is None:
        del mapping[key]


def _referent(proxy: Any) -> Any:
    if type(proxy) not in (ProxyType, CallableProxyType):
        return proxy
    referent = object.__getattribute__(proxy, "_reference")()
    if referent is None:
        raise ReferenceError("weakly-referenced object no longer exists")
    return referent


class ProxyType:
    __module__ = "weakref"
    __slots__ = ("_reference",)
    __hash__: Any = None

    def __getattribute__(self, name: str) -> Any:
        return getattr(_referent(self), name)

    def __bool__(self) -> bool:
        return bool(_referent(self))


class CallableProxyType(ProxyType):
    __module__ = "weakref"
    __slots__ = ()

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return _referent(self)(*arguments, **keywords)


def _forward(name: str) -> None:
    def forwarded(self: Any, *arguments: object) -> Any:
        return getattr(_referent(self), name)(*map(_referent, arguments))

    setattr(ProxyType, name, forwarded)


def proxy(referent: object, callback: Any = None, /) -> Any:
    if "__len__" not in ProxyType.__dict__:  # Few programs need these, so they come on first use.
        names = "setattr delattr str len iter next contains getitem setitem delitem eq ne lt le gt"
        for name in f"{names} ge add sub mul truediv floordiv mod and or xor neg index".split():
            _forward(f"__{name}__")
    made = object.__new__(CallableProxyType if callable(referent) else ProxyType)
    object.__setattr__(made, "_reference", ref(referent, callback and (lambda _: callback(made))))
    return made
