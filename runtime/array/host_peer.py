"""The host as one more peer. A tile of its own makes each call of `tile` that the host asks for.

While the host thinks, its tile is still in its superstep, so the host's speed changes no result.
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
    u8,
)

from ..vm.importing import import_module
from ..vm.objects.singletons import FALSE, TRUE
from ..vm.objects.str import Str, text
from ..vm.objects.tuple import Tuple, make_tuple
from ..vm.protocols.attributes import get_attribute
from ..vm.protocols.calling import invoke
from ..vm.values import Value
from .buffers import Buffer
from .interpreters import run_python
from .lifetime import map_large_tile
from .packing import pack
from .state import Array, Slot
from .unpacking import unpack
from .waiting import Signal

_POLL_MILLISECONDS = 10


class HostLine(Struct):
    """The host writes `call` while `is_calling` is 0, and its tile writes `reply` while it is 1."""

    is_invited: int  # The next run includes the host.
    is_calling: int
    has_left: int
    call: Embedded[Buffer]  # A function's name and its arguments.
    reply: Embedded[Buffer]  # Whether it returned, and its result or exception.
    changed: Embedded[Signal]


@callback
def attend_host(argument: Ptr[u8]) -> Ptr[u8]:
    run_python(cast(Slot, argument), _make_calls, argument)
    return argument


def _make_calls(slot: Slot, unused: Ptr[u8]) -> None:
    line = slot.array.host
    while _await_call(slot):
        line.reply.length = 0
        try:
            pack(make_tuple(TRUE, _make_call(line.call)), line.reply)
        except Exception as error:
            line.reply.length = 0
            pack(make_tuple(FALSE, cast(Value, error)), line.reply)
        except BaseException:
            return  # The run is over, and the host will be told why.
        atomic_store(address(line.is_calling), 0)
        line.changed.send()


def _make_call(packed: Buffer) -> Value:
    parts = cast(Tuple, unpack(packed.data, packed.length))
    callee = get_attribute(import_module(text("tile")), cast(Str, parts.items[0]))
    return invoke(callee, None, parts.items + 1, parts.length - 1, None)


def _await_call(slot: Slot) -> bool:
    array, line = slot.array, slot.array.host
    while True:
        ticket = line.changed.ticket
        if atomic_load(address(line.has_left)) or array.is_stopping or array.has_failed:
            return False
        if atomic_load(address(line.is_calling)):
            return True
        line.changed.wait(ticket, _POLL_MILLISECONDS)


@export
def ipupyc_array_invite_host(array: Array) -> int:
    """Between runs. Gives 0 if there is no memory for the host's tile."""
    line = array.host
    line.is_calling = line.has_left = 0
    line.is_invited = map_large_tile(array.slots[array.tile_count])
    return line.is_invited


@export
def ipupyc_array_host_call(array: Array, data: Ptr[u8], size_bytes: int) -> None:
    line = array.host
    line.call.length = 0
    line.call.append(data, size_bytes)
    atomic_store(address(line.is_calling), 1)
    line.changed.send()


@export
def ipupyc_array_host_reply(array: Array, size_bytes: Ptr[int]) -> Ptr[u8] | None:
    """Wait a while for the call's reply."""
    line = array.host
    ticket = line.changed.ticket
    if atomic_load(address(line.is_calling)):
        line.changed.wait(ticket, _POLL_MILLISECONDS)
    if atomic_load(address(line.is_calling)):
        return None
    size_bytes[0] = line.reply.length
    return line.reply.data


@export
def ipupyc_array_host_leave(array: Array) -> None:
    atomic_store(address(array.host.has_left), 1)
    array.host.changed.send()
