"""Turns sources into things that a tile array can load, and keeps them in a cache.

Finding something in the cache imports neither llvmlite nor Lark and starts no process: the
modules that do are imported only where a build begins.
"""

from ipupyc.toolchain.description import (
    BuildOptions,
    Codelets,
    Field,
    Module,
    Unavailable,
    VertexType,
)
from ipupyc.toolchain.modules import ModuleFinder
from ipupyc.toolchain.runtime import runtime_library
from ipupyc.toolchain.units import compile_program, read_python_source

__all__ = [
    "BuildOptions",
    "Codelets",
    "Field",
    "Module",
    "ModuleFinder",
    "Unavailable",
    "VertexType",
    "compile_program",
    "read_python_source",
    "runtime_library",
]
