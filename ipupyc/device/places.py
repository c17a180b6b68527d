"""Finds the line of the user's program that an operation, or a refusal, comes from."""

from __future__ import annotations

import itertools
import linecache
import os
import sys
import sysconfig
import traceback
from types import CodeType, FrameType, TracebackType
from typing import NamedTuple

from ipupyc.diagnostics import Span

_TRACER = ("ipupyc.", "numpy.", "contextlib.")
_LIBRARIES = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib"))


class Place(NamedTuple):
    code: CodeType
    line: int
    instruction_offset: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.code.co_filename)}:{self.line}"

    def span(self) -> Span:
        path = self.code.co_filename
        text = linecache.getline(path, self.line).rstrip().encode()
        positions = itertools.islice(self.code.co_positions(), self.instruction_offset // 2, None)
        first_line, last_line, start, stop = next(positions)
        if first_line != self.line or start is None:
            start = len(text) - len(text.lstrip())
        if last_line != self.line:
            stop = None
        before, marked = (part.decode(errors="ignore") for part in (text[:start], text[start:stop]))
        return Span(path, self.line, len(before), len(marked), text.decode())


def _is_tracer(frame: FrameType) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(_TRACER)


def users_place() -> Place:
    frame = sys._getframe()
    while frame.f_back and _is_tracer(frame):
        frame = frame.f_back
    return Place(frame.f_code, frame.f_lineno, frame.f_lasti)


def place_of_failure(trail: TracebackType | None) -> Place:
    """The innermost line that is the user's, or failing that a library's."""
    places = []
    while trail is not None:
        if not _is_tracer(trail.tb_frame):
            places.append(Place(trail.tb_frame.f_code, trail.tb_lineno, trail.tb_lasti))
        trail = trail.tb_next
    own = [each for each in places if not each.code.co_filename.startswith(_LIBRARIES)]
    return (own or places or [users_place()])[-1]


def arose_in_tracer(error: BaseException) -> bool:
    """Whether the model called on the tracer or NumPy, and that is what raised."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return _is_tracer(frame)
