"""Puts together what `packing` took apart. The host has a stand-in for each public function."""

from __future__ import annotations

import sys

import _tile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def globals_of(module: str) -> Any:
    return _tile.main_globals() if module == "__main__" else vars(find((module, "")))


def find(place: tuple[str, str]) -> Any:
    module, name = place
    steps = name.split(".") if name else []
    if module != "__main__" or not steps:
        __import__(module)
        found = sys.modules[module]
    elif steps[0] in (space := _tile.main_globals()):
        found = space[steps.pop(0)]
    else:
        raise AttributeError(f"a message needs '{name}', which this tile has not defined")
    for step in steps:
        if step.isdecimal() and not hasattr(found, step):  # The number of an offloaded class.
            raise AttributeError("a message needs a class that no call has brought to this tile")
        found = getattr(found, step)
    return found


def fill(made: Any, contents: tuple[Any, ...]) -> None:
    state, items, pairs, setter = contents
    for item in items:
        made.append(item)
    for key, value in pairs:
        made[key] = value
    if state is None:
        return
    if setter is not None:
        setter(made, state)
    elif hasattr(made, "__setstate__"):
        made.__setstate__(state)
    else:
        attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
        if attributes:
            made.__dict__.update(attributes)
        for name, value in (slots or {}).items():
            object.__setattr__(made, name, value)


def exception(cls: Any, *arguments: object) -> Any:
    """The class's own `__init__` need not take what it puts in `args`, so it is passed over."""
    made = cls.__new__(cls, *arguments)
    next(base for base in cls.__mro__ if base.__module__ == "builtins").__init__(made, *arguments)
    return made


def code(unit: object, index: int) -> Any:
    return _tile.code_at(unit, index)


def cell() -> Any:
    from _vm import CellType

    return CellType()


def function(home: Any, name: str, code: Any, *cells: Any) -> Any:
    """The home of its globals is a module, "__main__", or a dict that `furnish` will fill."""
    if not isinstance(home, dict):
        home = _tile.main_globals() if isinstance(home, str) else vars(home)
    maker: Any = type(function)
    return maker(code, home, None, None, cells or None)


def furnish(function: Any, state: tuple[dict[str, Any], dict[str, Any] | None]) -> None:
    details, carried = state
    for name, value in details.items():
        setattr(function, name, value)
    function.__globals__.update(carried or ())
