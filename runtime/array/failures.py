"""A tile's account of its failure, which the host turns into a traceback.

The account is written outside the tile, and only the exception's message needs the tile's heap.
"""

from typing import cast

from ipupyc.lower.subset import Ptr, address, atomic_add, i32, size_of, stack, u8
from ipupyc.protocol import Link, RecordKind

from ..vm.endings import lines_after_message
from ..vm.interpreter.frames import python_frames
from ..vm.objects.classes import type_module
from ..vm.objects.code import Code
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.str import Str, text
from ..vm.objects.type import Type
from ..vm.objects.utf8 import LONGEST_CHARACTER_BYTES, encode_character
from ..vm.port import terminated_length
from ..vm.protocols.showing import str_of
from ..vm.tile import tile
from .buffers import Buffer
from .state import Slot

_LONGEST_CHAIN = 64
_MOST_LISTED = 15
_LONGEST_TEXT = 10_000


def report_exception(slot: Slot, exception: ExceptionObject) -> None:
    """Fail the tile with an uncaught exception."""
    _begin_account(slot, RecordKind.FAILED)
    describe_exceptions(slot.account, exception)


def describe_exceptions(account: Buffer, exception: ExceptionObject) -> None:
    """Add an exception, and then those that led to it. These records name no tile."""
    seen = stack(ExceptionObject, _LONGEST_CHAIN)
    error: ExceptionObject | None = exception
    link: int = Link.NONE
    for count in range(_LONGEST_CHAIN):
        if error is None or _is_among(error, seen, count):
            return
        seen[count] = error
        _describe(account, error, link)
        if error.cause is not None or error.hides_context:
            error, link = error.cause, Link.CAUSE
        else:
            error, link = error.context, Link.CONTEXT


def report_native_failure(slot: Slot, what: bytes, detail: bytes) -> None:
    """Report a failure that is no Python exception, unless the tile has failed already."""
    if not slot.has_failed:
        _begin_account(slot, RecordKind.FAILED)
        _add_record(slot, RecordKind.EXCEPTION, cast(Ptr[u8], what))
        _add_record(slot, RecordKind.MESSAGE, cast(Ptr[u8], detail))


def report_stop(slot: Slot) -> None:
    """Say where the host's interruption found this tile."""
    if not slot.has_failed:
        _begin_account(slot, RecordKind.STOPPED)
        slot.account.begin_record(RecordKind.EXCEPTION, slot.id, Link.NONE)
        slot.account.begin_record(RecordKind.FRAMES, slot.id)
        for frame in python_frames():
            add_frame(slot.account, cast(Code, frame.code), frame.offset)


def report_deadlock(slot: Slot) -> None:
    """Say what this tile waits for in vain, and where. Unless it is live, it has then failed."""
    if slot.array.is_live:
        slot.account.begin_record(RecordKind.STUCK, slot.id, -1)
    else:
        _begin_account(slot, RecordKind.STUCK)
    slot.account.extend_record(cast(Ptr[u8], address(slot.post.wait)), 3 * size_of(i32))
    depth = tile.frame.depth
    for frame in python_frames():
        if depth - frame.depth < _MOST_LISTED:
            add_frame(slot.account, cast(Code, frame.code), frame.offset)


def append_text(buffer: Buffer, string: Str) -> None:
    """Add a string as UTF-8, cut short if it is enormous."""
    encoded = stack(u8, LONGEST_CHARACTER_BYTES)
    for index in range(min(string.length, _LONGEST_TEXT)):
        buffer.append(encoded, encode_character(encoded, string.at(index)))
    if string.length > _LONGEST_TEXT:
        buffer.append(cast(Ptr[u8], b"..."), 3)


def _begin_account(slot: Slot, kind: int) -> None:
    """Mark the tile as failed, which ends the run after this superstep."""
    slot.has_failed = True
    atomic_add(address(slot.array.failure_count), 1)
    slot.account.begin_record(kind, slot.id, slot.call[0].vertex_type if slot.calls_left else -1)
    if kind != RecordKind.STUCK:
        slot.account.extend_record(cast(Ptr[u8], address(slot.worker)), size_of(int))


def _is_among(error: ExceptionObject, errors: Ptr[ExceptionObject], count: int) -> bool:
    for index in range(count):
        if errors[index] is error:
            return True
    return False


def _describe(account: Buffer, error: ExceptionObject, link: int) -> None:
    account.begin_record(RecordKind.EXCEPTION, 0, link)
    _add_type_name(account, error.type)
    account.begin_record(RecordKind.FRAMES, 0)
    entry = error.traceback
    while entry is not None:
        add_frame(account, entry.code, entry.offset)
        entry = entry.next
    # From here the program's own code may run, and print, and even be cut off.
    try:
        _add_text_record(account, RecordKind.MESSAGE, str_of(error))
    except BaseException:
        _add_text_record(account, RecordKind.MESSAGE, text("<exception str() failed>"))
    for line in lines_after_message(error):
        _add_text_record(account, RecordKind.NOTE, line)


def _add_type_name(account: Buffer, type: Type) -> None:
    module = type_module(type)
    if isinstance(module, Str):
        if not module.equals(text("builtins")) and not module.equals(text("__main__")):
            append_text(account, module)
            append_text(account, text("."))
    append_text(account, type.qualified_name)
    account.end_record()


def add_frame(account: Buffer, code: Code, offset: int) -> None:
    line = code.line_at(offset)
    account.append(cast(Ptr[u8], address(line)), size_of(int))
    for name in (code.unit.path, code.name):
        append_text(account, name)
        account.append(cast(Ptr[u8], b""), 1)
    account.end_record()


def _add_record(slot: Slot, kind: int, terminated: Ptr[u8]) -> None:
    slot.account.begin_record(kind, slot.id)
    slot.account.extend_record(terminated, terminated_length(terminated))


def _add_text_record(account: Buffer, kind: int, string: Str) -> None:
    account.begin_record(kind, 0)
    append_text(account, string)
    account.end_record()
