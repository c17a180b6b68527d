"""Tools for `with` statements. The stacks, abstract bases and async forms load when first named."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HOMES = {
    "AbstractAsyncContextManager": "_abstract",
    "AbstractContextManager": "_abstract",
    "AsyncContextDecorator": "_asynchronous",
    "AsyncExitStack": "_stacks",
    "ExitStack": "_stacks",
    "aclosing": "_asynchronous",
    "asynccontextmanager": "_asynchronous",
    "chdir": "_directories",
}
__all__ = [
    *("ContextDecorator", "closing", "contextmanager", "nullcontext"),
    *("redirect_stderr", "redirect_stdout", "suppress", *_HOMES),
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'contextlib' has no attribute '{name}'")
    found = getattr(__import__(_HOMES[name], globals(), None, (name,), 1), name)
    found.__module__ = __name__
    globals()[name] = found
    return found


def _wrapping(function: Any, wrapper: Any) -> Any:
    from functools import update_wrapper

    return update_wrapper(wrapper, function)


class ContextDecorator:
    """A base for managers that also decorate functions, and then surround each call."""

    def _recreate_cm(self) -> Any:
        return self

    def __call__(self, function: Any) -> Any:
        def managed(*arguments: Any, **keywords: Any) -> Any:
            with self._recreate_cm():
                return function(*arguments, **keywords)

        return _wrapping(function, managed)


class _FromGenerator:
    """A manager whose entry and exit are the two halves of a generator."""

    def __init__(self, function: Any, arguments: Any, keywords: Any) -> None:
        self.gen = function(*arguments, **keywords)
        self.__doc__ = getattr(function, "__doc__", None)
        self._recipe: Any = function, arguments, keywords

    def _recreate_cm(self) -> Any:
        return type(self)(*self._recipe)


def _came_back(thrown: BaseException, raised: BaseException, traceback: Any) -> bool:
    """Whether a generator merely let through what was thrown into it.

    On its way out of a generator, an exception that ends iteration turns into a RuntimeError.
    """
    is_converted = isinstance(thrown, (StopIteration, StopAsyncIteration)) and (
        isinstance(raised, RuntimeError) and raised.__cause__ is thrown
    )
    if raised is thrown or is_converted:
        thrown.__traceback__ = traceback
        return True
    return False


class _GeneratorContextManager(_FromGenerator, ContextDecorator):
    def __enter__(self) -> Any:
        self._recipe = None
        for value in self.gen:
            return value
        raise RuntimeError("generator didn't yield") from None

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        if kind is not None and error is None:
            error = kind()
        try:
            if error is None:
                next(self.gen)
            else:
                self.gen.throw(error)
        except BaseException as raised:
            if error is not None and _came_back(error, raised, traceback):
                return False
            if isinstance(raised, StopIteration):
                return error is not None
            raise
        self.gen.close()
        raise RuntimeError("generator didn't stop" + " after throw()" * (error is not None))


def contextmanager(function: Any) -> Any:
    """Turn a generator function that yields once into a maker of context managers."""

    def make(*arguments: Any, **keywords: Any) -> _GeneratorContextManager:
        return _GeneratorContextManager(function, arguments, keywords)

    return _wrapping(function, make)


class closing:
    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __enter__(self) -> Any:
        return self.thing

    def __exit__(self, *details: Any) -> None:
        self.thing.close()


class suppress:
    def __init__(self, *exceptions: type[BaseException]) -> None:
        self._classes = exceptions

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return kind is not None and issubclass(kind, self._classes)


class nullcontext:
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result

    def __exit__(self, *details: Any) -> None:
        return None

    async def __aenter__(self) -> Any:
        return self.enter_result

    async def __aexit__(self, *details: Any) -> None:
        return None


class _Redirection:
    _stream = ""

    def __init__(self, new_target: Any) -> None:
        self._target = new_target
        self._replaced: list[Any] = []  # one for each time that it has been entered

    def __enter__(self) -> Any:
        self._replaced.append(getattr(sys, self._stream))
        setattr(sys, self._stream, self._target)
        return self._target

    def __exit__(self, *details: Any) -> None:
        setattr(sys, self._stream, self._replaced.pop())


class redirect_stdout(_Redirection):
    _stream = "stdout"


class redirect_stderr(_Redirection):
    _stream = "stderr"
