"""Builds from recipes: extract, compile, generate kernels, link, pack."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from ipupyc.diagnostics import CompileError, Note, Span
from ipupyc.extract.blocks import Kernel
from ipupyc.native.jobs import Start
from ipupyc.toolchain.archive import Product, Recipe, pack
from ipupyc.toolchain.cache import digest
from ipupyc.toolchain.companions import CompanionsNeeded, find_companions
from ipupyc.toolchain.cxx import Compiler, LinkError
from ipupyc.toolchain.description import Built, Module, VertexType
from ipupyc.toolchain.embedding import embed_imports
from ipupyc.toolchain.files import printable_path
from ipupyc.toolchain.messages import link_error
from ipupyc.toolchain.modules import module_folders
from ipupyc.toolchain.objects import CompiledObject, ObjectBuilder
from ipupyc.toolchain.translation import Translation

# The functions of the C library that `runtime/include/ipupyc/entry.hpp` stands in for.
_WRAPPED = ("printf", "vprintf", "puts", "putchar", "__assert_fail")
_NO_VERTICES = "there are no vertices; a template needs a line such as 'template class Name<int>;'"


def build(recipes: Sequence[Recipe], links: bool) -> Built:
    """The archive. Fills the recipes' snapshots."""
    try:
        return _build(recipes, links)
    except CompanionsNeeded as needed:
        return build([*recipes, *needed.recipes], links)


def _build(recipes: Sequence[Recipe], links: bool) -> Built:
    with _prepared(recipes) as job, ThreadPoolExecutor(os.cpu_count()) as pool:
        compiling = [pool.submit(builder.compile) for builder in job.builders]

        # Imported here, so that llvmlite loads while the C++ compiler works.
        from ipupyc.toolchain.kernels import generate_kernels, read_signatures

        kernel_code = generate_kernels(job.kernels)
        objects = [each.result() for each in compiling]
        vertices = _merge_vertices(job.builders, objects)
        library = job.link([*(each.code for each in objects), kernel_code]) if links else b""

    signatures = read_signatures(b"".join(each.code for each in objects))
    modules = job.modules(live=set(signatures))
    warnings = list(dict.fromkeys(warning for each in objects for warning in each.warnings))
    if links and not vertices:
        warnings.append(f"{job.builders[0].translation.main.source.path}: warning: {_NO_VERTICES}")
    blocks = [
        Start(each.unit, (*signatures[each.id],)) for each in job.kernels if each.id in signatures
    ]
    product = Product(library, vertices, modules, job.texts(modules), blocks, warnings, {})
    return Built(pack(recipes, product), warnings, job.outside_headers)


def build_listing(recipes: Sequence[Recipe], as_llvm: bool) -> Built:
    """The C++ and the kernels as assembly, or as LLVM IR. Fills the recipes' snapshots."""
    from ipupyc.toolchain.kernels import kernels_as_assembly, kernels_as_ir

    with _prepared(recipes) as job:
        has_ir = as_llvm and job.compiler.is_clang
        flags = ["-S", "-emit-llvm"] if has_ir else ["-S"]
        results = [builder.translate(flags) for builder in job.builders]
    job.modules(live={kernel.id for kernel in job.kernels})
    parts = [output.decode("utf-8", "replace") for output, _ in results]
    warnings = [warning for _, some in results for warning in some]
    if as_llvm:
        text = kernels_as_ir(job.kernels, parts if has_ir else [])
        if not has_ir:
            warnings.append(
                "warning: only the kernels are shown; set CXX to a Clang for the C++ too"
            )
    else:
        titles = [ascii(builder.translation.main.source.path) for builder in job.builders]
        sections = zip(
            [*titles, "kernels"], [*parts, kernels_as_assembly(job.kernels)], strict=True
        )
        text = "\n".join(f"# ---- {title} ----\n{part}" for title, part in sections)
    return Built(text.encode(), warnings, job.outside_headers)


