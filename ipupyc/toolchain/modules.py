"""Finds Python modules for tiles by CPython's rules, without importing any of them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from importlib.machinery import EXTENSION_SUFFIXES
from typing import NamedTuple

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.description import BuildOptions, Module, Unavailable
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.units import compile_unit, decode_python

# Stands for a library's folder in the path of a module that is carried, so that no output depends
# on where Python is installed.
LIBRARY_PATH = "<library>/"

# What the VM leans on, and what a tile compiles with. No module of the user's can hide these.
RESERVED_PACKAGES = ("ipupyc", "_ipupyc", "_ast", "_compiling", "_unicode")
_BARE_PACKAGES = ("ipupyc", "_ast", "_unicode")
_PORTABLE_PARTS = ("bytecode", "compiler", "diagnostics", "extract", "version")
_STAND_IN = paths.LIBRARY / "_ipupyc" / "stand_in"  # For the host's interface.


class Location(NamedTuple):
    """A module's file, which a namespace package lacks, and the folders of its submodules."""

    file: str | None
    folders: list[str]


class ModuleFinder:
    """Answers tiles' imports: embedded modules, the search paths, the tile library, the host's."""

    def __init__(
        self,
        search_paths: Iterable[str | os.PathLike[str]],
        embedded: Mapping[str, Module] | None = None,
    ) -> None:
        self._user_folders = [os.fspath(path) for path in search_paths]
        self._embedded = dict(embedded or {})
        self._files = Snapshot(os.getcwd())

    def find(self, name: str) -> Module | Unavailable:
        """The module with this absolute, dotted name."""
        package = name.partition(".")[0]
        if name in self._embedded:
            return self._embedded[name]
        if package in RESERVED_PACKAGES:
            return self._find_reserved(name)
        if name == "numpy":  # It would fail further in, and less clearly.
            return Unavailable("No module named 'numpy' on a tile: it needs C", missing=True)
        folders = self._user_folders
        top = self._embedded.get(package)
        if top is None or top.path.startswith(LIBRARY_PATH):
            folders = folders + library_folders()
        try:
            location = locate(name, folders, self._files)
            if location is not None and location.file is not None:
                return load(name, location, self._files)
            if name in sys.builtin_module_names or self._is_extension(name, folders):
                reason = f"No module named {name!r} on a tile: the host's is a C extension"
                return Unavailable(reason, missing=True)
            if location is not None:
                return load(name, location, self._files)
        except CompileError as error:
            return Unavailable(f"module {name!r} cannot be compiled:\n{error}", missing=False)
        return Unavailable(f"No module named {name!r}", missing=True)

    def _find_reserved(self, name: str) -> Module | Unavailable:
        location = locate_reserved(name, self._files)
        if location is None:
            return Unavailable(f"No module named {name!r} on a tile", missing=True)
        return load(name, location, self._files)

    def _is_extension(self, name: str, folders: list[str]) -> bool:
        package, _, last = name.rpartition(".")
        if package:
            parent = locate(package, folders, self._files)
            folders = parent.folders if parent else []
        return any(
            os.path.isfile(self._files.absolute(os.path.join(folder, last + suffix)))
            for folder in folders
            for suffix in EXTENSION_SUFFIXES
        )


def module_folders(sources: Iterable[str], options: BuildOptions) -> list[str]:
    """The user's module search path: the sources' folders, then the include paths."""
    return list(dict.fromkeys([*map(os.path.dirname, sources), *options.include_paths]))


def library_folders() -> list[str]:
    """The tile library, then the host's module path without the host program's own folder."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    own = {os.getcwd(), os.path.dirname(os.path.realpath(script)) if script else ""}
    installed = [folder for folder in sys.path if os.path.abspath(folder) not in own]
    return [str(paths.LIBRARY), *installed]


def locate(name: str, folders: list[str], files: Snapshot) -> Location | None:
    """Where a dotted name leads from these folders, if anywhere."""
    location = None
    for part in name.split("."):
        if not part or "/" in part or not part.isprintable():
            return None
        location = _locate_part(part, folders, files)
        if location is None:
            return None
        folders = location.folders
    return location


def locate_reserved(name: str, files: Snapshot) -> Location | None:
    """Where a name in one of the RESERVED_PACKAGES leads on a tile, if anywhere."""
    package, *inner = name.split(".")
    if package != "ipupyc":
        return locate(name, [str(paths.LIBRARY)], files)
    if not inner:
        return Location(str(_STAND_IN / "__init__.py"), [str(paths.PACKAGE)])
    if inner == ["tile"]:
        return Location(str(_STAND_IN / "tile.py"), [])
    if inner[0] in _PORTABLE_PARTS and name != "ipupyc.extract.scanner":
        return locate(".".join(inner), [str(paths.PACKAGE)], files)
    return None


def _locate_part(part: str, folders: list[str], files: Snapshot) -> Location | None:
    portions = []
    for folder in folders:
        stem = os.path.join(folder, part)
        if files.is_folder(stem):
            initialiser = os.path.join(stem, "__init__.py")
            if files.read(initialiser) is not None:
                return Location(initialiser, [stem])
            portions.append(stem)
        if files.read(f"{stem}.py") is not None:
            return Location(f"{stem}.py", [])
    return Location(None, portions) if portions else None


def load(name: str, location: Location, files: Snapshot) -> Module:
    """Compile a module that `locate` found."""
    path = location.file or location.folders[0]
    source = decode_python(files.read(path) or b"", path) if location.file else ""
    unit = compile_unit(source, path, is_bare(name))
    return Module(name, unit, bool(location.folders), path, source)


def is_bare(name: str) -> bool:
    """Whether a module is compiled without its docstrings and annotations, which nothing reads."""
    return name.partition(".")[0] in _BARE_PACKAGES
