"""What a tile does on its lane: its vertices and their workers in order, or the whole program."""

from typing import cast

from ipupyc.lower.subset import Ptr, callback, u8, u32
from ipupyc.protocol import RecordKind

from ..vm.embedding import run_program
from ..vm.endings import exit_status
from ..vm.objects.code import Unit
from ..vm.objects.str import text
from ..vm.protocols.attributes import get_attribute
from ..vm.values import Value
from .failures import report_native_failure
from .interpreters import run_python
from .live import run_entry
from .state import MESSAGE_BYTES, Slot
from .yielding import resume_worker

# The values of ipupyc_vertex_status in ipupyc/abi.h.
_RETURNED_FALSE = 1
_THREW = 3
_NEXT_WORKER = 4


@callback
def do_work(argument: Ptr[u8]) -> Ptr[u8]:
    slot = cast(Slot, argument)
    if slot.calls_left:
        _run_vertices(slot)
    elif slot.array.is_live:
        run_python(slot, run_entry, cast(Ptr[u8], slot.array.program))
    else:
        run_python(slot, _run_program, cast(Ptr[u8], slot.array.program))
    return argument


def _run_vertices(slot: Slot) -> None:
    message = slot.lane.message
    while slot.calls_left and not slot.has_failed and not slot.array.is_stopping:
        if (interpreter := slot.interpreter) is not None and interpreter.parked is not None:
            resume_worker(slot, interpreter)
        call, slot.cxx_worker.fields = slot.call[0], None
        status = call.entry(call.state, u32(slot.worker), message, MESSAGE_BYTES)
        if status == _NEXT_WORKER:
            slot.worker += 1
            continue
        if status == _RETURNED_FALSE:
            report_native_failure(slot, b"compute() returned false", b"")
        elif status == _THREW:
            report_native_failure(slot, b"uncaught C++ exception", cast(bytes, message))
        slot.call += 1
        slot.calls_left -= 1
        slot.worker = 0


def _run_program(slot: Slot, unit: Ptr[u8]) -> None:
    if cast(int, unit) == 0:
        raise SystemError("the code of this program cannot be loaded")
    try:
        run_program(cast(Unit, unit))
    except SystemExit as request:
        if status := exit_status(get_attribute(cast(Value, request), text("code"))):
            slot.account.begin_record(RecordKind.EXIT, slot.id, status)
