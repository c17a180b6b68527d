"""The machines that the tile array can stand in for: how many tiles, and how much memory each."""

from __future__ import annotations

import operator
from typing import NamedTuple

from ipupyc.diagnostics import GraphError, did_you_mean

KIB = 1024
MIN_TILE_MEMORY = 8 * KIB
MAX_TILE_MEMORY = KIB**3
BARE_METAL = "riscv32"  # Its tiles are emulated cores, not the tile array's.


class _Chip(NamedTuple):
    tiles: int
    tile_memory: int
    workers: int


_CHIPS = {
    "gc200": _Chip(1472, 624 * KIB, 6),
    "gc2": _Chip(1216, 256 * KIB, 6),
    "bow": _Chip(1472, 624 * KIB, 6),
    "c600": _Chip(1472, 624 * KIB, 6),
    "epiphany3": _Chip(16, 32 * KIB, 1),
    "epiphany5": _Chip(1024, 64 * KIB, 1),
    BARE_METAL: _Chip(16, 624 * KIB, 1),
}
_POPC_NAMES = {"cpu": "gc200", "ipu1": "gc2", "ipu2": "gc200", "ipu21": "c600"}

TARGET_NAMES = (*_CHIPS, *_POPC_NAMES)


class Target:
    """Some chips of one kind.

    `num_tiles` counts the tiles of all chips together, and alone takes the chips that it needs.
    `tile_memory` is in bytes.
    """

    def __init__(
        self,
        name: str = "gc200",
        num_ipus: int | None = None,
        *,
        num_tiles: int | None = None,
        tile_memory: int | None = None,
    ) -> None:
        self.name = _POPC_NAMES.get(str(name), str(name))
        if self.name not in _CHIPS:
            hint = did_you_mean(self.name, list(TARGET_NAMES)) or "choose from " + ", ".join(_CHIPS)
            raise GraphError(f"the tile array has no target '{name}'; {hint}")
        chip = _CHIPS[self.name]
        if num_tiles is not None:
            num_tiles = _count(num_tiles, "the number of tiles")
        if num_ipus is None:
            num_ipus = -(-(num_tiles or 1) // chip.tiles)

        self.num_ipus = _count(num_ipus, "the number of IPUs")
        self.num_tiles = num_tiles or self.num_ipus * chip.tiles
        self.num_workers = chip.workers
        self.tile_memory = (
            chip.tile_memory if tile_memory is None else _count(tile_memory, "tile memory")
        )
        if not self.num_ipus <= self.num_tiles <= self.num_ipus * chip.tiles:
            raise GraphError(
                f"{self.num_tiles:,} tiles cannot be shared among {self.num_ipus:,} {self.name} "
                f"chips: each has from 1 to {chip.tiles:,}"
            )
        if not MIN_TILE_MEMORY <= self.tile_memory <= MAX_TILE_MEMORY:
            raise GraphError(
                f"a tile has from {format_size(MIN_TILE_MEMORY)} to {format_size(MAX_TILE_MEMORY)} "
                f"of memory, not {format_size(self.tile_memory)}"
            )

    def tiles_on_ipu(self, ipu: int) -> range:
        if ipu not in range(self.num_ipus):
            raise GraphError(f"there is no IPU {ipu!r}: the target's are 0 to {self.num_ipus - 1}")
        first, stop = (-(-int(edge) * self.num_tiles // self.num_ipus) for edge in (ipu, ipu + 1))
        return range(first, stop)

    def __repr__(self) -> str:
        return (
            f"Target({self.name!r}, num_ipus={self.num_ipus}, num_tiles={self.num_tiles}, "
            f"tile_memory={self.tile_memory})"
        )


def format_size(size_bytes: int) -> str:
    """A size as people say it, such as `624 KiB`."""
    for power, unit in ((4, "TiB"), (3, "GiB"), (2, "MiB"), (1, "KiB")):
        if size_bytes >= KIB**power:
            return f"{size_bytes / KIB**power:,.1f}".removesuffix(".0") + " " + unit
    return f"{size_bytes} bytes"


def _count(value: int, what: str) -> int:
    try:
        if 0 < operator.index(value) < 2**63:
            return operator.index(value)
    except TypeError:
        pass
    raise GraphError(f"{what} must be a positive integer below 2**63, not {value!r}")
