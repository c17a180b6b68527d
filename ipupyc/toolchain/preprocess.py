"""Makes preprocessed source: one C++ file that holds a source's bytecode and Python imports."""

from __future__ import annotations

import os

from ipupyc.diagnostics import CompileError
from ipupyc.extract import writer
from ipupyc.toolchain.description import BuildOptions, Module
from ipupyc.toolchain.embedding import embed_imports
from ipupyc.toolchain.files import Snapshot, printable_path
from ipupyc.toolchain.library import host_modules
from ipupyc.toolchain.modules import module_folders
from ipupyc.toolchain.translation import File, Translation


def preprocess(path: str, options: BuildOptions, snapshot: Snapshot | None = None) -> bytes:
    """A snapshot that is given is left with every file that was read."""
    main, modules = gather(path, options, snapshot or Snapshot(os.getcwd()))
    records = [writer.block_record(kernel) for kernel in main.kernels] + [
        writer.module_record(
            module.name, printable_path(module.path), module.is_package, module.source, module.unit
        )
        for module in modules
    ]
    text = writer.write_prologue(records) + writer.write_body(main.source, main.parts)
    return text.encode("utf-8", "surrogateescape")


def gather(path: str, options: BuildOptions, snapshot: Snapshot) -> tuple[File, list[Module]]:
    """A source that can be preprocessed, and the modules that it must carry."""
    translation = Translation(path, options.include_paths, snapshot)
    main, *headers = translation.files
    for header in headers:
        if header.parts:
            raise CompileError(
                f"a block in a header cannot be written into preprocessed {main.source.path}",
                header.source.line_span(header.parts[0].region.opening.start),
                hint="use 'ipupyc build', or preprocess this header and include the result",
            )
    if main.records.kernels:
        raise CompileError(f"{main.source.path}: this file is already preprocessed")
    folders = module_folders([path], options)
    units = [kernel.unit for kernel in main.kernels]
    modules = embed_imports(units, folders, snapshot)
    modules |= host_modules(units, modules, snapshot)
    return main, list(modules.values())
