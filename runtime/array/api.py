"""The functions that the host calls. One host thread at a time uses an array."""

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    address,
    atomic_add,
    atomic_load,
    atomic_store,
    export,
    u8,
)
from ipupyc.protocol import Urgency

from .exchange import make_moves
from .interpreters import interrupt_running_tiles
from .lifetime import create, destroy
from .protocol import Move, Parcel, Step
from .state import Array


@export
def ipupyc_array_create(
    tile_count: int,
    virtual_count: int,
    chip_count: int,
    tile_bytes: int,
    thread_count: int,
    is_stressed: int,
    arguments: Ptr[u8],
    argument_bytes: int,
) -> Array | None:
    array = create(tile_count + virtual_count, virtual_count, tile_bytes, thread_count)
    if array is not None:
        array.chip_count = chip_count
        array.is_stressed = is_stressed != 0
        array.arguments.append(arguments, argument_bytes)
    return array


@export
def ipupyc_array_destroy(array: Array) -> None:
    destroy(array)


@export
def ipupyc_array_memory(array: Array) -> Ptr[u8]:
    return array.memory


@export
def ipupyc_array_stride(array: Array) -> int:
    return array.stride


@export
def ipupyc_array_prepare(array: Array, sizes: Ptr[int], vertex_names: Ptr[bytes]) -> None:
    """Before a graph's first run: keep so many bytes at each tile's start from its interpreter."""
    array.vertex_names = vertex_names
    for tile in range(array.tile_count):
        array.slots[tile].reserved_bytes = sizes[tile]


@export
def ipupyc_array_limit_collectives(array: Array, size_bytes: int) -> None:
    array.office.collective_bytes = size_bytes


@export
def ipupyc_array_share_memory(array: Array, shared_bytes: int, overflows: int) -> None:
    """Before the first run: say how much of each tile's memory stands for shared memory."""
    array.shared_bytes, array.overflows = shared_bytes, overflows != 0


@export
def ipupyc_array_shared_use(array: Array, tile: int) -> int:
    """Between runs: the most bytes of shared memory that a tile's objects have reached to."""
    interpreter = array.slots[tile].interpreter
    return 0 if interpreter is None else interpreter.heap.most_shared_bytes


@export
def ipupyc_array_copy(
    moves: Ptr[Embedded[Move]], count: int, source_base: int, target_base: int
) -> None:
    """Between runs: make moves whose addresses count from the two bases."""
    make_moves(moves, count, source_base, target_base)


@export
def ipupyc_array_share_data(array: Array, shares: Ptr[Embedded[Parcel]], is_text: int) -> None:
    """Before the first run: give each tile its `__tiledata`."""
    array.data_shares, array.is_data_text = shares, is_text != 0


@export
def ipupyc_array_prepare_entry(
    array: Array,
    chosen: Ptr[int] | None,
    chosen_count: int,
    visible_count: int,
    parcels: Ptr[Embedded[Parcel]],
    parcel_count: int,
) -> None:
    """Make the next program an entry. Files may have changed, so imports are asked for anew."""
    array.is_live = True
    array.chosen, array.chosen_count, array.visible_count = chosen, chosen_count, visible_count
    array.parcels, array.parcel_count = parcels, parcel_count
    array.modules.release()


@export
def ipupyc_array_interrupt(array: Array, urgency: int) -> None:
    """Raise KeyboardInterrupt in an entry's tiles. The host repeats this, as it does `stop`."""
    atomic_store(address(array.urgency), urgency)
    interrupt_running_tiles(array)


@export
def ipupyc_array_start(array: Array, step: Step, is_output_plain: int) -> None:
    """Begin a run. The host then calls `wait` until it has finished."""
    running_count = array.chosen_count if array.is_live else array.tile_count
    array.prints_directly = is_output_plain != 0 and running_count == 1
    array.stop_requests = 0
    array.failure_count = 0
    array.urgency = Urgency.NONE
    array.input.has_ended = False
    array.mailbox.is_running = 1
    atomic_store(address(array.order), step)
    array.orders.send()


@export
def ipupyc_array_wait(array: Array, milliseconds: int) -> int:
    return array.mailbox.next_event(milliseconds)


@export
def ipupyc_array_message(array: Array) -> Ptr[u8]:
    return array.mailbox.message.data


@export
def ipupyc_array_message_bytes(array: Array) -> int:
    return array.mailbox.message.length


@export
def ipupyc_array_reply(array: Array, kind: int, data: Ptr[u8], size_bytes: int) -> None:
    array.mailbox.reply(kind, data, size_bytes)


@export
def ipupyc_array_failure_count(array: Array) -> int:
    return atomic_load(address(array.failure_count))


@export
def ipupyc_array_stop(array: Array) -> None:
    """Ask the run to end. The host repeats this, since a tile that is just starting may miss it."""
    atomic_add(address(array.stop_requests), 1)
    interrupt_running_tiles(array)
