"""Chooses the library modules for a program that will have no host to ask for them.

The whole tile library is linked with the runtime. A module of the host's library is carried by the
source that imports it, with what it imports while it is itself being imported. What its functions
import is left out: followed blindly, that leads from `fractions` to hundreds of modules.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ipupyc import paths
from ipupyc.cpython import parse
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.description import Module
from ipupyc.toolchain.embedding import Import, absolute_names, imported_names
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.modules import (
    LIBRARY_PATH,
    RESERVED_PACKAGES,
    library_folders,
    locate,
    locate_reserved,
)
from ipupyc.toolchain.units import compile_unit, decode_python

# One import may bring this many. A module that needs more would not fit on a tile.
MOST_HOST_MODULES = 100

_NEVER_ON_IMPORT = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")


def host_modules(
    units: Iterable[bytes], own: Mapping[str, Module], files: Snapshot
) -> dict[str, Module]:
    """The host's modules that some blocks and the user's own modules need, in order of name."""
    wanted = {name for unit in units for name in imported_names(unit, package="")}
    wanted |= {name for each in own.values() for name in imported_names(each.unit, each.package)}
    library = _Library(files)
    names = {name for root in wanted for name in library.needed_by(root, hidden=own)}
    return library.compile(names)


def tile_library(files: Snapshot) -> dict[str, Module]:
    """The modules of the tile library and compiler, and those of the host that they need."""
    library = _Library(files)
    names = module_names(paths.LIBRARY, paths.LIBRARY)
    names += module_names(paths.PACKAGE, paths.PACKAGE.parent)
    modules = library.compile(names)
    wanted = {name for each in modules.values() for name in imported_names(each.unit, each.package)}
    needed = {name for root in wanted for name in library.needed_by(root, hidden=())}
    return modules | library.compile(needed)


def module_names(folder: Path, root: Path) -> list[str]:
    """The dotted names, from a root, of the Python files under a folder."""
    stems = [file.relative_to(root).with_suffix("") for file in folder.rglob("[!.]*.py")]
    return [".".join(stem.parts).removesuffix(".__init__") for stem in stems]


class _Found(NamedTuple):
    source: str
    is_package: bool
    is_linked: bool  # With the runtime, into every program.


class _Library:
    """The modules on the library's path, each read at most once."""

    def __init__(self, files: Snapshot) -> None:
        self._files = files
        self._folders = library_folders()
        self._imports: dict[str, list[str] | None] = {}

    def needed_by(self, root: str, hidden: Collection[str]) -> set[str]:
        """The host's modules that importing a name runs; none if they are too many."""
        needed: set[str] = set()
        waiting = [root]
        while waiting:
            name = waiting.pop()
            if name in needed or name.partition(".")[0] in hidden:
                continue
            if name not in self._imports:
                self._imports[name] = self._read_imports(name)
            if (imports := self._imports[name]) is not None:
                needed.add(name)
                waiting += imports
            if len(needed) > MOST_HOST_MODULES:
                return set()
        return needed

    def compile(self, names: Iterable[str]) -> dict[str, Module]:
        """A module that tiles cannot compile is left out, to fail only if it is imported."""
        modules = {}
        for name in sorted(names):
            with suppress(CompileError):
                if found := self._read(name):
                    source, is_package, _ = found
                    path = LIBRARY_PATH + name.replace(".", "/") + "/__init__" * is_package + ".py"
                    modules[name] = Module(
                        name, compile_unit(source, path), is_package, path, source
                    )
        return modules

    def _read(self, name: str) -> _Found | None:
        is_reserved = name.partition(".")[0] in RESERVED_PACKAGES
        files = self._files
        location = (
            locate_reserved(name, files) if is_reserved else locate(name, self._folders, files)
        )
        if location is None:
            return None
        path = location.file or location.folders[0]
        source = decode_python(files.read(path) or b"", path) if location.file else ""
        is_linked = is_reserved or path.startswith(f"{paths.LIBRARY}{os.sep}")
        return _Found(source, bool(location.folders), is_linked)

    def _read_imports(self, name: str) -> list[str] | None:
        """What one of the host's modules imports, or None if the name is not of such a module."""
        try:
            found = self._read(name)
            if found is None or found.is_linked:
                return None
            source, is_package, _ = found
            statements = _imports_on_import(parse(source))
        except (CompileError, SyntaxError, ValueError, RecursionError):
            return None
        return list(absolute_names(statements, name if is_package else name.rpartition(".")[0]))


def _imports_on_import(node: ast.AST) -> Iterator[Import]:
    """The import statements that can run while a module is being imported."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, (), 0) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module or "", tuple(alias.name for alias in node.names), node.level
    elif isinstance(node, ast.If) and ast.unparse(node.test) in _NEVER_ON_IMPORT:
        for statement in node.orelse:
            yield from _imports_on_import(statement)
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imports_on_import(child)
