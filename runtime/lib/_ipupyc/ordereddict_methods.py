"""The methods of `OrderedDict` that need no speed. Unlike dict's, they heed a subclass's items."""

from __future__ import annotations

from _collections import OrderedDict

from _ipupyc.recursion import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def orderedupdate(self: Any, source: Any = (), /, **items: Any) -> None:
    if hasattr(source, "keys"):
        for key in source.keys():
            self[key] = source[key]
    else:
        for key, value in source.items() if hasattr(source, "items") else source:
            self[key] = value
    for key, value in items.items():
        self[key] = value


def orderedsetdefault(self: Any, key: Any, default: Any = None) -> Any:
    if key not in self:
        self[key] = default
        return default
    return self[key]


def orderedcopy(self: Any) -> Any:
    made = type(self)()
    orderedupdate(made, self)
    return made


@guarded
def ordered__repr__(self: Any) -> str:
    return f"{type(self).__name__}({list(self.items()) or ''})"


def ordered__eq__(self: Any, other: Any) -> Any:
    is_equal = dict.__eq__(self, other)
    if is_equal is True and isinstance(other, OrderedDict):
        return list(dict.keys(self)) == list(dict.keys(other))
    return is_equal


def ordered__ne__(self: Any, other: Any) -> Any:
    is_equal = ordered__eq__(self, other)
    return is_equal if is_equal is NotImplemented else not is_equal


def ordered__or__(self: Any, other: Any) -> Any:
    return ordered__ior__(type(self)(self), other) if isinstance(other, dict) else NotImplemented


def ordered__ror__(self: Any, other: Any) -> Any:
    return ordered__ior__(type(self)(other), self) if isinstance(other, dict) else NotImplemented


def ordered__ior__(self: Any, other: Any) -> Any:
    orderedupdate(self, other)
    return self


def ordered__reduce__(self: Any) -> tuple[Any, ...]:
    return type(self), (), self.__getstate__(), None, iter(self.items())


ordered__init__ = orderedupdate
