"""Runs of consecutive element numbers, held in arrays so that planning has no per-element loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc.graph.tensor import Tensor, first_if_consecutive, numbers_of

Ints = NDArray[np.int64]


class Runs(NamedTuple):
    """Run i covers the numbers from start[i] up to stop[i], and belongs to owner[i]."""

    owner: Ints
    start: Ints
    stop: Ints

    def where(self, chosen: Ints | NDArray[np.bool_]) -> Runs:
        return Runs(self.owner[chosen], self.start[chosen], self.stop[chosen])

    def ascending(self) -> Runs:
        return self.where(np.argsort(self.start, kind="stable"))

    def shifted(self, distance: Ints) -> Runs:
        return Runs(self.owner, self.start + distance, self.stop + distance)

    def cut(self, edges: Ints) -> tuple[Runs, Ints]:
        """Cut the runs at ascending edges, and say at or after which edge each piece starts."""
        first = np.searchsorted(edges, self.start, side="right") - 1
        counts = np.searchsorted(edges, self.stop, side="left") - first
        run = np.repeat(np.arange(len(counts)), counts)
        edge = first[run] + np.arange(len(run)) - starts_of(counts)[run]
        following = np.append(edges, np.iinfo(np.int64).max)[edge + 1]
        start = np.maximum(self.start[run], edges[edge])
        return Runs(self.owner[run], start, np.minimum(self.stop[run], following)), edge


def runs_of(tensors: Sequence[Tensor]) -> Runs:
    """The elements of each tensor in its own order. A run's owner is its tensor's index."""
    simple: list[tuple[int, int, int]] = []
    parts: list[Ints] = []
    for owner, tensor in enumerate(tensors):
        if not tensor.size:
            continue
        if (first := first_if_consecutive(tensor)) is not None:
            simple.append((owner, first, first + tensor.size))
        else:
            flat = numbers_of(tensor).reshape(-1)
            heads = np.flatnonzero(np.append(True, flat[1:] != flat[:-1] + 1))
            lasts = np.append(heads[1:], flat.size) - 1
            parts.append(
                np.column_stack([np.full(len(heads), owner), flat[heads], flat[lasts] + 1])
            )
    table = np.concatenate([np.array(simple, np.int64).reshape(-1, 3), *parts])
    return Runs(*table.T).where(np.argsort(table[:, 0], kind="stable"))


def ints(values: Sequence[int]) -> Ints:
    return np.array(values, np.int64)


def starts_of(lengths: Ints) -> Ints:
    """Where each item starts when items of these lengths are laid end to end."""
    return np.cumsum(lengths) - lengths


def starts_within(groups: Ints, lengths: Ints) -> Ints:
    """The same, but each group is laid out by itself, in the order in which its items come."""
    order = np.argsort(groups, kind="stable")
    starts, in_order = starts_of(lengths[order]), groups[order]
    result = np.empty_like(starts)
    result[order] = starts - starts[np.searchsorted(in_order, in_order)]
    return result


def totals(groups: Ints, values: Ints, group_count: int) -> Ints:
    """The sum of the values in each group."""
    result = np.zeros(group_count, np.int64)
    np.add.at(result, groups, values)
    return result


def heads_of(continues: NDArray[np.bool_], count: int) -> Ints:
    """The items that begin a stretch, given whether each but the first continues the one before."""
    return np.flatnonzero(np.append(True, ~continues)[:count])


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
