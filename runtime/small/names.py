"""Globals, attributes and imports, over the tables of `linking.py` and with no inline caches."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, size_of
from ipupyc.specialise.linked import IMPORTED

from ..metal.standing_in import replaces
from ..metal.window import desk
from ..vm import importing
from ..vm.interpreter import attributes, variables
from ..vm.interpreter.arguments import _push_any_call
from ..vm.interpreter.frames import Frame
from ..vm.interpreter.loop import run_frame
from ..vm.interpreter.opcodes import Constant, Register, Site, Target
from ..vm.objects import function
from ..vm.objects.code import Code
from ..vm.objects.dict import Dict
from ..vm.objects.module import Module
from ..vm.objects.str import Str, text
from ..vm.protocols import attributes as protocol
from ..vm.protocols.descriptors import is_plain_method
from ..vm.tile import tile
from ..vm.values import Value, is_exactly, small_int
from .letters import take_arguments
from .linking import (
    BUILTINS,
    GLOBALS,
    LINKAGE,
    NAMES,
    PROGRAM,
    SYS,
    TILE,
    TOP_LEVEL,
    Place,
    named_member,
    static_module,
)
from .verdicts import needs_whole_interpreter

# Globals


@replaces(Frame.site_name)
def _site_name(frame: Frame, index: int) -> Str:
    return NAMES[index]


@replaces(variables.load_global)
def _load_global(frame: Frame, result: Target, site: Site) -> None:
    if (value := GLOBALS[site]) is None:
        raise NameError(f"name '{NAMES[site]}' is not defined")
    frame[result] = value


@replaces(variables.store_global)
def _store_global(frame: Frame, site: Site, value: Register) -> None:
    GLOBALS[site] = frame[value]


@replaces(variables.load_builtin)
def _load_builtin(frame: Frame, result: Target, name: Constant) -> None:
    frame[result] = variables.resolved(cast(Value, named_member(BUILTINS, frame.name(name))))


def define_predefined() -> None:
    for site, name in PROGRAM.predefined:
        GLOBALS[site] = small_int(tile.id if name == "__tileid" else tile.count)


@replaces(function.Function.get_ready)
def _get_ready(self: function.Function) -> None:
    code = self.code
    self.frame_bytes = size_of(Frame) + code.register_count * size_of(Value)
    if code.positional_count == code.parameters.length:
        self.arity = code.positional_count


# Attributes and modules


@replaces(attributes.get_attribute)
def _get_attribute(frame: Frame, result: Target, owner: Register, site: Site) -> None:
    frame[result] = _attribute(frame[owner], NAMES[site])


@replaces(attributes.load_method)
def _load_method(
    frame: Frame, method: Target, receiver: Target, owner: Register, site: Site
) -> None:
    value = frame[owner]
    found = None if value.type.has_dict else value.type.lookup(NAMES[site])
    if found is not None and is_plain_method(found):
        frame[method], frame[receiver] = found, value
    else:
        frame[method], frame[receiver] = _attribute(value, NAMES[site]), None


@replaces(importing.import_member)
def _attribute(owner: Value, name: Str) -> Value:
    if not is_exactly(owner, Module):
        return protocol.get_attribute(owner, name)
    if owner is TILE:
        if name is text("id") or name is text("count") or name is text("ipu"):
            is_id, is_count = name is text("id"), name is text("count")
            return small_int(tile.id if is_id else tile.count if is_count else desk().chip)
        if name is text("state"):
            needs_whole_interpreter(b"`tile.state` is made by an import")
    found = named_member(cast(Module, owner), name)
    if found is None:
        needs_whole_interpreter(b"this module may lack that name")
    if not isinstance(found, Place):
        return variables.resolved(found)
    if owner is SYS and GLOBALS[found.site] is None:
        GLOBALS[found.site] = take_arguments()
    if (value := GLOBALS[found.site]) is None:
        raise AttributeError(f"the module has not yet assigned its attribute '{name}'")
    return value


@replaces(importing.import_statement)
def _import(name: Str, globals: Dict, from_list: Value, level: int) -> Value:
    module = None if level else static_module(name)
    if module is None:
        needs_whole_interpreter(b"this imports a module that cannot be linked in")
    if (code := named_member(cast(Module, module), text(TOP_LEVEL))) is not None:
        flag = cast(Place, named_member(cast(Module, module), text(IMPORTED)))
        if GLOBALS[flag.site] is None:
            GLOBALS[flag.site] = module
            run_top_level(cast(Code, code))
    return module


def run_top_level(code: Code) -> None:
    top_level = function.new_function(code, LINKAGE)
    run_frame(_push_any_call(top_level, None, cast(Ptr[Value], None), 0, None))


@replaces(importing.import_module)
def _import_library(name: Str) -> Value:
    needs_whole_interpreter(b"this needs a part of the library that is written in Python")


@replaces(function.Function.globals.fget, importing.loaded_modules)  # type: ignore[attr-defined]
def _globals(self: function.Function | None = None) -> Dict:
    needs_whole_interpreter(b"this needs a namespace as a dict")
