"""Tools for functions. The rarer ones are loaded when they are first named."""

from __future__ import annotations

from _functools import _lru_cache_wrapper, partial, reduce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = (
    "WRAPPER_ASSIGNMENTS",
    "WRAPPER_UPDATES",
    "cache",
    "cached_property",
    "cmp_to_key",
    "lru_cache",
    "partial",
    "partialmethod",
    "reduce",
    "singledispatch",
    "singledispatchmethod",
    "total_ordering",
    "update_wrapper",
    "wraps",
)

WRAPPER_ASSIGNMENTS = "__module__", "__name__", "__qualname__", "__doc__", "__annotations__"
WRAPPER_UPDATES = ("__dict__",)
_MISSING: Any = object()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'functools' has no attribute '{name}'")
    if name.startswith("singledispatch"):
        home = "_dispatch"
    else:
        home = "_ordering" if name in ("cmp_to_key", "total_ordering") else "_descriptors"
    found = getattr(getattr(__import__(f"functools.{home}"), home), name)
    found.__module__ = __name__
    globals()[name] = found
    return found


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES
) -> Any:
    """Make a wrapper look like the function that it wraps."""
    for name in assigned:
        if (value := getattr(wrapped, name, _MISSING)) is not _MISSING:
            setattr(wrapper, name, value)
    for name in updated:
        getattr(wrapper, name).update(getattr(wrapped, name, ()))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES) -> Any:
    """`update_wrapper` as a decorator."""
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    """A decorator that remembers the results of the latest calls, or of all if maxsize is None."""
    if callable(maxsize) and not isinstance(maxsize, int):
        return lru_cache(128, typed)(maxsize)
    if maxsize is not None and not isinstance(maxsize, int):
        raise TypeError("Expected first argument to be an integer, a callable, or None")
    limit = None if maxsize is None else max(maxsize, 0)
    return lambda function: update_wrapper(_lru_cache_wrapper(function, limit, typed), function)


def cache(user_function: Any, /) -> Any:
    """A decorator that remembers the result of every call."""
    return lru_cache(None)(user_function)
