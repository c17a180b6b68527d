"""Creating and destroying an array: its mappings, its records and its threads."""

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, address, atomic_store, size_of

from ..vm.memory.heap import LARGEST_ARENA_BYTES
from . import port
from .control import control
from .crashes import intercept_crashes
from .lanes import GUARD_BYTES, STACK_BYTES, STAGGER_BYTES, prepare_process
from .state import Array, Lane, Slot

_PAGE_BYTES = 4096
# At a stride of whole pages, the start of every tile would compete for the same cache sets.
_STRIDE_PADDING = 192

# With many more lanes than threads, uneven work evens out. An odd number of them keeps apart tiles
# whose numbers follow a power of two.
_LANES_PER_THREAD = 16
_MOST_LANES = 4095
_LANE_BYTES = GUARD_BYTES + STACK_BYTES + STAGGER_BYTES
_STAGGER_STEP_BYTES = 17 * 64


def create(tile_count: int, virtual_count: int, tile_bytes: int, thread_count: int) -> Array | None:
    """Gives None when the system refuses memory or threads."""
    lane_count = min(_LANES_PER_THREAD * thread_count - 1, _MOST_LANES, tile_count)
    array = _create_without_threads(tile_count, tile_bytes, 1 if thread_count == 1 else lane_count)
    if array is None:
        return None
    if _add_virtual_cores(array, virtual_count) and array.pool.open(thread_count - 1):
        array.has_controller = port.start_thread(address(array.controller), control, array.opaque)
    if not array.has_controller:
        destroy(array)
        return None
    intercept_crashes()
    return array


def create_private(tile_bytes: int) -> Array | None:
    array = _create_without_threads(1, tile_bytes, 1)
    if array is not None:
        array.is_private = True
    return array


def _create_without_threads(tile_count: int, tile_bytes: int, lane_count: int) -> Array | None:
    records = port.map_zeros(_record_bytes(tile_count, lane_count)) if prepare_process() else None
    if records is None:
        return None
    array = cast(Array, records)
    array.tile_count = tile_count
    array.chip_count = 1
    array.lane_count = lane_count
    array.tile_bytes = tile_bytes
    array.stride = -(-tile_bytes // _PAGE_BYTES) * _PAGE_BYTES + _STRIDE_PADDING
    _lay_out_records(array)
    if _map_memory(array) and _map_stacks(array):
        return array
    destroy(array)
    return None


def destroy(array: Array) -> None:
    """No run may be in progress."""
    if array.has_controller:
        atomic_store(address(array.is_closing), 1)
        array.orders.send()
        port.join_thread(array.controller, None)
    array.runners.close()
    array.pool.close()
    for tile in range(array.tile_count + 1):
        slot = array.slots[tile]
        for buffer in (slot.saved_stack, slot.stdout, slot.stderr, slot.account):
            buffer.release()
        slot.post.release()
        if _is_large(slot):
            port.unmap(slot.memory, slot.memory_bytes)
    array.crew.close()
    if array.link is not None:
        array.link.close()
    array.host.call.release()
    array.host.reply.release()
    array.mailbox.release()
    array.modules.release()
    array.arguments.release()
    array.input.text.release()
    array.traceback.release()
    if cast(int, array.memory):
        port.unmap(array.memory, array.tile_count * array.stride)
    if cast(int, array.stacks):
        port.unmap(array.stacks, array.lane_count * _LANE_BYTES)
    port.unmap(array.opaque, _record_bytes(array.tile_count, array.lane_count))


def _record_bytes(tile_count: int, lane_count: int) -> int:
    """One mapping holds the array, its slots and its lanes."""
    return size_of(Array) + (tile_count + 1) * size_of(Slot) + lane_count * size_of(Lane)


def _lay_out_records(array: Array) -> None:
    array.slots = cast(Ptr[Embedded[Slot]], array.opaque + size_of(Array))
    array.lanes = cast(Ptr[Embedded[Lane]], array.slots + array.tile_count + 1)
    array.crew.open(array)
    array.slots[array.tile_count].is_host = True
    for tile in range(array.tile_count + 1):
        slot = array.slots[tile]
        slot.array = array
        slot.id = tile
        slot.lane_index = tile % array.lane_count
        slot.lane = array.lanes[slot.lane_index]


def _map_memory(array: Array) -> bool:
    memory = port.map_zeros(array.tile_count * array.stride)
    if memory is None:
        return False
    array.memory = memory
    for tile in range(array.tile_count):
        array.slots[tile].memory = memory + tile * array.stride
        array.slots[tile].memory_bytes = array.tile_bytes
    return True


def _add_virtual_cores(array: Array, count: int) -> bool:
    array.virtual_count = count
    for tile in range(array.tile_count - count, array.tile_count):
        if not map_large_tile(array.slots[tile]):
            return False
    return True


def map_large_tile(slot: Slot) -> bool:
    """Give a tile all the memory that an interpreter can use, in a mapping of its own."""
    if not _is_large(slot) and (memory := port.map_zeros(LARGEST_ARENA_BYTES)) is not None:
        slot.memory, slot.memory_bytes = memory, LARGEST_ARENA_BYTES
    return _is_large(slot)


def _is_large(slot: Slot) -> bool:
    return slot.memory_bytes != 0 and slot.memory != slot.array.memory + slot.id * slot.array.stride


def _map_stacks(array: Array) -> bool:
    stacks = port.map_zeros(array.lane_count * _LANE_BYTES)
    if stacks is None:
        return False
    array.stacks = stacks
    for index in range(array.lane_count):
        stagger = index * _STAGGER_STEP_BYTES % STAGGER_BYTES
        array.lanes[index].top = stacks + (index + 1) * _LANE_BYTES - stagger
        if not port.forbid(stacks + index * _LANE_BYTES, GUARD_BYTES):
            return False
    return True
