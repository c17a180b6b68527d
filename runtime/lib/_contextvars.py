"""Context variables, which `decimal` keeps its precision in. A tile has one thread of them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
    from typing import Any

_MISSING = object()


class Context:
    def __init__(self) -> None:
        self._values: dict[ContextVar, Any] = {}
        self._is_entered = False

    def run(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        global _current
        if self._is_entered:
            raise RuntimeError(f"cannot enter context: {self!r} is already entered")
        outer, _current, self._is_entered = _current, self, True
        try:
            return function(*arguments, **keywords)
        finally:
            _current, self._is_entered = outer, False

    def copy(self) -> Context:
        twin = Context()
        twin._values.update(self._values)
        return twin

    def __getitem__(self, variable: ContextVar) -> Any:
        return self._values[variable]

    def __iter__(self) -> Iterator[ContextVar]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and self._values == other._values

    def get(self, variable: ContextVar, default: Any = None, /) -> Any:
        return self._values.get(variable, default)

    def keys(self) -> KeysView[ContextVar]:
        return self._values.copy().keys()

    def values(self) -> ValuesView[Any]:
        return self._values.copy().values()

    def items(self) -> ItemsView[ContextVar, Any]:
        return self._values.copy().items()


_current = Context()


def copy_context() -> Context:
    return _current.copy()


class Token:
    """What `ContextVar.set` gives, so that it can be undone."""

    MISSING = _MISSING

    def __init__(self, variable: ContextVar) -> None:
        self.var, self.old_value = variable, _current.get(variable, _MISSING)
        self._context, self._is_used = _current, False


class ContextVar:
    def __init__(self, name: str, /, *, default: Any = _MISSING) -> None:
        if not isinstance(name, str):
            raise TypeError("context variable name must be a str")
        self.name, self._default = name, default

    def __class_getitem__(cls, item: object) -> object:
        return type(list[int])(cls, item)  # type: ignore[misc]

    def __repr__(self) -> str:
        default = "" if self._default is _MISSING else f" default={self._default!r}"
        return f"<ContextVar name={self.name!r}{default} at {id(self):#x}>"

    def get(self, default: Any = _MISSING, /) -> Any:
        value = _current.get(self, self._default if default is _MISSING else default)
        if value is _MISSING:
            raise LookupError(self)
        return value

    def set(self, value: Any, /) -> Token:
        token = Token(self)
        _current._values[self] = value
        return token

    def reset(self, token: Token, /) -> None:
        if token._is_used:
            raise RuntimeError(f"{token!r} has already been used once")
        if token.var is not self:
            raise ValueError(f"{token!r} was created by a different ContextVar")
        if token._context is not _current:
            raise ValueError(f"{token!r} was created in a different Context")
        token._is_used = True
        if token.old_value is _MISSING:
            del _current._values[self]
        else:
            _current._values[self] = token.old_value
