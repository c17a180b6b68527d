"""The module `sys`. Its records and other seldom-used members are in the library."""

from __future__ import annotations

from typing import NoReturn

from ipupyc.lower.subset import uint
from ipupyc.version import __version__

from ..image.natives import BuiltinModule, function, written_in_python
from ..image.types import type_of
from ..importing import loaded_modules
from ..interpreter.frames import python_frames
from ..objects.dict import Dict
from ..objects.exception import being_handled, new_exception
from ..objects.int import make_int
from ..objects.list import list_of, new_list
from ..objects.singletons import NONE, or_none
from ..objects.str import text
from ..objects.traceback import FrameView, view_frame
from ..objects.tuple import Tuple, make_tuple
from ..tile import tile
from ..values import Value
from .builtins import builtins
from .printing import STDERR_STREAM, STDOUT_STREAM

sys: BuiltinModule = BuiltinModule("sys")
sys.add(byteorder="little", maxunicode=0x10FFFF, platform="ipupyc", hexversion=0x030B00F0)
sys.add(prefix="", base_prefix="", exec_prefix="", base_exec_prefix="", executable="")
sys.add(version=f"3.11.0 (ipupyc {__version__})")
sys.add(
    stdout=STDOUT_STREAM, __stdout__=STDOUT_STREAM, stderr=STDERR_STREAM, __stderr__=STDERR_STREAM
)
sys.add(builtin_module_names=lambda: tuple(sorted(BuiltinModule.ALL)))
written_in_python(
    sys, "_ipupyc.sys", "version_info", "implementation", "float_info", "int_info", "hash_info"
)
written_in_python(sys, "_ipupyc.sys", "flags", "getdefaultencoding", "intern", "displayhook")
written_in_python(sys, "_ipupyc.sys", "__displayhook__")

written_in_python(sys, "_ipupyc.standard_input", "stdin", "__stdin__")
written_in_python(sys, "_ipupyc.sys", "excepthook", "__excepthook__", "getsizeof")
written_in_python(sys, "_ipupyc.sys", "audit", "gettrace", "getprofile", "getfilesystemencoding")


@sys.initialiser
def _initialise(namespace: Dict) -> None:
    namespace.set(text("modules"), loaded_modules())
    namespace.set(text("argv"), tile.services.arguments())
    namespace.set(text("path"), list_of(make_tuple(text(""))))
    namespace.set(text("warnoptions"), new_list())
    namespace.set(text("maxsize"), make_int(int(~uint(0) >> 1)))
    tile.sys = namespace


@function(sys, "exit")
@function(builtins, "exit", "quit")
def leave(status: Value | None = None, /) -> NoReturn:
    raise new_exception(type_of(SystemExit), None if status is NONE else status)


@function(sys)
def exception() -> Value:
    return or_none(being_handled())


@function(sys)
def exc_info() -> Tuple:
    error = being_handled()
    if error is None:
        return make_tuple(NONE, NONE, NONE)
    return make_tuple(error.type, error, or_none(error.traceback))


@function(sys)
def getrecursionlimit() -> int:
    return tile.recursion_limit


@function(sys)
def setrecursionlimit(limit: int, /) -> None:
    if limit < 1:
        raise ValueError("recursion limit must be greater or equal than 1")
    if limit >= 2**31 - 1:
        raise OverflowError("signed integer is greater than maximum")
    if limit <= tile.frame.depth:
        raise RecursionError(
            f"cannot set the recursion limit to {limit} at the recursion depth "
            f"{tile.frame.depth}: the limit is too low"
        )
    tile.recursion_limit = limit


@function(sys, "_getframe")
def get_frame(depth: int = 0, /) -> FrameView:
    first: FrameView | None = None
    last: FrameView | None = None
    for frame in python_frames():
        depth -= 1
        if depth < 0:
            view = view_frame(frame.function, frame.offset)
            if last is None:
                first = view
            else:
                last.caller = view
            last = view
    if first is None:
        raise ValueError("call stack is not deep enough")
    return first
