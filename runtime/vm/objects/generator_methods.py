"""What Python sees of generators and coroutines."""

from __future__ import annotations

from ipupyc.lower.subset import stack

from ..image.natives import getter, method, written_in_python
from ..image.types import NEXT_FUNCTIONS, type_of
from ..memory.heap import new
from ..protocols.calling import call, call_spread
from ..protocols.hashing import identity_of
from ..protocols.iteration import iterator_itself
from ..tile import tile
from ..values import Value
from .code import Code
from .exception import ExceptionObject, Traceback, as_exception, is_exception_class, new_exception
from .generator import AsyncGenerator, Coroutine, CoroutineIterator, Generator, Resumable, State
from .singletons import NONE, or_none
from .traceback import view_frame
from .tuple import Tuple, make_tuple
from .type import Type, is_instance


def _step(resumable: Resumable, sent: Value, error: ExceptionObject | None) -> Value:
    returned = stack(Value, 1)
    item = resumable.resume(sent, error, returned)
    if item is None:
        raise new_exception(type_of(StopIteration), None if returned[0] is NONE else returned[0])
    return item


def _resumable(value: Value) -> Resumable:
    if isinstance(value, CoroutineIterator):
        return value.coroutine
    if not isinstance(value, Resumable):
        raise TypeError(f"expected a generator or a coroutine, not '{value.type.name}'")
    return value


method(Generator, "__iter__")(iterator_itself)
method(CoroutineIterator, "__iter__")(iterator_itself)


@method(Generator, "__next__")
@method(CoroutineIterator, "__next__")
def next_or_stop(self: Value, /) -> Value:
    return _step(_resumable(self), NONE, None)


def next_in_loop(self: Generator) -> Value | None:
    """A loop has no use for what a generator returns, so no StopIteration need carry it."""
    returned = stack(Value, 1)
    if (item := self.advance(returned)) is None:
        tile.stop_value = returned[0]
    return item


NEXT_FUNCTIONS[Generator] = next_in_loop
del NEXT_FUNCTIONS[CoroutineIterator]


# An asynchronous generator's awaitables are written in the library, over these two.
@method(AsyncGenerator, "_send")
@method(Generator)
@method(Coroutine)
@method(CoroutineIterator)
def send(self: Value, value: Value, /) -> Value:
    return _step(_resumable(self), value, None)


@method(AsyncGenerator, "_throw")
@method(Generator)
@method(Coroutine)
@method(CoroutineIterator)
def throw(
    self: Value, kind: Value, value: Value = NONE, traceback: Traceback | None = None, /
) -> Value:
    given = make_tuple(kind, None if value is NONE and traceback is None else value, traceback)
    if isinstance(kind, Type) and is_exception_class(kind):
        if isinstance(value, Tuple):
            kind = call_spread(kind, value, None)
        elif value is not NONE:
            kind = value if is_instance(value, kind) else call(kind, value)
    elif not isinstance(kind, ExceptionObject):
        raise TypeError(
            f"exceptions must be classes or instances deriving from BaseException, "
            f"not {kind.type.name}"
        )
    elif value is not NONE:
        raise TypeError("instance exception may not have a separate value")
    error = as_exception(kind, b"exceptions")
    if traceback is not None:
        error.traceback = traceback
    return _step(_resumable(self), given, error)


@method(Generator)
@method(Coroutine)
@method(CoroutineIterator)
def close(self: Value, /) -> None:
    resumable = _resumable(self)
    if resumable.state == State.FINISHED:
        return
    try:
        item = resumable.resume(NONE, new_exception(type_of(GeneratorExit), None), stack(Value, 1))
    except GeneratorExit:
        return
    if item is not None:
        raise RuntimeError(f"{resumable.kind_name!s} ignored GeneratorExit")


@method(Coroutine, "__await__")
def coroutine_iterator(self: Coroutine, /) -> CoroutineIterator:
    made = new(CoroutineIterator)
    made.coroutine = self
    return made


method(AsyncGenerator, "__aiter__")(iterator_itself)
written_in_python(
    AsyncGenerator, "_ipupyc.async_generators", "__anext__", "asend", "athrow", "aclose"
)


def resumable_repr(self: Resumable, /) -> str:
    name = self.frame.function.qualified_name
    return f"<{self.type.name} object {name} at 0x{identity_of(self):x}>"


def resumable_name(self: Resumable, /) -> Value:
    return self.frame.function.name


def resumable_qualified_name(self: Resumable, /) -> Value:
    return self.frame.function.qualified_name


def resumable_code(self: Resumable, /) -> Code:
    return self.frame.function.code


def resumable_frame(self: Resumable, /) -> Value:
    return (
        NONE if self.state == State.FINISHED else view_frame(self.frame.function, self.frame.offset)
    )


def is_running(self: Resumable, /) -> bool:
    return self.state == State.RUNNING


def is_suspended(self: Resumable, /) -> bool:
    return self.state == State.SUSPENDED


def resumable_delegate(self: Resumable, /) -> Value:
    return or_none(self.delegate)


for _cls, _prefix in (Generator, "gi"), (Coroutine, "cr"), (AsyncGenerator, "ag"):
    method(_cls, "__repr__")(resumable_repr)
    getter(_cls, "__name__")(resumable_name)
    getter(_cls, "__qualname__")(resumable_qualified_name)
    getter(_cls, f"{_prefix}_code")(resumable_code)
    getter(_cls, f"{_prefix}_frame")(resumable_frame)
    getter(_cls, f"{_prefix}_running")(is_running)
    getter(_cls, f"{_prefix}_suspended")(is_suspended)
    getter(_cls, "gi_yieldfrom" if _cls is Generator else f"{_prefix}_await")(resumable_delegate)
