"""`dir`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def sorted_names(thing: Any) -> list[str]:
    cls: Any = type(thing)
    return sorted(cls.__dir__(thing))


def type__dir__(cls: type) -> list[str]:
    return list({name: None for ancestor in cls.__mro__ for name in ancestor.__dict__})


def object__dir__(thing: Any) -> list[str]:
    return list(dict.fromkeys([*getattr(thing, "__dict__", ()), *type__dir__(thing.__class__)]))


def module__dir__(module: Any) -> list[str]:
    own = module.__dict__
    return list(own["__dir__"]() if "__dir__" in own else own)
