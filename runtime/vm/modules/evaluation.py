"""`eval` and `exec`, and the one way by which a program gets new code: from source text.

The interpreter trusts bytecode, so a program must have no say in what the compiler gives. The
compiler therefore runs *in private*: it has modules of its own and the original builtins, no
finaliser runs meanwhile, and neither tracebacks nor `__subclasses__` lead to it afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from ipupyc.bytecode import format

from ..image.natives import function, written_in_python
from ..importing import import_module
from ..interpreter.frames import calling_frame
from ..loading import load_own_unit
from ..objects.bytes import Bytes
from ..objects.code import Code
from ..objects.dict import Dict
from ..objects.exception import ExceptionObject
from ..objects.function import new_function, new_linkage
from ..objects.singletons import NONE, make_bool
from ..objects.str import Str, text
from ..objects.tuple import make_tuple
from ..protocols.attributes import get_attribute
from ..protocols.calling import call, call_library
from ..protocols.specials import find_special
from ..tile import tile
from ..values import Value, is_exactly
from .builtins import builtins
from .vm import vm

_PRIVATE_CLASS_COUNT = -(2**30)  # `__subclasses__` lists only classes with a positive serial.

written_in_python(builtins, "_compiling", "compile")


@function(builtins, "eval")
def evaluate(
    source: Value, globals: Value = NONE, locals: Value = NONE, /, *, _locals: Value = NONE
) -> Value:
    """The compiler passes `_locals` from a function, since no frame knows its variables' names."""
    if locals is not NONE and find_special(locals, "__getitem__") is None:
        raise TypeError("locals must be a mapping")
    if globals is not NONE and not isinstance(globals, Dict):
        if find_special(globals, "__getitem__") is None:
            raise TypeError("globals must be a dict")
        raise TypeError("globals must be a real dict; try eval(expr, {}, mapping)")
    return _run(text("eval"), source, globals, locals, _locals)


@function(builtins, "exec")
def execute(
    source: Value, globals: Value = NONE, locals: Value = NONE, /, *, _locals: Value = NONE
) -> None:
    if globals is not NONE and not isinstance(globals, Dict):
        raise TypeError(f"exec() globals must be a dict, not {globals.type.name}")
    if locals is not NONE and find_special(locals, "__getitem__") is None:
        raise TypeError(f"locals must be a mapping or None, not {locals.type.name}")
    _run(text("exec"), source, globals, locals, _locals)


def _run(mode: Str, source: Value, globals: Value, locals: Value, callers_locals: Value) -> Value:
    caller = calling_frame()
    namespace = globals if isinstance(globals, Dict) else caller.globals
    if locals is NONE:
        locals = callers_locals if globals is NONE else globals
    if locals is NONE:
        known = caller.namespace
        locals = call_library(text("_compiling"), text("HiddenLocals")) if known is None else known
    if globals is not NONE and namespace.get_name(text("__builtins__")) is None:
        inherited = caller.globals.get_name(text("__builtins__"))
        if not isinstance(inherited, Dict):
            inherited = get_attribute(import_module(text("builtins")), text("__dict__"))
        namespace.set(text("__builtins__"), inherited)
    if not isinstance(source, Code):
        postpones = make_bool(postpones_annotations(caller.function.code))
        source = call_library(text("_compiling"), text("code_for"), source, mode, postpones)
    if not isinstance(source, Code) or source.free_count:
        raise TypeError(f"code object passed to {mode}() may not contain free variables")
    body = new_function(source, new_linkage(source.unit, namespace))
    return call(body, locals) if source.flavour == format.CLASS_BODY else call(body)


@function(vm)
def postpones_annotations(code: Code, /) -> bool:
    return code.unit.codes[0].postpones_annotations


@function(vm)
def compile_text(source: Str, path: Str, mode: Str, postpones: bool, /) -> Code:
    if not (is_exactly(source, Str) and is_exactly(path, Str) and is_exactly(mode, Str)):
        raise TypeError("only plain strings can be compiled")
    options = make_tuple(path, mode, make_bool(postpones))
    with _in_private():
        data = cast(Bytes, call_library(text("_compiling"), text("unit_for"), source, options))
    return code_from(data)


def code_from(stored: Bytes) -> Code:
    """The top level of a unit that some tile compiled."""
    unit = load_own_unit(stored.data)
    unit.stored = stored
    return unit.codes[0]


@contextmanager
def _in_private() -> Iterator[None]:
    modules, own_builtins, sys = tile.modules, tile.builtins, tile.sys
    class_count, is_executing_wills = tile.class_count, tile.is_executing_wills
    tile.modules, tile.builtins = tile.compiler_modules, None
    tile.class_count, tile.is_executing_wills = _PRIVATE_CLASS_COUNT, True
    try:
        yield
    except BaseException as raised:
        error = cast(ExceptionObject, raised)
        error.traceback = error.context = error.cause = None
        error.hides_context = False
        raise error
    finally:
        tile.compiler_modules = tile.modules
        tile.modules, tile.builtins, tile.sys = modules, own_builtins, sys
        tile.class_count, tile.is_executing_wills = class_count, is_executing_wills
        tile.has_chores = tile.wills_due is not None
