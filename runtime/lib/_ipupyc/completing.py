"""Tells a prompt which names a tile has. The entry's one parcel is what has been typed."""

from __future__ import annotations

import _host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def answer_globals(namespace: dict[Any, Any]) -> None:
    stem = str(_host.parcel(0), "utf-8")
    _answer([name for name in namespace if type(name) is str and name.startswith(stem)])


def answer_members(namespace: dict[str, Any]) -> None:
    """The attributes of a dotted name, or with none, the builtins."""
    import builtins

    root, *path = str(_host.parcel(0), "utf-8").split(".")
    try:
        owner = namespace[root] if root in namespace else getattr(builtins, root, None)
        for name in path:
            owner = getattr(owner, name)
        if not root:
            _answer([*dir(builtins), "__tileid", "__numtiles", "__tiledata", "alltoall"])
        elif owner is not None:
            _answer(dir(owner))
    except Exception:
        pass  # What is being typed need not make sense yet.


def _answer(names: list[str]) -> None:
    _host.answer(" ".join(filter(str.isidentifier, names)).encode())
