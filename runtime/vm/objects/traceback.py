"""What Python sees of tracebacks and frames: where code stood, but not its variables."""

from __future__ import annotations

from ..blocks import reveal
from ..image.natives import getter, setter
from ..image.types import builtin_type
from ..memory.heap import new
from ..protocols.calling import call_library
from ..values import Object, Value
from .code import Code
from .dict import Dict
from .exception import Traceback
from .function import Function
from .singletons import or_none
from .str import text


@builtin_type("frame")
class FrameView(Object):
    """A copy of a frame's position, since the frame itself is gone once it returns."""

    function: Function
    offset: int
    caller: FrameView | None


def view_frame(function: Function, offset: int) -> FrameView:
    reveal(function.linkage.globals)
    made = new(FrameView)
    made.function, made.offset = function, offset
    return made


@getter(FrameView)
def f_code(self: FrameView, /) -> Code:
    return self.function.code


@getter(FrameView)
def f_globals(self: FrameView, /) -> Dict:
    return self.function.globals


@getter(FrameView)
def f_locals(self: FrameView, /) -> Value:
    if self.function.code.index == 0:
        return self.function.globals
    return call_library(text("_ipupyc.introspection"), text("UnavailableLocals"))


@getter(FrameView)
def f_lineno(self: FrameView, /) -> int:
    return self.function.code.line_at(self.offset)


@getter(FrameView)
def f_back(self: FrameView, /) -> Value:
    return or_none(self.caller)


@getter(Traceback)
def tb_frame(self: Traceback, /) -> FrameView:
    return view_frame(self.function, self.offset)


@getter(Traceback)
def tb_lineno(self: Traceback, /) -> int:
    return self.line


@getter(Traceback)
def tb_next(self: Traceback, /) -> Value:
    return or_none(self.next)


@setter(Traceback, "tb_next")
def set_next(self: Traceback, following: Traceback | None, /) -> None:
    entry = following
    while entry is not None:
        if entry is self:
            raise ValueError("traceback loop detected")
        entry = entry.next
    self.next = following
