"""What an embedder reports when an exception ends a program."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from .modules.printing import STDERR_STREAM, write
from .objects.exception import ExceptionObject
from .objects.instance import own_attribute
from .objects.int import clamped_index_of, is_int
from .objects.list import List
from .objects.singletons import NONE
from .objects.str import Str, text
from .objects.tuple import EMPTY_TUPLE, Tuple, tuple_of
from .objects.type import Type
from .protocols.calling import call_library
from .protocols.showing import str_of
from .values import Value

_MOST_NOTES = 15


def exit_status(code: Value) -> int:
    """What a process's status would be. As in CPython, a code that is no number is printed."""
    if code is NONE:
        return 0
    if is_int(code):
        number, fits = clamped_index_of(code)
        return int(number & 0xFF) if fits else 0xFF
    write(STDERR_STREAM, str_of(code))
    write(STDERR_STREAM, text("\n"))
    return 1


def lines_after_message(error: ExceptionObject) -> Iterator[Str]:
    """An exception's notes. Then, for a group, its exceptions, each with its traceback."""
    notes = own_attribute(error, text("__notes__"))
    if isinstance(notes, List):
        for index in range(min(notes.length, _MOST_NOTES)):
            if isinstance(note := notes.items[index], Str):
                yield note
    for line in _member_lines(error):
        if isinstance(line, Str):
            yield line


def _member_lines(error: ExceptionObject) -> Tuple:
    try:
        for base in error.type.mro:
            if cast(Type, base).name.equals(text("BaseExceptionGroup")):
                return tuple_of(call_library(text("traceback"), text("_member_lines"), error))
    except BaseException:
        pass  # The group's own message still says how many there are.
    return EMPTY_TUPLE
