"""Shows that the toolchain is a fixed point of itself. `make bootstrap` runs this.

The host builds stage 1. On tiles, that preprocesses its own source and compiles its own modules,
which gives stage 2. Stage 2 does the same again, and all three must have made the same bytes.
"""

from __future__ import annotations

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from ipupyc import paths
from ipupyc.diagnostics import Error
from ipupyc.selfhost.stage import SOURCE, USUAL_MEMORY, Stage
from ipupyc.targets import format_size
from ipupyc.toolchain import BuildOptions, Module, ModuleFinder, load_codelets
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.library import module_names
from ipupyc.toolchain.preprocess import preprocess

Products = dict[str, bytes]  # the preprocessed source, and the unit of each module


def own_modules() -> list[Module]:
    """The parser, and every part of ipupyc that tiles can import."""
    names = module_names(paths.LIBRARY / "_ast", paths.LIBRARY) + ["_unicode"]
    names += module_names(paths.PACKAGE, paths.PACKAGE.parent)
    found = map(ModuleFinder([]).find, sorted(names))
    return [module for module in found if isinstance(module, Module) and module.source]


def products_of(stage: Stage, modules: list[Module]) -> Products:
    output = stage.preprocess(str(SOURCE), BuildOptions(), Snapshot(os.getcwd()))
    units = stage.compile(modules)
    return {SOURCE.name: output} | {each.name: units[at] for at, each in enumerate(modules)}


def next_stage(products: Products, modules: list[Module]) -> Stage:
    """The preprocessor built from what a stage made: its C++, and its modules' bytecode."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, SOURCE.name)
        source.write_bytes(products[SOURCE.name])
        codelets = load_codelets(source)
    made = {module.name: replace(module, unit=products[module.name]) for module in modules}
    return Stage(replace(codelets, modules={**codelets.modules, **made}), USUAL_MEMORY)


def compare(products: Products, maker: str, expected: Products, other: str) -> None:
    if different := [name for name in expected if products[name] != expected[name]]:
        raise Error(f"{maker} and {other} differ on {', '.join(different)}")
    print(f"{maker} gives the same {sum(map(len, products.values())):,} bytes as {other}")


def bootstrap() -> None:
    modules = own_modules()
    hosts = {module.name: module.unit for module in modules}
    hosts[SOURCE.name] = preprocess(str(SOURCE), BuildOptions())
    lines = sum(module.source.count("\n") for module in modules)
    print(f"bootstrapping {SOURCE.name} and {len(modules)} modules of {lines:,} lines")

    first = products_of(Stage(load_codelets(SOURCE), USUAL_MEMORY), modules)
    compare(first, "stage 1", hosts, "the host")
    stage = next_stage(first, modules)
    compare(products_of(stage, modules), "stage 2", first, "stage 1")

    sizes = [stage.memory_by_path[module.path] for module in modules]
    print(f"{sizes.count(USUAL_MEMORY)} modules compile on a tile of {format_size(USUAL_MEMORY)}")
    print(f"the most is {format_size(stage.needed_memory)}, for {os.path.relpath(stage.hungriest)}")


if __name__ == "__main__":
    try:
        bootstrap()
    except Error as error:
        sys.exit(str(error))
