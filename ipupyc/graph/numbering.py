"""Finds the elements of many tensors at once, as runs of element numbers.

Each tensor starts as one run of positions. A round takes all the runs through their tensors'
strides, and then into the parts of their patchworks, until only variables are left. The work is in
proportion to the runs that come out, however large the tensors that lie beneath.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ipupyc.diagnostics import TileMemoryError
from ipupyc.graph.runs import ENDLESS, Ints, Runs, ints, starts_of
from ipupyc.graph.strides import Shape, fused, straightened
from ipupyc.graph.tensor import Patchwork, Tensor, Variable

# In place of a view's index, for a run that holds element numbers already.
_ARRIVED = -1


def runs_of(tensors: Sequence[Tensor]) -> Runs:
    """The elements of each tensor in its own order. A run's owner is its tensor's index."""
    sizes = ints([tensor.size for tensor in tensors])
    if len(sizes):
        _check_size(tensors[int(np.argmax(sizes))])
    owner = view = np.flatnonzero(sizes)
    runs, views = Runs(owner, np.zeros_like(owner), sizes[owner]), tensors
    while True:
        runs = _through_strides(runs, views, view)
        owner, view = owner[runs.owner], view[runs.owner]
        sources = [each._source for each in views]
        numbers = {each: 0 for each in sources if isinstance(each, Patchwork)}
        if not numbers:
            return Runs(owner, runs.start, runs.stop)
        numbers = {each: number for number, each in enumerate(numbers)}
        source = ints([*(numbers.get(each, _ARRIVED) for each in sources), _ARRIVED])[view]  # type: ignore[arg-type]
        runs, views, view = _into_parts(runs, list(numbers), source)
        owner = owner[runs.owner]


def unordered_runs_of(tensors: Sequence[Tensor]) -> Runs:
    """The same elements, each as often, in whichever order gives few runs."""
    return runs_of([_straightened(tensor) for tensor in tensors])


def _straightened(tensor: Tensor) -> Tensor:
    """Undo transpositions and reversals, and a reshaping of the whole of such a view."""
    while True:
        offset, shape, steps = straightened(tensor._shape, tensor._strides)
        source = tensor._source
        if not isinstance(source, Patchwork) or not source.only_reshapes:
            break
        if fused(shape, steps) != [(source.row_length, 1)]:
            break
        tensor = source.parts[0]
    if steps == tensor._strides:
        return tensor
    return Tensor(source, tensor._first + offset, shape, steps)


def _check_size(tensor: Tensor) -> None:
    """Only a view that repeats elements can fail this."""
    target = tensor._source.graph.target
    if tensor.nbytes > target.num_tiles * target.tile_memory:
        raise TileMemoryError(f"{tensor!r} is larger than the memory of all tiles together")


def _through_strides(runs: Runs, views: Sequence[Tensor], view: Ints) -> Runs:
    """Turn positions in views into positions in their sources. Owners become indexes of runs."""
    patterns: dict[tuple[Shape, Shape], int] = {}
    kinds = [patterns.setdefault((each._shape, each._strides), len(patterns)) for each in views]
    pattern = ints([*kinds, len(patterns)])[view]
    firsts = [
        each._first + (each._source.first if isinstance(each._source, Variable) else 0)
        for each in views
    ]

    # Each pattern's first axis has a stride of 1, and so gives the length of its runs.
    axes = [fused(*each) if 0 not in each[0] else [] for each in patterns] + [[(ENDLESS, 1)]]
    axes = [each if each and each[0][1] == 1 else [(1, 1), *each] for each in axes]
    depth = max(map(len, axes))
    lengths, steps = np.array([each + [(1, 0)] * (depth - len(each)) for each in axes]).T

    runs = Runs(np.arange(len(view)), runs.start, runs.stop).cut_every(lengths[0][pattern])
    pattern, rest, start = pattern[runs.owner], runs.start, ints([*firsts, 0])[view][runs.owner]
    for length, step in zip(lengths[:-1], steps[:-1], strict=True):
        if (length[:-1] > 1).any() or (pattern == len(patterns)).any():
            rest, index = np.divmod(rest, length[pattern])
            start += index * step[pattern]
    start += rest * steps[-1][pattern]
    return Runs(runs.owner, start, start + runs.length)


def _into_parts(
    runs: Runs, sources: Sequence[Patchwork], source: Ints
) -> tuple[Runs, list[Tensor], Ints]:
    """Turn positions in patchworks into positions in their parts: the runs, the parts, and which.

    The rows of the patchworks are laid end to end, and the element numbers follow as one last row.
    """
    row_lengths = ints([*(each.row_length for each in sources), ENDLESS])
    row_starts = np.append(0, np.cumsum(row_lengths[:-1]))
    tables = [each.patches for each in sources if len(each.patches)]
    column, part, start, step = np.concatenate([*tables, [(0, _ARRIVED, 0, 0)]]).T
    home = np.repeat(np.arange(len(row_starts)), [*(len(each.patches) for each in sources), 1])
    edges = column + row_starts[home]
    part[:-1] += starts_of(ints([len(each.parts) for each in sources]))[home[:-1]]

    runs = Runs(np.arange(len(source)), runs.start, runs.stop).cut_every(row_lengths[source])
    source = source[runs.owner]
    row = runs.start // row_lengths[source]
    in_row = runs.shifted(row_starts[source] - row * row_lengths[source])
    pieces, patch = in_row._replace(owner=np.arange(len(row))).cut(edges)
    pieces = pieces.shifted(start[patch] + row[pieces.owner] * step[patch] - edges[patch])
    parts = [each for patchwork in sources for each in patchwork.parts]
    return pieces.handed_to(runs.owner), parts, part[patch]
