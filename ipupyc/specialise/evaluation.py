"""Runs IR on sets of values, until nothing more can happen.

A function is run once for each set of arguments, in a *context*, and again whenever something that
it read has grown. A variable that may hold several types of value splits the run in one for each,
so that a type test needs no understanding: on each path it has one answer.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from math import prod
from typing import Any

from . import atoms
from .atoms import (
    ANY_NUMBER,
    ANYTHING,
    EITHER,
    NOTHING,
    ONE,
    ZERO,
    Address,
    Atoms,
    Known,
    merge,
    only,
)
from .linked import BeyondAnalysisError, Instruction
from .lowering import LazyProgram
from .regions import EVERYWHERE, IN_WINDOW, Cell, Region
from .routines import Routine, Statement, bits_of
from .symbols import Symbols

_MOST_PATHS = 12  # Through one basic block, before the rest are merged.
_MOST_SPLITS = 32
_MOST_RUNS = 30_000
_ONLY_READING = ("memcmp", "memchr", "strlen")

Model = Callable[["Context", Routine, list[Known]], Known]
Names = dict[str, Known]


class Context:
    """One function with one set of arguments."""

    def __init__(
        self,
        machine: Evaluator,
        routine: Routine,
        arguments: tuple[Known, ...],
        site: Instruction | None,
    ) -> None:
        self.routine = routine
        self.arguments = arguments
        self.site = site  # The instruction of the program that this is done for.
        self.is_raw = False  # It may follow pointers of which nothing is known: see `run_raw`.
        self.result: Known = NOTHING
        self.raised: frozenset[str] = frozenset()
        self.just_raised = self.raised  # By the call that it is making.
        self.callers: dict[Callable[[], None], None] = {}
        self.run_again = partial(machine.pending.__setitem__, self, None)
        self.stack = {
            name: only(Address(Region(name, 1 << 30 if is_struct else 0)))
            for name, is_struct in routine.in_memory.items()
        }


class Evaluator:
    def __init__(self, program: LazyProgram) -> None:
        self.program = program
        self.symbols = Symbols(program)
        self.pending: dict[Context, None] = {}
        self.routines: dict[str, Routine] = {}
        # What first led to each function and static.
        self.first_sites: dict[str, Instruction | None] = {}
        self.models: dict[Any, Model] = {}  # By the function, as it was written.
        self._contexts: dict[object, Context] = {}
        self.forbidden: Region | None = None
        self._runs = 0
        self._callee = cache(self._find_callee)

    def settle(self) -> None:
        while self.pending:
            context = next(iter(self.pending))
            self._run(context)

    # Calls

    def routine(self, name: str) -> Routine | None:
        if name not in self.routines and (text := self.program.function_text(name)):
            self.routines[name] = Routine(name, text, self.symbols.address_of)
        return self.routines.get(name)

    def _find_callee(self, name: str) -> tuple[Routine | None, Model]:
        routine = self.routine(name)
        if routine is None or name.rstrip('"#0123456789').endswith(".pointer"):
            return routine, self.run
        return routine, self.models.get(self.program.origins[name].function, self.run)

    def run(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        """What a function returns; nothing, if it is not yet known to return."""
        choices = [
            [only(atom) for atom in given] if type in ("ptr", "i64") and len(given) > 1 else [given]
            for (type, _), given in zip(routine.parameters, arguments, strict=True)
        ]
        is_split = prod(map(len, choices)) <= _MOST_SPLITS and not caller.is_raw
        result = NOTHING
        for chosen in product(*choices) if is_split else [tuple(arguments)]:
            callee = self.enter(routine, chosen, caller.site, caller.is_raw)
            callee.callers[caller.run_again] = None
            result = merge(result, callee.result)
            self.note_raised(caller, callee.raised)
            if routine.allocates and not caller.routine.allocates:
                self.note_allocation(caller.routine)
        return result

    def run_raw(self, caller: Context, routine: Routine, arguments: list[Known]) -> Known:
        """Run code that is trusted to leave objects as they are, as the collector does."""
        callee = self.enter(routine, tuple(arguments), caller.site, is_raw=True)
        callee.callers[caller.run_again] = None
        self.note_raised(caller, callee.raised)
        return callee.result

    def enter(
        self,
        routine: Routine,
        arguments: tuple[Known, ...],
        site: Instruction | None,
        is_raw: bool = False,
    ) -> Context:
        key = routine, arguments, is_raw, site if routine.allocates and not is_raw else None
        if (context := self._contexts.get(key)) is None:
            context = self._contexts[key] = Context(self, routine, arguments, site)
            context.is_raw = is_raw
            self.first_sites.setdefault(routine.name, site)
            self._run(context)
            if routine.allocates and not is_raw:
                self._contexts[*key[:-1], site] = context
        return context

    def note_allocation(self, routine: Routine) -> None:
        """From now on, each instruction of the program runs this function for itself."""
        routine.allocates = True
        for context in self._contexts.values():
            if context.routine is routine:
                for run_again in context.callers:
                    run_again()

    def note_raised(self, context: Context, names: frozenset[str]) -> None:
        context.just_raised |= names
        if not names <= context.raised:
            context.raised |= names
            for run_again in context.callers:
                run_again()

    def _call(self, context: Context, statement: Statement, values: list[Known]) -> Known:
        targets, *arguments = values
        if not all(arguments):
            return NOTHING
        statement.is_made = True
        result, context.just_raised = NOTHING, frozenset()
        for target in self.addresses(context, targets, may_be_raw=False):
            routine, model = self._callee(target.region.name)
            if routine is None:
                found = self._call_outside(context, statement, target.region.name, arguments)
            else:
                found = model(context, routine, arguments)
            result = merge(result, found)
        for caught, raised in product(statement.detail, context.just_raised):
            if issubclass(getattr(builtins, raised), getattr(builtins, caught)):
                raise BeyondAnalysisError(f"the interpreter may have to catch {caught} here")
        return result

    def _call_outside(
        self, context: Context, statement: Statement, name: str, arguments: list[Known]
    ) -> Known:
        """A function of C's or of LLVM's, which may do anything with the bytes that it is given."""
        name = name.strip('@"')
        if name.startswith("llvm.expect"):
            return arguments[0]
        if name == "llvm.trap":
            return NOTHING
        given = [[each for each in some if isinstance(each, Address)] for some in arguments]
        is_clearing = "memset" in name and arguments[1] == ZERO
        for position, addresses in enumerate(given):
            for region, offset, _ in addresses:
                cell = Cell(max(offset, 0), 1, 1) if offset else EVERYWHERE
                if is_clearing:
                    region.write(cell, ZERO)
                    continue
                self._read(context, statement, region, cell)
                if name not in _ONLY_READING and not (name.startswith("mem") and position):
                    region.write(cell, ANYTHING)
        if name.startswith("mem") and name not in _ONLY_READING:
            self.addresses(context, arguments[0])
            return arguments[0]
        if statement.type.startswith("{"):
            return ANYTHING, EITHER
        if statement.type == "ptr" and given and given[0]:
            return self.index(arguments[0], ANYTHING, 1) | ZERO
        return EITHER if statement.type == "i1" else ANYTHING

    # Memory

    def addresses(self, context: Context, pointer: Atoms, may_be_raw: bool = True) -> list[Address]:
        """Where a pointer may lead. The VM never follows a null one."""
        found = [atom for atom in pointer if isinstance(atom, Address)]
        if len(found) + (0 in pointer) < len(pointer) and not (context.is_raw and may_be_raw):
            name = context.routine.name.strip('@"')
            raise BeyondAnalysisError(f"here the analysis lost track of a value, in {name}")
        return found

    def load(self, context: Context, statement: Statement, pointer: Atoms, size: int) -> Atoms:
        addresses = self.addresses(context, pointer)
        found = ANYTHING if len(addresses) + (0 in pointer) < len(pointer) else NOTHING
        for region, offset, stride in addresses:
            found = merge(found, self._read(context, statement, region, Cell(offset, stride, size)))
        return found

    def _read(self, context: Context, statement: Statement, region: Region, cell: Cell) -> Atoms:
        if region is self.forbidden:
            raise BeyondAnalysisError("this needs a namespace as a dict")
        if region.is_one_object:
            statement.regions_read.add(region.name)
            self.first_sites.setdefault(region.name, context.site)
        return region.read(cell, context.run_again)

    def store(self, context: Context, pointer: Atoms, value: Atoms, size: int) -> None:
        value = frozenset(a.region.stored(a) if isinstance(a, Address) else a for a in value)
        for region, offset, stride in self.addresses(context, pointer):
            region.write(Cell(offset, stride, size), value)

    @staticmethod
    def index(pointer: Atoms, counts: Atoms, size: int) -> Atoms:
        found: set[atoms.Atom] = set()
        for start, count in product(pointer, counts):
            if not isinstance(start, Address):
                found.add(0 if start == 0 else ANY_NUMBER)
            elif isinstance(count, int):
                distance = atoms.signed(count, 32) * size
                # An index before the first element comes of a length that only seems to be zero.
                is_before = size > 1 and start.offset >= start.region.tail > start.offset + distance
                found.add(start.region.moved(start, *((0, size) if is_before else (distance,))))
            else:
                found.add(start.region.moved(start, 0, size))
        return ANYTHING if ANY_NUMBER in found else frozenset(found)

    # One function

    def _run(self, context: Context) -> None:
        self.pending.pop(context, None)
        self._runs += 1
        try:
            if self._runs > _MOST_RUNS:
                raise BeyondAnalysisError("the program has too many cases to follow")
            result = self._explore(context)
        except BeyondAnalysisError as error:
            error.site = error.site or context.site
            raise
        if (result := merge(context.result, result)) != context.result:
            context.result = result
            for run_again in context.callers:
                run_again()

    def _explore(self, context: Context) -> Known:
        routine, result = context.routine, NOTHING
        given = zip(routine.parameters, context.arguments, strict=True)
        paths: list[tuple[str, int, Names]] = [
            ("", 0, {n: v for (_, n), v in given} | context.stack)
        ]
        arrivals: dict[str, list[tuple[Known, ...]]] = {}
        while paths:
            label, start, names = paths.pop()
            stretch = routine.stretches[label]
            stretch.is_reached = True
            last = self._follow(context, label, start, names, paths)
            if last is None or last.action == "stop":
                continue
            values = [names.get(x, NOTHING) if isinstance(x, str) else x for x in last.operands]
            if last.action == "return":
                result = merge(result, values[0] if values else ONE)
                continue
            flags = EITHER if values and not values[0] <= EITHER else values[0] if values else ZERO
            for flag in flags:
                stretch.taken.add(target := last.detail[flag])
                live = routine.stretches[target].live
                state = tuple([names.get(name, NOTHING) for name in live])
                earlier = arrivals.setdefault(target, [])
                if state in earlier:
                    continue
                if len(earlier) >= _MOST_PATHS:
                    state = tuple(map(merge, earlier[-1], state))
                if state not in earlier:
                    earlier.append(state)
                    paths.append((target, 0, dict(zip(live, state, strict=True))))
        return result

    def _follow(
        self, context: Context, label: str, start: int, names: Names, paths: list[Any]
    ) -> Statement | None:
        """Go through a basic block, and give its last statement if that is reached."""
        statements = context.routine.stretches[label].statements
        for position in range(start, len(statements) - 1):
            statement = statements[position]
            action, detail = statement.action, statement.detail
            values: list[Known] = [
                names.get(x, NOTHING) if type(x) is str else x for x in statement.operands
            ]
            value: Known = values[0] if values else NOTHING
            if action == "set":
                if statement.type in ("ptr", "i64") and 1 < len(value) <= _MOST_PATHS:
                    if not context.is_raw:
                        value, *others = map(only, value)
                        paths += [
                            (label, position + 1, names | {statement.result: o}) for o in others
                        ]
            elif action == "get":
                statement.outcome = merge(statement.outcome, value)
            elif action == "index":
                value = self.index(value, values[1], detail)
            elif action in ("call", "load"):
                if action == "call":
                    value = self._call(context, statement, values)
                else:
                    value = self._load(context, statement, value)
                if not value:
                    return None
                statement.outcome = merge(statement.outcome, value)
            elif action == "store":
                self._store(context, statement, *values)
            elif action == "compare":
                value = atoms.compare(detail[0], detail[1], *values)
                if value == EITHER:  # A loop of unknown length is not worth unrolling.
                    names.update(dict.fromkeys(detail[2], ANYTHING))
            else:
                value = _computed(statement, values)
            statement.is_passed = True
            names[statement.result] = value
        return statements[-1]

    def _load(self, context: Context, statement: Statement, pointer: Atoms) -> Known:
        if statement.type[0] == "{":
            raise BeyondAnalysisError("the analysis cannot follow a record through memory")
        found = self.load(context, statement, pointer, (bits_of(statement.type) + 7) // 8)
        if statement.type == "ptr" and pointer == IN_WINDOW:
            return pointer
        return EITHER if statement.type == "i1" and not found <= EITHER else found

    def _store(self, context: Context, statement: Statement, value: Known, pointer: Atoms) -> None:
        if statement.type[0] == "{":
            raise BeyondAnalysisError("the analysis cannot follow a record through memory")
        self.store(context, pointer, value, (bits_of(statement.type) + 7) // 8)


def _computed(statement: Statement, values: list[Known]) -> Known:
    match statement.action:
        case "calculate":
            return atoms.calculate(*statement.detail, *values)
        case "convert":
            return atoms.convert(*statement.detail, *values)
        case "select":
            flags = values[0] if values[0] <= EITHER else EITHER
            return atoms.merge_all(values[1 if flag else 2] for flag in flags)
        case "extract":
            return values[0][statement.detail] if values[0] else NOTHING
        case "insert":
            index, width = statement.detail
            whole = values[0] or (NOTHING,) * width
            return (*whole[:index], values[1], *whole[index + 1 :])
        case "unknown":
            return EITHER if statement.type == "i1" else ANYTHING
    raise BeyondAnalysisError(
        f"the analysis does not know the instruction {statement.text.strip()}"
    )
