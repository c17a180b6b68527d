"""Gives each run of a block fresh globals, without making them afresh.

When a block ends, its globals are emptied where they lie, so that the next run finds its inline
caches warm. An entry that has a key but no value is *dormant*. That is sound only while the dict is
*private*: nothing but the block's own instructions has had it. Whatever could let Python see it, or
keep it, first calls `reveal`, and the block's next run then starts from nothing.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import address, inline, noinline, unlikely

from .interpreter.frames import push_frame
from .interpreter.loop import run_frame
from .memory.heap import new
from .objects.code import Unit
from .objects.dict import Dict, Entry, new_dict
from .objects.function import Function, new_function, new_linkage
from .objects.list import List, new_list
from .objects.str import Str, text
from .tile import tile
from .values import Object, Value


class Workspace(Object):
    """What a run of a block needs. The first globals are `__name__` and then the bound names."""

    unit: Unit
    globals: Dict
    body: Function
    arrays: List  # Every array that the bindings have made.
    next_idle: Workspace | None

    @inline
    def bind(self, index: int, value: Value) -> None:
        self.globals.entries[1 + index].value = value

    @inline
    def run(self) -> None:
        run_frame(push_frame(self.body))

    @inline
    def finish(self) -> None:
        globals = self.globals
        if globals.is_private:
            while self.arrays.length:
                self.arrays.pop()
            globals.entries[0].value = text("__main__")
            for index in range(1, globals.used):
                globals.entries[index].value = cast(Value, None)
            self.next_idle, tile.idle_workspaces = tile.idle_workspaces, self


@inline
def workspace_for(unit: Unit) -> Workspace:
    """One that is ready to be bound, run and finished."""
    link = address(tile.idle_workspaces)
    while (idle := link[0]) is not None:
        if idle.unit is unit:
            link[0], idle.next_idle = idle.next_idle, None
            return idle
        link = address(idle.next_idle)
    return _new_workspace(unit)


@noinline
def _new_workspace(unit: Unit) -> Workspace:
    made, top_level = new(Workspace), unit.codes[0]
    globals = new_dict(1 + unit.bound_names.length + top_level.site_count)
    globals.add(text("__name__"), text("__name__").hash(), text("__main__"))
    for name in unit.bound_names:
        if name is text("__name__"):
            globals.remove(name)
        globals.add(name, cast(Str, name).hash(), cast(Value, None))
    made.unit, made.globals, made.arrays = unit, globals, new_list()
    made.body = new_function(top_level, new_linkage(unit, globals))
    made.body.get_ready()
    # A block that may list its globals must find them in the order in which this run made them.
    globals.is_private = unit.code_count == 1 and not _names_its_globals(unit)
    return made


def _names_its_globals(unit: Unit) -> bool:
    top_level = unit.codes[0]
    for index in range(top_level.site_count):
        for name in ("globals", "locals", "vars", "eval", "exec", "f_globals", "f_locals"):
            if top_level.site_names[index] is text(name):
                return True
    return False


@inline
def is_dormant(entry: Entry | None) -> bool:
    return entry is not None and cast("Value | None", entry.value) is None


@inline
def reveal(globals: Dict) -> Dict:
    if unlikely(globals.is_private):
        _remove_dormant(globals)
    return globals


@noinline
def _remove_dormant(globals: Dict) -> None:
    globals.is_private = False
    for index in range(globals.used):
        if globals.entries[index].is_live and is_dormant(globals.entries[index]):
            globals.remove_entry(globals.entries[index])
