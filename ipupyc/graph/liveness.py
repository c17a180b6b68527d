"""Finds the steps during which each variable must keep its memory.

This is a compiler's backward liveness analysis, on the tree of programs. It tracks elements, so a
variable that several steps fill between them is still known to be overwritten. Elements that all
the same steps read and write are of one *kind*, and a set of kinds is the bits of a Python int.

A variable that some program may read before writing carries its values from one run to the next. It
is *permanent*, as are those that the host reads or fills, and those that no step uses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from ipupyc import program
from ipupyc.graph.outline import Outline
from ipupyc.graph.runs import Flags, Ints, Runs, bounds_of, distinct, expand, ints, joined
from ipupyc.program import Program

# Kinds are analysed this many at a time, which bounds the memory for a long program's sets.
_BATCH = 16_384


class Lifetimes(NamedTuple):
    """`busy` has runs of steps, and its owners are the variables that are not permanent."""

    is_permanent: Flags
    busy: Runs


def find_lifetimes(
    outline: Outline, reads: Runs, writes: Runs, variable_firsts: Ints, is_pinned: Flags
) -> Lifetimes:
    """The owners of `reads` and `writes` are steps."""

    def variable_of(numbers: Ints) -> Ints:
        return np.searchsorted(variable_firsts, numbers, side="right") - 1

    reads, writes = (runs.where(~is_pinned[variable_of(runs.start)]) for runs in (reads, writes))
    reads, writes = reads.merged(), writes.merged()
    stretch_starts, kind, examples = _sort_into_kinds(reads, writes, variable_firsts)
    kind_count = max(len(examples), 1)
    variable, kind = np.divmod(
        distinct(variable_of(stretch_starts) * kind_count + kind), kind_count
    )

    is_carried, parts = np.zeros(kind_count, bool), []
    for first in range(0, len(examples), _BATCH):
        batch = examples[first : first + _BATCH]
        uses, kills = (_sets(runs, batch, len(outline.steps)) for runs in (reads, writes))
        carried, busy_sets = _analyse(outline, uses, kills)
        is_carried[first + ints(list(_members(carried)))] = True
        parts.append(_runs_of_steps(busy_sets, first))

    is_permanent = np.ones(len(is_pinned), bool)
    is_permanent[variable] = False
    is_permanent[variable[is_carried[kind]]] = True
    variable, kind = variable[~is_permanent[variable]], kind[~is_permanent[variable]]
    busy = joined(parts).merged()
    bounds = bounds_of(busy.owner, kind_count)
    pair, run = expand(bounds[kind], bounds[kind + 1])
    return Lifetimes(is_permanent, busy.where(run)._replace(owner=variable[pair]).merged())


def _sort_into_kinds(reads: Runs, writes: Runs, variable_firsts: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each stretch of used elements starts, its kind, and an ascending element of each kind.

    Each step's reading and writing get a random 64-bit mark, and a kind is a sum of marks.
    """
    both = joined(
        [reads._replace(owner=2 * reads.owner), writes._replace(owner=2 * writes.owner + 1)]
    )
    marks = np.random.default_rng(0).integers(1, 2**64, both.owner.max(initial=0) + 1, np.uint64)
    edges = distinct(np.concatenate([variable_firsts, both.start, both.stop]))
    changes = np.zeros(len(edges), np.uint64)
    np.add.at(changes, np.searchsorted(edges, both.start), marks[both.owner])
    np.subtract.at(changes, np.searchsorted(edges, both.stop), marks[both.owner])
    sums = np.cumsum(changes)
    starts = edges[sums != 0]
    _, first, kind = np.unique(sums[sums != 0], return_index=True, return_inverse=True)
    return starts, np.argsort(np.argsort(first))[kind], starts[np.sort(first)]


def _sets(runs: Runs, examples: Ints, step_count: int) -> list[int]:
    """For each step, the kinds whose examples its runs cover."""
    kinds = Runs(runs.owner, *np.searchsorted(examples, [runs.start, runs.stop]))
    sets = [0] * step_count
    for step, start, stop in np.column_stack(kinds.where(kinds.length > 0).merged()).tolist():
        sets[step] |= (1 << stop) - (1 << start)
    return sets


class _Effect(NamedTuple):
    """What a program may read before it has written it, and what it is sure to write."""

    uses: int
    kills: int

    def live_before(self, live_after: int) -> int:
        return self.uses | live_after & ~self.kills

    def then(self, later: _Effect) -> _Effect:
        return _Effect(self.live_before(later.uses), self.kills | later.kills)


_NO_EFFECT = _Effect(0, 0)


def _analyse(outline: Outline, uses: list[int], kills: list[int]) -> tuple[int, list[int]]:
    """What is live when some program starts, and what is in use during each step."""
    effects: dict[Program, _Effect] = {}
    for node, parts in outline.parts.items():
        step = outline.step_of.get(node)
        own = _NO_EFFECT if step is None else _Effect(uses[step], kills[step])
        effects[node] = _effect(node, own, [effects[part] for part in parts])

    # A program that is used in several places has live after it whatever any of them needs.
    busy = list(map(or_, uses, kills))
    live_after = dict.fromkeys(outline.parts, 0)
    for node, parts in reversed(outline.parts.items()):
        live = live_after.pop(node)
        before = effects[node].live_before(live)
        if isinstance(node, program.Switch):
            for part in parts:
                live_after[part] |= live
            live = before
        elif isinstance(node, program.RepeatWhile):
            live_after[node.body] |= before
            live |= uses[outline.step_of[node]] | effects[node.body].live_before(before)
            live_after[node.preamble] |= live
        elif isinstance(node, program.Repeat):
            live_after[node.body] |= live | before if node.count > 1 else live
        else:
            for part in reversed(parts):
                live_after[part] |= live
                live = effects[part].live_before(live)
        if node in outline.step_of:
            busy[outline.step_of[node]] |= live
    return reduce(or_, (effects[each].uses for each in outline.programs), 0), busy


def _effect(node: Program, own: _Effect, parts: Sequence[_Effect]) -> _Effect:
    """Parallel branches are on different tiles, so each tile sees them as a sequence."""
    if isinstance(node, program.Switch):
        uses, kills = zip(*parts, strict=True)
        return _Effect(reduce(or_, uses, own.uses), reduce(and_, kills))
    if isinstance(node, program.RepeatWhile):
        preamble, body = parts
        return preamble.then(_Effect(own.uses | body.uses, 0))
    if isinstance(node, program.Repeat) and node.count == 0:
        return _NO_EFFECT
    return reduce(_Effect.then, parts, own)


def _runs_of_steps(busy_sets: list[int], first_kind: int) -> Runs:
    """The steps in whose sets each kind is."""
    rows, since, earlier = [], {}, 0
    for step, now in enumerate([*busy_sets, 0]):
        for kind in _members(now & ~earlier):
            since[kind] = step
        rows += [(first_kind + kind, since[kind], step) for kind in _members(earlier & ~now)]
        earlier = now
    return Runs(*ints(rows).reshape(-1, 3).T)


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (member := bits.bit_length() - 1)
        bits ^= 1 << member
