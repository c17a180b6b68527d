"""A device's settings."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral, Real
from typing import get_args

from ipupyc.device.precision import Precision
from ipupyc.diagnostics import GraphError, did_you_mean
from ipupyc.host.capacity import thread_count
from ipupyc.targets import Target

MOST_IPUS = 64


@dataclass(frozen=True)
class Options:
    """`chip` is one IPU."""

    chip: Target
    num_ipus: int | None
    precision: Precision
    memory_proportion: float
    enable_half_partials: bool
    compile_only: bool
    threads: int | None

    def __post_init__(self) -> None:
        count, proportion, names = self.num_ipus, self.memory_proportion, get_args(Precision)
        if count is not None and not (isinstance(count, Integral) and 1 <= count <= MOST_IPUS):
            raise GraphError(f"num_ipus is None or from 1 to {MOST_IPUS}, not {count!r}")
        if self.precision not in names:
            hint = did_you_mean(str(self.precision), list(names))
            listed = ", ".join(map(repr, names))
            raise GraphError(
                f"precision is one of {listed}, not {self.precision!r}"
                + (f"; {hint}" if hint else "")
            )
        if not (isinstance(proportion, Real) and 0 < proportion <= 1):
            raise GraphError(f"memory_proportion is above 0 and at most 1, not {proportion!r}")
        for name in ("enable_half_partials", "compile_only"):
            if getattr(self, name) not in (False, True):
                raise GraphError(f"{name} is True or False, not {getattr(self, name)!r}")
        thread_count(self.threads, self.chip.num_tiles)

    def target(self, num_ipus: int) -> Target:
        chip = self.chip
        tile_count = num_ipus * chip.num_tiles
        return Target(chip.name, num_ipus, num_tiles=tile_count, tile_memory=chip.tile_memory)
