"""ExitStack and AsyncExitStack: any number of `with` statements, nested at run time."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Unwinding:
    """The exception in flight while a stack's exits run, as nested statements would pass it on."""

    def __init__(self, kind: Any, error: Any, traceback: Any) -> None:
        self.details = kind, error, traceback
        self.began_with_error = kind is not None
        self.is_new = False
        self.ambient = sys.exception()

    def note_result(self, swallows: object) -> None:
        if swallows:
            self.details, self.is_new = (None, None, None), False

    def note_raised(self, raised: BaseException) -> None:
        # Every exit runs while the ambient exception is being handled, so that is where a chain of
        # contexts leads. It should lead to the exception that this exit was given.
        given, link = self.details[1], raised
        while link is not given and link.__context__ is not None:
            if link.__context__ is self.ambient:
                link.__context__ = given
                break
            link = link.__context__
        self.details, self.is_new = (type(raised), raised, raised.__traceback__), True

    def finish(self) -> bool:
        error = self.details[1]
        if self.is_new:
            context = error.__context__
            try:
                raise error
            finally:
                error.__context__ = context
        return self.began_with_error and self.details[0] is None


def _enter(manager: Any, enter: str, leave: str, adjective: str) -> Any:
    kind = type(manager)
    if not hasattr(kind, enter) or not hasattr(kind, leave):
        name = f"{kind.__module__}.{kind.__qualname__}"
        raise TypeError(f"'{name}' object does not support the {adjective}context manager protocol")
    return getattr(kind, enter)(manager)


class _Stack:
    def __init__(self) -> None:
        self._exits: list[tuple[Any, bool]] = []  # each with whether to await its result

    def _add(self, leave: Any, method_name: str, is_async: bool) -> Any:
        method = getattr(type(leave), method_name, None)
        bound = leave if method is None else lambda *details: method(leave, *details)
        self._exits.append((bound, is_async))
        return leave

    def push(self, exit: Any) -> Any:
        return self._add(exit, "__exit__", False)

    def enter_context(self, cm: Any) -> Any:
        value = _enter(cm, "__enter__", "__exit__", "")
        self.push(cm)
        return value

    def callback(self, callback: Any, /, *arguments: Any, **keywords: Any) -> Any:
        def leave(*details: Any) -> None:
            callback(*arguments, **keywords)

        self.push(leave)
        return callback

    def pop_all(self) -> Any:
        heir = type(self)()
        heir._exits, self._exits = self._exits, []
        return heir


class ExitStack(_Stack):
    def __enter__(self) -> ExitStack:
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        state = _Unwinding(kind, error, traceback)
        while self._exits:
            try:
                state.note_result(self._exits.pop()[0](*state.details))
            except BaseException as raised:
                state.note_raised(raised)
        return state.finish()

    def close(self) -> None:
        self.__exit__(None, None, None)


class AsyncExitStack(_Stack):
    def push_async_exit(self, exit: Any) -> Any:
        return self._add(exit, "__aexit__", True)

    async def enter_async_context(self, cm: Any) -> Any:
        value = await _enter(cm, "__aenter__", "__aexit__", "asynchronous ")
        self.push_async_exit(cm)
        return value

    def push_async_callback(self, callback: Any, /, *arguments: Any, **keywords: Any) -> Any:
        async def leave(*details: Any) -> None:
            await callback(*arguments, **keywords)

        self.push_async_exit(leave)
        return callback

    async def __aenter__(self) -> AsyncExitStack:
        return self

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        state = _Unwinding(kind, error, traceback)
        while self._exits:
            leave, is_async = self._exits.pop()
            try:
                result = leave(*state.details)
                state.note_result(await result if is_async else result)
            except BaseException as raised:
                state.note_raised(raised)
        return state.finish()

    async def aclose(self) -> None:
        await self.__aexit__(None, None, None)
