"""The awaitables of asynchronous generators, and the builtins aiter and anext.

The VM resumes such a generator with `_send` and `_throw`, and gives whatever comes out of it. That
came from an `await` if `ag_await` is set, and then it goes on to the event loop. Otherwise it came
from a `yield`, and is the result of the awaitable.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ABSENT = object()


class _Step:
    """Runs a generator as far as its next `yield`, starting with a value or an exception."""

    __slots__ = ("_generator", "_has_begun", "_is_over", "_opening", "_operation")

    def __init__(self, generator: Any, operation: str, opening: Any) -> None:
        self._generator, self._operation, self._opening = generator, operation, opening
        self._has_begun = self._is_over = False

    def __await__(self) -> _Step:
        return self

    __iter__ = __await__

    def __next__(self) -> Any:
        return self.send(None)

    def send(self, value: Any, /) -> Any:
        generator, operation = self._generator, self._operation
        if self._has_begun or self._is_over:
            return self._resume(generator._send, value)
        if generator.ag_running or generator.ag_await is not None:
            self._is_over = True
            name = "anext" if operation == "asend" else operation
            raise RuntimeError(f"{name}(): asynchronous generator is already running")
        if operation == "asend":
            return self._resume(generator._send, self._opening if value is None else value)
        if generator.ag_frame is None:
            self._is_over = True
            raise StopIteration
        if value is not None:
            raise RuntimeError("can't send non-None value to a just-started coroutine")
        return self._resume(generator._throw, *self._opening)

    def throw(self, /, *exception: Any) -> Any:
        return self._resume(self._generator._throw, *exception)

    def close(self) -> None:
        self._is_over = True

    def _resume(self, resume: Any, *arguments: Any) -> Any:
        if self._is_over:
            names = "__anext__()/asend()" if self._operation == "asend" else "aclose()/athrow()"
            raise RuntimeError(f"cannot reuse already awaited {names}")
        is_closing = self._operation == "aclose"
        self._has_begun = self._is_over = True
        try:
            item = resume(*arguments)
        except StopIteration:
            item = _ABSENT
        except GeneratorExit:
            if not is_closing:
                raise
            item = _ABSENT
        if item is _ABSENT:
            raise StopIteration if is_closing else StopAsyncIteration
        if self._generator.ag_await is not None:
            self._is_over = False
            return item
        if is_closing:
            raise RuntimeError("async generator ignored GeneratorExit")
        raise StopIteration if item is None else StopIteration(item)


def __anext__(generator: Any, /) -> _Step:
    return _Step(generator, "asend", None)


def asend(generator: Any, value: Any, /) -> _Step:
    return _Step(generator, "asend", value)


def athrow(generator: Any, /, *exception: Any) -> _Step:
    return _Step(generator, "athrow", exception)


def aclose(generator: Any, /) -> _Step:
    return _Step(generator, "aclose", (GeneratorExit,))


def aiter(iterable: Any, /) -> Any:
    if not hasattr(type(iterable), "__aiter__"):
        raise TypeError(f"'{type(iterable).__name__}' object is not an async iterable")
    iterator = type(iterable).__aiter__(iterable)
    if not hasattr(type(iterator), "__anext__"):
        found = type(iterator).__name__
        raise TypeError(f"aiter() returned not an async iterator of type '{found}'")
    return iterator


def anext(iterator: Any, default: Any = _ABSENT, /) -> Any:
    if not hasattr(type(iterator), "__anext__"):
        raise TypeError(f"'{type(iterator).__name__}' object is not an async iterator")
    awaitable = type(iterator).__anext__(iterator)
    return awaitable if default is _ABSENT else _or_default(awaitable, default)


async def _or_default(awaitable: Any, default: Any) -> Any:
    try:
        return await awaitable
    except StopAsyncIteration:
        return default
