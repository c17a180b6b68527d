"""Generators, coroutines and asynchronous generators: frames that can be put aside and resumed."""

from __future__ import annotations

from enum import IntEnum
from typing import NoReturn, cast

from ipupyc.bytecode import format
from ipupyc.lower.subset import (
    Embedded,
    Pending,
    Ptr,
    Tail,
    cold,
    i32,
    inline,
    likely,
    noinline,
    offset_of,
    size_of,
    u8,
    unlikely,
)

from ..image.types import builtin_type, type_of
from ..interpreter.frames import Frame
from ..interpreter.loop import run_frame
from ..memory.heap import allocate, clear_values
from ..memory.mortality import finalise_on_death
from ..port import copy_bytes
from ..protocols.attributes import find_attribute
from ..protocols.calling import call, call_method, call_spread
from ..protocols.iteration import take_stop_value
from ..protocols.specials import call_special, find_special
from ..tile import check_native_stack, tile
from ..values import Object, Value
from .code import Code
from .exception import (
    ExceptionObject,
    is_raising,
    raise_from,
    resume_raising,
    take_exception,
)
from .exception_details import stop_value
from .singletons import NONE
from .str import text
from .tuple import Tuple
from .type import is_instance


class State(IntEnum):
    CREATED = 0
    SUSPENDED = 1
    RUNNING = 2
    FINISHED = 3


class Resumable(Object):
    delegate: Value | None  # What a `yield from` or an `await` is passing things to and from.
    register: i32  # Where the value that is sent will go.
    state: u8
    frame: Embedded[Frame]
    registers: Tail[Value]  # The frame's own, named here so that the collector scans them.

    @inline
    def suspend(self, register: int, delegate: Value | None) -> None:
        self.state, self.register, self.delegate = State.SUSPENDED, register, delegate

    @property
    def kind_name(self) -> bytes:
        if isinstance(self, Generator):
            return b"generator"
        return b"coroutine" if isinstance(self, Coroutine) else b"async generator"

    def resume(
        self, sent: Value, error: ExceptionObject | None, returned: Ptr[Value]
    ) -> Value | None:
        """Run to the next yield and give its value; or to the end, and give None.

        With an error, `sent` is None or the arguments of the `throw` that made it.
        """
        if unlikely(self.state != State.SUSPENDED) and not self._can_start(sent, error):
            returned[0] = NONE
            return None
        frame, caller = self.frame, tile.frame
        self._enter(caller)
        if (delegate := self.delegate) is not None:
            try:
                if (item := _pass_on(delegate, sent, error, returned)) is not None:
                    tile.frame, self.state = caller, State.SUSPENDED
                    return self._leave(item)
                sent, error = returned[0], None
            except BaseException as failure:
                error = cast(ExceptionObject, failure)
            self.delegate = None
        if error is not None:
            _raise_inside(frame, error)
        elif self.register >= 0:
            frame[self.register] = sent
        return self._run(error is not None, returned)

    @inline
    def advance(self, returned: Ptr[Value]) -> Value | None:
        """`resume` as a loop does it, with nothing to send or throw."""
        if unlikely(self.state != State.SUSPENDED or self.delegate is not None):
            return self.resume(NONE, None, returned)
        self._enter(tile.frame)
        self.frame[self.register] = NONE
        return self._run(False, returned)

    @inline
    def _enter(self, caller: Frame) -> None:
        if unlikely(caller.depth >= tile.recursion_limit):
            raise RecursionError("maximum recursion depth exceeded")
        frame = self.frame
        frame.caller, frame.top, frame.room = caller, caller.top, caller.room
        frame.depth = caller.depth + 1
        tile.frame, self.state = frame, State.RUNNING

    @inline
    def _run(self, is_throwing: bool, returned: Ptr[Value]) -> Value | None:
        try:
            result = run_frame(self.frame, is_throwing)
        except Pending:
            self._fail()
        if likely(self.state == State.SUSPENDED):
            return self._leave(result)
        self._finish()
        returned[0] = result
        return None

    @inline
    def _leave(self, item: Value) -> Value:
        self.frame.caller, self.frame.top = None, cast(Ptr[u8], None)
        return item

    def _finish(self) -> None:
        self.state = State.FINISHED
        self._leave(NONE)
        clear_values(self.registers, cast(Code, self.frame.code).register_count)

    def _can_start(self, sent: Value, error: ExceptionObject | None) -> bool:
        if self.state == State.RUNNING:
            raise ValueError(f"{self.kind_name!s} already executing")
        if self.state == State.CREATED:
            if sent is not NONE and error is None:
                raise TypeError(f"can't send non-None value to a just-started {self.kind_name!s}")
            return True
        if isinstance(self, Coroutine):
            raise RuntimeError("cannot reuse already awaited coroutine")
        if error is not None:
            resume_raising(error)
            raise Pending
        return False

    @cold
    def _fail(self) -> NoReturn:
        """End with the exception in flight, which must not look like an ordinary end."""
        self._finish()
        if is_raising(type_of(StopIteration)):
            error = take_exception()
            raise_from(
                type_of(RuntimeError), text(f"{self.kind_name!s} raised StopIteration"), error
            )
        if isinstance(self, AsyncGenerator) and is_raising(type_of(StopAsyncIteration)):
            error = take_exception()
            raise_from(
                type_of(RuntimeError), text("async generator raised StopAsyncIteration"), error
            )
        raise Pending


