"""Follows imports through the user's own folders, to find the modules that a build must carry.

Library modules are left to the host, and a name that leads nowhere is left to fail on the tile,
where `try: import` can catch it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ipupyc import bytecode
from ipupyc.toolchain.description import Module
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.modules import RESERVED_PACKAGES, library_folders, load, locate

Import = tuple[str, tuple[str, ...], int]  # The name, the from-list and the level.


def embed_imports(units: list[bytes], folders: list[str], files: Snapshot) -> dict[str, Module]:
    """The user's modules that the units of some blocks can import, in the order of their names."""
    modules: dict[str, Module] = {}
    tried: set[str] = set()
    waiting = [name for unit in units for name in imported_names(unit, package="")]
    while waiting:
        name = waiting.pop()
        if name in tried:
            continue
        tried.add(name)
        parent, _, last = name.rpartition(".")
        if last == "*":
            waiting += [f"{parent}.{item}" for item in _public_names(parent, folders, files)]
        elif _is_users(name, folders, files) and (location := locate(name, folders, files)):
            module = modules[name] = load(name, location, files)
            waiting += imported_names(module.unit, module.package)
    return dict(sorted(modules.items()))


def imported_names(unit: bytes, package: str) -> Iterator[str]:
    return absolute_names(bytecode.imports(bytecode.decode(unit)), package)


def absolute_names(imports: Iterable[Import], package: str) -> Iterator[str]:
    """Every name that the imports of a module in this package might load, parents included."""
    for name, from_list, level in imports:
        parts = name.split(".") if name else []
        if level:
            anchor = package.split(".") if package else []
            if level > len(anchor):
                continue
            parts = anchor[: len(anchor) - level + 1] + parts
        yield from (".".join(parts[: count + 1]) for count in range(len(parts)))
        yield from (".".join([*parts, item]) for item in from_list)


def _is_users(name: str, folders: list[str], files: Snapshot) -> bool:
    """A folder with no `__init__.py` does not hide a real module that is later in the path."""
    top = name.partition(".")[0]
    location = None if top in RESERVED_PACKAGES else locate(top, folders, files)
    if location is None or location.file is not None:
        return location is not None
    rival = locate(top, library_folders(), Snapshot(os.getcwd()))
    return rival is None or rival.file is None


def _public_names(package: str, folders: list[str], files: Snapshot) -> Iterator[str]:
    """The strings assigned to a package's `__all__`, which `import *` loads as submodules."""
    import ast  # Slow to import, and every run comes to this module.

    from ipupyc.cpython import parse

    location = locate(package, folders, files)
    if location is None or not location.folders:
        return
    for statement in parse(load(package, location, files).source).body:
        nodes = list(ast.walk(statement))
        if any(isinstance(node, ast.Name) and node.id == "__all__" for node in nodes):
            for node in nodes:
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    yield node.value
