"""Lowers a computation for as many IPUs as it is given or needs, or says what it would fit."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc import Executable, compile_graph
from ipupyc.device.lowering.builder import Builder, TooManyPassesError
from ipupyc.device.lowering.lowerer import Computation, Lowerer
from ipupyc.device.options import MOST_IPUS, Options
from ipupyc.device.places import Place
from ipupyc.diagnostics import TileMemoryError
from ipupyc.host.capacity import check_capacity, fewest_ipus
from ipupyc.targets import KIB, Target, format_size

# What is left free on each tile for the vertices' Python.
_PYTHON_BYTES = 40 * KIB
_LEAST_TILE_MEMORY = 64 * KIB
# Only to give advice, no plan is made for more tiles than this, or for larger activations.
_MOST_TILES_TRIED, _MOST_BYTES_TRIED = 8192, 2**28
_AMPLE_PROPORTION = 0.25


@dataclass(frozen=True, eq=False)
class MemoryPlan:
    """Where a compiled model's memory and work go. It prints as a table."""

    num_ipus: int
    tile_memory: int
    weight_bytes: int
    product_bytes: int
    compute_sets: int
    vertices_by_ipu: tuple[int, ...]
    bytes_by_tile: NDArray[np.int64] = field(repr=False)

    @property
    def total_bytes(self) -> int:
        return int(self.bytes_by_tile.sum())

    @property
    def max_tile_bytes(self) -> int:
        return int(self.bytes_by_tile.max())

    def __str__(self) -> str:
        tiles = self.bytes_by_tile
        rows = {
            "IPUs": f"{self.num_ipus}, using {np.count_nonzero(tiles):,} of {len(tiles):,} tiles",
            "memory": _share(self.total_bytes, len(tiles) * self.tile_memory),
            "weights": format_size(self.weight_bytes),
            "fullest tile": _share(self.max_tile_bytes, self.tile_memory),
            "for a product": f"at most {format_size(self.product_bytes)} of a tile",
            "compute sets": f"{self.compute_sets:,}",
            "vertices by IPU": ", ".join(map(str, self.vertices_by_ipu)),
        }
        return "\n".join(f"{name:17}{text}" for name, text in rows.items())


def _share(used_bytes: int, all_bytes: int) -> str:
    return f"{format_size(used_bytes)} of {format_size(all_bytes)}"


class Fit(NamedTuple):
    plan: MemoryPlan
    executable: Executable
    risks: list[Place]


def fit(computation: Computation, options: Options) -> Fit:
    if options.chip.tile_memory < _LEAST_TILE_MEMORY:
        has, needs = map(format_size, (options.chip.tile_memory, _LEAST_TILE_MEMORY))
        raise TileMemoryError(f"a model needs tiles of at least {needs}, but these have {has}")
    peak_bytes = computation.peak_bytes()
    usable_bytes = options.chip.num_tiles * (options.chip.tile_memory - _PYTHON_BYTES)
    least = max(math.ceil(peak_bytes / usable_bytes), 1 if options.num_ipus else fewest_ipus())
    reason = TileMemoryError(
        f"its arrays take {format_size(peak_bytes)} at once, of which weights are "
        f"{format_size(computation.weight_bytes())}, and an IPU holds {format_size(usable_bytes)}"
    )
    given = options.num_ipus
    for count in _counts_from(least) if given is None else [given] * (given >= least):
        if not options.compile_only:
            check_capacity(options.target(count), peak_bytes)
        try:
            return _attempt(computation, options, count, peak_bytes)
        except TileMemoryError as error:
            reason = error
            if _is_starved(error, options):
                break

    if _is_starved(reason, options):
        advice = ["a larger memory_proportion"]
    else:
        advice = [_count_that_fits(computation, options, least, peak_bytes)] if given else []
    advice += ["precision='float16'"] * (options.precision != "float16")
    has_large_weights = 2 * computation.weight_bytes() > peak_bytes
    advice.append("fewer weights" if has_large_weights else "a smaller batch")
    where = f"{given} IPU{'s' * (given > 1)}" if given else f"any number of IPUs up to {MOST_IPUS}"
    raise TileMemoryError(
        f"the model does not fit on {where}; try {', or '.join(filter(None, advice))}\n{reason}"
    )


def _is_starved(error: TileMemoryError, options: Options) -> bool:
    return isinstance(error, TooManyPassesError) and options.memory_proportion < _AMPLE_PROPORTION


def _counts_from(least: int) -> list[int]:
    """Each try costs a plan, so those after the first few are far apart."""
    step = max(least // 16, 1)
    counts = {min(least + step * more, MOST_IPUS) for more in (0, 1, 2, 4, 8, 16, MOST_IPUS)}
    return sorted(counts) if least <= MOST_IPUS else []


def _count_that_fits(
    computation: Computation, options: Options, least: int, peak_bytes: int
) -> str:
    is_slow_to_plan = peak_bytes - computation.weight_bytes() > _MOST_BYTES_TRIED
    for count in _counts_from(max(least, (options.num_ipus or 0) + 1)):
        if is_slow_to_plan or options.target(count).num_tiles > _MOST_TILES_TRIED:
            return f"num_ipus={count} or more"
        try:
            _attempt(computation, replace(options, compile_only=True), count, peak_bytes)
        except TileMemoryError:
            continue
        return f"num_ipus={count}, where it fits"
    return ""


def _attempt(computation: Computation, options: Options, num_ipus: int, peak_bytes: int) -> Fit:
    target = options.target(num_ipus)
    room_bytes = target.tile_memory - _PYTHON_BYTES
    step_bytes = (room_bytes - peak_bytes // target.num_tiles) // 2
    product_bytes = min(int(options.memory_proportion * target.tile_memory), step_bytes)
    builder = Builder(target, step_bytes, product_bytes, options)
    programs = Lowerer(computation, builder).programs
    executable = compile_graph(builder.graph, programs, heap_bytes=_PYTHON_BYTES)
    summary = MemoryPlan(
        num_ipus,
        target.tile_memory,
        int(builder.weight_bytes_by_tile.sum()),
        builder.product_bytes_used,
        builder.compute_set_count,
        _by_ipu(builder.vertices_by_tile, target),
        executable.bytes_by_tile,
    )
    return Fit(summary, executable, builder.risks)


def _by_ipu(by_tile: NDArray[np.int64], target: Target) -> tuple[int, ...]:
    return tuple(by_tile.reshape(target.num_ipus, -1).sum(1).tolist())
