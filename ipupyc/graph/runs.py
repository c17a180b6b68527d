"""Runs of consecutive numbers, held in arrays so that planning has no per-element loops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc.diagnostics import GraphError

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

ENDLESS = 2**63 - 1
# Planning needs a few hundred bytes for each.
MOST_RUNS = 2**25


class Runs(NamedTuple):
    """Run i covers the numbers from start[i] up to stop[i], and belongs to owner[i]."""

    owner: Ints
    start: Ints
    stop: Ints

    @property
    def length(self) -> Ints:
        return self.stop - self.start

    def where(self, chosen: Ints | Flags | slice) -> Runs:
        return Runs(self.owner[chosen], self.start[chosen], self.stop[chosen])

    def ascending(self) -> Runs:
        return self.where(np.argsort(self.start, kind="stable"))

    def shifted(self, distance: Ints) -> Runs:
        return Runs(self.owner, self.start + distance, self.stop + distance)

    def handed_to(self, heirs: Ints) -> Runs:
        """The same runs, with each owner replaced by its heir."""
        return Runs(heirs[self.owner], self.start, self.stop)

    def in_sequence(self) -> Runs:
        """Runs of the same lengths, laid end to end from 0."""
        start = starts_of(self.length)
        return Runs(self.owner, start, start + self.length)

    def cut(self, edges: Ints) -> tuple[Runs, Ints]:
        """Cut the runs at ascending edges, and say at or after which edge each piece starts."""
        first, ends = np.searchsorted(edges[1:], self.start, "right"), np.append(edges[1:], ENDLESS)
        crossing = np.flatnonzero(self.stop > ends[first])
        if not len(crossing):
            return self, first
        last = first + 1
        last[crossing] = np.searchsorted(edges, self.stop[crossing], side="left")
        run, edge = expand(first, last)
        start = np.maximum(self.start[run], edges[edge])
        return Runs(self.owner[run], start, np.minimum(self.stop[run], ends[edge])), edge

    def cut_every(self, period: Ints) -> Runs:
        """Cut each run at the multiples of its own period."""
        run, turn = expand(self.start // period, (self.stop - 1) // period + 1)
        if len(run) == len(period):
            return self
        if period.max() == 1:
            return Runs(self.owner[run], turn, turn + 1)
        start, period = turn * period[run], period[run]
        stop = start + np.minimum(self.stop[run] - start, period)
        return Runs(self.owner[run], np.maximum(self.start[run], start), stop)

    def merged(self) -> Runs:
        """Each owner's numbers as ascending runs that do not touch, in order of owner."""
        span = int(self.stop.max(initial=0)) + 1
        apart = self.shifted(self.owner * span).ascending()
        reach = np.maximum.accumulate(apart.stop)
        heads = heads_of(apart.start[1:] <= reach[:-1], len(reach))
        lasts = np.append(heads, len(reach))[1:] - 1
        owner = apart.owner[heads]
        return Runs(owner, apart.start[heads], reach[lasts]).shifted(-owner * span)


def joined(parts: Iterable[Runs]) -> Runs:
    nothing = Runs(ints([]), ints([]), ints([]))
    return Runs(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def ints(values: Sequence[int] | Sequence[Sequence[int]]) -> Ints:
    return np.array(values, np.int64)


def side_by_side(columns: Sequence[Ints]) -> Ints:
    """A table that is stored by column, which is how planning reads it."""
    return np.stack(columns).T


def distinct(values: Ints) -> Ints:
    """As `np.unique`, whose hash table is many times slower than sorting."""
    values = np.sort(values)
    return values[heads_of(values[1:] == values[:-1], len(values))]


def expand(start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every number of some ranges, after the index of the range that it is in."""
    counts = stop - start
    if (total := int(counts.sum())) > MOST_RUNS:
        raise GraphError(
            f"the graph's views break into {total:,} separate pieces, and a plan can hold "
            f"{MOST_RUNS:,}; each element of a transposed or strided view is a piece"
        )
    index = np.repeat(np.arange(len(counts)), counts)
    numbers = np.repeat(start - starts_of(counts), counts)
    numbers += np.arange(total)
    return index, numbers


def starts_of(lengths: Ints) -> Ints:
    """Where each item starts when items of these lengths are laid end to end."""
    starts = np.cumsum(lengths)
    starts -= lengths
    return starts


def starts_within(groups: Ints, lengths: Ints) -> Ints:
    """The same, but each group is laid out by itself, in the order in which its items come."""
    order = np.argsort(groups, kind="stable")
    starts, in_order = starts_of(lengths[order]), groups[order]
    heads = heads_of(in_order[1:] == in_order[:-1], len(order))
    result = np.empty_like(starts)
    result[order] = starts - np.repeat(starts[heads], np.diff(heads, append=len(order)))
    return result


def totals(groups: Ints, values: Ints, group_count: int) -> Ints:
    """The sum of the values in each group."""
    result = np.zeros(group_count, np.int64)
    np.add.at(result, groups, values)
    return result


def heads_of(continues: Flags, count: int) -> Ints:
    """The items that begin a stretch, given whether each but the first continues the one before."""
    return np.flatnonzero(np.append(True, ~continues)[:count])


def bounds_of(ascending_groups: Ints, group_count: int) -> Ints:
    """Group g's items are those from bounds[g] up to bounds[g + 1]."""
    return np.searchsorted(ascending_groups, np.arange(group_count + 1))


def first_overlap(ascending: Runs) -> int | None:
    """The index of the first run that shares a number with the run before it."""
    clashes = np.flatnonzero(ascending.start[1:] < ascending.stop[:-1])
    return int(clashes[0]) + 1 if len(clashes) else None


def meetings(runs: Runs, disjoint: Runs) -> tuple[Ints, Ints]:
    """For each run, the range of indexes of the ascending, disjoint runs that it overlaps."""
    return (
        np.searchsorted(disjoint.stop, runs.start, side="right"),
        np.searchsorted(disjoint.start, runs.stop, side="left"),
    )
