"""The host's end of a stream: an array that the tiles reach natively, or a callback."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ipupyc.diagnostics import GraphError, TileMemoryError
from ipupyc.graph.elements import convert
from ipupyc.graph.runs import ENDLESS
from ipupyc.graph.streams import DataStream
from ipupyc.host.array import TileArray

Request = Callable[[int, bytes], None]

_MOST_PREFETCHED = 1024
_CHANNEL_FIELDS = "data batch_bytes batch_count moved allowed demand prefetch is_synchronous"


class _Channel(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in _CHANNEL_FIELDS.split()]


def host_zeros(shape: tuple[int, ...], dtype: DTypeLike, purpose: object) -> NDArray[Any]:
    try:
        return np.zeros(shape, dtype)
    except (MemoryError, ValueError):
        raise TileMemoryError(f"this machine has too little memory for {purpose}") from None


class StreamEnd:
    """Serves one stream. It adds its two requests to the engine's."""

    def __init__(self, stream: DataStream, array: TileArray, requests: list[Request]) -> None:
        self._stream, self._array = stream, array
        self._name = f"stream '{stream.handle}'"
        self._first_request = len(requests)
        requests += [self._on_demand, self._on_prefetch]
        self._channel = _Channel(demand=self._first_request)
        self.address = ctypes.addressof(self._channel)
        self._peer: Any = None

    def connect(self, peer: Any, prefetch: int, wrap: bool) -> None:
        stream = self._stream
        if not isinstance(prefetch, int | np.integer) or not 0 <= prefetch <= _MOST_PREFETCHED:
            raise GraphError(f"prefetch is from 0 to {_MOST_PREFETCHED} batches, not {prefetch!r}")
        if prefetch and not stream.is_input:
            raise GraphError(f"{self._name} flows to the host, so there is nothing to prefetch")
        if callable(peer):
            ring = host_zeros((max(prefetch, 1), stream.count), stream.dtype, self._name)
            self._fills_in_place = _needs_argument(peer)
        elif isinstance(peer, Iterator):
            raise GraphError(f"{self._name} takes an array or a callback; pass iterator.__next__")
        else:
            ring = self._batches_of(peer)
        self._peer, self._prefetch, self._wraps = peer, int(prefetch), wrap
        self._held_back: Exception | None = None
        self._use(ring)
        channel = self._channel
        channel.moved = channel.allowed = 0
        channel.prefetch = self._first_request + 1 if prefetch and callable(peer) else -1
        channel.is_synchronous = callable(peer) and not stream.is_input

    def begin_run(self) -> None:
        channel = self._channel
        if self._peer is None:
            raise GraphError(f"{self._name} is not connected; use Engine.connect_stream")
        if channel.is_synchronous:
            channel.allowed = channel.moved + 1
        elif not callable(self._peer):
            self._use(self._batches_of(self._peer))  # The user may have refilled it.
            channel.moved %= len(self._ring)
            channel.allowed = ENDLESS if self._wraps else len(self._ring)

    def _use(self, ring: NDArray[Any]) -> None:
        self._ring, channel = ring, self._channel
        channel.data, channel.batch_count = ring.ctypes.data, len(ring)
        channel.batch_bytes = ring[0].nbytes

    def _batches_of(self, given: Any) -> NDArray[Any]:
        stream = self._stream
        if stream.is_input:
            given = convert(given, stream.dtype, self._name)
        elif not isinstance(given, np.ndarray) or given.dtype != stream.dtype:
            raise GraphError(f"{self._name} fills a NumPy array of {stream.dtype}, or calls back")
        elif not (given.flags.c_contiguous and given.flags.writeable):
            raise GraphError(f"{self._name} can only fill an array that is writable and in C order")
        if not given.size or given.size % stream.count:
            raise GraphError(
                f"{self._name} moves {stream.count:,} elements at a time, "
                f"and cannot use an array of {given.size:,}"
            )
        return np.asarray(given).reshape(-1, stream.count)

    def _on_demand(self, moved: int, _: bytes) -> None:
        """The tiles are waiting, or were when they asked."""
        if not callable(self._peer):
            raise GraphError(
                f"{self._name} has come to the end of its array of {self._ring.size:,} elements, "
                f"at {self._stream.count:,} a copy; connect a longer one, or pass wrap=True"
            )
        if not self._stream.is_input:
            self._call(self._ring[0].copy())
            self._array.allow(self.address, moved + 1)
        elif self._channel.allowed <= moved:
            error, self._held_back = self._held_back, None
            if error is not None:
                raise error
            self._fetch()

    def _on_prefetch(self, moved: int, _: bytes) -> None:
        """A failure counts only if the tiles go on to need that batch."""
        try:
            while self._held_back is None and self._channel.allowed < moved + self._prefetch:
                self._fetch()
        except Exception as error:
            self._held_back = error

    def _fetch(self) -> None:
        stream, number = self._stream, self._channel.allowed
        if self._fills_in_place:
            returned = self._call(given := np.zeros(stream.count, stream.dtype))
            if isinstance(returned, np.ndarray | list) and not given.any() and np.any(returned):
                raise GraphError(
                    f"the callback of {self._name} takes an array to fill, but returned another; "
                    "fill that one, or take no argument"
                )
        elif (given := self._call()) is None:
            raise GraphError(f"the callback of {self._name} returned None, not its elements")
        values = convert(given, stream.dtype, self._name)
        if values.size != stream.count:
            raise GraphError(
                f"the callback of {self._name} returned {values.size:,} elements, "
                f"not {stream.count:,}"
            )
        self._ring[number % len(self._ring)] = values.reshape(-1)
        self._array.allow(self.address, number + 1)

    def _call(self, *arguments: NDArray[Any]) -> Any:
        try:
            return self._peer(*arguments)
        except Exception as error:
            error.add_note(f"in the callback of {self._name}")
            raise


def _needs_argument(callback: Callable[..., object]) -> bool:
    try:
        inspect.signature(callback).bind()
    except TypeError:
        return True
    except ValueError:  # Some built-in functions have no signature.
        pass
    return False