@builtin_type("generator")
class Generator(Resumable):
    pass


@builtin_type("coroutine")
class Coroutine(Resumable):
    pass


@builtin_type("async_generator")
class AsyncGenerator(Resumable):
    pass


@builtin_type("coroutine_wrapper")
class CoroutineIterator(Object):
    coroutine: Coroutine


def new_resumable(frame: Frame) -> Resumable:
    code = cast(Code, frame.code)
    type = Generator.TYPE if code.flavour == format.GENERATOR else Coroutine.TYPE
    if code.flavour == format.ASYNC_GENERATOR:
        type = AsyncGenerator.TYPE
    register_bytes = code.register_count * size_of(Value)
    made = cast(Resumable, allocate(type, size_of(Resumable) + register_bytes))
    copy_bytes(cast(Ptr[u8], made.frame), cast(Ptr[u8], frame), size_of(Frame) + register_bytes)
    made.register, made.frame.result = -1, cast(Ptr[Value], None)
    made._leave(NONE)
    if code.catch_ranges[0] and type is not AsyncGenerator.TYPE:
        finalise_on_death(made)  # It may be abandoned inside a `try` or a `with`.
    return made


@inline
def resumable_of(frame: Frame) -> Resumable:
    return cast(Resumable, cast(Ptr[u8], frame) - offset_of(Resumable, "frame"))


def _raise_inside(frame: Frame, error: ExceptionObject) -> None:
    """A thrown exception's context is what the generator is handling, not what its caller is."""
    register = cast(Code, frame.code).find_handling(frame.offset)
    if register >= 0 and isinstance(handled := frame.peek(register), ExceptionObject):
        if handled is not error:
            error.context = handled
    resume_raising(error)


# Delegation


@inline
def send_to(iterator: Value, sent: Value, returned: Ptr[Value]) -> Value | None:
    """The next item of an iterator that is delegated to; or None, and what it returned."""
    check_native_stack()
    if likely(sent is NONE) and (step := iterator.type.next) is not None:
        tile.stop_value = None
        if (item := step(iterator)) is None:
            returned[0] = take_stop_value()
        return item
    return _send_otherwise(iterator, sent, returned)


@noinline
def _send_otherwise(iterator: Value, sent: Value, returned: Ptr[Value]) -> Value | None:
    if isinstance(iterator, Generator) or isinstance(iterator, Coroutine):
        return cast(Resumable, iterator).resume(sent, None, returned)
    try:
        return (
            call_method(iterator, text("__next__"))
            if sent is NONE
            else call_method(iterator, text("send"), sent)
        )
    except StopIteration as stop:
        returned[0] = stop_value(cast(ExceptionObject, stop))
        return None


def _pass_on(
    delegate: Value, sent: Value, error: ExceptionObject | None, returned: Ptr[Value]
) -> Value | None:
    if error is None:
        return send_to(delegate, sent, returned)
    check_native_stack()
    is_closing = is_instance(error, type_of(GeneratorExit))
    if not is_closing and (isinstance(delegate, Generator) or isinstance(delegate, Coroutine)):
        return cast(Resumable, delegate).resume(sent, error, returned)
    handler = find_attribute(delegate, text("close" if is_closing else "throw"))
    if handler is not None and not is_closing:
        try:
            return call_spread(handler, cast(Tuple, sent), None)
        except StopIteration as stop:
            returned[0] = stop_value(cast(ExceptionObject, stop))
            return None
    if handler is not None:
        call(handler)
    resume_raising(error)
    raise Pending


def awaited(value: Value) -> Value:
    """The iterator that `await value` delegates to."""
    if isinstance(value, Coroutine) or (
        isinstance(value, Generator) and value.frame.function.is_awaitable
    ):
        return value
    special = find_special(value, "__await__")
    if special is None:
        raise TypeError(f"object {value.type.name} can't be used in 'await' expression")
    iterator = call_special(special, value)
    if isinstance(iterator, Coroutine):
        raise TypeError("__await__() returned a coroutine")
    if find_special(iterator, "__next__") is None:
        raise TypeError(f"__await__() returned non-iterator of type '{iterator.type.name}'")
    return iterator
