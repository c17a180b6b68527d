"""Prints what a plan holds for one tile: its memory map, and its part in each program."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from ipupyc import program
from ipupyc.graph.exchange import SOURCE_TILE, TARGET_TILE, Moves
from ipupyc.graph.memory import HOST
from ipupyc.graph.outline import off_chip_side
from ipupyc.graph.plan import Plan
from ipupyc.graph.streams import RemoteBuffer
from ipupyc.program import Program

_DEEPEST_INDENT = 32
_SPANS_NAMED = 4

# Lines and programs that are yet to be listed, each with its depth.
_Items = list[tuple[int, "str | Program"]]


def list_tile(plan: Plan, tile: int, indexes: Iterable[int]) -> str:
    listing = _Listing(plan, tile)
    lines = list(listing.memory_map())
    for index in indexes:
        lines += ["", f"program {index}:", *listing.control(plan.outline.programs[index])]
    return "\n".join(lines)


class _Listing:
    def __init__(self, plan: Plan, tile: int) -> None:
        self._plan, self._tile = plan, tile
        blocks = plan.usage.blocks
        here = np.flatnonzero(blocks.tile == tile)
        here = here[np.argsort(blocks.offset[here], kind="stable")]
        self._holder, self._offset = blocks.holder[here], blocks.offset[here]
        self._size = blocks.size_bytes[here]
        self._uses = Counter(part for parts in plan.outline.parts.values() for part in parts)
        self._labels: dict[Program, int] = {}

    def memory_map(self) -> Iterator[str]:
        plan, usage = self._plan, self._plan.usage
        used, total = plan.reserved_bytes[self._tile], plan.target.tile_memory
        yield f"tile {self._tile}: {used:,} of {total:,} bytes"
        for holder, offset, size in zip(self._holder, self._offset, self._size, strict=True):
            busy = np.column_stack(usage.busy.where(usage.busy.owner == holder))
            spans = [
                f"{start}" + f"-{stop - 1}" * (stop > start + 1) for _, start, stop in busy.tolist()
            ]
            spans[_SPANS_NAMED:] = ["..."] * (len(spans) > _SPANS_NAMED)
            is_brief = len(busy) == 1 and "-" not in spans[0]
            when = f", in step{'' if is_brief else 's'} {', '.join(spans)}" if spans else ""
            yield f"  {offset:#07x} {size:>9,}  {usage.name_holder(holder)}{when}"

    def control(self, root: Program) -> Iterator[str]:
        pending: _Items = [(1, root)]
        while pending:
            depth, item = pending.pop()
            if isinstance(item, str):
                yield "  " * min(depth, _DEEPEST_INDENT) + item
            else:
                pending += [(depth + deeper, each) for deeper, each in reversed(self._open(item))]

    def _open(self, node: Program) -> _Items:
        """What is used in several places is listed in the first, under a label."""
        if self._uses[node] < 2 or not self._plan.outline.parts[node]:
            return self._items(node)
        if node in self._labels:
            return [(0, f"call function {self._labels[node]}")]
        self._labels[node] = label = len(self._labels)
        return [(0, f"function {label}:"), *((1 + deep, each) for deep, each in self._items(node))]

    def _items(self, node: Program) -> _Items:
        outline = self._plan.outline
        parts, step = outline.parts[node], outline.step_of.get(node)
        if isinstance(node, program.Repeat):
            return [(0, f"repeat {node.count:,} times:"), (1, node.body)]
        if isinstance(node, program.Abort):
            return [(0, f"abort {node.message!r}")]
        if isinstance(node, program.Parallel):
            branches = [
                [(0, f"in parallel, branch {n}:"), (1, each)] for n, each in enumerate(parts)
            ]
            return [item for branch in branches for item in branch]  # type: ignore[misc]
        if step is None:
            return [(0, part) for part in parts]

        heading = f"step {step}: {self._plan.steps[step].name}"
        if isinstance(node, program.Switch | program.RepeatWhile):
            tile, offset = self._plan.steps[step].before[0, :2]
            heading += f", at {offset:#07x} on tile {tile}"
        if isinstance(node, program.RepeatWhile):
            return [(0, "loop:"), (1, node.preamble), (1, heading), (1, node.body)]
        items: _Items = [(0, heading)]
        if not isinstance(node, program.Switch):
            return items + [(1, line) for line in self._phases(step)]
        for value, case in node.cases.items():
            items += [(1, f"case {value}:"), (2, case)]
        return [*items, (1, "otherwise:"), (2, node.default)]

    def _phases(self, step: int) -> Iterator[str]:
        _, before, calls, after = self._plan.steps[step]
        yield from self._exchange(step, before)
        if len(calls):
            yield "sync"
            own = calls[calls[:, 0] == self._tile].tolist()
            for kind, group in groupby(own, key=lambda call: call[1]):
                (*_, offset), *others = group
                more = f", and {len(others):,} more" if others else ""
                yield f"compute {self._plan.vertex_names[kind]}, with state at {offset:#07x}{more}"
        yield from self._exchange(step, after)

    def _exchange(self, step: int, moves: Moves) -> Iterator[str]:
        if not len(moves):
            return
        yield "sync"
        usage, tile = self._plan.usage, self._tile
        live = np.flatnonzero(usage.live_at(step)[self._holder] & (self._size > 0))
        is_remote = isinstance(off_chip_side(self._plan.outline.steps[step]), RemoteBuffer)

        def place(its_tile: int, offset: int) -> tuple[int, int]:
            """A tile, and on this one, which of the live blocks."""
            found = np.searchsorted(self._offset[live], offset, "right") if its_tile == tile else 0
            return its_tile, int(found) - 1

        def name(its_tile: int, offset: int) -> str:
            if its_tile == HOST:
                return "streaming memory" if is_remote else "the host"
            if its_tile != tile:
                return f"tile {its_tile} at {offset:#07x}"
            holder = self._holder[live[place(tile, offset)[1]]]
            what = usage.name_holder(holder) if holder < len(usage.variables) else "a copy"
            return f"{what} at {offset:#07x}"

        own = moves[(moves[:, SOURCE_TILE] == tile) | (moves[:, TARGET_TILE] == tile)].tolist()
        routes: dict[object, list[list[int]]] = {}
        for move in own:
            routes.setdefault((place(*move[:2]), place(*move[2:4])), []).append(move)
        for route in routes.values():
            source, target, size = route[0][:2], route[0][2:4], sum(move[4] for move in route)
            verb = "copy" if source[0] == target[0] else "send" if source[0] == tile else "receive"
            pieces = f" in {len(route):,} pieces" if len(route) > 1 else ""
            yield f"exchange: {verb} {size:,} bytes{pieces} from {name(*source)} to {name(*target)}"
