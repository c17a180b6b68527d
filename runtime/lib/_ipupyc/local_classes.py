"""Classes that no module holds, such as those defined inside a function.

Tiles run the same code, so a receiver has usually made its own. A name stands for the newest class
of that name that is alive, just as it would for a global.
"""

from __future__ import annotations

import gc

import _tile

# Searching the heap is slow, and gives the same answer until another class is made.
_found: dict[tuple[str, str], type] = {}
_class_count = 0


def place_of(cls: type) -> tuple[str, str]:
    place = cls.__module__, cls.__qualname__
    if _newest(*place) is not cls:
        raise TypeError(
            f"{cls!r} cannot travel, since the receiver would take it for a newer class of the "
            "same name; define it only once"
        )
    return place


def find(module: str, name: str) -> type:
    if (cls := _newest(module, name)) is None:
        raise AttributeError(f"a message needs '{name}', which this tile has not defined")
    return cls


def _newest(module: str, name: str) -> type | None:
    global _class_count
    if _class_count != _tile.class_count():
        _class_count = _tile.class_count()
        _found.clear()
    if (module, name) not in _found:
        gc.collect()
        for _, cls in sorted(_tile.classes_named(name)):
            if cls.__module__ == module:
                _found[module, name] = cls
    return _found.get((module, name))
