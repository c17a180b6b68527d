"""Turns any value into text: repr, str and format."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from ipupyc.lower.subset import local

from ..objects.list import new_list
from ..objects.numbers.formatting import format_int
from ..objects.str import Str
from ..objects.text.str_methods import str_format
from ..objects.writer import Writer, decimal_str
from ..tile import nested, tile
from ..values import Value, is_exactly
from .specials import call_special, find_special


def _checked(result: Value, name: bytes) -> Str:
    if not isinstance(result, Str):
        raise TypeError(f"{name!s} returned non-string (type {result.type.name})")
    return result


def repr_of(value: Value) -> Str:
    if value.is_small:
        return decimal_str(value.small)
    with nested(b"while getting the repr of an object"):
        result = call_special(cast(Value, find_special(value, "__repr__")), value)
    return _checked(result, b"__repr__")


def str_of(value: Value) -> Str:
    if is_exactly(value, Str):
        return cast(Str, value)
    if not value.is_object:
        return repr_of(value)
    with nested(b"while getting the str of an object"):
        result = call_special(cast(Value, find_special(value, "__str__")), value)
    return _checked(result, b"__str__")


def format_of(value: Value, spec: Str) -> Str:
    if spec.length == 0 and (not value.is_object or is_exactly(value, Str)):
        return str_of(value)
    if value.is_small:
        return format_int(value, spec)
    if is_exactly(value, Str):
        return str_format(cast(Str, value), spec)
    result = call_special(cast(Value, find_special(value, "__format__")), value, spec)
    if not isinstance(result, Str):
        raise TypeError(f"__format__ must return a str, not {result.type.name}")
    return result


def ascii_of(value: Value) -> Str:
    writer = local(Writer)
    for character in repr_of(value).characters():
        if character < 0x80:
            writer.add_character(character)
        else:
            add_escape(writer, character)
    return writer.finish()


def add_escape(writer: Writer, character: int) -> None:
    """Write a character by its number, as a string literal would."""
    if character < 0x100:
        writer.add(cast(Str, f"\\x{character:02x}"))
    elif character < 0x10000:
        writer.add(cast(Str, f"\\u{character:04x}"))
    else:
        writer.add(cast(Str, f"\\U{character:08x}"))


def is_being_shown(container: Value) -> bool:
    """Whether a container has met itself, and should show as `[...]`."""
    if tile.being_shown is not None:
        for other in tile.being_shown:
            if other is container:
                return True
    return False


@contextmanager
def showing(container: Value) -> Iterator[None]:
    if tile.being_shown is None:
        tile.being_shown = new_list()
    shown = tile.being_shown
    shown.append(container)
    try:
        yield
    finally:
        shown.pop()
