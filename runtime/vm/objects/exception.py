"""Exceptions in flight, and what `raise` and `except` mean in the systems subset."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Pending, Ptr, cold, hook, inline, size_of, u8, u64

from ..blocks import reveal
from ..image.types import builtin_type, type_of
from ..interpreter.frames import Frame, python_frames
from ..memory.heap import new_as, try_allocate
from ..protocols.calling import call
from ..tile import tile
from ..values import Object, Value
from .code import Code
from .dict import Dict
from .function import Function
from .str import Str
from .tuple import EMPTY_TUPLE, Tuple, make_tuple
from .type import Type, is_instance
from .writer import fill_template


@builtin_type("traceback")
class Traceback(Object):
    next: Traceback | None  # The frame that this one called.
    function: Function
    offset: int

    @property
    def code(self) -> Code:
        return self.function.code

    @property
    def line(self) -> int:
        return self.code.line_at(self.offset)


class ExceptionObject(Object, BaseException):
    """An instance of any exception type. The second base lets mypy see it raised."""

    arguments: Tuple
    traceback: Traceback | None
    context: ExceptionObject | None
    cause: ExceptionObject | None
    attributes: Dict | None
    details: Ptr[Value] | None  # What its built-in type adds, such as an OSError's `errno`.
    hides_context: bool


def new_exception(type: Type, argument: Value | None) -> ExceptionObject:
    """An exception of a built-in type, made without calling that."""
    made = new_as(ExceptionObject, type)
    made.arguments = EMPTY_TUPLE if argument is None else make_tuple(argument)
    return made


def is_exception_class(value: Value) -> bool:
    return isinstance(value, Type) and value.kind == type_of(BaseException).kind


def as_exception(value: Value, role: bytes) -> ExceptionObject:
    """What a `raise` statement makes of a value."""
    made = call(value) if is_exception_class(value) else value
    if isinstance(made, ExceptionObject):
        return made
    if made is value:
        raise TypeError(f"{role!s} must derive from BaseException")
    raise TypeError(
        f"calling {value!r} should have returned an instance of BaseException, not {made.type!r}"
    )


def being_handled() -> ExceptionObject | None:
    """The exception of the innermost `except` or `finally` block that is running."""
    for frame in python_frames():
        code = cast(Code, frame.code)
        if code.handling_ranges[0] and (register := code.find_handling(frame.offset)) >= 0:
            if isinstance(error := frame.peek(register), ExceptionObject):
                return error
    return None


def add_traceback(error: ExceptionObject, frame: Frame) -> None:
    """Note that an exception has reached a frame, if there is the memory to."""
    if (block := try_allocate(Traceback.TYPE, size_of(Traceback))) is not None:
        reveal(frame.function.linkage.globals)
        entry = cast(Traceback, block)
        entry.next, entry.function, entry.offset = error.traceback, frame.function, frame.offset
        error.traceback = entry


def _link_context(error: ExceptionObject, context: ExceptionObject) -> None:
    """Set an exception's context, without making a cycle or being caught in one."""
    link, trailing, is_odd = context, context, False
    while (following := link.context) is not None:
        if following is error:
            link.context = None
            break
        link, is_odd = following, not is_odd
        if link is trailing:
            break
        trailing = trailing if is_odd else cast(ExceptionObject, trailing.context)
    error.context = context


@hook("raise")
def start_raising(error: ExceptionObject) -> None:
    if (handled := being_handled()) is not None and handled is not error:
        _link_context(error, handled)
    tile.raised = error


@hook("raise_new")
@cold
def _raise_new(type: Type, argument: Value | None) -> None:
    start_raising(new_exception(type, argument))


@hook("raise_message")
@cold
def _raise_message(type: Type, template: Ptr[u8], words: Ptr[u64]) -> None:
    start_raising(new_exception(type, fill_template(template, words)))


@hook("matches")
def is_raising(type: Type) -> bool:
    return is_instance(cast(ExceptionObject, tile.raised), type)


@hook("take")
@inline
def take_exception() -> ExceptionObject:
    error, tile.raised = cast(ExceptionObject, tile.raised), None
    return error


@hook("resume")
@inline
def resume_raising(error: ExceptionObject) -> None:
    tile.raised = error


@cold
def raise_from(type: Type, message: Str, cause: ExceptionObject) -> NoReturn:
    error = new_exception(type, message)
    error.cause = error.context = cause
    error.hides_context = True
    resume_raising(error)
    raise Pending


@cold
def raise_memory_error() -> NoReturn:
    tile.heap.is_reserve_open = True
    block = try_allocate(type_of(MemoryError), size_of(ExceptionObject))
    error = tile.spare_memory_error if block is None else cast(ExceptionObject, block)
    error.arguments, error.traceback, error.context = EMPTY_TUPLE, None, None
    raise error
