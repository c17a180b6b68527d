"""The parts of `except*` and other statements that are too rare and bulky to be instructions.

Compiled code reaches these through `load_support`. A tile imports this module on first use, so it
imports nothing that would cost memory, and its annotations are strings.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def display(value: object) -> None:
    """Echo an expression statement of code that was compiled in the mode "single"."""
    sys.displayhook(value)


class GroupHandler:
    """The progress of one exception through the `except*` clauses of a `try`."""

    def __init__(self, caught: BaseException) -> None:
        self.caught = caught
        self.unmatched: BaseException | None = caught
        self.match: BaseException | None = None
        self.match_traceback: object = None
        self.raised: list[BaseException] = []
        self.passed_on: list[BaseException] = []  # by a bare `raise`


def take_matching(handler: GroupHandler, classes: "Any") -> "BaseException | None":
    """The group that a clause is to handle, if there is any."""
    listed = classes if isinstance(classes, tuple) else (classes,)
    for each in listed:
        if not isinstance(each, type) or not issubclass(each, BaseException):
            raise TypeError(
                "catching classes that do not inherit from BaseException is not allowed"
            )
    for each in listed:
        if issubclass(each, BaseExceptionGroup):
            message = "catching ExceptionGroup with except* is not allowed. Use except instead."
            raise TypeError(message)

    exception, match = handler.unmatched, None
    if isinstance(exception, BaseExceptionGroup):
        match, rest = exception.split(classes)
        if match is not None:
            handler.unmatched = rest
    elif exception is not None and isinstance(exception, classes):
        match, handler.unmatched = BaseExceptionGroup("", (exception,)), None
    if match is not None:
        handler.match, handler.match_traceback = match, match.__traceback__
    return match


def note_raised(handler: GroupHandler, exception: BaseException) -> None:
    """Remember what a clause raised. Only a bare `raise` leaves the traceback as it was."""
    if exception is handler.match and exception.__traceback__ is handler.match_traceback:
        handler.passed_on.append(exception)
    else:
        handler.raised.append(exception)


def left_to_raise(handler: GroupHandler) -> "BaseException | None":
    """What the whole statement raises, once every clause has had its turn."""
    caught, raised, kept = handler.caught, handler.raised, handler.passed_on
    if handler.unmatched is not None:
        kept.append(handler.unmatched)
    if not isinstance(caught, BaseExceptionGroup):
        raised += kept
    elif kept:
        leaves = set()
        while kept:
            exception = kept.pop()
            if isinstance(exception, BaseExceptionGroup):
                kept.extend(exception.exceptions)
            else:
                leaves.add(id(exception))
        remainder = caught.subgroup(lambda exception: id(exception) in leaves)
        if remainder is not None:
            raised.append(remainder)
    if len(raised) > 1:
        return BaseExceptionGroup("", raised)
    return raised[0] if raised else None


def ipusyscall() -> None:
    import _session

    _session.syscall()


def longyield() -> None:
    import _vertex

    if not _vertex.longyield():
        import tile

        tile.sync()
