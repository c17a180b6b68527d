"""The host's CPython as one more peer. `runtime/array/host_peer.py` is the other half."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Iterable
from operator import index
from typing import Any, Self

from ipupyc.diagnostics import Error, TileMemoryError
from ipupyc.host.packing import Refer, pack
from ipupyc.host.protocol import runtime
from ipupyc.host.unpacking import Find, unpack

Op = str | Callable[[Any, Any], Any]


class HostPeer:
    """The calls of the module `tile`, for one run, which another thread must serve.

    The tiles cannot finish a superstep until the host waits too, or has left by `close`.
    """

    def __init__(self, handle: int, id: int, refer: Refer | None, find: Find | None) -> None:
        if not runtime().ipupyc_array_invite_host(handle):
            raise TileMemoryError("the system refused the memory for the host's messages")
        self.id = id
        self._handle, self._is_open = handle, True
        self._refer, self._find = refer, find
        self._lock = threading.Lock()  # The array may be destroyed once `close` has returned.

    def send(self, value: object, dest: int) -> None:
        self._call("send", self._pack(value), index(dest))

    def recv(self, source: int | None = None) -> Any:
        return self._unpack(self._call("recv", source))

    def sendrecv(self, value: object, peer: int) -> Any:
        return self._unpack(self._call("sendrecv", self._pack(value), peer))

    def probe(self, source: int | None = None) -> bool:
        return bool(self._call("probe", source))

    def sync(self) -> None:
        self._call("sync")

    def bcast(self, value: object = None, root: int = 0) -> Any:
        return self._unpack(
            self._call("bcast", self._pack(value if root == self.id else None), root)
        )

    def scatter(self, values: Iterable[object] | None = None, root: int = 0) -> Any:
        is_giving = root == self.id and values is not None
        packed = self._pack_each(values, "scatter") if is_giving else None
        return self._unpack(self._call("scatter", packed, root))

    def gather(self, value: object, root: int = 0) -> Any:
        return self._unpack(self._call("gather", self._pack(value), root))

    def allgather(self, value: object) -> Any:
        return self._unpack(self._call("allgather", self._pack(value)))

    def exchange(self, values: Iterable[object]) -> Any:
        return self._unpack(self._call("exchange", self._pack_each(values, "exchange")))

    def reduce(self, value: object, op: Op = "sum", root: int = 0) -> Any:
        return self._unpack(self._call("reduce", self._pack(value), _stand_in(op), root))

    def allreduce(self, value: object, op: Op = "sum") -> Any:
        return self._unpack(self._call("allreduce", self._pack(value), _stand_in(op)))

    def close(self) -> None:
        """Leave the run, as a tile does by ending."""
        self._is_open = False  # A call that is waiting now gives up the lock for good.
        with self._lock:
            if self._handle:
                runtime().ipupyc_array_host_leave(self._handle)
            self._handle = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _pack_each(self, values: Any, name: str) -> list[bytes]:
        if isinstance(values, dict):
            raise TypeError(f"{name}() takes a value for each tile in order, not a dict")
        return [self._pack(value) for value in values]

    def _pack(self, value: object) -> bytes:
        return pack(value, self._refer)

    def _unpack(self, result: Any) -> Any:
        """Values come packed, alone or in a list, but for None and a folded number."""
        if isinstance(result, list):
            return [self._unpack(each) for each in result]
        return unpack(result, self._find) if isinstance(result, bytes) else result

    def _call(self, name: str, *arguments: object) -> Any:
        request, size = pack((name, *arguments)), ctypes.c_int64()
        with self._lock:
            runtime().ipupyc_array_host_call(self._open_handle(name), request, len(request))
        reply = None
        try:
            while reply is None:
                with self._lock:
                    handle = self._open_handle(name)
                    if address := runtime().ipupyc_array_host_reply(handle, ctypes.byref(size)):
                        reply = ctypes.string_at(address, size.value)
        except BaseException:
            self.close()  # The call is still under way, so there can be no other.
            raise
        has_returned, result = unpack(reply, self._find)
        if not has_returned:
            raise result
        return result

    def _open_handle(self, name: str) -> int:
        if not self._is_open:
            raise RunEndedError(f"the host cannot {name}(), since its run has ended")
        return self._handle


class RunEndedError(Error):
    """The run's own result says why it ended."""


def _stand_in(op: Op) -> object:
    """The first tile does the folding, with its own function."""
    return max if callable(op) else op
