"""Importing by name. A tile has none of CPython's import machinery."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def import_module(name: str, package: str | None = None) -> Any:
    level = len(name) - len(name.lstrip("."))
    if level and not package:
        raise TypeError(
            f"the 'package' argument is required to perform a relative import for {name!r}"
        )
    return __import__(name[level:], {"__package__": package}, None, ["__name__"], level)


def invalidate_caches() -> None:
    """A disk is searched afresh at each import."""


def reload(module: Any) -> Any:
    if not isinstance(module, type(sys)):
        raise TypeError("reload() argument must be a module")
    from _ipupyc.files.importing import compile_file, is_from_file

    if not is_from_file(module):
        raise ImportError(f"a tile can reload only a module from its disk, not {module.__name__}")
    exec(compile_file(module.__file__), vars(module))
    return sys.modules.get(module.__name__, module)


def __getattr__(name: str) -> Any:
    from _ipupyc.unavailable import Unavailable

    raise Unavailable(f"'importlib.{name}' is not available on a tile")
