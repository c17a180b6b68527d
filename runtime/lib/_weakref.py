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


def _forward(name: str, operation: Any, is_reflected: bool = False) -> None:
    def forwarded(*operands: object) -> Any:
        return operation(*map(_referent, operands[::-1] if is_reflected else operands))

    setattr(ProxyType, f"__{name}__", forwarded)


def _forward_everything() -> None:
    import operator

    for builtin in setattr, delattr, str, bytes, int, float, len, iter, next, reversed, abs:
        _forward(builtin.__name__, builtin)
    for name in "contains getitem setitem delitem eq ne lt le gt ge neg pos invert index".split():
        _forward(name, getattr(operator, name))
    for name in "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split():
        _forward(name, getattr(operator, f"__{name}__"))
        _forward(f"r{name}", getattr(operator, f"__{name}__"), is_reflected=True)
        _forward(f"i{name}", getattr(operator, f"__i{name}__"))


def proxy(referent: object, callback: Any = None, /) -> Any:
    if "__len__" not in ProxyType.__dict__:  # Few programs need these, so they come on first use.
        _forward_everything()
    made = object.__new__(CallableProxyType if callable(referent) else ProxyType)
    object.__setattr__(made, "_reference", ref(referent, callback and (lambda _: callback(made))))
    return made
