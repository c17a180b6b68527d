"""From a program's unit to the IR of an interpreter for it alone."""

from __future__ import annotations

import sys
from typing import NamedTuple

from ipupyc.lower.loader import Loader
from ipupyc.lower.machine import Machine

from .analysis import Analysis
from .linked import Linked
from .lowering import LazyProgram
from .pruning import Pruner

_RECURSION_LIMIT = 20_000


class Specialised(NamedTuple):
    ir: str
    program: LazyProgram
    lines: dict[str, int]  # For a symbol, the line of the program that first needed it.


def specialise(linked: Linked, loader: Loader, machine: Machine) -> Specialised:
    """The loader must hold the VM and its port. Raises BeyondAnalysisError."""
    files = (loader.root / "small").glob("[!._]*.py")
    loader.load(sorted(f"small.{file.stem}" for file in files))
    vars(loader.sources["small.linking"].module)["PROGRAM"] = linked
    program = LazyProgram(loader, machine, loader.sources["small.standing_in"].module.STAND_INS)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        analysis = Analysis(program, linked)
        analysis.complete()
        ir = Pruner(analysis).write()
    finally:
        sys.setrecursionlimit(limit)
    lines = {name.strip('@"'): site.line for name, site in analysis.first_sites.items() if site}
    return Specialised(ir, program, lines)
