"""Writes a plan's programs as the steps and tables that the tile array runs natively."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

import numpy as np

from ipupyc import program
from ipupyc.graph.plan import Plan
from ipupyc.graph.runs import Ints, ints
from ipupyc.host.protocol import Step, load_library
from ipupyc.protocol import StepKind


class ControlPrograms:
    """Owns every step and table, for as long as the array may read them."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._owned: list[object] = []
        self._entries = _vertex_entries(plan)
        self.steps: dict[program.Program, Step] = {}
        for each in plan.steps:
            self.steps[each] = self._encode(each)

    def _encode(self, source: program.Program) -> Step:
        if isinstance(source, program.Sequence):
            return self._sequence([self.steps[part] for part in source.steps])
        if isinstance(source, program.Repeat):
            return Step(StepKind.REPEAT, source.count, ctypes.addressof(self.steps[source.body]))
        if isinstance(source, program.Copy):
            tables = [(StepKind.EXCHANGE, table) for table in self._plan.copies[source]]
        else:
            assert isinstance(source, program.Execute)
            before, calls, after = self._plan.phases[source.compute_set]
            calls = np.column_stack([calls, self._entries[calls[:, 1]]])
            kinds = StepKind.EXCHANGE, StepKind.COMPUTE, StepKind.EXCHANGE
            tables = list(zip(kinds, (before, calls, after), strict=True))
        return self._sequence([self._table(kind, table) for kind, table in tables if len(table)])

    def _sequence(self, steps: Sequence[Step]) -> Step:
        items = (Step * len(steps))(*steps)
        self._owned.append(items)
        return Step(StepKind.SEQUENCE, len(items), ctypes.addressof(items))

    def _table(self, kind: StepKind, table: Ints) -> Step:
        table = np.ascontiguousarray(table)
        self._owned.append(table)
        return Step(kind, len(table), table.ctypes.data)


def _vertex_entries(plan: Plan) -> Ints:
    """The address of the entry of each of the plan's vertex types."""
    libraries = {}
    for codelets in plan.codelets:
        libraries.update(dict.fromkeys(codelets.vertices, load_library(str(codelets.library))))
    entries = (libraries[each.name][each.entry] for each in plan.vertex_types)
    return ints([ctypes.cast(entry, ctypes.c_void_p).value or 0 for entry in entries])
