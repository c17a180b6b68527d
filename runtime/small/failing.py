"""How a specialised image fails: the host words the error.

The program catches no exception, so raising one ends the run. The host is given the message's
template and its values, and reads the frames for a traceback.
"""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, address, cold, u8, u64
from ipupyc.protocol.metal import Request

from ..metal.standing_in import replaces
from ..metal.window import await_answer, halt, tell
from ..vm import tile as tiles
from ..vm.endings import exit_status
from ..vm.image.types import type_of
from ..vm.interpreter import arguments
from ..vm.interpreter.frames import Frame
from ..vm.modules import sys
from ..vm.objects import exception, utf8
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.type import Type
from ..vm.values import Value


@replaces(exception._raise_message)
@cold
def fail(type: Type, template: Ptr[u8] | None, words: Ptr[u64] | None) -> NoReturn:
    """With no template, the words are the exception's arguments: one, or none."""
    tell(Request.RAISE, cast(int, type), cast(int, template), cast(Ptr[u8], address(words)), 4)
    while True:
        await_answer()


@replaces(exception._raise_new)
@cold
def _raise_new(type: Type, argument: Value | None) -> NoReturn:
    if type is type_of(SystemExit):
        _exit(argument)
    fail(type, None, None if argument is None else cast(Ptr[u64], address(argument)))


@replaces(exception.start_raising, exception.resume_raising)
def _raise(error: ExceptionObject) -> NoReturn:
    given = error.arguments
    if given.length > 1:
        _raise_new(error.type, given)
    _raise_new(error.type, given.items[0] if given.length else None)


@replaces(sys.leave)
def _exit(status: Value | None = None, /) -> NoReturn:
    halt(Request.END, 0 if status is None else exit_status(status))


@replaces(exception.raise_memory_error)
def _out_of_memory() -> NoReturn:
    raise MemoryError


@replaces(arguments._missing)
def _missing(frame: Frame, start: int, stop: int, kind: bytes) -> NoReturn:
    """Only the first is named."""
    code, count = frame.function.code, 0
    for index in range(start, stop):
        count += frame.peek(index) is None
    ending, others = b"s" if count > 1 else b"", b" and more" if count > 1 else b""
    raise TypeError(
        f"{code.qualifier}{code.name}() missing {count} required {kind!s} argument{ending!s}: "
        f"'{code.parameters.items[start]}'{others!s}"
    )


@replaces(tiles.poll)
def _never_interrupted() -> None:
    pass


@replaces(utf8.is_surrogate)
def _refuse_surrogate(character: int) -> bool:
    if 0xD800 <= character <= 0xDFFF:
        raise UnicodeError(f"'utf-8' codec can't encode character '\\u{character:04x}'")
    return False
