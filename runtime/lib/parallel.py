"""ePython's messages, under its names and with its order of arguments."""

from __future__ import annotations

import _tile
import tile
from tile import probe, sync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "bcast",
    "coreid",
    "isdevice",
    "ishost",
    "nonblocking_send",
    "numcores",
    "probe",
    "recv",
    "reduce",
    "send",
    "sendrecv",
    "sync",
    "test_sent",
    "wait_sent",
]


def coreid() -> Any:
    return tile.id


def numcores() -> Any:
    """With the virtual cores, and the host if it takes part."""
    return tile.count + (tile.host is not None)


def ishost() -> bool:
    """Whether this is a virtual core."""
    return tile.ipu is None


def isdevice() -> bool:
    return tile.ipu is not None


def send(data: Any, pid: int, n: int | None = None) -> None:
    """Send a value, or its first n items."""
    tile.send(data if n is None else _first(data, n), pid)


def recv(pid: int, n: int | None = None) -> Any:
    """Receive a value, or a list of n items."""
    data = tile.recv(pid)
    if (
        n is not None
        and (count := len(data) if hasattr(data, "__len__") else "a single value") != n
    ):
        raise ValueError(f"recv() expected {n} items from core {pid}, but got {count}")
    return data


def sendrecv(data: Any, pid: int, n: int | None = None) -> Any:
    send(data, pid, n)
    return recv(pid, n)


def nonblocking_send(data: Any, pid: int) -> None:
    tile.send(data, pid)


def test_sent(pid: int) -> Any:
    """Whether a core has received all that this one sent it."""
    return _tile.was_received(pid, False)


def wait_sent(pid: int) -> None:
    _tile.was_received(pid, True)


def bcast(data: Any, root: int) -> Any:
    return tile.bcast(data, root)


def reduce(data: Any, operator: Any) -> Any:
    """Every core gets the result."""
    return tile.allreduce(data, operator)


def _first(data: Any, n: int) -> list[Any]:
    if not 0 <= n <= len(data):
        raise IndexError(f"cannot send {n} items of {len(data)}")
    return list(data[:n])
