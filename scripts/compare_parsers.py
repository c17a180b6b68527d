"""Checks that a tile compiles Python files to the very bytes that the host does.

python scripts/compare_parsers.py [--library COUNT] [FILE_OR_FOLDER...]
"""

from __future__ import annotations

import argparse
import os
import random
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from ipupyc.compiler import compile_module
from ipupyc.diagnostics import CompileError
from ipupyc.selfhost.stage import SOURCE, Stage
from ipupyc.toolchain import Module, load_codelets, read_python_source

TILE_MEMORY = 32 * 1024 * 1024
BATCH = 16


def library_sample(count: int) -> list[Path]:
    """Always the same files of the host's standard library."""
    found = Path(os.__file__).parent.rglob("*.py")
    files = sorted(file for file in found if "site-packages" not in file.parts)
    return random.Random(0).sample(files, min(count, len(files)))


def compiled_by_host(files: list[Path]) -> Iterator[Module]:
    for file in files:
        try:
            source = read_python_source(file)
            with warnings.catch_warnings(action="ignore"):
                unit = compile_module(source, str(file))
            yield Module("__main__", unit, False, str(file), source)
        except CompileError:
            print(f"{file}: skipped, since the host refuses it")


def differences(stage: Stage, modules: list[Module]) -> list[str]:
    try:
        made = stage.compile(modules)
    except CompileError as error:
        if len(modules) == 1:
            return [str(error)]
        return [found for module in modules for found in differences(stage, [module])]
    pairs = zip(modules, made, strict=True)
    return [f"{each.path}: the bytecode differs" for each, unit in pairs if unit != each.unit]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--library", type=int, default=0, metavar="COUNT")
    arguments = parser.parse_args()
    files = library_sample(arguments.library)
    for path in arguments.paths:
        files += sorted(path.rglob("*.py")) if path.is_dir() else [path]

    stage, modules = Stage(load_codelets(SOURCE), TILE_MEMORY), list(compiled_by_host(files))
    batches = [modules[start : start + BATCH] for start in range(0, len(modules), BATCH)]
    faults = [fault for batch in batches for fault in differences(stage, batch)]
    lines = sum(module.source.count("\n") for module in modules)
    print(*faults, f"{len(modules):,} files, {lines:,} lines, {len(faults)} differ", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
