"""The way into Python from C++, on whichever tile the calling thread has.

A thread that is running no tile of an array gets a private one: an array of one tile with no host
and no threads, whose supersteps the caller runs itself. It lasts as long as the thread.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_load,
    atomic_store,
    callback,
    export,
    i32,
    local,
    u8,
    u32,
    uint,
    variable,
)

from . import port
from .interpreters import Task, run_python
from .lanes import current_slot, suspend
from .lifetime import create_private, destroy
from .linked_modules import has_library
from .post import finish_run
from .protocol import Call
from .state import Array, Slot
from .supersteps import activate, run_active_tiles
from .tracebacks import write_traceback
from .waiting import Lock

_USUAL_TILE_BYTES = 624 * 2**10
_LEAST_TILE_BYTES = 8 * 2**10
_MOST_TILE_BYTES = 2**30


class _Process(Struct):
    lock: Embedded[Lock]
    key: u32  # Each thread's value of it is that thread's private array.
    has_key: int
    tile_bytes: int  # 0 for the usual size.


_PROCESS = variable(_Process)


class _Errand(Struct):
    task: Task
    argument: Ptr[u8]


def enter_python(task: Task, argument: Ptr[u8]) -> bool:
    """Run task(slot, argument) in this thread's interpreter, and say whether it succeeded."""
    slot = current_slot()
    if slot is None:
        return _run_privately(task, argument)
    if slot.has_failed or slot.array.is_stopping:
        # The run is over, though C++ may have caught the failure or be looping: never come back.
        suspend(slot)
    run_python(slot, task, argument)
    return not slot.has_failed


@export
def ipupyc_traceback_v1() -> Ptr[u8] | None:
    if current_slot() is not None:
        return None
    array = _existing_array()
    if array is None:
        return cast(Ptr[u8], b"MemoryError: there is no memory for this thread's tile")
    return array.traceback.data


@export
def ipupyc_set_tile_memory(size_bytes: uint) -> i32:
    if size_bytes < _LEAST_TILE_BYTES or size_bytes > _MOST_TILE_BYTES:
        return 1
    atomic_store(address(_PROCESS.tile_bytes), int(size_bytes))
    return 0


def _run_privately(task: Task, argument: Ptr[u8]) -> bool:
    if not has_library():
        port.complain(b"ipupyc: in a .gp file, Python runs only on the thread of a compute()\n")
        return False
    array = _own_array()
    if array is None:
        return False
    errand, call, slot = local(_Errand), local(Call), array.slots[0]
    errand.task, errand.argument = task, argument
    call.entry, call.state = _run_errand, cast(Ptr[u8], errand)
    slot.call, slot.calls_left = cast(Ptr[Embedded[Call]], call), 1
    array.failure_count = 0
    activate(array.crew, slot)
    run_active_tiles(array.crew)
    finish_run(array)
    if slot.has_failed:
        write_traceback(array.traceback, slot.account)
        slot.account.release()
        # If nothing catches the C++ exception, the process ends without flushing what was printed.
        port.flush_output()
    return not slot.has_failed


@callback
def _run_errand(state: Ptr[u8], worker: u32, message: Ptr[u8], message_bytes: int) -> i32:
    errand = cast(_Errand, state)
    run_python(cast(Slot, current_slot()), errand.task, errand.argument)
    return 0


def _existing_array() -> Array | None:
    if not atomic_load(address(_PROCESS.has_key)):
        return None
    return cast(Array | None, port.thread_value(_PROCESS.key))


def _own_array() -> Array | None:
    array = _existing_array()
    if array is None and _make_key():
        size_bytes = atomic_load(address(_PROCESS.tile_bytes))
        array = create_private(size_bytes if size_bytes else _USUAL_TILE_BYTES)
        port.set_thread_value(_PROCESS.key, cast(Ptr[u8], array))
    return array


def _make_key() -> bool:
    with _PROCESS.lock.held():
        has_key = _PROCESS.has_key or not port.create_thread_key(address(_PROCESS.key), _end_thread)
        atomic_store(address(_PROCESS.has_key), int(has_key))
        return has_key != 0


@callback
def _end_thread(array: Ptr[u8]) -> None:
    destroy(cast(Array, array))
