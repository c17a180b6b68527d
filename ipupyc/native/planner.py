"""Chooses what to compile: the loops and recursive functions that will gain by it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .graphs import Loop, reachable
from .guessing.contexts import Context
from .instructions import Instruction
from .routines import Block, Routine
from .translating.builder import Remark
from .translating.program import Entry, Program
from .translating.reductions import reduction_of

# Rough costs, in nanoseconds.
_INSTRUCTION = 1.3  # In the interpreter. Natively it is next to nothing.
_OPERATION = 20.0  # One that takes as long either way.
_HANDING_OVER = 5.0
_ENTERING = 25.0
_LEAST_SHARE_SAVED = 0.2
# A loop that runs fewer instructions than this in the whole program is over in a millisecond.
_LEAST_WORK = 500_000
# So that the wait for LLVM grows no faster than the program, this many nodes may be made for each
# of its instructions, beyond a first allowance.
_NODES_PER_INSTRUCTION, _FIRST_NODES = 4, 3000
_LARGEST_ENTRY = 2500  # Nodes. LLVM's time for one function grows faster than its size.

_MOST_CALLERS_FOLLOWED = 100

LoopKey = tuple[Routine, Loop[Block]]


@dataclass
class Plan:
    entries: list[Entry] = field(default_factory=list)
    refusals: dict[LoopKey, str] = field(default_factory=dict)  # Why a loop has no entry.
    recursive: set[Routine] = field(default_factory=set)


class Planner:
    def __init__(self, program: Program, roots: dict[Context, float]) -> None:
        """Each root comes with the number of times that it runs."""
        self.program = program
        self.plan = Plan()
        self.contexts = [root for root, runs in roots.items() if runs]
        self._callers: dict[Context, list[tuple[Context, Instruction]]] = defaultdict(list)
        for context in self.contexts:
            for instruction, callee in context.calls():
                if callee not in roots and not self._callers[callee]:
                    self.contexts.append(callee)
                self._callers[callee].append((context, instruction))
        self._roots = roots
        # A module's top level runs once on each tile.
        self._tiles = min(filter(None, roots.values()), default=1)
        self._runs: dict[Context, float] = {}

    def everything(self, with_straight_code: bool) -> Plan:
        """All that can be compiled, whether or not it gains. This is for testing."""
        for context in self.contexts:
            self._consider_recursion(context)
            if with_straight_code:
                self.plan.entries.append(self.program.whole_entry(context))
            for loop in context.routine.shape.loops:
                if loop.parent is None and loop.header in context.heads:
                    self.plan.entries.append(self.program.loop_entry(context, loop))
        return self.plan

    def what_gains(self) -> Plan:
        for context in self.contexts:
            self._consider_recursion(context)
            self._consider_reductions(context)
            for loop in context.routine.shape.loops:
                if loop.parent is None and loop.header in context.heads:
                    self._consider(context, loop)
        self._keep_within_budget()
        return self.plan

    def _consider_recursion(self, context: Context) -> None:
        if self._may_recur(context) and self._runs_of(context):
            callee, routine = self.program.callee(context), context.routine
            returns = any(each.operation == "return" for each in routine.instructions)
            is_possible = callee.obstacle is None and returns and not _deletes_parameter(routine)
            if is_possible and callee.is_recursive:
                self.plan.entries.append(self.program.call_entry(context))
                self.plan.recursive.add(context.routine)

    def _consider_reductions(self, context: Context) -> None:
        """A function whose only loops are generator expressions is compiled whole."""
        routine = context.routine
        if not routine.is_plain_function or routine.shape.loops or routine in self.plan.recursive:
            return
        bodies = [found[0] for call in context.callees if (found := reduction_of(context, call))]
        work = sum(self._work(body, loop) for body in bodies for loop in body.routine.shape.loops)
        if work >= _LEAST_WORK and _origins(entry := self.program.whole_entry(context)):
            self.plan.entries.append(entry)

    def _may_recur(self, context: Context) -> bool:
        def callees(caller: Context) -> list[Context]:
            return [callee for _, callee in caller.calls()]

        return context in reachable(callees(context), callees)

    def _consider(self, context: Context, loop: Loop[Block]) -> None:
        refusal: str | None = "it does too little to be worth compiling"
        if self._work(context, loop) >= _LEAST_WORK:
            entry = self.program.loop_entry(context, loop)
            if (refusal := _refusal(entry, (context.routine, loop))) is None:
                self.plan.entries.append(entry)
                self._consider_unreached(entry, loop)
                return
        self.plan.refusals[context.routine, loop] = refusal or ""
        for child in loop.children:
            if child.header in context.heads:
                self._consider(context, child)

    def _consider_unreached(self, entry: Entry, loop: Loop[Block]) -> None:
        """Inner loops that lie beyond where an entry gives up need entries of their own."""
        for child in loop.children:
            if (entry.context.routine, child) in _origins(entry):
                self._consider_unreached(entry, child)
            elif child.header in entry.context.heads:
                self._consider(entry.context, child)

    def _keep_within_budget(self) -> None:
        routines = {context.routine for context in self.contexts}
        room = _FIRST_NODES + _NODES_PER_INSTRUCTION * sum(
            len(each.instructions) for each in routines
        )
        # A loop that has been inlined into another needs its own entry least.
        copies = Counter(origin for entry in self.plan.entries for origin in _origins(entry))
        kept = []
        for entry in sorted(
            self.plan.entries, key=lambda each: min((copies[o] for o in _origins(each)), default=0)
        ):
            if (size := _size(entry)) <= room:
                kept.append(entry)
                room -= size
            else:
                self.plan.refusals.update(
                    dict.fromkeys(_origins(entry), "compiling it would take too long")
                )
        self.plan.entries = [entry for entry in self.plan.entries if entry in kept]

    # How often things run

    def _runs_of(self, context: Context, depth: int = 0) -> float:
        if context not in self._runs:
            if depth == _MOST_CALLERS_FOLLOWED:
                return math.inf
            self._runs[context] = math.inf  # If it is reached again, it is recursive.
            self._runs[context] = self._roots.get(context, 0) + sum(
                self._runs_of(caller, depth + 1) * self._laps_around(caller, instruction)
                for caller, instruction in self._callers[context]
            )
            if context.routine.is_top_level:
                self._runs[context] = self._roots.get(context, self._tiles)
        return self._runs[context]

    def _laps_around(self, context: Context, instruction: Instruction) -> float:
        if instruction.operation == "call" and not _names_its_callee(context, instruction):
            return math.inf  # As `sorted` calls its key.
        block = context.routine.block_of[instruction]
        return math.prod(_laps(context, loop) for loop in context.routine.shape.loops_around(block))

    def _work(self, context: Context, loop: Loop[Block]) -> float:
        shape, lap = context.routine.shape, 0.0
        for block in loop.blocks:
            laps = math.prod(_laps(context, each) for each in shape.loops_around(block))
            calls = sum(instruction in context.callees for instruction in block.instructions)
            lap += laps * (len(block.instructions) + 50 * calls)
        return self._runs_of(context) * lap


def _deletes_parameter(routine: Routine) -> bool:
    """An exit from the whole call goes back to its first frame, which still has the arguments."""
    deleted = (each.outputs[0] for each in routine.instructions if each.operation == "unbind")
    return any(register < len(routine.code.parameters) for register in deleted)


def _names_its_callee(context: Context, call: Instruction) -> bool:
    return all(
        atom.kind != "builtin" or atom.detail.endswith("__") for atom in context.inputs[call][0]
    )


def _laps(context: Context, loop: Loop[Block]) -> float:
    step = loop.header.instructions[0]
    iterators = context.inputs.get(step, [frozenset()])[0] if step.operation == "for_next" else []
    sources = [atom.detail for atom in iterators if atom.kind == "iterator"]
    known = [
        atom.extra for atom in sources if atom.kind in ("range", "tuple") and atom.extra is not None
    ]
    return max(1, *known) if known and len(known) == len(iterators) else math.inf


def _size(entry: Entry) -> int:
    return sum(1 for _ in entry.function.nodes())


def _origins(entry: Entry) -> list[LoopKey]:
    """The program's loops that go round in an entry."""
    return [loop.header.origin for loop in entry.function.shape().loops]  # type: ignore[misc]


