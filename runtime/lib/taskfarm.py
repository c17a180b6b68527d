"""ePython's task farm: a master has the other cores call functions, one at a time on each."""

from __future__ import annotations

import tile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "execFunction",
    "initTaskFarm",
    "shutdownTaskFarm",
    "testFunctionFinish",
    "waitFunctionFinish",
    "worker",
]

_master = 0
_busy: set[int] = set()


def initTaskFarm(masterTask: int) -> None:
    """Every core calls this first."""
    global _master
    _master = masterTask
    _busy.clear()


def execFunction(pid: int, op: Any, /, *arguments: Any, **keywords: Any) -> None:
    """Start a call on a worker. If it has one already, wait for that and drop its result."""
    if pid == _master:
        raise ValueError(f"core {pid} is the master, and takes no tasks")
    waitFunctionFinish(pid)
    tile.send((op, arguments, keywords), pid)
    _busy.add(pid)


def testFunctionFinish(pid: int) -> Any:
    """Whether a worker's result is ready."""
    return pid in _busy and tile.probe(pid)


def waitFunctionFinish(pid: int) -> Any:
    """The result of a worker's call, or None if it has none."""
    if pid not in _busy:
        return None
    _busy.remove(pid)
    return tile.recv(pid)


def shutdownTaskFarm() -> None:
    """Wait for the calls that are under way, and let every `worker` return."""
    for pid in tile.peers():
        if pid != _master and pid != tile.host:
            waitFunctionFinish(pid)
            tile.send(None, pid)


def worker() -> None:
    """Make the master's calls until it shuts the farm down."""
    while (task := tile.recv(_master)) is not None:
        op, arguments, keywords = task
        tile.send(op(*arguments, **keywords), _master)
