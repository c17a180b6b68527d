"""The methods of `deque` that need no speed."""

from __future__ import annotations

from _collections import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def dequecopy(self: Any) -> Any:
    return type(self)(self) if self.maxlen is None else type(self)(self, self.maxlen)


def deque__add__(self: Any, other: Any) -> Any:
    if not isinstance(other, deque):
        return NotImplemented
    return deque.__iadd__(dequecopy(self), other)


def deque__mul__(self: Any, times: Any) -> Any:
    return deque__imul__(dequecopy(self), times)


def deque__imul__(self: Any, times: Any) -> Any:
    if not hasattr(times, "__index__"):
        return NotImplemented
    times = times.__index__()
    if self and self.maxlen is not None:
        times = min(times, self.maxlen // len(self) + 1)  # Further copies would push these out.
    items = list(self) * times
    deque.clear(self)
    return deque.__iadd__(self, items)


def deque__reduce__(self: Any) -> tuple[Any, ...]:
    arguments = () if self.maxlen is None else ((), self.maxlen)
    return type(self), arguments, self.__getstate__(), iter(self)


deque__copy__, deque__rmul__ = dequecopy, deque__mul__
