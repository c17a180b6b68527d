"""Takes a job through the native tier, as far as LLVM IR."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain, repeat

from .chunks import add_chunks
from .guessing.atoms import UNKNOWN, Guess, only
from .guessing.contexts import Context, State, World
from .guessing.inference import infer
from .guessing.samples import HostCall
from .guessing.values import Values
from .jamming import jam_loops
from .jobs import Job, Verdict
from .linking import Module
from .optimiser import called_functions, optimise
from .planner import Planner
from .primitives import Primitives
from .report import verdicts
from .routines import Routine, Source
from .translating.program import Program

# The digits of `ipupyc_form` in ipupyc/abi.h.
_NUMBER, _ARRAYS, _ROWS = "0", "12", "34"


class Compilation:
    def __init__(self, job: Job, runtime_library: bytes) -> None:
        modules = {each.name: Source(each.name, each.unit, each.is_package) for each in job.modules}
        world = World(modules, allows_single=job.fast_math)
        self.sources = [*modules.values()]
        starts: list[tuple[Routine, State, float]] = []
        for start in job.starts:
            for signature in start.signatures:  # Each has globals of its own, of other types.
                self.sources.append(top := Source("__main__", start.unit))
                starts.append((top.routines[0], _bindings(world, top, signature), start.runs))
        for unit in job.history:
            self.sources.append(earlier := Source("__main__", unit))
            earlier.move_in_with(starts[0][0].source)
            starts.append((earlier.routines[0], {}, 0))
        called = HostCall(world, job.call).contexts if job.call else []
        roots = infer(world, [start[:2] for start in starts], self.sources)
        runs: dict[Context, float] = dict.fromkeys(roots + called, math.inf)
        runs.update({root: start[2] for root, start in zip(roots, starts, strict=False)})

        primitives = Primitives(runtime_library)
        planner = Planner(Program(world, self.sources, primitives), runs)
        self.plan = (
            planner.everything(job.appetite != "loops") if job.appetite else planner.what_gains()
        )
        self.functions = called_functions(entry.function for entry in self.plan.entries)
        self.module = Module(primitives, job.fast_math)
        for function in self.functions:
            optimise(function)
            add_chunks(function, primitives, job.fast_math)
            if not job.fast_math:
                jam_loops(function, primitives)
            if not function.has_frame:
                self.module.add_function(function)
        for entry in self.plan.entries:
            self.module.add_entry(entry)

        self.ir = self.module.text() if self.plan.entries else ""  # Empty if nothing would gain.

    def verdicts(self, optimised_ir: str) -> list[Verdict]:
        vectorised = self.module.vectorised_loops(optimised_ir)
        return verdicts(self.sources, self.plan, self.functions, vectorised)


def _bindings(world: World, source: Source, signature: str) -> State:
    values = Values(world, Context(source.routines[0], None))

    def guesses() -> Iterator[Guess]:
        for index, (form, code) in enumerate(zip(signature[::2], signature[1::2], strict=True)):
            array = only("array", code)
            if form in _ROWS:
                yield values.make("tuple", array, (source, signature, index))
            elif form == _NUMBER or form in _ARRAYS:
                yield values.items_of(array) if form == _NUMBER else array

    names = source.unit.bound_names
    return dict(zip(names, chain(guesses(), repeat(UNKNOWN)), strict=False))
