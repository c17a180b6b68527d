"""What tiles take of the host's memory: it stays flat, and too much is refused in words."""

import os
from pathlib import Path

import pytest

from ipupyc import TileMemoryError
from ipupyc.host import capacity
from ipupyc.host.session import Session
from ipupyc.host.settings import RunSettings
from ipupyc.targets import Target

MIB = 2**20


def tiles_of(count):
    return Session(RunSettings(Target(num_tiles=count), timeout=60, native=False))


def touched_bytes(array):
    """The resident part of the tiles' own mapping, which nothing else in the process affects."""
    page = os.sysconf("SC_PAGE_SIZE")
    with Path("/proc/self/pagemap").open("rb", buffering=0) as pages:
        pages.seek(array.base // page * 8)
        entries = memoryview(pages.read(array.tile_count * array.stride // page * 8)).cast("Q")
    return page * sum(entry >> 63 for entry in entries)


def test_a_long_exchange_touches_no_more_memory():
    with tiles_of(50) as session:
        session.run("for turn in range(200): _ = alltoall(turn)")
        before = touched_bytes(session.array)
        assert session.run("for turn in range(3000): _ = alltoall(turn)").error is None
        assert 0 < touched_bytes(session.array) <= before + 50 * 8192


@pytest.mark.parametrize(
    "call", ["allgather(1)", "exchange(range(tile.count))", "bcast(bytes(20_000 * (tile.id == 0)))"]
)
def test_a_collective_that_the_machine_could_not_hold(monkeypatch, call):
    monkeypatch.setattr(capacity, "machine_memory_bytes", lambda: 32 * MIB)
    with tiles_of(1472) as session:
        error = str(session.run(f"import tile; _ = tile.{call}").error)
        assert "failed on 1,472 tiles" in error and "may take 16 MiB; use fewer tiles" in error
        assert f"MemoryError: {call.partition('(')[0]}() among 1472 tiles would take" in error
        assert session.run("assert tile.allreduce(1) == 1472").error is None
        assert session.run(f"_ = tile.{call}", tiles=range(100)).error is None


def test_tiles_that_outgrow_the_machine_are_stopped(monkeypatch):
    monkeypatch.setattr(capacity, "_available_bytes", lambda: MIB)
    source = "import time\ntime.sleep(0.1)\nballast = b'x' * 400_000\nwhile True: time.sleep(0.01)"
    with tiles_of(500) as session, pytest.raises(TileMemoryError, match="almost no memory left"):
        session.run(source)
