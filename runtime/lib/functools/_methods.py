"""The methods of `partial` and of cached functions that need no speed."""

from __future__ import annotations

from _ipupyc.recursion import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_info_type: Any = None


@guarded
def partial__repr__(self: Any) -> str:
    shown = [repr(value) for value in (self.func, *self.args)]
    shown += [f"{name}={value!r}" for name, value in self.keywords.items()]
    name = "functools.partial" if type(self).__module__ == "functools" else type(self).__name__
    return f"{name}({', '.join(shown)})"


def partial__reduce__(self: Any) -> tuple[Any, ...]:
    return type(self), (self.func,), (self.func, self.args, self.keywords, self.__dict__ or None)


def cachedcache_info(self: Any) -> Any:
    global _info_type
    if _info_type is None:
        from collections import namedtuple

        CacheInfo = namedtuple("CacheInfo", "hits misses maxsize currsize", module="functools")
        _info_type = CacheInfo
    hits, misses, size = self._statistics()
    return _info_type(hits, misses, self.cache_parameters()["maxsize"], size)


def cached__reduce__(self: Any) -> Any:
    return self.__qualname__
