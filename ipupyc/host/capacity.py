"""What this machine can hold, so that too large a request is refused while that can be said."""

from __future__ import annotations

import os
import re
import time
from numbers import Integral

from ipupyc.diagnostics import GraphError, TileMemoryError
from ipupyc.host.ranks import current_job
from ipupyc.targets import KIB, Target, format_size

MOST_THREADS = 1024
MOST_VIRTUAL_CORES = 1024

# What a tile that has started occupies at least: its record, and the first pages of its arena.
_RESIDENT_BYTES_PER_TILE = 16 * KIB
_ADDRESS_SPACE_BYTES = 2**46
_SECONDS_BETWEEN_LOOKS = 0.02
_LEAST_BLAMED_BYTES = 2**27
_MARGIN_BYTES = 2**30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_capacity(target: Target, data_bytes: int = 0) -> None:
    tiles = f"{target.num_tiles:,} tiles"
    machine_count, present = _machine_count(), machine_memory_bytes()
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


def fewest_ipus() -> int:
    """Each MPI rank must hold one."""
    job = current_job()
    return 1 if job is None else job.size


def check_virtual_cores(count: int) -> None:
    if not isinstance(count, int) or not 0 <= count <= MOST_VIRTUAL_CORES:
        raise GraphError(f"there can be 0 to {MOST_VIRTUAL_CORES} virtual cores, not {count!r}")


def collective_bytes() -> int:
    """What one collective may take, on all its tiles together."""
    return _machine_count() * machine_memory_bytes() // 2


class MemoryWatch:
    """Tiles cost only the pages that they touch, so together they may outgrow the machine.

    The system would then kill some process, without a word. This notices a little sooner.
    """

    def __init__(self, tile_count: int) -> None:
        self._tile_count = tile_count
        self._resident_before: int | None = None
        self._next_look = 0.0

    def end_run(self) -> None:
        self._resident_before = None

    def check(self) -> None:
        if (now := time.monotonic()) < self._next_look:
            return
        self._next_look, resident = now + _SECONDS_BETWEEN_LOOKS, _resident_bytes()
        self._resident_before = self._resident_before or resident
        taken = resident - self._resident_before
        # A run is blamed only if it has taken most of what there was.
        if taken > _LEAST_BLAMED_BYTES and _available_bytes() < min(taken // 8, _MARGIN_BYTES):
            raise TileMemoryError(
                f"{self._tile_count:,} tiles were stopped after taking {format_size(taken)}, as "
                "this machine has almost no memory left; use fewer tiles, or keep less on each"
            )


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


def _machine_count() -> int:
    job = current_job()
    return 1 if job is None else job.machine_count


def _resident_bytes() -> int:
    return _size_in("/proc/self/status", "VmRSS") or 0


def _available_bytes() -> int:
    own_room = machine_memory_bytes() - _resident_bytes()
    available = _size_in("/proc/meminfo", "MemAvailable")
    return own_room if available is None else min(own_room, available)


def _size_in(path: str, name: str) -> int | None:
    try:
        with open(path, "rb") as file:
            found = re.search(rb"%b:\s*(\d+) kB" % name.encode(), file.read())
    except OSError:
        return None
    return int(found[1]) * KIB if found else None
