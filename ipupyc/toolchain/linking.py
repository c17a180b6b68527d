"""Links the codelets of a graph with each other, as Poplar does when it builds an engine.

A source that defines all that it uses is linked at once, by itself. If any does not, they are all
linked again as one library, from the sources as they were when they were added.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.archive import unpack
from ipupyc.toolchain.codelets import (
    build_archive,
    distinct_recipes,
    gather_recipes,
    hazards_of,
    load_codelets,
    open_codelets,
    search_paths_of,
)
from ipupyc.toolchain.cxx import UndefinedSymbol
from ipupyc.toolchain.description import BuildOptions, Codelets, Module, VertexType

_NAME = "the graph's codelets"


@dataclass(frozen=True)
class Unlinked:
    """Codelets that lack a symbol. The fields are as those of `Codelets`."""

    vertices: Mapping[str, VertexType]
    modules: Mapping[str, Module]
    search_paths: tuple[str, ...]
    archive: bytes
    hazards: tuple[str, ...]
    fast_math: bool


Part = Codelets | Unlinked


def load_part(path: str | os.PathLike[str], options: BuildOptions) -> Part:
    name = os.fspath(path)
    try:
        return load_codelets(name, options)
    except UndefinedSymbol:
        archive = build_archive(gather_recipes([name], options), links=False).content
    _, product = unpack(archive, name)
    assert product is not None
    contents = product.vertices, product.modules, search_paths_of(name, options), archive
    return Unlinked(*contents, hazards_of(product), options.fast_math)


def linked(parts: Sequence[Part]) -> list[Codelets]:
    """Libraries that together have every part's vertices, under the same entries."""
    ready = [part for part in parts if isinstance(part, Codelets)]
    if len(ready) == len(parts):
        return ready
    recipes = distinct_recipes(each for part in parts for each in unpack(part.archive, _NAME)[0])
    try:
        archive = build_archive(recipes).content
    except UndefinedSymbol as error:
        hint = "if another source defines it, give that to add_codelets too"
        raise CompileError(error.message, error.at, hint=hint) from None
    search_paths = tuple(path for part in parts for path in part.search_paths)
    fast_math = all((each if isinstance(each, Unlinked) else each.job).fast_math for each in parts)
    return [open_codelets(archive, _NAME, search_paths, fast_math)]