class _Job:
    """Every source of some recipes, expanded in a folder of its own and ready to compile."""

    def __init__(self, recipes: Sequence[Recipe], folder: Path) -> None:
        self._folder = folder
        self._sources = [
            (recipe, Translation(path, recipe.options.include_paths, recipe.snapshot))
            for recipe in recipes
            for path in recipe.sources
        ]
        self.compiler = Compiler.find()
        builders = [
            ObjectBuilder(translation, recipe.options, self.compiler, folder / str(number))
            for number, (recipe, translation) in enumerate(self._sources)
        ]
        # Two archives may have been built from some of the same sources.
        self.builders = list({builder.name: builder for builder in builders}.values())
        self.outside_headers = sorted({path for each in builders for path in each.outside_headers})
        kernels = {kernel.id: kernel for _, each in self._sources for kernel in each.kernels}
        self.kernels = list(kernels.values())

    def link(self, objects: list[bytes]) -> bytes:
        names = [f"source{number}.o" for number in range(len(objects))]
        for name, code in zip(names, objects, strict=True):
            (self._folder / name).write_bytes(code)
        given = dict.fromkeys(recipe.options.compiler_flags for recipe, _ in self._sources)
        flags = [*self.compiler.plain_message_flags, *(flag for some in given for flag in some)]
        flags += [f"-Wl,--wrap={name}" for name in _WRAPPED]
        try:
            return self.compiler.link(names, flags, self._folder)
        except LinkError as error:
            if companions := find_companions(error, self._sources):
                raise CompanionsNeeded(companions) from None
            raise link_error(error, [translation for _, translation in self._sources]) from None

    def modules(self, live: set[str]) -> dict[str, Module]:
        """What the kernels with these ids can import. A tile has one module of each name."""
        modules: dict[str, Module] = {}
        for recipe, translation in self._sources:
            units = [kernel.unit for kernel in translation.kernels if kernel.id in live]
            folders = module_folders(recipe.sources, recipe.options)
            own = embed_imports(units, folders, recipe.snapshot)
            own |= {each.name: each for file in translation.files for each in file.records.modules}
            for name, module in own.items():
                first = modules.setdefault(name, module)
                if first.source != module.source:
                    paths = f"{printable_path(first.path)} and {printable_path(module.path)}"
                    raise CompileError(f"there are two different modules named '{name}': {paths}")
        return dict(sorted(modules.items()))

    def texts(self, modules: dict[str, Module]) -> dict[str, str]:
        """What tracebacks quote. A path that stands for two different files quotes neither."""
        files = [file for _, translation in self._sources for file in translation.files]
        pairs = [(file.source.path, file.source.text) for file in files if file.parts]
        pairs += [(printable_path(module.path), module.source) for module in modules.values()]
        whole: dict[str, str] = {}
        for path, text in pairs:
            whole[path] = text if whole.get(path, text) == text else ""
        return _texts_of_blocks(self.kernels) | whole


@contextmanager
def _prepared(recipes: Sequence[Recipe]) -> Iterator[_Job]:
    with tempfile.TemporaryDirectory(prefix="ipupyc-") as folder:
        yield _Job(recipes, Path(folder).resolve())


def _merge_vertices(
    builders: list[ObjectBuilder], objects: list[CompiledObject]
) -> dict[str, VertexType]:
    """A header's vertex can come from several sources, but two others cannot share a name."""
    found: dict[str, tuple[VertexType, Span, object]] = {}
    for builder, compiled in zip(builders, objects, strict=True):
        texts = {file.source.path: file.source.text for file in builder.translation.files}
        expanded = cache(builder.digest_of_expanded)
        for vertex, at in compiled.vertices:
            # One source, built with different options, has given two vertices as well.
            source = builder.name if at.path == builder.translation.main.source.path else None
            identity = (source, texts.get(at.path, at.path), at.line, vertex.size, vertex.fields)
            origin = digest(repr((source, vertex.fields)), expanded(at.path))
            marked = replace(vertex, origin=origin)
            _, first, first_identity = found.setdefault(vertex.name, (marked, at, identity))
            if identity != first_identity:
                note = Note("the other is here", first)
                raise CompileError(f"there are two vertices named '{vertex.name}'", at, [note])
    return {name: vertex for name, (vertex, _, _) in found.items()}


def _texts_of_blocks(kernels: list[Kernel]) -> dict[str, str]:
    """Each file with only its Python lines, which is all that preprocessed source remembers."""
    files: dict[str, list[str]] = {}
    for kernel in kernels:
        lines = files.setdefault(kernel.path, [])
        start = kernel.first_line - 1
        lines += [""] * (start - len(lines))
        lines[start : start + len(kernel.lines)] = kernel.lines
    return {path: "\n".join([*lines, ""]) for path, lines in files.items()}
