"""Finds the sources that a build turns out to need.

Poplar resolves symbols only when an engine is made, so a codelet may call a function from another
source. Here a build is linked at once. If it lacks something that `name.hpp` declares, it takes in
the `name.cpp` beside that header.
"""

from __future__ import annotations

import os
from dataclasses import replace

from ipupyc.toolchain.archive import Recipe
from ipupyc.toolchain.cxx import LinkError
from ipupyc.toolchain.messages import mentions_of_undefined
from ipupyc.toolchain.translation import Translation

_SUFFIXES = (".cpp", ".cc", ".cxx", ".c")


class CompanionsNeeded(Exception):
    """The build should start again with these recipes as well."""

    def __init__(self, recipes: list[Recipe]) -> None:
        self.recipes = recipes


def find_companions(error: LinkError, sources: list[tuple[Recipe, Translation]]) -> list[Recipe]:
    """A recipe for each source that may define what the linker lacked, and is not yet built."""
    built = {each.mirror_path(file.path) for _, each in sources for file in each.files}
    found: dict[str, Recipe] = {}
    for recipe, translation in sources:
        for _, header, _ in mentions_of_undefined(error, translation.files[1:]):
            for suffix in _SUFFIXES:
                path = os.path.splitext(header.path)[0] + suffix
                place = translation.mirror_path(path)
                if place not in built and recipe.snapshot.read(path) is not None:
                    found.setdefault(place, replace(recipe, sources=(path,)))
    return list(found.values())
