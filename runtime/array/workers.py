"""What a vertex's C++ can ask of its tile, as `runtime/include/ipupyc/abi.h` declares."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, Struct, export, u8, u64, variable
from ipupyc.protocol import RecordKind

from . import port
from .failures import report_native_failure
from .lanes import current_slot, suspend
from .printing import print_to_host


class CxxWorker(Struct):
    tile: int
    number: int
    fields: Ptr[u8] | None
    random_count: u64


_NO_TILE = variable(CxxWorker)


@export
def ipupyc_worker_v1() -> CxxWorker:
    slot = current_slot()
    if slot is None:
        return _NO_TILE
    slot.cxx_worker.tile, slot.cxx_worker.number = slot.id, slot.worker
    return slot.cxx_worker


@export
def ipupyc_print_v1(text: Ptr[u8], size_bytes: int) -> None:
    if (slot := current_slot()) is None:
        port.write_output(text, size_bytes)
    else:
        print_to_host(slot, RecordKind.STDOUT, text, size_bytes)


@export
def ipupyc_fail_v1(what: Ptr[u8], detail: Ptr[u8]) -> None:
    if (slot := current_slot()) is not None:
        report_native_failure(slot, cast(bytes, what), cast(bytes, detail))
        suspend(slot)
    port.complain(cast(bytes, what))
    port.complain(b": ")
    port.complain(cast(bytes, detail))
    port.give_up(b"\n")
