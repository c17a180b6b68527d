"""Turns sources into things that a tile array can load, and keeps them in a cache.

    codelets, units, modules, runtime     what the host asks for, each through the cache
    linking                               a graph's codelets that need each other's symbols
    standalone, library                   what a program with no host links
    external, depfiles                    for other people's preprocessors and build systems
    cache, fingerprint, files             the store, its keys, and the record of what was read
    build                                 sources to an archive, by way of:
        translation                       a source with its headers, and their blocks
        objects, cxx, messages            the C++ compiler, and what it has to say
        leniency, statics, companions     popc's habits: extra flags, warnings and sources
        addressing                        where the checking mode lets `&field[size]` pass
        reflection, names                 vertices and their fields, and what a host calls them
        kernels, embedding                each block's entry point, and the user's modules
    archive, preprocess, preprocessed     the stored formats

Finding something in the cache imports neither llvmlite nor Lark and starts no process: the
modules that do are imported only where a build begins.
"""

from typing import TYPE_CHECKING

from ipupyc.toolchain.description import (
    BuildOptions,
    Codelets,
    Field,
    Module,
    Unavailable,
    VertexType,
)
from ipupyc.toolchain.modules import ModuleFinder
from ipupyc.toolchain.names import match_vertex
from ipupyc.toolchain.runtime import runtime_library
from ipupyc.toolchain.units import compile_program, read_python_source

if TYPE_CHECKING:
    from ipupyc.toolchain.codelets import load_codelets
else:

    def __getattr__(name: str) -> object:
        """Spare a plain program's start the import of the archive format."""
        if name != "load_codelets":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ipupyc.toolchain.codelets import load_codelets

        return load_codelets


__all__ = [
    "BuildOptions",
    "Codelets",
    "Field",
    "Module",
    "ModuleFinder",
    "Unavailable",
    "VertexType",
    "compile_program",
    "load_codelets",
    "match_vertex",
    "read_python_source",
    "runtime_library",
]
