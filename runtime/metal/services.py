"""What the VM asks of whoever embeds it, passed on to the host."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, static, u8
from ipupyc.protocol.metal import IS_LINE, IS_TEXT, Request

from ..vm.image.natives import BuiltinModule, function
from ..vm.objects.exception import raise_memory_error
from ..vm.objects.list import List
from ..vm.tile import Services
from ..vm.values import Value
from .answers import value_of_answer
from .units import find_module
from .window import ask, tell

_input = BuiltinModule("_input")
_vertex = BuiltinModule("_vertex")


@function(_input)
def read(most: int, is_text: bool, is_line: bool, /) -> Value:
    if not ask(Request.INPUT, most, is_text * IS_TEXT | is_line * IS_LINE):
        raise_memory_error()
    return value_of_answer()


@function(_vertex)
def longyield() -> bool:
    """No vertex is ever running."""
    return False


def write(stream: int, data: Ptr[u8], size_bytes: int) -> None:
    tell(Request.WRITE, stream, 0, data, size_bytes)


def _arguments() -> List:
    ask(Request.ARGUMENTS)
    return cast(List, value_of_answer())


def _data() -> Value:
    ask(Request.DATA)
    return value_of_answer()


def give_way() -> None:
    tell(Request.GIVE_WAY, 0, 0, cast(Ptr[u8], 0), 0)


# Nothing is ever interrupted: to stop a run, the host switches the cores off.
SERVICE_FUNCTIONS = {
    "write": write,
    "find_module": find_module,
    "arguments": _arguments,
    "data": _data,
    "give_way": give_way,
}
SERVICES = static(Services, **SERVICE_FUNCTIONS)
