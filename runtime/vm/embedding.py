"""How a tile array, or any other host, starts interpreters and runs code on them.

Before each run, set the tile's `stack_base` and `stack_limit`, and make it the ambient one.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, address, u8, using

from .image.types import type_of
from .importing import begin_module, loaded_modules
from .memory.heap import lay_out_arena
from .memory.mortality import finalise_everything
from .objects.builtin import Deferred
from .objects.code import Unit
from .objects.dict import Dict
from .objects.exception import new_exception
from .objects.function import new_function, new_linkage
from .objects.str import text
from .protocols.calling import call, call_library
from .tile import Services, Tile, tile
from .values import Value, small_int

_RECURSION_LIMIT = 1000


def create_tile(
    memory: Ptr[u8], size_bytes: int, id: int, count: int, services: Services
) -> Tile | None:
    """Start an interpreter in cleared memory, aligned to 8 bytes. None if that is too small."""
    made = lay_out_arena(memory, size_bytes)
    if made is None:
        return None
    made.id, made.count, made.services = id, count, services
    made.boxed_id, made.boxed_count = small_int(id), small_int(count)
    made.recursion_limit, made.frame = _RECURSION_LIMIT, made.root_frame
    made.root_frame.top = cast(Ptr[u8], address(made.first_segment))
    with using(made):
        try:
            made.spare_memory_error = new_exception(type_of(MemoryError), None)
        except BaseException:
            return None
    return made


def run_unit(unit: Unit, globals: Dict) -> None:
    linkage = new_linkage(unit, globals)
    call(new_function(unit.codes[0], linkage))
    linkage.sites[0] = None  # The top level never runs again.


def run_program(unit: Unit) -> None:
    """Run a unit as the module `__main__`, and then what was left for the program's end."""
    try:
        run_unit(unit, begin_module(text("__main__"), unit, is_package=False).attributes)
    except BaseException as error:
        hook = None if tile.sys is None else tile.sys.get_name(text("excepthook"))
        if hook is not None and not isinstance(hook, Deferred):
            call_library(text("_ipupyc.sys"), text("consult_excepthook"), hook, cast(Value, error))
        raise
    finally:
        if loaded_modules().find_name(text("atexit")) is not None:
            call_library(text("atexit"), text("_run_exitfuncs"))
        finalise_everything()
