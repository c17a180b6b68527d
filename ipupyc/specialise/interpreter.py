"""From a program's source to the IR of an interpreter for it alone."""

from __future__ import annotations

import gc
import sys
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ipupyc import paths
from ipupyc.lower.loader import Loader
from ipupyc.lower.machine import Machine
from ipupyc.toolchain.description import Module

from .analysis import Analysis
from .gathering import gather
from .linked import BeyondAnalysisError, Instruction, Linked
from .lowering import LazyProgram
from .pruning import Pruner

_RECURSION_LIMIT = 20_000


class Specialised(NamedTuple):
    ir: str
    program: LazyProgram
    lines: dict[str, int]  # For a symbol, the line of the program that first needed it,
    opcodes: dict[str, int]  # and for an opcode.


class Obstacle(NamedTuple):
    """Why a program needs the whole interpreter."""

    path: str
    line: int
    reason: str


def specialise(
    modules: Sequence[Module], loader: Loader, machine: Machine, is_checked: bool
) -> Specialised | Obstacle:
    """Given the program, and then the user's modules. The loader must hold the VM and its port."""
    files = (loader.root / "small").glob("[!._]*.py")
    loader.load(sorted(f"small.{file.stem}" for file in files))
    linked = Linked(gather(modules, _built_in_modules(loader)), is_checked)
    vars(loader.sources["small.linking"].module)["PROGRAM"] = linked
    program = LazyProgram(loader, machine)
    analysis, limit = Analysis(program, linked), sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()  # Little of what the analysis makes is ever garbage.
    try:
        linked.renumber()
        analysis.complete()
        ir = Pruner(analysis).write()
    except BeyondAnalysisError as error:
        own = [m for m, u in linked.units.items() if not u.path.startswith(str(paths.LIBRARY))]
        site = _cause_in(own, error.site, analysis)
        path = linked.units[linked.modules[site.code if site else 0]].path
        return Obstacle(path, site.line if site else 1, str(error))
    finally:
        gc.enable()
        sys.setrecursionlimit(limit)

    def line_of(site: Instruction | None) -> int:
        cause = _cause_in(["__main__"], site, analysis)
        return cause.line if cause else 0

    lines = {name.strip('@"'): line_of(site) for name, site in analysis.first_sites.items()}
    opcodes = {each.name: line_of(each) for each in reversed(analysis.executed)}
    return Specialised(ir, program, lines, opcodes)


def _built_in_modules(loader: Loader) -> dict[str, Collection[str]]:
    """With the names that `import *` takes from each, where no initialiser can add to them."""
    found = {}
    for name, module in loader.sources["vm.image.natives"].module.BuiltinModule.ALL.items():
        public = [] if module.initialise else [n for n in module.members if n[0] != "_"]
        found[name] = module.members.get("__all__", public)
    return found


def _cause_in(
    modules: list[str], site: Instruction | None, analysis: Analysis
) -> Instruction | None:
    """The instruction of one of these modules that first led to this one."""
    while site and analysis.linked.modules[site.code] not in modules:
        site = analysis.first_calls.get(site.code)
    return site
