"""Turns a crash on a tile into that tile's failure, where it would end the host's process.

The handlers leave by `suspend`, and a tile that has failed never resumes. The C library cannot be
left like that, since it may hold the allocator's lock. So a crash inside it still ends the process,
but names the tile first. A crash on any other thread goes to the handler that there was before.
"""

from __future__ import annotations

import signal
from typing import Annotated, cast

from ipupyc.lower.subset import (
    Embedded,
    Inline,
    Ptr,
    Struct,
    address,
    atomic_exchange,
    callback,
    i32,
    stack,
    u8,
    variable,
)

from . import port
from .failures import report_native_failure
from .lanes import GUARD_BYTES, STACK_BYTES, STAGGER_BYTES, current_slot, suspend
from .state import Slot
from .waiting import Lock

_NULL_PAGE_BYTES = 4096
_LAST_WORDS_BYTES = 2048
_SEGMENTATION_FAULT = int(signal.SIGSEGV)
_ABORT = int(signal.SIGABRT)
_MEANINGS = (
    (_SEGMENTATION_FAULT, b"segmentation fault"),
    (int(signal.SIGBUS), b"bus error"),
    (int(signal.SIGFPE), b"integer division by zero, or its overflow"),
    (int(signal.SIGILL), b"illegal instruction, as after a missing return or undefined behaviour"),
    (int(signal.SIGTRAP), b"trap, as after undefined behaviour"),
    (_ABORT, b"abort() was called"),
)
_SIGNAL_COUNT = 1 + max(number for number, _ in _MEANINGS)
_OVERFLOW = b"stack overflow; a tile has %d MiB for calls and locals" % (STACK_BYTES // 2**20)


class _Earlier(Struct):
    is_saved: i32
    terminate: port.TerminateHandler | None
    actions: Annotated[Ptr[Embedded[port.SignalAction]], Inline(_SIGNAL_COUNT)]


_EARLIER = variable(_Earlier)
_ENDING = variable(Lock)


def intercept_crashes() -> None:
    if not atomic_exchange(address(_EARLIER.is_saved), 1):
        _EARLIER.terminate = port.set_terminate(_on_terminate)
        port.at_exit(_on_exit, None, None)
        for number, _ in _MEANINGS:
            port.handle_signal(number, _on_signal, _EARLIER.actions[number])


@callback
def _on_terminate() -> None:
    """This is what becomes of an exception, such as a failed block's, in a `noexcept` function."""
    if (slot := current_slot()) is not None:
        cause = b"an exception may have left a destructor or a noexcept function"
        report_native_failure(slot, b"std::terminate was called", cause)
        suspend(slot)
    if (earlier := _EARLIER.terminate) is not None:
        earlier()


@callback
def _on_signal(number: i32, details: port.SignalDetails, context: Ptr[u8]) -> None:
    slot = current_slot()
    if slot is not None and details.code != port.SENT_BY_KILL:
        cause = _cause(slot, number, details.place)
        if number == _ABORT or port.interrupted_c_library(context):
            _end_process(slot, cause)
        report_native_failure(slot, b"native code crashed", cause)
        suspend(slot)
    port.pass_signal_on(_EARLIER.actions[int(number)], number, details, context)


@callback
def _on_exit(unused: Ptr[u8]) -> None:
    if (slot := current_slot()) is not None:
        _end_process(slot, b"exit() was called")


def _end_process(slot: Slot, cause: bytes) -> None:
    """This allocates nothing. Only the first of the threads that come here is heard."""
    words, names = stack(u8, _LAST_WORDS_BYTES), slot.array.vertex_names
    before, name, after = b"the program", b"", b""
    if names is not None and slot.calls_left:
        before, name, after = b"vertex '", names[slot.call[0].vertex_type], b"'"
    template = b"error: %s%.1000s%s failed on tile %ld\nnative code crashed: %s\n"
    port.format_text(words, _LAST_WORDS_BYTES, template, before, name, after, slot.id, cause)
    with _ENDING.held():
        port.give_up(cast(bytes, words))


def _cause(slot: Slot, number: i32, place: int) -> bytes:
    if number == _SEGMENTATION_FAULT:
        if 0 < cast(int, slot.lane.top) - STACK_BYTES - place <= STAGGER_BYTES + GUARD_BYTES:
            return _OVERFLOW
        if 0 <= place < _NULL_PAGE_BYTES:
            return b"segmentation fault, probably through a null pointer"
    for known, meaning in _MEANINGS:
        if number == known:
            return meaning
    return b""
