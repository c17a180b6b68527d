"""Instructions that raise and catch exceptions, and that enter and leave `with` blocks."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Pending, noinline

from ..objects.exception import ExceptionObject, as_exception, being_handled, is_exception_class
from ..objects.singletons import NONE, or_none
from ..objects.str import text
from ..objects.tuple import Tuple
from ..objects.type import Type, is_instance
from ..protocols.calling import call
from ..protocols.descriptors import bind
from ..protocols.specials import call_special
from ..tile import tile
from ..values import Value
from .frames import Frame
from .opcodes import Count, Label, Register, Target, final_opcode, opcode


@final_opcode
def raise_exception(frame: Frame, value: Register) -> NoReturn:
    """Raise an exception, or a new instance of a class."""
    raise as_exception(frame[value], b"exceptions")


@final_opcode
def raise_from(frame: Frame, value: Register, cause: Register) -> NoReturn:
    """Raise with a cause."""
    error = as_exception(frame[value], b"exceptions")
    error.cause = None if frame[cause] is NONE else as_exception(frame[cause], b"exception causes")
    error.hides_context = True
    raise error


@final_opcode
def raise_current(frame: Frame) -> NoReturn:
    """Raise again the exception that is being handled."""
    error = being_handled()
    if error is None:
        raise RuntimeError("No active exception to reraise")
    tile.raised, tile.is_raising_again = error, True
    raise Pending


@final_opcode
def reraise(frame: Frame, exception: Register) -> NoReturn:
    """Pass on a caught exception, with its traceback and context as they are."""
    tile.raised, tile.is_raising_again = cast(ExceptionObject, frame[exception]), True
    raise Pending


@opcode
def jump_unless_matches(
    frame: Frame, exception: Register, classes: Register, target: Label
) -> bool:
    """Jump unless an `except` clause catches the exception."""
    return not _matches(frame[exception], frame[classes])


@noinline
def _matches(error: Value, classes: Value) -> bool:
    if not isinstance(classes, Tuple):
        return is_instance(error, _catchable(classes))
    is_match = False
    for each in classes:
        is_match |= is_instance(error, _catchable(each))
    return is_match


def _catchable(candidate: Value) -> Type:
    if not is_exception_class(candidate):
        raise TypeError("catching classes that do not inherit from BaseException is not allowed")
    return cast(Type, candidate)


@opcode
def enter_with(
    frame: Frame, result: Target, exit: Target, manager: Register, asynchronous: Count
) -> None:
    """Look up a context manager's two methods, and call the first."""
    frame[result], frame[exit] = _enter(frame[manager], asynchronous != 0)


@noinline
def _enter(manager: Value, is_asynchronous: bool) -> tuple[Value, Value]:
    type, exit_name = manager.type, text("__aexit__" if is_asynchronous else "__exit__")
    enter, exit = (
        type.lookup(text("__aenter__" if is_asynchronous else "__enter__")),
        type.lookup(exit_name),
    )
    if enter is None or exit is None:
        kind = "asynchronous " if is_asynchronous else ""
        missed = "" if enter is None else f" (missed {exit_name} method)"
        raise TypeError(
            f"'{type.name}' object does not support the {kind}context manager protocol{missed}"
        )
    bound_exit = bind(exit, manager, type)
    return call_special(enter, manager), bound_exit


@opcode
def exit_with(frame: Frame, result: Target, exit: Register, exception: Register) -> None:
    """Call a context manager's exit method, with an exception or None."""
    error = frame[exception]
    if isinstance(error, ExceptionObject):
        frame[result] = call(frame[exit], error.type, error, or_none(error.traceback))
    else:
        frame[result] = call(frame[exit], NONE, NONE, NONE)
