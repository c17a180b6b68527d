"""Instructions that move values between registers, cells, globals and class namespaces."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, Struct, address, cold, inline, likely, noinline

from ..blocks import is_dormant
from ..image.types import type_of
from ..importing import chosen_builtins, import_module
from ..memory.heap import new
from ..modules.builtins import ORIGINAL_BUILTINS
from ..modules.matching import MATCHING
from ..objects.builtin import Deferred
from ..objects.code import Code
from ..objects.dict import Dict, entry_of
from ..objects.exception_details import naming_error
from ..objects.function import Cell
from ..objects.singletons import NONE
from ..objects.str import Str, text
from ..protocols import items
from ..protocols.attributes import get_attribute
from ..tile import tile
from ..values import Value, small_int
from .caches import writable_site
from .frames import Frame
from .opcodes import (
    Constant,
    Count,
    Register,
    Site,
    Small,
    Target,
    Targets,
    Update,
    opcode,
    releasing_opcode,
)


@opcode
def move(frame: Frame, result: Target, source: Register) -> None:
    """Copy a register."""
    frame[result] = frame[source]


@opcode
def load_constant(frame: Frame, result: Target, constant: Constant) -> None:
    """Load a constant."""
    frame[result] = frame.constant(constant)


@opcode
def load_small(frame: Frame, result: Target, number: Small) -> None:
    """Load a small int."""
    frame[result] = small_int(number)


@releasing_opcode
def load_none(frame: Frame, result: Target) -> None:
    """Load None."""
    frame[result] = NONE


@opcode
def check_bound(frame: Frame, local: Register, name: Constant) -> None:
    """Raise UnboundLocalError if the register is empty."""
    if frame.peek(local) is None:
        _unbound(frame, -1, name)


@releasing_opcode
def unbind(frame: Frame, local: Target) -> None:
    """Empty a register."""
    frame[local] = None


@cold
def _unbound(frame: Frame, cell: int, name: int) -> NoReturn:
    code = cast(Code, frame.code)
    if 0 <= cell - code.parameters.length < code.free_count:
        raise NameError(
            f"cannot access free variable '{frame.name(name)}' where it is not associated with a "
            "value in enclosing scope"
        )
    raise UnboundLocalError(
        f"cannot access local variable '{frame.name(name)}' where it is not associated with a value"
    )


# Cells


@opcode
def make_cell(frame: Frame, local: Update) -> None:
    """Wrap the register's content, possibly empty, in a new cell."""
    cell = new(Cell)
    cell.content = frame.peek(local)
    frame[local] = cell


@opcode
def load_closure(frame: Frame, first: Targets, count: Count) -> None:
    """Load the cells of the free variables."""
    for index in range(count):
        frame[first + index] = frame.function.cells[index]


@opcode
def load_cell(frame: Frame, result: Target, cell: Register, name: Constant) -> None:
    """Load a variable that lives in a cell."""
    content = cast(Cell, frame[cell]).content
    if content is None:
        _unbound(frame, cell, name)
    frame[result] = content


@opcode
def store_cell(frame: Frame, cell: Register, value: Register) -> None:
    """Assign a variable that lives in a cell."""
    cast(Cell, frame[cell]).content = frame[value]


@opcode
def delete_cell(frame: Frame, cell: Register, name: Constant) -> None:
    """Delete a variable that lives in a cell."""
    if cast(Cell, frame[cell]).content is None:
        _unbound(frame, cell, name)
    cast(Cell, frame[cell]).content = None


# Globals


class GlobalSite(Struct):
    """A site, as a global uses it. A place that is found empty was deleted, or is dormant."""

    assigned: Ptr[Value | None] | None
    read: Ptr[Value | None] | None  # This one may be a builtin's.


def builtin_place(name: Str) -> Ptr[Value] | None:
    entry = (ORIGINAL_BUILTINS if tile.builtins is None else tile.builtins).find_name(name)
    if entry is not None:
        return address(entry.value)
    if tile.data is not None and name.equals(text("__tiledata")):
        return cast(Ptr[Value], address(tile.data))
    if tile.last_result is not None and name.equals(text("_")):
        return cast(Ptr[Value], address(tile.last_result))
    if name.equals(text("__tileid")):
        return address(tile.boxed_id)
    return address(tile.boxed_count) if name.equals(text("__numtiles")) else None


def _global_place(frame: Frame, name: Str) -> Ptr[Value] | None:
    """Where a global or one of the usual builtins is kept."""
    globals = frame.function.linkage.globals
    if (entry := globals.find_name(name)) is not None and not is_dormant(entry):
        return address(entry.value)
    return builtin_place(name) if chosen_builtins(globals) is None else None


@cold
def _unusual_global(frame: Frame, name: Str) -> Value:
    """A name with no place: `__builtins__`, one of the program's own, or an unused `__tiledata`."""
    chosen = chosen_builtins(frame.globals)
    if chosen is None and name.equals(text("__tiledata")):
        tile.data = data = tile.services.data()
        return data
    if chosen is None and name.equals(text("__builtins__")):
        module, owner = import_module(text("builtins")), frame.globals.get_name(text("__name__"))
        is_main = isinstance(owner, Str) and owner.equals(text("__main__"))
        return module if is_main else get_attribute(module, text("__dict__"))
    value = None if chosen is None else items.find_item(chosen, name)
    if value is None:
        _undefined(name)
    return resolved(value)


