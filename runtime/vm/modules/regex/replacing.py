"""`split`, `sub` and `subn`. The library parses a template, if it has a backslash in it."""

from __future__ import annotations

from ipupyc.lower.subset import local

from ...image.natives import method
from ...objects.buffers import is_buffer
from ...objects.bytes import bytes_from
from ...objects.list import List, new_list
from ...objects.singletons import NONE
from ...objects.slice import FARTHEST
from ...objects.str import Str, text
from ...objects.text.searching import find_forward
from ...objects.text.strings import string_of
from ...objects.tuple import Tuple, make_tuple, tuple_of
from ...objects.writer import Writer
from ...protocols.calling import call, call_library, is_callable
from ...values import Value, small_int
from .match import Match, piece_of
from .matcher import UNSET
from .pattern import Pattern, finditer


@method(Pattern)
def split(self: Pattern, /, string: Value, maxsplit: int = 0) -> List:
    scanner, pieces = finditer(self, string), new_list()
    done, left = 0, maxsplit if maxsplit else FARTHEST
    while left > 0 and (match := scanner.advance(is_search=True)) is not None:
        pieces.append(piece_of(string, done, match.marks[0]))
        for number in range(1, self.groups + 1):
            pieces.append(match.group(number, NONE))
        done, left = match.marks[1], left - 1
    pieces.append(piece_of(string, done, FARTHEST))
    return pieces


def _template_of(pattern: Pattern, replacement: Value) -> Tuple:
    """Literal pieces, with the numbers of groups between them."""
    if not isinstance(replacement, Str) and not is_buffer(replacement):
        found = replacement.type.name
        raise TypeError(f"decoding to str: need a bytes-like object, {found} found")
    string = string_of(replacement)
    if find_forward(string, string_of(text("\\")), 0, string.length) < 0:
        return make_tuple(replacement)
    return tuple_of(
        call_library(text("_ipupyc.regex_reader"), text("parse_template"), replacement, pattern)
    )


def _add_between(writer: Writer, subject: Value, start: int, stop: int) -> None:
    string = string_of(subject)  # The function that is called may have cut a bytearray short.
    string.add_to(writer, min(start, string.length), min(stop, string.length))


def _add_replacement(writer: Writer, match: Match, piece: Value, index: int) -> None:
    is_text = isinstance(match.string, Str)
    if not (isinstance(piece, Str) if is_text else is_buffer(piece)):
        kind = "str instance" if is_text else "a bytes-like object"
        raise TypeError(f"sequence item {index}: expected {kind}, {piece.type.name} found")
    _add_between(writer, piece, 0, FARTHEST)


def _add_expansion(writer: Writer, match: Match, template: Tuple, place: int) -> None:
    for index in range(template.length):
        if index % 2 == 0:
            _add_replacement(writer, match, template.items[index], place)
        elif match.marks[mark := 2 * match.number_of(template.items[index])] != UNSET:
            _add_between(writer, match.string, match.marks[mark], match.marks[mark + 1])


def _finished(writer: Writer, subject: Value) -> Value:
    return writer.finish() if isinstance(subject, Str) else bytes_from(writer.data, writer.length)


@method(Pattern)
def subn(self: Pattern, /, repl: Value, string: Value, count: int = 0) -> Tuple:
    template = None if is_callable(repl) else _template_of(self, repl)
    scanner, writer, most = finditer(self, string), local(Writer), count if count else FARTHEST
    done = replaced = pieces = 0  # The last is only for CPython's wording of a TypeError.
    while replaced < most and (match := scanner.advance(is_search=True)) is not None:
        _add_between(writer, string, done, match.marks[0])
        pieces += match.marks[0] > done
        if template is not None:
            _add_expansion(writer, match, template, pieces)
        elif (piece := call(repl, match)) is not NONE:
            _add_replacement(writer, match, piece, pieces)
        done, replaced, pieces = match.marks[1], replaced + 1, pieces + 1
    _add_between(writer, string, done, FARTHEST)
    return make_tuple(_finished(writer, string), small_int(replaced))


@method(Pattern)
def sub(self: Pattern, /, repl: Value, string: Value, count: int = 0) -> Value:
    return subn(self, repl, string, count).items[0]


@method(Match)
def expand(self: Match, /, template: Value) -> Value:
    writer = local(Writer)
    _add_expansion(writer, self, _template_of(self.pattern, template), 0)
    return _finished(writer, self.string)
