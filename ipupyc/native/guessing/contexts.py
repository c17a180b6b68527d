"""What is learned of a program: a context for each way that a routine is called, and the heap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ipupyc.bytecode import Code

from ..instructions import Instruction, Variable
from ..routines import Block, Routine, Source
from .atoms import NOTHING, Atom, Guess, Place, in_general, join

_MOST_CONTEXTS = 12

State = dict[Variable, Guess]


class Context:
    """A routine, as it runs for one kind of arguments."""

    def __init__(self, routine: Routine, parent: Context | None) -> None:
        self.routine = routine
        self.parent = parent  # Its first caller.
        self.start: State = {}
        self.heads: dict[Block, State] = {}
        self.inputs: dict[Instruction, list[Guess]] = {}
        self.outputs: dict[Instruction, list[Guess]] = {}
        self.callees: dict[Instruction, dict[Routine, Context]] = {}

    def __repr__(self) -> str:
        return f"<{self.routine}>"

    def calls(self) -> Iterator[tuple[Instruction, Context]]:
        for instruction, callees in self.callees.items():
            for callee in callees.values():
                yield instruction, callee


class World:
    """The abstract heap, and the contexts that must be run again because it has grown."""

    def __init__(self, modules: dict[str, Source], allows_single: bool) -> None:
        self.modules = modules
        self.allows_single = allows_single
        self.waiting: dict[Context, None] = {}
        self.running: Context | None = None
        self.contexts: dict[Routine, dict[Hashable, Context]] = defaultdict(dict)
        self.fields: dict[Routine, dict[str, None]] = defaultdict(dict)  # Annotated, in order.
        self._heap: dict[Place, Guess] = {}
        self._readers: dict[Place, dict[Context, None]] = defaultdict(dict)

    def __getitem__(self, place: Place) -> Guess:
        if self.running is not None:
            self._readers[place][self.running] = None
        return self._heap.get(place, NOTHING)

    def places(self) -> Iterator[tuple[Place, Guess]]:
        return iter(self._heap.items())

    def add(self, place: Place, guess: Guess) -> None:
        before = self._heap.get(place, NOTHING)
        if not guess <= before and (after := join(before, guess)) != before:
            self._heap[place] = after
            self.waiting.update(self._readers[place])

    def context_for(self, routine: Routine, start: State) -> Context:
        """The context for a call that begins so, which is run again if that tells it more."""
        context = self._choose(routine, start)
        for variable, guess in start.items():
            before = context.start.get(variable, NOTHING)
            context.start[variable] = join(before, guess)
            if context.start[variable] != before:
                self.waiting[context] = None
        return context

    def _choose(self, routine: Routine, start: State) -> Context:
        caller = self.running
        while caller is not None:
            if caller.routine is routine:
                return caller
            caller = caller.parent
        known = self.contexts[routine]
        key: Hashable = tuple(frozenset(map(_coarse, guess)) for guess in start.values())
        if key not in known and len(known) >= _MOST_CONTEXTS:
            key = "any other"
        if key not in known:
            known[key] = Context(routine, self.running)
            self.waiting[known[key]] = None
        return known[key]


def _coarse(atom: Atom) -> Atom:
    """Arguments that differ only in what this drops would be given the same code."""
    if atom.kind in ("instance", "none"):
        return Atom("instance")
    return Atom("range") if atom.kind == "range" else in_general(atom)


def arrange(code: Code, count: int, keywords: Sequence[str]) -> list[int | None] | None:
    """For each named parameter, which of `count` arguments it takes. None if they do not fit."""
    named = code.parameters[: code.positional_count + code.keyword_only_count]
    positional = count - len(keywords)
    if positional > code.positional_count and not code.has_star_args:
        return None
    taken: list[int | None] = [*range(min(positional, code.positional_count))]
    taken += [None] * (len(named) - len(taken))
    for index, keyword in enumerate(keywords, positional):
        if keyword in named[code.positional_only_count :] and taken[named.index(keyword)] is None:
            taken[named.index(keyword)] = index
        elif not code.has_star_keywords:
            return None
    return taken
