"""What the host does for a specialised image: it words errors, and writes numbers as text.

The program catches no exception, so raising one ends the run. The host is given the message's
template and its values, and reads the frames for a traceback.
"""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, address, cold, i64, size_of, u8, u64
from ipupyc.protocol.metal import Request

from ..metal.window import await_answer, tell
from ..vm import tile as tiles
from ..vm.objects import exception, utf8, writer
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.numbers import float_methods, formatting, int_methods
from ..vm.objects.str import Str, text
from ..vm.objects.type import Type
from ..vm.values import Value, make_float, small_int
from .letters import take_answer
from .standing_in import replaces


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
    fail(type, None, None if argument is None else cast(Ptr[u64], address(argument)))


@replaces(exception.start_raising, exception.resume_raising)
def _raise(error: ExceptionObject) -> NoReturn:
    given = error.arguments
    if given.length > 1:
        _raise_new(error.type, given)
    _raise_new(error.type, given.items[0] if given.length else None)


@replaces(exception.raise_memory_error)
def _out_of_memory() -> NoReturn:
    raise MemoryError


@replaces(tiles.poll)
def _never_interrupted() -> None:
    pass


@replaces(utf8.is_surrogate)
def _refuse_surrogate(character: int) -> bool:
    if 0xD800 <= character <= 0xDFFF:
        raise UnicodeError(f"'utf-8' codec can't encode character '\\u{character:04x}'")
    return False


# Numbers as text


@replaces(formatting.format_int)
def _format(number: Value, spec: Str) -> Str:
    tell(Request.FORMAT, cast(int, spec), 0, cast(Ptr[u8], address(number)), size_of(Value))
    await_answer()
    return take_answer()


@replaces(writer.decimal_str)
def _decimal(number: i64) -> Str:
    return _format(small_int(number), text(""))


@replaces(int_methods.int_repr)
def _int_repr(self: int_methods.AnInt, /) -> Str:
    return _format(self, text("d"))


@replaces(float_methods.float_repr)
def _float_repr(self: float_methods.AFloat, /) -> Str:
    return _format(make_float(self), text(""))


@replaces(float_methods.float_format)
def _float_format(self: Value, format_spec: Str, /) -> Str:
    return _format(make_float(float_methods._checked_float(self)), format_spec)
