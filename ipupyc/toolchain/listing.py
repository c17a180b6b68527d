"""Gathers the bytecode of any kind of input, with no need of a C++ compiler."""

from __future__ import annotations

import os

from ipupyc.toolchain.archive import Recipe, is_archive, read_archive, unpack
from ipupyc.toolchain.description import BuildOptions
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.translation import Translation
from ipupyc.toolchain.units import compile_program


def units_in(path: str, options: BuildOptions) -> list[bytes]:
    """The unit of a Python file, or that of each sound block in a source or an archive."""
    if path.lower().endswith(".py"):
        return [compile_program(path)]
    if is_archive(path):
        recipes, _ = unpack(read_archive(path), path)
    else:
        recipes = [Recipe((path,), options, Snapshot(os.getcwd()))]
    units = {
        kernel.id: kernel.unit
        for recipe in recipes
        for source in recipe.sources
        for kernel in Translation(source, recipe.options.include_paths, recipe.snapshot).kernels
    }
    return list(units.values())
