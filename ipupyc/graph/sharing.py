"""Checks what programs may not share: parallel branches a tile, or two IPUs a remote buffer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ipupyc import program
from ipupyc.diagnostics import GraphError
from ipupyc.graph.outline import off_chip_side
from ipupyc.graph.runs import Runs, meetings
from ipupyc.graph.streams import RemoteBuffer
from ipupyc.program import Program

if TYPE_CHECKING:
    from ipupyc.graph.plan import Plan


def check_remote_buffers(plan: Plan) -> None:
    target = plan.target
    first_users: dict[RemoteBuffer, tuple[int, str]] = {}
    for source, step in zip(plan.outline.steps, plan.steps, strict=True):
        if isinstance(buffer := off_chip_side(source), RemoteBuffer):
            for ipu in np.unique(step.tiles() * target.num_ipus // target.num_tiles).tolist():
                home, name = first_users.setdefault(buffer, (ipu, step.name))
                if ipu != home:
                    raise GraphError(
                        f"remote buffer '{buffer.handle}' belongs to one IPU, but {name} has "
                        f"elements on IPU {home}, and {step.name} on IPU {ipu}"
                    )


def check_branches(plan: Plan, reads: Runs, writes: Runs) -> None:
    """A set is the bits of an int: one for each tile, and then for each stream or buffer."""
    outline, tile_count = plan.outline, plan.target.num_tiles
    if not any(isinstance(node, program.Parallel) for node in outline.parts):
        return
    sides = [off_chip_side(source) for source in outline.steps]
    bit_of = {side: tile_count + index for index, side in enumerate(dict.fromkeys(sides))}
    by_step = []
    for step, side in zip(plan.steps, sides, strict=True):
        flags = np.zeros(tile_count, bool)
        flags[step.tiles()] = True
        tiles = int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
        by_step.append(tiles | (0 if side is None else 1 << bit_of[side]))

    used: dict[Program, int] = {}
    for node, parts in outline.parts.items():
        used[node] = by_step[outline.step_of[node]] if node in outline.step_of else 0
        for later, part in enumerate(parts):
            if isinstance(node, program.Parallel) and (common := used[node] & used[part]):
                bit = common & -common
                earlier = next(index for index, each in enumerate(parts) if used[each] & bit)
                steps = [outline.steps_within(parts[index]) for index in (earlier, later)]
                one, other = (next(step for step in each if by_step[step] & bit) for each in steps)
                thing = f"tile {bit.bit_length() - 1}"
                thing = repr(sides[one]) if bit >> tile_count else thing
                conflict = _find_race(plan, steps, reads, writes) or (
                    f"{plan.steps[one].name} and {plan.steps[other].name} both use {thing}"
                )
                raise GraphError(
                    f"branches {earlier} and {later} of a Parallel cannot run together: {conflict}"
                )
            used[node] |= used[part]


def _find_race(plan: Plan, branches: Sequence[list[int]], reads: Runs, writes: Runs) -> str | None:
    """Describe elements that one of two branches writes and the other uses, if there are any."""
    for writers, users in (branches, branches[::-1]):
        written = writes.where(np.isin(writes.owner, writers))
        union = written._replace(owner=np.zeros_like(written.owner)).merged()
        for verb, runs in (("also writes", writes), ("reads", reads)):
            runs = runs.where(np.isin(runs.owner, users))
            first, last = meetings(runs, union)
            for user, start, stop in np.column_stack(runs.where(first < last))[:1]:
                met = written.where((written.start < stop) & (start < written.stop))
                where = plan.layout.name_elements(max(start, met.start[0]), min(stop, met.stop[0]))
                writer = plan.steps[met.owner[0]].name
                return f"{plan.steps[user].name} {verb} {where}, which {writer} writes"
    return None
