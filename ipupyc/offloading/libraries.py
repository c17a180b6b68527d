"""Tells the user's program from the libraries that it uses, which a tile imports for itself."""

from __future__ import annotations

import os
import random
import re
import sys
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from ipupyc.host.unpacking import find_by_import
from ipupyc.offloading.identities import Call, OnTile

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_INSTALLED = {"site-packages", "dist-packages"}
_STREAMS = ("stdin", "stdout", "stderr")


def is_own_module(name: str, offloading_package: str) -> bool:
    """An installed package counts as the user's only if the offloaded function is in it."""
    package, module = name.partition(".")[0], sys.modules.get(name)
    space = getattr(module, "__dict__", {})
    path = space.get("__file__") or next(iter(space.get("__path__", ())), None)
    if package == "__main__" or path is None:
        return package not in sys.stdlib_module_names
    if package in ("ipupyc", "numpy"):
        return False
    if _INSTALLED.intersection(path.split(os.sep)):
        return package == offloading_package
    return not path.startswith(_STANDARD_LIBRARY)


def has_its_name(function: FunctionType) -> bool:
    try:
        return find_by_import(function.__module__, function.__qualname__) is function
    except (ImportError, AttributeError, ValueError):
        return False


def is_of_decimal(value: object) -> bool:
    """Whether it is the module `decimal`, or one of that module's classes or functions."""
    if isinstance(value, ModuleType):
        return value.__name__ == "decimal"
    return isinstance(value, type | BuiltinFunctionType) and value.__module__ == "decimal"


def decimal_context() -> Call:
    """Gives a tile this thread's settings."""
    import decimal

    now = decimal.getcontext()
    traps = [signal for signal, is_trapped in now.traps.items() if is_trapped]
    settings = now.prec, now.rounding, now.Emin, now.Emax, now.capitals, now.clamp
    return Call(OnTile("setcontext", "decimal"), Call(decimal.Context, *settings, [], traps))


def library_counterpart(value: Any) -> OnTile | None:
    """Where a tile has a library's object, if that is not where pickle would look."""
    for name in _STREAMS:
        if value is getattr(sys, name):
            return OnTile(name, "sys")
    if isinstance(value, ModuleType):
        _refuse_numpy(value.__name__)
        return OnTile("", "tile") if value.__name__ == "ipupyc.tile" else None
    if not callable(value):
        return None
    if value is vars(re)["_compile"]:
        return OnTile("compile", "re")
    if isinstance(value, BuiltinFunctionType | MethodType):
        if value.__self__ is vars(random)["_inst"]:  # A copy would repeat on every tile.
            return OnTile(value.__name__, "random")
    _refuse_numpy(getattr(value, "__module__", None) or type(value).__module__)
    return None


def _refuse_numpy(module_name: str) -> None:
    if module_name.partition(".")[0] == "numpy":
        raise TypeError("NumPy does not run on a tile, where its arrays are typed arrays")
