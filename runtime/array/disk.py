"""The module `_disk`: what the library's files need of the array."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import export

from ..vm.image.natives import BuiltinModule, function
from ..vm.objects.buffers import view_of
from ..vm.objects.str import text
from ..vm.objects.tuple import Tuple, make_tuple
from ..vm.tile import tile
from ..vm.values import Value, small_int
from .catalogue import unit_for
from .lanes import suspend
from .live import ask
from .state import Array, Slot
from .stripes import Stripes

_module = BuiltinModule("_disk")


@export
def ipupyc_array_stripes(array: Array) -> Stripes:
    return array.disk


def has_disk(slot: Slot) -> bool:
    return slot.id == 0 and slot.array.disk.block_count != 0


@function(_module)
def geometry() -> Tuple:
    """The size and number of the blocks of this tile's disk, and whether it is read-only."""
    slot = cast(Slot, tile.embedder)
    disk = slot.array.disk
    count = disk.block_count if has_disk(slot) else 0
    return make_tuple(small_int(disk.block_bytes), small_int(count), small_int(disk.is_read_only))


@function(_module)
def load(position: int, buffer: Value, /) -> None:
    _move(position, buffer, False)


@function(_module)
def store(position: int, buffer: Value, /) -> None:
    _move(position, buffer, True)


def _move(position: int, buffer: Value, is_store: bool) -> None:
    slot, view = cast(Slot, tile.embedder), view_of(buffer)
    disk = slot.array.disk
    if not has_disk(slot) or not 0 <= position <= disk.block_bytes * disk.block_count - view.length:
        raise ValueError("that is not on this tile's disk")
    if not is_store and not view.is_writable:
        raise TypeError("the buffer cannot be written")
    disk.position, disk.buffer, disk.size_bytes = position, view.data, view.length
    disk.is_store = is_store
    if disk.first_holder == slot.memory:
        disk.make_move()
    else:
        suspend(slot)


@function(_module)
def import_from_files() -> None:
    tile.has_files = True


@function(_module)
def compile_on_host(request: Value, /) -> Value:
    """A module's code, which like any imported unit takes no tile memory; or the host's refusal."""
    reply = ask(text("compile"), request)
    if reply.data[0] == 0:
        return reply
    if (unit := unit_for(reply.data, reply.length)) is None:
        raise SystemError("the code of this file cannot be loaded")
    return unit.codes[0]
