"""Container types. Those written in Python are each loaded when they are first named."""

from __future__ import annotations

from _collections import OrderedDict, defaultdict, deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = (
    "ChainMap",
    "Counter",
    "OrderedDict",
    "UserDict",
    "UserList",
    "UserString",
    "defaultdict",
    "deque",
    "namedtuple",
)


def __getattr__(name: str) -> Any:
    if name == "abc":
        return __import__("collections.abc").abc
    if name not in __all__:
        raise AttributeError(f"module 'collections' has no attribute '{name}'")
    home = f"_{name.lower()}"
    found = getattr(getattr(__import__(f"collections.{home}"), home), name)
    found.__module__ = __name__
    globals()[name] = found
    return found
