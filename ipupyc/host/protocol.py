"""The host's half of `runtime/array/protocol.py`: the calls, tables and records that they share."""

from __future__ import annotations

import ctypes
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_char_p, c_int64, c_void_p
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from ipupyc import toolchain
from ipupyc.diagnostics import Error
from ipupyc.native.jobs import Job
from ipupyc.toolchain.native import native_library


class Step(ctypes.Structure):
    _fields_ = (("kind", c_int64), ("count", c_int64), ("items", c_void_p))


class Parcels:
    """A table of stretches of some bytes, which it keeps alive."""

    def __init__(self, content: bytes, spans: Iterable[tuple[int, int]]) -> None:
        self._content = content
        base = ctypes.cast(c_char_p(content), c_void_p).value or 0
        self._words = array("q", [w for start, end in spans for w in (base + start, end - start)])
        self.address = self._words.buffer_info()[0]
        self.count = len(self._words) // 2

    @classmethod
    def of(cls, pieces: Sequence[bytes]) -> Parcels:
        return cls(b"".join(pieces), pairwise(accumulate(map(len, pieces), initial=0)))


class Record(NamedTuple):
    kind: int
    tile: int
    number: int
    text: bytes


_RECORD_HEADER = struct.Struct("=4q")

_FUNCTIONS = {
    "create": (c_void_p, [*[c_int64] * 6, c_char_p, c_int64]),
    "destroy": (None, [c_void_p]),
    "memory": (c_void_p, [c_void_p]),
    "stride": (c_int64, [c_void_p]),
    "prepare": (None, [c_void_p, c_void_p, c_void_p]),
    "limit_collectives": (None, [c_void_p, c_int64]),
    "copy": (None, [c_void_p, c_int64, c_int64, c_int64]),
    "share_data": (None, [c_void_p, c_void_p, c_int64]),
    "share_memory": (None, [c_void_p, c_int64, c_int64]),
    "shared_use": (c_int64, [c_void_p, c_int64]),
    "prepare_entry": (None, [c_void_p, c_void_p, c_int64, c_int64, c_void_p, c_int64]),
    "interrupt": (None, [c_void_p, c_int64]),
    "allow": (None, [c_void_p, c_void_p, c_int64]),
    "attach_profile": (None, [c_void_p, c_void_p]),
    "sample": (c_int64, [c_void_p, c_void_p, c_int64]),
    "locate": (c_int64, [c_void_p, c_void_p, c_void_p, c_int64]),
    "start": (None, [c_void_p, c_void_p, c_int64]),
    "wait": (c_int64, [c_void_p, c_int64]),
    "message": (c_void_p, [c_void_p]),
    "message_bytes": (c_int64, [c_void_p]),
    "reply": (None, [c_void_p, c_int64, c_char_p, c_int64]),
    "stripes": (c_void_p, [c_void_p]),
    "failure_count": (c_int64, [c_void_p]),
    "allow_native": (None, [c_void_p, c_int64]),
    "stop": (None, [c_void_p]),
    "link": (None, [c_void_p, c_void_p, c_int64, c_int64, c_void_p]),
    "cut_link": (None, [c_void_p]),
    "invite_host": (c_int64, [c_void_p]),
    "host_call": (None, [c_void_p, c_char_p, c_int64]),
    "host_reply": (c_void_p, [c_void_p, c_void_p]),
    "host_leave": (None, [c_void_p]),
}


@cache
def runtime() -> ctypes.CDLL:
    """The runtime library. Vertex libraries find its block entry, so it is loaded globally."""
    library = load_library(str(toolchain.runtime_library()), ctypes.RTLD_GLOBAL)
    for name, (result, parameters) in _FUNCTIONS.items():
        function = getattr(library, f"ipupyc_array_{name}")
        function.restype, function.argtypes = result, parameters
    return library


def attach_native(job: Job) -> None:
    """Native code attaches itself as it is loaded, for every array of the process."""
    if (path := native_library(job)) is not None:
        runtime()
        load_library(str(path))


def load_library(path: str, mode: int = ctypes.RTLD_LOCAL) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path, mode)
    except OSError as error:
        raise Error(f"compiled code cannot be loaded: {error}") from None


def read_records(report: bytes) -> Iterator[Record]:
    position = 0
    while position < len(report):
        kind, tile, number, size = _RECORD_HEADER.unpack_from(report, position)
        position += _RECORD_HEADER.size + size
        yield Record(kind, tile, number, report[position - size : position])
