"""The user's modules, of which a tile is given only some names."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def own_module(name: str, is_package: bool, parent: object) -> Any:
    """A module of the user's that has not run here. It runs only if a name is missing from it."""
    if name in sys.modules:
        return sys.modules[name]

    def run_for(wanted: str) -> Any:
        if not wanted.startswith("__") or wanted == "__all__":
            del space["__getattr__"], sys.modules[name]
            try:
                __import__(name)
                for key, value in vars(sys.modules[name]).items():
                    space.setdefault(key, value)
            except BaseException:
                space["__getattr__"] = run_for
                raise
            finally:
                publish()
            return getattr(module, wanted)
        raise AttributeError(f"module '{name}' has no attribute '{wanted}'")

    def publish() -> None:
        sys.modules[name] = module
        if parent is not None:
            setattr(parent, last, module)

    module, (package, _, last) = type(sys)(name), name.rpartition(".")
    space = vars(module)
    space.update(__getattr__=run_for, __package__=name if is_package else package)
    if is_package:
        space["__path__"] = []
    publish()
    return module
