"""What is in tile memory and when: for refusing a plan that does not fit, and for reports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ipupyc.diagnostics import TileMemoryError
from ipupyc.graph.memory import Blocks
from ipupyc.graph.runs import Flags, Ints, Runs, totals
from ipupyc.graph.tensor import Variable
from ipupyc.targets import format_size

_USERS_LISTED = 5


@dataclass(frozen=True)
class Usage:
    """The holders are the variables, then vertex state, and then each step's hidden copies."""

    variables: Sequence[Variable]
    step_names: Sequence[str]
    blocks: Blocks
    is_permanent: Flags
    busy: Runs

    def name_holder(self, holder: int) -> str:
        if holder < len(self.variables):
            return f"'{self.variables[holder].name}'"
        is_state = holder == len(self.variables)
        return "vertex state" if is_state else "copies of remote or scattered elements"

    def bytes_by_holder(self, tile: int | None = None) -> Ints:
        """On one tile, or on all together."""
        here = slice(None) if tile is None else self.blocks.tile == tile
        holder, size = self.blocks.holder[here], self.blocks.size_bytes[here]
        return totals(holder, size, len(self.is_permanent))

    def bytes_by_step(self, sizes: Ints) -> Ints:
        """What is live during each step, given the size of each holder."""
        count, busy = len(self.step_names) + 1, self.busy
        changes = totals(busy.start, sizes[busy.owner], count)
        changes -= totals(busy.stop, sizes[busy.owner], count)
        live: Ints = np.cumsum(changes)[:-1] + sizes[self.is_permanent].sum()
        return live

    def live_at(self, step: int) -> Flags:
        live = self.is_permanent.copy()
        live[self.busy.owner[(self.busy.start <= step) & (step < self.busy.stop)]] = True
        return live

    def check_fit(self, tile_memory: int) -> None:
        reserved = self.blocks.reserved_bytes
        tile = int(np.argmax(reserved))
        if reserved[tile] <= tile_memory:
            return
        heading = f"tile {tile} needs {reserved[tile]:,} bytes, but has {tile_memory:,}"
        if others := np.count_nonzero(reserved > tile_memory) - 1:
            heading += f", and {others:,} more {'tiles are' if others > 1 else 'tile is'} full too"
        sizes = self.bytes_by_holder(tile)
        if sizes[~self.is_permanent].any():
            step = int(np.argmax(self.bytes_by_step(sizes)))
            heading += f"; it is fullest during {self.step_names[step]}, with these live"
            sizes *= self.live_at(step)
        holders = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        lines = [
            f"{format_size(int(sizes[holder])):>12}  {self.name_holder(holder)}"
            for holder in holders[:_USERS_LISTED]
        ]
        if len(rest := holders[_USERS_LISTED:]):
            lines.append(f"{format_size(int(sizes[rest].sum())):>12}  in {len(rest):,} more")
        raise TileMemoryError("\n".join([heading + ":", *lines]))
