"""Matches a call's arguments to a Python function's parameters."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Pending, Ptr, cold, inline, likely, local, noinline, unlikely

from ..objects.builtin import Keywords
from ..objects.code import Code
from ..objects.dict import Dict, new_dict
from ..objects.function import Function
from ..objects.str import Str, text
from ..objects.tuple import Tuple, new_tuple
from ..objects.writer import Writer
from ..tile import tile
from ..values import Value
from .frames import Frame, push_frame


@inline
def push_call(
    function: Function,
    receiver: Value | None,
    arguments: Ptr[Value],
    count: int,
    names: Tuple | None,
) -> Frame:
    """Make the frame for a call the current one, with its parameters filled in."""
    caller, first = tile.frame, int(receiver is not None)
    if names is not None or not caller.can_call(function, first + count):
        return _push_any_call(function, receiver, arguments, count, names)
    frame = caller.begin(function, caller.top, caller.room)
    frame[0] = receiver
    for index in range(count):
        frame[first + index] = arguments[index]
    frame.clear_registers(first + count)
    return frame


@noinline
def _push_any_call(
    function: Function,
    receiver: Value | None,
    arguments: Ptr[Value],
    count: int,
    names: Tuple | None,
) -> Frame:
    if unlikely(not function.is_ready):
        function.get_ready()
    frame, code = push_frame(function), function.code
    given, first = count + (receiver is not None), int(receiver is not None)
    if receiver is not None and code.positional_count:
        frame[0] = receiver
    for index in range(first, min(given, code.positional_count)):
        frame[index] = arguments[index - first]
    if likely(given == function.arity and names is None):
        return frame
    try:
        if code.has_star_args:
            spare = new_tuple(max(given - code.positional_count, 0))
            for index in range(code.positional_count, given):
                item = cast(Value, receiver) if index < first else arguments[index - first]
                spare.items[index - code.positional_count] = item
            frame[code.named_count] = spare
        _bind_keywords(frame, Keywords(names, arguments + count))
        if given > code.positional_count and not code.has_star_args:
            _too_many(frame, given)
        _bind_defaults(frame, given)
    except Pending:
        tile.frame = cast(Frame, frame.caller)
        raise Pending
    return frame


def _parameter_index(code: Code, name: Str, start: int, stop: int) -> int:
    for index in range(start, stop):
        if name is code.parameters.items[index]:
            return index
    for index in range(start, stop):
        if name.equals(cast(Str, code.parameters.items[index])):
            return index
    return -1


def _bind_keywords(frame: Frame, keywords: Keywords) -> None:
    function = frame.function
    code = function.code
    spare: Dict | None = None
    if code.has_star_keywords:
        frame[code.parameters.length - 1] = spare = new_dict(keywords.length)
    for name, value in keywords.items():
        index = _parameter_index(code, name, code.positional_only_count, code.named_count)
        if index >= 0 and frame.peek(index) is None:
            frame[index] = value
        elif index >= 0:
            raise TypeError(
                f"{function.qualified_name}() got multiple values for argument '{name}'"
            )
        elif spare is not None:
            spare.set(name, value)
        else:
            _unexpected(function, name, keywords)


def _bind_defaults(frame: Frame, given: int) -> None:
    function = frame.function
    code, defaults = function.code, function.defaults
    required = code.positional_count - (0 if defaults is None else defaults.length)
    for index in range(given, code.positional_count):
        if frame.peek(index) is None:
            if index < required:
                _missing(frame, index, required, b"positional")
            frame[index] = cast(Tuple, defaults).items[index - required]
    for index in range(code.positional_count, code.named_count):
        if frame.peek(index) is None and function.keyword_defaults is not None:
            frame[index] = function.keyword_defaults.get(code.parameters.items[index])
    for index in range(code.positional_count, code.named_count):
        if frame.peek(index) is None:
            _missing(frame, index, code.named_count, b"keyword-only")


def _plural(count: int) -> bytes:
    return b"" if count == 1 else b"s"


@cold
def _unexpected(function: Function, name: Str, keywords: Keywords) -> NoReturn:
    misplaced, code = local(Writer), function.code
    for other, _ in keywords.items():
        if _parameter_index(code, other, 0, code.positional_only_count) >= 0:
            misplaced.add(text(f", {other}") if misplaced.length else other)
    if misplaced.length:
        raise TypeError(
            f"{function.qualified_name}() got some positional-only arguments passed as keyword "
            f"arguments: '{misplaced.finish()}'"
        )
    raise TypeError(f"{function.qualified_name}() got an unexpected keyword argument '{name}'")


@cold
def _too_many(frame: Frame, given: int) -> NoReturn:
    function = frame.function
    most, named = function.code.positional_count, 0
    for index in range(most, function.code.named_count):
        named += frame.peek(index) is not None
    takes = f"{most} positional argument{_plural(most)!s}"
    if function.defaults is not None and function.defaults.length:
        takes = f"from {most - function.defaults.length} to {most} positional arguments"
    were = f"{given} was" if given == 1 else f"{given} were"
    if named:
        were = (
            f"{given} positional argument{_plural(given)!s} "
            f"(and {named} keyword-only argument{_plural(named)!s}) were"
        )
    raise TypeError(f"{function.qualified_name}() takes {takes} but {were} given")


@cold
def _missing(frame: Frame, start: int, stop: int, kind: bytes) -> NoReturn:
    count, written, names = 0, 0, local(Writer)
    for index in range(start, stop):
        count += frame.peek(index) is None
    for index in range(start, stop):
        if frame.peek(index) is None:
            written += 1
            if written > 1:
                names.add(text(", " if written < count else " and " if count == 2 else ", and "))
            names.add(text(f"'{frame.function.code.parameters.items[index]}'"))
    raise TypeError(
        f"{frame.function.qualified_name}() missing {count} required {kind!s} "
        f"argument{_plural(count)!s}: {names.finish()}"
    )
