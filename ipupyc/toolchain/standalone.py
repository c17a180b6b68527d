"""What a C++ program needs to run blocks with no host: the runtime and the tile library, linked.

The archive has one member, so that any use of the runtime also brings the library, whose modules
announce themselves when the program starts.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.extract import writer
from ipupyc.extract.source import Source
from ipupyc.native.jobs import Start
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.cxx import RUNTIME_NEEDS, Compiler, failure, run_tool
from ipupyc.toolchain.files import Snapshot, no_such_file, read_file
from ipupyc.toolchain.library import tile_library
from ipupyc.toolchain.native import make_job
from ipupyc.toolchain.preprocessed import read_records
from ipupyc.toolchain.runtime import runtime_key, runtime_object

# What IPUPYC_RELEASE in <ipupyc/block.hpp> calls.
RELEASE_FUNCTION = f"ipupyc_preprocess_again_or_link_the_runtime_of_release_{writer.RELEASE}"

_ARCHIVE = "libipupyc.a"
_OBJECT_MARKERS = (b"\x7fELF", b"!<arch>\n", b"BC\xc0\xde")


def compiler_flags() -> list[str]:
    return ["-std=gnu++17", f"-I{paths.INCLUDE}"]


def linker_flags() -> list[str]:
    """The archive comes first. It is built now if the cache lacks it."""
    entry = Entry("runtime", digest(runtime_key(), fingerprint.of_library()))
    archive = entry.read()
    if archive is None:
        archive = _build_archive()
        entry.write(archive)
    # A thread calls the runtime as it ends, so a shared library that holds it must stay loaded.
    return [str(entry.exact_copy(_ARCHIVE, archive)), *RUNTIME_NEEDS, "-Wl,-z,nodelete"]


def native_object(paths: Sequence[str], fast_math: bool) -> bytes:
    """The native code for some preprocessed sources, given together with their object files."""
    from ipupyc.toolchain.kernels import read_signatures
    from ipupyc.toolchain.native_build import build_object

    sources = []
    signatures: dict[str, list[str]] = {}
    for path in paths:
        if (content := read_file(path, most_bytes=2**32)) is None:
            raise no_such_file(path)
        if content.startswith(_OBJECT_MARKERS):
            for kernel, found in read_signatures(content).items():
                signatures[kernel] = sorted({*signatures.get(kernel, []), *found})
        elif b"\nIPUPYC_FORMAT(" in content:
            sources.append(read_records(Source(path, content)))
        else:
            hint = "give what `ipupyc preprocess` wrote, and the objects compiled from that"
            raise CompileError(f"{path}: neither preprocessed source nor an object file", hint=hint)
    kernels = {kernel.id: kernel for records in sources for kernel in records.kernels}
    blocks = [Start(each.unit, (*signatures.get(name, [""]),)) for name, each in kernels.items()]
    modules = {module.name: module for records in sources for module in records.modules}
    return build_object(make_job(blocks, modules.values(), fast_math))


def _build_archive() -> bytes:
    compiler, archiver = Compiler.find(), _find_archiver()
    library_flags = ["-fPIC", "-DIPUPYC_ADD_MODULE=ipupyc_add_library_module_v1"]
    commands = [
        [*compiler.command, *compiler_flags(), *library_flags, "-c", "library.cpp"],
        [*compiler.command, "-r", "-nostdlib", "runtime.o", "library.o", "-o", "ipupyc.o"],
        [archiver, "rcsD", _ARCHIVE, "ipupyc.o"],
    ]
    with tempfile.TemporaryDirectory(prefix="ipupyc-") as folder:
        Path(folder, "runtime.o").write_bytes(runtime_object())
        Path(folder, "library.cpp").write_text(_library_source(), encoding="ascii")
        for command in commands:
            outcome = run_tool(command, Path(folder))
            if not outcome.succeeded:
                raise failure(f"{_ARCHIVE} could not be built", outcome.messages)
        return Path(folder, _ARCHIVE).read_bytes()


def _library_source() -> str:
    """Nothing rebuilds from these records, so they leave out their sources."""
    records = [
        writer.module_record(module.name, module.path, module.is_package, "", module.unit)
        for module in tile_library(Snapshot(os.getcwd())).values()
    ]
    return f'{writer.write_prologue(records)}extern "C" void {RELEASE_FUNCTION}() {{}}\n'


def _find_archiver() -> str:
    name = os.environ.get("AR") or "ar"
    program = shutil.which(name)
    if program is None:
        hint = "install binutils, or name one in the AR environment variable"
        raise CompileError(f"no archiver: '{name}' was not found", hint=hint)
    return os.path.abspath(program)
