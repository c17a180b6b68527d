"""Tools for `async with`."""

from __future__ import annotations

from . import _came_back, _FromGenerator, _wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class AsyncContextDecorator:
    def _recreate_cm(self) -> Any:
        return self

    def __call__(self, function: Any) -> Any:
        async def managed(*arguments: Any, **keywords: Any) -> Any:
            async with self._recreate_cm():
                return await function(*arguments, **keywords)

        return _wrapping(function, managed)


class _AsyncGeneratorContextManager(_FromGenerator, AsyncContextDecorator):
    async def __aenter__(self) -> Any:
        self._recipe = None
        async for value in self.gen:
            return value
        raise RuntimeError("generator didn't yield") from None

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        if kind is not None and error is None:
            error = kind()
        try:
            await (self.gen.__anext__() if error is None else self.gen.athrow(error))
        except BaseException as raised:
            if error is not None and _came_back(error, raised, traceback):
                return False
            if isinstance(raised, StopAsyncIteration):
                return error is not None
            raise
        await self.gen.aclose()
        raise RuntimeError("generator didn't stop" + " after athrow()" * (error is not None))


def asynccontextmanager(function: Any) -> Any:
    def make(*arguments: Any, **keywords: Any) -> _AsyncGeneratorContextManager:
        return _AsyncGeneratorContextManager(function, arguments, keywords)

    return _wrapping(function, make)


class aclosing:
    def __init__(self, thing: Any) -> None:
        self.thing = thing

    async def __aenter__(self) -> Any:
        return self.thing

    async def __aexit__(self, *details: Any) -> None:
        await self.thing.aclose()
