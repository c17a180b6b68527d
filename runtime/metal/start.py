"""Where a core starts, with a stack and cleared memory, and how its program ends."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, export, noinline, u8, using
from ipupyc.protocol.metal import CODE, Detail, Limit, Request

from ..vm.embedding import create_tile, run_program
from ..vm.endings import exit_status, lines_after_message
from ..vm.objects.classes import type_module
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.str import Str, text
from ..vm.protocols.attributes import get_attribute
from ..vm.protocols.showing import str_of
from ..vm.tile import Services, Tile
from ..vm.values import Value
from .services import SERVICES
from .units import program_unit
from .window import ask, desk, halt


@export
def start() -> None:
    with using(start_interpreter(SERVICES)):
        try:
            halt(Request.END, _run())
        except BaseException as error:
            fail(cast(ExceptionObject, error))


def start_interpreter(services: Services) -> Tile:
    made = create_tile(desk().arena, desk().arena_bytes, desk().id, desk().count, services)
    if made is None:
        halt(Request.GIVE_UP, Limit.ARENA)
    made.stack_base, made.stack_limit = cast(Ptr[u8], CODE), desk().stack_limit
    made.stress = desk().is_stressed != 0
    desk().tile = cast(Ptr[u8], made)
    return made


@noinline
def _run() -> int:
    try:
        run_program(program_unit())
    except SystemExit as request:
        return exit_status(get_attribute(cast(Value, request), text("code")))
    return 0


def fail(uncaught: ExceptionObject) -> NoReturn:
    """The host reads the chain and the tracebacks itself. Only their texts need the interpreter."""
    following = ask(Request.FAIL, cast(int, uncaught))
    while following:
        _describe(cast(ExceptionObject, following))
        following = ask(Request.FAIL)
    halt(Request.END, 0)


def _describe(error: ExceptionObject) -> None:
    try:
        _show(Detail.MODULE, type_module(error.type))
        _show(Detail.MESSAGE, str_of(error))
    except BaseException:
        _show(Detail.MESSAGE, text("<exception str() failed>"))
    for line in lines_after_message(error):
        _show(Detail.NOTE, line)


def _show(detail: int, string: Value | None) -> None:
    if isinstance(string, Str):
        ask(Request.DESCRIBE, detail, cast(int, string))