@cold
def _undefined(name: Str) -> NoReturn:
    if name.equals(text("longyield")):
        raise NameError("name 'longyield' is not defined: it is a statement, with no brackets")
    raise naming_error(type_of(NameError), text(f"name '{name}' is not defined"), name)


def resolved(value: Value) -> Value:
    return value.resolve() if isinstance(value, Deferred) else value


def learn_global(frame: Frame, index: int) -> Ptr[Value] | None:
    """Cache where a name is read, if it has a place that holds its very value."""
    place = _global_place(frame, frame.site_name(index))
    if place is None or isinstance(place[0], Deferred):
        return None
    globals = frame.function.linkage.globals
    if globals.is_private and is_dormant(globals.find_name(frame.site_name(index))):
        return place  # This builtin may be hidden later, with no new name to flush the caches.
    if (site := writable_site(frame, index)) is not None:
        cast(GlobalSite, site).read = cast("Ptr[Value | None]", place)
    globals.is_watched = True
    if tile.builtins is not None:
        tile.builtins.is_watched = True
    return place


def learn_assigned(frame: Frame, index: int) -> Ptr[Value] | None:
    """Cache where a global is assigned, if it exists."""
    globals = frame.function.linkage.globals
    if (entry := globals.find_name(frame.site_name(index))) is None or is_dormant(entry):
        return None
    if (site := writable_site(frame, index)) is not None:
        cast(GlobalSite, site).assigned = cast("Ptr[Value | None]", address(entry.value))
    globals.is_watched = True
    return address(entry.value)


@noinline
def _find_global(frame: Frame, index: int) -> Value:
    if (place := learn_global(frame, index)) is not None:
        return place[0]
    place = _global_place(frame, frame.site_name(index))
    return _unusual_global(frame, frame.site_name(index)) if place is None else resolved(place[0])


@inline
def assign_global(frame: Frame, index: int, value: Value) -> None:
    place = cast(GlobalSite, frame.sites[index]).assigned
    if place is not None and likely(entry_of(place).is_live):
        place[0] = value
    else:
        _assign_by_name(frame, index, value)


@noinline
def _assign_by_name(frame: Frame, index: int, value: Value) -> None:
    frame.function.linkage.globals.set(frame.site_name(index), value)
    learn_assigned(frame, index)


@opcode
def load_global(frame: Frame, result: Target, site: Site) -> None:
    """Load a global, or else a builtin."""
    place = cast(GlobalSite, frame.sites[site]).read
    value = None if place is None else place[0]
    frame[result] = value if likely(value is not None) else _find_global(frame, site)


@opcode
def store_global(frame: Frame, site: Site, value: Register) -> None:
    """Assign a global."""
    assign_global(frame, site, frame[value])


@releasing_opcode
def delete_global(frame: Frame, name: Constant) -> None:
    """Delete a global."""
    if frame.globals.remove(frame.name(name)) is None:
        _undefined(frame.name(name))


@opcode
def load_builtin(frame: Frame, result: Target, name: Constant) -> None:
    """Load an original builtin, whatever the program has put in its place."""
    may_be_replaced = tile.builtins is not None and frame.name(name).equals(text("__build_class__"))
    table = cast(Dict, tile.builtins) if may_be_replaced else ORIGINAL_BUILTINS
    value = table.get_name(frame.name(name))
    if value is None:
        _undefined(frame.name(name))
    frame[result] = resolved(value)


@opcode
def load_support(frame: Frame, result: Target, name: Constant) -> None:
    """Load a helper from the module `_matching`, or else from `_ipupyc.support`."""
    helper = MATCHING.get_name(frame.name(name))
    if helper is None:
        helper = get_attribute(import_module(text("_ipupyc.support")), frame.name(name))
    frame[result] = helper


# Class bodies


@opcode
def load_name(frame: Frame, result: Target, namespace: Register, name: Constant) -> None:
    """Load from a class's namespace, or else a global or a builtin."""
    value = items.find_item(frame[namespace], frame.name(name))
    if value is None:
        place = _global_place(frame, frame.name(name))
        value = _unusual_global(frame, frame.name(name)) if place is None else resolved(place[0])
    frame[result] = value


@opcode
def load_class_cell(
    frame: Frame, result: Target, namespace: Register, cell: Register, name: Constant
) -> None:
    """Load from a class's namespace, or else from an enclosing function's cell."""
    value = items.find_item(frame[namespace], frame.name(name))
    if value is None:
        load_cell(frame, result, cell, name)
    else:
        frame[result] = value


@opcode
def store_name(frame: Frame, namespace: Register, name: Constant, value: Register) -> None:
    """Assign in a class's namespace."""
    items.set_item(frame[namespace], frame.name(name), frame[value])


@opcode
def delete_name(frame: Frame, namespace: Register, name: Constant) -> None:
    """Delete from a class's namespace."""
    try:
        items.delete_item(frame[namespace], frame.name(name))
    except KeyError:
        _undefined(frame.name(name))
