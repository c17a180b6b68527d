"""Gets archives and loadable codelets, from the cache when nothing that they depend on has changed.

A build's key covers what is known beforehand: the toolchain, the C++ compiler, the names and the
options. Its entry lists what the build then turned out to read, or to look for in vain, and holds
only while all of that is the same.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ipupyc.diagnostics import CompileError
from ipupyc.native.jobs import Job
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.archive import Product, Recipe, is_archive, pack, read_archive, unpack
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.cxx import UndefinedSymbol, compiler_identity
from ipupyc.toolchain.description import HAZARDS, BuildOptions, Built, Codelets
from ipupyc.toolchain.files import Snapshot, stamp
from ipupyc.toolchain.modules import module_folders
from ipupyc.toolchain.native import library_entry, make_job, native_library

_NO_OPTIONS = BuildOptions()


def load_codelets(path: str | os.PathLike[str], options: BuildOptions = _NO_OPTIONS) -> Codelets:
    """The vertices of a C++ source or of a `.gp` file, which takes `checked` and `fast_math`."""
    name = os.fspath(path)
    if is_archive(name) and not options.checked:
        archive = read_archive(name)
    else:
        archive = build_archive(gather_recipes([name], options)).content
    return open_codelets(archive, name, search_paths_of(name, options), options.fast_math)


def search_paths_of(path: str, options: BuildOptions) -> tuple[str, ...]:
    folders = options.include_paths if is_archive(path) else module_folders([path], options)
    return tuple(map(os.path.abspath, folders))


def hazards_of(product: Product) -> tuple[str, ...]:
    return tuple(each for each in product.warnings if any(words in each for words in HAZARDS))


def open_codelets(
    archive: bytes, path: str, search_paths: tuple[str, ...], fast_math: bool
) -> Codelets:
    recipes, product = _open(archive, path)
    job = _job_for(recipes, product, fast_math)
    if product.native and (code := product.native.get((entry := library_entry(job)).path.name)):
        if entry.read() is None:
            entry.write(code)
    # The name follows the content, since a process never loads the same path twice.
    library = Entry("libraries", f"{digest(product.library)}.so")
    if library.read() is None:
        library.write(product.library)
    contents = product.vertices, product.modules, search_paths, product.texts
    is_checked = any(recipe.options.checked for recipe in recipes)
    return Codelets(library.path, *contents, job, archive, is_checked, hazards_of(product))


def with_native_code(archive: bytes, path: str) -> bytes:
    """The same archive, which then needs no compiling where it is run."""
    from ipupyc.toolchain.native_build import may_repeat_anything

    recipes, product = _open(archive, path)
    job = _job_for(recipes, product, fast_math=False)
    if not may_repeat_anything(job) or native_library(job) is None:
        return archive
    entry = library_entry(job)
    return pack(recipes, replace(product, native={entry.path.name: entry.read() or b""}))


def _job_for(recipes: Sequence[Recipe], product: Product, fast_math: bool) -> Job:
    """Archives that are linked together have fast math only if each of them asked for it."""
    fast_math = fast_math or all(recipe.options.fast_math for recipe in recipes)
    return make_job(product.blocks, product.modules.values(), fast_math)


def gather_recipes(inputs: Sequence[str], options: BuildOptions) -> list[Recipe]:
    """One recipe for the sources, if there are any, and then those of each `.gp` file."""
    archives = [path for path in dict.fromkeys(inputs) if is_archive(path)]
    sources = tuple(path for path in dict.fromkeys(inputs) if path not in archives)
    recipes = [Recipe(sources, options, Snapshot(os.getcwd()))] if sources else []
    recipes += [recipe for path in archives for recipe in unpack(read_archive(path), path)[0]]
    if options.checked:
        recipes = [replace(each, options=replace(each.options, checked=True)) for each in recipes]
    return distinct_recipes(recipes)


def distinct_recipes(recipes: Iterable[Recipe]) -> list[Recipe]:
    return list({_identity(recipe): recipe for recipe in recipes}.values())


def build_archive(recipes: Sequence[Recipe], links: bool = True) -> Built:
    """The content of a `.gp` file. Leaves each snapshot with the files that went into it."""
    known = [fingerprint.of_codelets(), compiler_identity(), str(links), *map(_identity, recipes)]
    entry = Entry("builds", digest(*known))
    stored = entry.read()
    if stored is not None:
        heading, _, archive = stored.partition(b"\n")
        inputs, headers, warnings = json.loads(heading)
        if _are_unchanged(recipes, inputs, headers):
            return Built(archive, warnings, list(headers))

    from ipupyc.toolchain.build import build

    built = build(recipes, links)
    # Users' files go by their content. The system's many headers go by their time and size.
    inputs = [_describe(recipe.snapshot) for recipe in recipes]
    headers = {path: stamp(path) for path in built.system_headers}
    entry.write(json.dumps([inputs, headers, built.warnings]).encode() + b"\n" + built.content)
    return built


def _open(archive: bytes, path: str) -> tuple[list[Recipe], Product]:
    recipes, product = unpack(archive, path)
    if product is None or not product.library:
        why = "is from another release or CPU, and could not be rebuilt"
        why = why if product is None else "was built with -c, and cannot be linked by itself"
        try:
            _, product = unpack(build_archive(recipes).content, path)
        except CompileError as error:
            kind = UndefinedSymbol if isinstance(error, UndefinedSymbol) else CompileError
            raise kind(f"{path} {why}:\n{error}") from None
    assert product is not None
    return recipes, product


def _identity(recipe: Recipe) -> str:
    """Tells apart recipes whose names or options differ, or whose names mean different files."""
    snapshot = recipe.snapshot
    files = _describe(snapshot) if snapshot.sealed else None
    return repr((recipe.sources, recipe.options, snapshot.working_folder, files))


def _describe(snapshot: Snapshot) -> list[Any]:
    files = {path: None if data is None else digest(data) for path, data in snapshot.files.items()}
    return [files, snapshot.folders]


def _are_unchanged(recipes: Sequence[Recipe], inputs: list[Any], headers: dict[str, str]) -> bool:
    """If they are, the snapshots take what the last build read."""
    pairs = zip(recipes, inputs, strict=True)
    checked = [(recipe.snapshot, _ask_again(recipe, *last), last) for recipe, last in pairs]
    if any(now is None or _describe(now) != last for _, now, last in checked):
        return False
    if any(stamp(path) != last for path, last in headers.items()):
        return False
    for snapshot, now, _ in checked:
        snapshot.files |= now.files if now else {}
    return True


def _ask_again(recipe: Recipe, files: Iterable[str], folders: Iterable[str]) -> Snapshot | None:
    """Today's answers to the last build's questions, which must stay out of the next one's."""
    if recipe.snapshot.sealed:
        return recipe.snapshot
    now = Snapshot(recipe.snapshot.working_folder)
    # The sources are shared, though, since one may be a pipe that can be read only once.
    now.files = {path: recipe.snapshot.read(path) for path in recipe.sources}
    try:
        for path in files:
            now.read(path)
    except CompileError:
        return None
    for path in folders:
        now.is_folder(path)
    return now
