"""A tile's account of its failure, which the host turns into a traceback."""

from typing import cast

from ipupyc.lower.subset import Ptr, address, atomic_add, u8

from .protocol import Link, RecordKind
from .state import Slot


def begin_account(slot: Slot) -> None:
    """Mark the tile as failed, which ends the run after this superstep."""
    slot.has_failed = True
    atomic_add(address(slot.array.failure_count), 1)
    kind = RecordKind.STOPPED if slot.array.is_stopping else RecordKind.FAILED
    slot.account.begin_record(kind, slot.id, slot.call[0].vertex_type if slot.calls_left else -1)


def report_native_failure(slot: Slot, what: bytes, detail: Ptr[u8]) -> None:
    """Report a failure that is no Python exception, unless the tile has failed already."""
    if not slot.has_failed:
        begin_account(slot)
        slot.account.begin_record(RecordKind.EXCEPTION, slot.id, Link.NONE)
        slot.account.extend_record_to_nul(cast(Ptr[u8], what))
        slot.account.begin_record(RecordKind.MESSAGE, slot.id)
        slot.account.extend_record_to_nul(detail)
