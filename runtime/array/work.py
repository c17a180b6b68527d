"""What a tile does on its lane: its vertices in order, or the whole program."""

from typing import cast

from ipupyc.lower.subset import Ptr, callback, stack, u8

from .failures import report_native_failure
from .state import Slot

# The values of ipupyc_vertex_status in ipupyc/abi.h.
_RETURNED_FALSE = 1
_THREW = 3

_MESSAGE_BYTES = 1024


@callback
def do_work(argument: Ptr[u8]) -> Ptr[u8]:
    slot = cast(Slot, argument)
    _run_vertices(slot)
    return argument


def _run_vertices(slot: Slot) -> None:
    message = stack(u8, _MESSAGE_BYTES)
    while slot.calls_left and not slot.has_failed and not slot.array.is_stopping:
        call = slot.call[0]
        status = call.entry(call.state, 0, message, _MESSAGE_BYTES)
        if status == _RETURNED_FALSE:
            report_native_failure(slot, b"compute() returned false", cast(Ptr[u8], b""))
        elif status == _THREW:
            report_native_failure(slot, b"uncaught C++ exception", message)
        slot.call += 1
        slot.calls_left -= 1