def _refusal(entry: Entry, own: LoopKey) -> str | None:
    if own not in _origins(entry):
        return f"it {summary(entry.leaks[-1:], own[0])}" if entry.leaks else "it never goes round"
    if _size(entry) > _LARGEST_ENTRY:
        return "compiling it would take too long"
    tally = defaultdict(float, entry.tally)
    if own[1].children and tally["interpreted"] >= 1:
        return f"only its inner loops would gain, as it {summary(entry.interpreted, own[0])}"
    heavy = tally["interpreted"] + tally["closed"]
    light = tally["instructions"] - heavy
    interpreted = light * _INSTRUCTION + heavy * _OPERATION + tally["loops"] * _ENTERING
    saved = light * _INSTRUCTION - tally["interpreted"] * _HANDING_OVER + tally["loops"] * _ENTERING
    if saved >= _LEAST_SHARE_SAVED * interpreted:
        return None
    if entry.interpreted:
        return f"it would not gain, as it {summary(entry.interpreted, own[0])}"
    return "it would not gain, as its time goes on operations that are native already"


def summary(remarks: list[Remark], routine: Routine) -> str:
    """Such as "calls print() (line 7) and formats a string (line 8)"."""
    first: dict[str, Remark] = {}
    for remark in remarks:
        # A call is in two steps, of which the first uses the function.
        deed = re.sub(r"^(?:uses|calls) (?:\w+\.)*(\w+).*", r"calls \1", remark.text)
        if deed not in first or first[deed].text.startswith("uses "):
            first[deed] = remark
    shown = []
    for each in first.values():
        source = each.routine.source
        place = "line " if source is routine.source else f"{source.unit.path}:"
        shown.append(f"{each.text} ({place}{each.line})")
    if len(shown) > 3:
        shown[3:] = ["more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
