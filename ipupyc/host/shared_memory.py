"""The slower memory that small cores share, of which each tile of a run may have a part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ipupyc.diagnostics import TileMemoryError
from ipupyc.targets import KIB, MAX_TILE_MEMORY, Target, format_size

DEFAULT_SHARE_BYTES = KIB**2


class SharedMemory(NamedTuple):
    size_bytes: int  # For each tile.
    overflows: bool

    def check(self, target: Target) -> None:
        if target.tile_memory + self.size_bytes > MAX_TILE_MEMORY:
            raise TileMemoryError(
                f"error: a tile's own memory and its shared memory come to at most "
                f"{format_size(MAX_TILE_MEMORY)}, not "
                f"{format_size(target.tile_memory + self.size_bytes)}"
            )


NO_SHARED_MEMORY = SharedMemory(0, False)


def describe_use(sizes: Sequence[int]) -> str:
    """One line about the bytes that each tile took."""
    if not (most := max(sizes)):
        return "ipupyc: no tile used shared memory"
    return (
        f"ipupyc: {sum(map(bool, sizes)):,} of {len(sizes):,} tiles used shared memory: "
        f"{format_size(sum(sizes))} in all, and at most {format_size(most)} "
        f"(tile {sizes.index(most)})"
    )
