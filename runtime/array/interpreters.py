"""Each tile's interpreter: starting it, entering it, serving it, and throwing it away."""

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    address,
    atomic_load,
    local,
    noinline,
    stack_pointer,
    static,
    u8,
    using,
    volatile_store,
)
from ipupyc.protocol import ModuleKind, RecordKind

from ..vm.embedding import create_tile
from ..vm.image.types import type_of
from ..vm.memory.shared import set_shared_aside
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.exception_details import naming_error
from ..vm.objects.list import List, new_list
from ..vm.objects.str import Str, text
from ..vm.objects.writer import str_from_utf8
from ..vm.port import terminated_length
from ..vm.tile import STDOUT, FoundModule, Services, Tile, tile
from . import port
from .buffers import Buffer
from .catalogue import module_for
from .disk import has_disk
from .failures import append_text, report_exception, report_native_failure, report_stop
from .lanes import STACK_BYTES, suspend
from .linked_modules import find_linked_module
from .live import raise_if_interrupted
from .printing import print_to_host
from .reading import own_data
from .state import Array, Slot

# Left below the interpreter's limit, for what it calls between checks and for signal handlers.
_STACK_MARGIN_BYTES = 256 * 1024

_NOT_LINKED = (
    b"it has no host to ask, and holds only the tile library and the pure-Python modules "
    b"that its own import statements led to when it was preprocessed"
)

Task = Callable[[Slot, Ptr[u8]], None]


def run_python(slot: Slot, task: Task, argument: Ptr[u8]) -> None:
    """Run task(slot, argument) in the tile's interpreter. An exception fails the tile."""
    interpreter = _interpreter_of(slot)
    if interpreter is None:
        message = b"tensors and vertices leave too little of this tile's memory for Python"
        report_native_failure(slot, b"MemoryError", message)
        return
    # Python may have called the C++ that calls this, and the collector must still see its frames.
    outer_base, outer_capture = interpreter.stack_base, slot.capture
    if cast(int, outer_base) == 0:
        interpreter.stack_base = stack_pointer()
    interpreter.stack_limit = slot.lane.top - (STACK_BYTES - _STACK_MARGIN_BYTES)
    with using(interpreter):
        _run_below_stack_base(slot, task, argument)
    interpreter.stack_base, slot.capture = outer_base, outer_capture


def interrupt_running_tiles(array: Array) -> None:
    """For the host's thread. A tile's memory stays mapped, so a late flag does no harm."""
    for index in range(array.lane_count):
        if (slot := atomic_load(address(array.lanes[index].running))) is not None:
            if (interpreter := atomic_load(address(slot.interpreter))) is not None:
                volatile_store(address(interpreter.interrupted), True)


def discard_interpreter(slot: Slot) -> None:
    """For a tile that was cut off in mid-run. Its next block starts a new interpreter."""
    slot.interpreter = None
    slot.capture = None
    slot.session.close()
    slot.is_arena_used = True


@noinline
def _run_below_stack_base(slot: Slot, task: Task, argument: Ptr[u8]) -> None:
    try:
        task(slot, argument)
    except BaseException as error:
        report_exception(slot, cast(ExceptionObject, error))


def _interpreter_of(slot: Slot) -> Tile | None:
    if slot.interpreter is None:
        array, start = slot.array, slot.memory + slot.reserved_bytes
        size = slot.memory_bytes - slot.reserved_bytes
        if slot.is_arena_used:
            port.clear(start, size)
        if (made := create_tile(start, size, slot.id, array.tile_count, _SERVICES)) is not None:
            made.embedder = cast(Ptr[u8], slot)
            made.stress, made.refused_arithmetic = array.is_stressed, array.refused_arithmetic
            made.has_files = has_disk(slot)
            if slot.memory_bytes == array.tile_bytes:  # A virtual core has no need.
                set_shared_aside(made.heap, array.shared_bytes, array.overflows)
            slot.interpreter = made
    return slot.interpreter


# Services


def _write(stream: int, data: Ptr[u8], size_bytes: int) -> None:
    slot = cast(Slot, tile.embedder)
    if stream != STDOUT:
        print_to_host(slot, RecordKind.STDERR, data, size_bytes)
    elif slot.capture is None:
        print_to_host(slot, RecordKind.STDOUT, data, size_bytes)
    else:
        slot.capture.write(data, size_bytes)


def _find_module(name: Str, found: FoundModule) -> None:
    array = cast(Slot, tile.embedder).array
    if not array.is_private:
        _ask_host(array, name, found)
    elif not find_linked_module(name, found):
        _raise_missing(name, text(f"No module named {name!r} in this program: {_NOT_LINKED!s}"))
    if found.unit is None and found.reason is None:
        found.reason = text(f"the code of module {name!r} cannot be loaded")


def _ask_host(array: Array, name: Str, found: FoundModule) -> None:
    encoded = local(Buffer)
    append_text(encoded, name)
    entry = module_for(array.modules, array.mailbox, encoded.data, encoded.length)
    encoded.release()
    if entry.kind == ModuleKind.MISSING:
        _raise_missing(name, str_from_utf8(entry.reason.data, entry.reason.length))
    if entry.kind == ModuleKind.UNUSABLE:
        found.reason = str_from_utf8(entry.reason.data, entry.reason.length)
    found.unit, found.is_package = entry.unit, entry.kind == ModuleKind.PACKAGE


def _raise_missing(name: Str, reason: Str) -> None:
    raise naming_error(type_of(ModuleNotFoundError), reason, name)


def _arguments() -> List:
    packed, result = cast(Slot, tile.embedder).array.arguments, new_list()
    offset = 0
    while offset < packed.length:
        size = terminated_length(packed.data + offset)
        result.append(str_from_utf8(packed.data + offset, size))
        offset += size + 1
    return result


def _on_interrupt() -> None:
    """To stop, leave the tile for good: the program could catch an exception and go on."""
    slot = cast(Slot, tile.embedder)
    volatile_store(address(tile.interrupted), False)
    if slot.array.is_stopping:
        report_stop(slot)
        suspend(slot)
    raise_if_interrupted(slot)


def _give_way() -> None:
    suspend(cast(Slot, tile.embedder))


_SERVICES = static(
    Services,
    write=_write,
    find_module=_find_module,
    arguments=_arguments,
    data=own_data,
    give_way=_give_way,
    on_interrupt=_on_interrupt,
)
