"""Builds an archive from sources: extract, compile, generate kernels, link, pack."""

from __future__ import annotations

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ipupyc.diagnostics import CompileError, Note, Span
from ipupyc.extract.blocks import Kernel
from ipupyc.toolchain.archive import Product, Recipe, pack
from ipupyc.toolchain.cxx import Compiler, LinkError
from ipupyc.toolchain.description import VertexType
from ipupyc.toolchain.embedding import embed_imports
from ipupyc.toolchain.files import printable_path
from ipupyc.toolchain.messages import link_error
from ipupyc.toolchain.modules import module_folders
from ipupyc.toolchain.objects import CompiledObject, ObjectBuilder
from ipupyc.toolchain.translation import Translation

_NO_VERTICES = "there are no vertices; a template needs a line such as 'template class Name<int>;'"


def build(recipe: Recipe) -> tuple[bytes, list[str]]:
    """The archive, and the system's headers that went into it. Fills the recipe's snapshot."""
    options, snapshot = recipe.options, recipe.snapshot
    translations = [Translation(path, options.include_paths, snapshot) for path in recipe.sources]
    compiler = Compiler.find()
    with (
        tempfile.TemporaryDirectory(prefix="ipupyc-") as folder_name,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        folder = Path(folder_name).absolute()
        builders = [
            ObjectBuilder(translation, number, options, compiler, folder)
            for number, translation in enumerate(translations)
        ]
        compiling = [pool.submit(builder.compile) for builder in builders]

        # Imported here, so that llvmlite loads while the C++ compiler works.
        from ipupyc.toolchain.kernels import generate_kernels, read_signatures

        kernels = {kernel.id: kernel for each in translations for kernel in each.kernels}
        (folder / "kernels.o").write_bytes(generate_kernels(list(kernels.values())))
        objects = [job.result() for job in compiling]
        vertices = _merge_vertices(objects)
        names = [*(each.file_name for each in objects), "kernels.o"]
        try:
            library = compiler.link(names, [], folder)
        except LinkError as error:
            raise link_error(error, translations) from None

    signatures = read_signatures(b"".join(each.code for each in objects))
    live_units = [kernel.unit for kernel in kernels.values() if kernel.id in signatures]
    files = [file for translation in translations for file in translation.files]
    modules = embed_imports(live_units, module_folders(recipe.sources, options), snapshot)
    modules |= {module.name: module for file in files for module in file.records.modules}

    texts = _texts_of_blocks(list(kernels.values()))
    texts |= {file.source.path: file.source.text for file in files if file.parts}
    texts |= {printable_path(module.path): module.source for module in modules.values()}
    warnings = list(dict.fromkeys(warning for each in objects for warning in each.warnings))
    if not vertices:
        warnings.append(f"{files[0].source.path}: warning: {_NO_VERTICES}")
    product = Product(library, vertices, modules, texts, signatures, warnings)
    return pack(recipe, product), [path for each in objects for path in each.outside_headers]


def _merge_vertices(objects: list[CompiledObject]) -> dict[str, VertexType]:
    """A header's vertex can come from several sources, but two others cannot share a name."""
    found: dict[str, tuple[VertexType, Span]] = {}
    for vertex, at in (pair for each in objects for pair in each.vertices):
        _, first = found.setdefault(vertex.name, (vertex, at))
        if (first.path, first.line) != (at.path, at.line):
            note = Note("the other is here", first)
            raise CompileError(f"there are two vertices named '{vertex.name}'", at, [note])
    return {name: vertex for name, (vertex, _) in found.items()}


def _texts_of_blocks(kernels: list[Kernel]) -> dict[str, str]:
    """Each file with only its Python lines, which is all that preprocessed source remembers."""
    files: dict[str, list[str]] = {}
    for kernel in kernels:
        lines = files.setdefault(kernel.path, [])
        start = kernel.first_line - 1
        lines += [""] * (start - len(lines))
        lines[start : start + len(kernel.lines)] = kernel.lines
    return {path: "\n".join([*lines, ""]) for path, lines in files.items()}
