"""Gets archives and loadable codelets, from the cache when nothing that they depend on has changed.

A build's key covers what is known beforehand: the toolchain, the C++ compiler, the names and the
options. Its entry lists what the build then turned out to read, or to look for in vain, and holds
only while all of that is the same.
"""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.archive import Product, Recipe, is_archive, read_archive, unpack
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.cxx import compiler_command
from ipupyc.toolchain.description import BuildOptions, Codelets
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.modules import module_folders

_COMPILER_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_NO_OPTIONS = BuildOptions()


def load_codelets(path: str | os.PathLike[str], options: BuildOptions = _NO_OPTIONS) -> Codelets:
    """The vertices of a C++ source or of a `.gp` file, which keeps its own options."""
    name = os.fspath(path)
    if is_archive(name):
        product, folders = _open(read_archive(name), name), list(options.include_paths)
    else:
        product = _open(build_archive([name], options)[0], name)
        folders = module_folders([name], options)
    # The name follows the content, since a process never loads the same path twice.
    library = Entry("libraries", f"{digest(product.library)}.so")
    if library.read() is None:
        library.write(product.library)
    search_paths = tuple(map(os.path.abspath, folders))
    return Codelets(library.path, product.vertices, product.modules, search_paths, product.texts)


def build_archive(sources: Sequence[str], options: BuildOptions) -> tuple[bytes, list[str]]:
    """The content of a `.gp` file for these sources, and the C++ compiler's warnings."""
    recipe = Recipe(tuple(dict.fromkeys(sources)), options, Snapshot(os.getcwd()))
    archive = _build_through_cache(recipe, recipe.snapshot.working_folder)
    return archive, _open(archive, sources[0]).warnings


def _open(archive: bytes, path: str) -> Product:
    recipe, product = unpack(archive, path)
    if product is None:
        try:
            _, product = unpack(_build_through_cache(recipe, digest(archive)), path)
        except CompileError as error:
            why = f"{path} is from another release or CPU, and could not be rebuilt"
            raise CompileError(f"{why}:\n{error}") from None
    assert product is not None
    return product


def _build_through_cache(recipe: Recipe, origin: str) -> bytes:
    """`origin` tells apart recipes whose relative paths mean different files."""
    command = compiler_command() or []
    compiler = [command, [_stamp(word) for word in command], *map(os.getenv, _COMPILER_VARIABLES)]
    known = (origin, recipe.sources, recipe.options, compiler)
    entry = Entry("builds", digest(fingerprint.of_codelets(), repr(known)))
    stored = entry.read()
    if stored is not None:
        inputs, _, archive = stored.partition(b"\n")
        if _are_unchanged(inputs, recipe):
            return archive

    from ipupyc.toolchain.build import build

    archive, headers = build(recipe)
    entry.write(_describe_inputs(recipe.snapshot, headers) + b"\n" + archive)
    return archive


def _describe_inputs(snapshot: Snapshot, headers: list[str]) -> bytes:
    """Users' files go by their content. The system's many headers go by their time and size."""
    files = {path: None if data is None else digest(data) for path, data in snapshot.files.items()}
    stamps = {path: _stamp(path) for path in headers}
    return json.dumps([files, snapshot.folders, stamps], sort_keys=True).encode()


def _are_unchanged(inputs: bytes, recipe: Recipe) -> bool:
    files, folders, headers = json.loads(inputs)
    if recipe.snapshot.sealed:
        now = recipe.snapshot
    else:
        # The last build's questions must stay out of the next one's snapshot. The sources are
        # shared, though, since one may be a pipe that can be read only once.
        now = Snapshot(recipe.snapshot.working_folder)
        now.files = {path: recipe.snapshot.read(path) for path in recipe.sources}
    try:
        for path in files:
            now.read(path)
    except CompileError:
        return False
    for path in folders:
        now.is_folder(path)
    return _describe_inputs(now, list(headers)) == inputs


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"
