"""Live tiles, which run one entry after another in a `__main__` that lasts.

An entry's uncaught exception is reported, but is no failure: the tile keeps its interpreter, and
the other tiles go on until they would wait. The module `_host` is how an entry exchanges bytes with
the host.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, address, atomic_load, i64, local, u8, volatile_store
from ipupyc.protocol import Event, RecordKind, Urgency

from ..vm.embedding import run_unit
from ..vm.endings import exit_status
from ..vm.image.natives import BuiltinModule, function
from ..vm.importing import begin_module, loaded_modules
from ..vm.modules.printing import STDOUT_STREAM, write
from ..vm.objects.buffers import view_of
from ..vm.objects.builtin import Deferred
from ..vm.objects.bytes import Bytes, bytes_from
from ..vm.objects.code import Unit
from ..vm.objects.elements import TypedArray, borrow_array
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.module import Module
from ..vm.objects.singletons import NONE
from ..vm.objects.str import Str, text
from ..vm.port import Clock, clock_nanoseconds
from ..vm.protocols.attributes import get_attribute
from ..vm.protocols.calling import call, call_method
from ..vm.protocols.showing import repr_of
from ..vm.tile import tile
from ..vm.values import Value
from .buffers import Buffer
from .failures import append_text, describe_exceptions
from .identity import set_count
from .messages import is_abandonment
from .packing import pack
from .post import abandon
from .state import Slot

# Tiles run at once only in principle. Those whose turn comes after an interruption share this much
# time, so that they too get into the loop that was interrupted, with its variables set.
_GRACE_NANOSECONDS = 100_000_000
_LONGEST_GRACE_NANOSECONDS = 10_000_000


def run_entry(slot: Slot, unit: Ptr[u8]) -> None:
    array = slot.array
    set_count(array.visible_count)
    slot.was_interrupted, slot.grace_end = False, 0
    if atomic_load(address(array.urgency)) != Urgency.NONE:
        grace = min(_GRACE_NANOSECONDS // array.chosen_count, _LONGEST_GRACE_NANOSECONDS)
        slot.grace_end = clock_nanoseconds(Clock.STEADY) + i64(grace)
        volatile_store(address(tile.interrupted), True)
    try:
        _run_in_main(slot, cast("Unit | None", unit))
    except BaseException as error:
        abandon(slot)
        if not is_abandonment(cast(ExceptionObject, error)):
            details = local(Buffer)
            describe_exceptions(details, cast(ExceptionObject, error))
            slot.account.begin_record(RecordKind.RAISED, slot.id)
            slot.account.extend_record(details.data, details.length)
            details.release()


def raise_if_interrupted(slot: Slot) -> None:
    """A live tile gets one KeyboardInterrupt, or one at every poll while the host insists."""
    urgency = atomic_load(address(slot.array.urgency))
    if urgency == Urgency.NONE or (urgency == Urgency.ONCE and slot.was_interrupted):
        return
    is_due = clock_nanoseconds(Clock.STEADY) >= slot.grace_end
    if urgency == Urgency.INSISTENT or not is_due:
        volatile_store(address(tile.interrupted), True)
    if is_due:
        slot.was_interrupted = True
        raise KeyboardInterrupt


def _run_in_main(slot: Slot, unit: Unit | None) -> None:
    if unit is None:
        raise SystemError("the code of this entry cannot be loaded")
    try:
        run_unit(unit, _main_module().attributes)
    except SystemExit as request:
        status = exit_status(get_attribute(cast(Value, request), text("code")))
        slot.account.begin_record(RecordKind.EXIT, slot.id, status)


def _main_module() -> Module:
    known = loaded_modules().get_name(text("__main__"))
    if isinstance(known, Module):
        return known
    return begin_module(text("__main__"), None, is_package=False)


_module = BuiltinModule("_host")


@function(_module)
def display(value: Value, /) -> None:
    """Echo an expression statement. Unless the program has its own hook, this imports nothing."""
    hook = None if tile.sys is None else tile.sys.get_name(text("displayhook"))
    if hook is not None and not isinstance(hook, Deferred):
        call(hook, value)
    elif value is not NONE:
        stream = None if tile.sys is None else tile.sys.get_name(text("stdout"))
        if stream is None or stream is STDOUT_STREAM:
            write(STDOUT_STREAM, repr_of(value))
            write(STDOUT_STREAM, text("\n"))
        elif stream is not NONE:
            call_method(stream, text("write"), text(f"{value!r}\n"))
        tile.last_result = value


@function(_module)
def rank() -> int:
    """This tile's position among those that run the entry."""
    return cast(Slot, tile.embedder).rank


@function(_module)
def parcel(index: int, /) -> TypedArray:
    """Bytes that came with the entry. They are the host's, and must not be kept past the entry."""
    array = cast(Slot, tile.embedder).array
    if not 0 <= index < array.parcel_count:
        raise IndexError(f"there is no parcel {index}")
    return borrow_array(array.parcels[index].data, array.parcels[index].size_bytes, ord("B"), True)


@function(_module)
def answer(data: Value, /) -> None:
    """Add to the results that the host gets from this tile."""
    slot, view = cast(Slot, tile.embedder), view_of(data)
    slot.account.begin_record(RecordKind.RESULT, slot.id)
    slot.account.extend_record(view.data, view.length)


@function(_module)
def answer_packed(value: Value, /) -> None:
    """Answer with any value. Its packed form takes none of the tile's memory."""
    slot, packed = cast(Slot, tile.embedder), local(Buffer)
    try:
        pack(value, packed)
        slot.account.begin_record(RecordKind.RESULT, slot.id)
        slot.account.extend_record(packed.data, packed.length)
    finally:
        packed.release()


@function(_module)
def ask(service: Str, data: Value, /) -> Bytes:
    """The reply of one of the host's services. It does not end the superstep."""
    array, view, message = cast(Slot, tile.embedder).array, view_of(data), local(Buffer)
    if array.is_private:
        raise OSError("this program has no host to ask")
    append_text(message, service)
    message.append(cast(Ptr[u8], b""), 1)
    message.append(view.data, view.length)
    with array.modules.lock.held():
        array.mailbox.ask(Event.QUESTION, message.data, message.length)
        message.swap(array.mailbox.answer)
        is_answered = array.mailbox.answer_kind != 0
    try:
        if not is_answered:
            raise OSError(f"the host has no service {service!r} now")
        return bytes_from(message.data, message.length)
    finally:
        message.release()
