"""What this machine can hold, so that too large a request is refused before anything is spent."""

from __future__ import annotations

import os
from numbers import Integral

from ipupyc.diagnostics import GraphError, TileMemoryError
from ipupyc.host.ranks import current_job
from ipupyc.targets import KIB, Target, format_size

MOST_THREADS = 1024
MOST_VIRTUAL_CORES = 1024

# What a tile that has started occupies at least: its record, and the first pages of its arena.
_RESIDENT_BYTES_PER_TILE = 16 * KIB
_ADDRESS_SPACE_BYTES = 2**46
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_capacity(target: Target, data_bytes: int = 0) -> None:
    tiles = f"{target.num_tiles:,} tiles"
    job, present = current_job(), machine_memory_bytes()
    machine_count = 1 if job is None else job.machine_count
    needed = (target.num_tiles * _RESIDENT_BYTES_PER_TILE + data_bytes) // machine_count
    if needed > present:
        raise TileMemoryError(
            f"{tiles} need at least {format_size(needed)} of memory"
            f"{' on each machine' * (machine_count > 1)}, "
            f"but this machine has {format_size(present)}; use fewer tiles"
        )
    if target.num_tiles * target.tile_memory > _ADDRESS_SPACE_BYTES:
        raise TileMemoryError(
            f"{tiles} of {format_size(target.tile_memory)} exceed the "
            f"{format_size(_ADDRESS_SPACE_BYTES)} that a process can map; use fewer tiles"
        )


def most_tiles(tile_memory: int) -> int:
    """How many tiles `check_capacity` allows, before any data."""
    by_memory = machine_memory_bytes() // _RESIDENT_BYTES_PER_TILE
    return min(by_memory, _ADDRESS_SPACE_BYTES // tile_memory)


def check_virtual_cores(count: int) -> None:
    if not isinstance(count, int) or not 0 <= count <= MOST_VIRTUAL_CORES:
        raise GraphError(f"there can be 0 to {MOST_VIRTUAL_CORES} virtual cores, not {count!r}")


def thread_count(requested: int | None, tile_count: int) -> int:
    """The threads to start: by default the usable cores, and never more than there are tiles."""
    if requested is None:
        requested = min(len(os.sched_getaffinity(0)), MOST_THREADS)
    if not isinstance(requested, Integral) or not 1 <= requested <= MOST_THREADS:
        raise GraphError(f"the number of threads is from 1 to {MOST_THREADS}, not {requested!r}")
    return min(int(requested), tile_count)


def machine_memory_bytes() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _CONTAINER_LIMITS:
        try:
            with open(path) as file:
                limits.append(int(file.read()))
        except (OSError, ValueError):
            pass  # No container, or no limit on it.
    return min(limits)
