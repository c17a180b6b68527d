"""One rank's part of a shared array."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from ipupyc.diagnostics import GraphError
from ipupyc.host.array import TileArray
from ipupyc.host.ranks.job import Line
from ipupyc.targets import Target

# Among the `Event`s that a follower passes on to rank 0: how many of its tiles have failed.
FAILURES = -1


class Specification(NamedTuple):
    target: Target
    threads: int | None
    gc_stress: bool
    arguments: Sequence[str]
    virtual_cores: int


class MemberArray(TileArray):
    """Rank r holds the tiles from `bounds[r]` up to `bounds[r + 1]`."""

    def __init__(self, line: Line, specification: Specification) -> None:
        target, threads, gc_stress, arguments, virtual_cores = specification
        job = line.job
        first_tiles = _first_tiles(target, job.size)
        threads = job.own_cores if threads is None else threads
        super().__init__(target, threads, gc_stress, arguments, None, virtual_cores)
        self.bounds = array("q", [*first_tiles, self.tile_count])
        self._line, self._mpi = line, line.native_library()
        mpi, bounds = self._mpi.buffer_info()[0], self.bounds.buffer_info()[0]
        self._native.ipupyc_array_link(self._handle, mpi, job.rank, job.size, bounds)

    def tiles_of(self, rank: int) -> slice:
        return slice(self.bounds[rank], self.bounds[rank + 1])


def _first_tiles(target: Target, rank_count: int) -> list[int]:
    ipus = target.num_ipus
    if rank_count > ipus:
        raise GraphError(
            f"error: {rank_count} MPI ranks cannot share {ipus} IPU{'s' * (ipus > 1)}, as each "
            f"takes whole ones; start fewer ranks, or ask for {rank_count} IPUs with --ipus or "
            "num_ipus"
        )
    return [target.tiles_on_ipu(rank * ipus // rank_count).start for rank in range(rank_count)]
