"""A tile's part of the window, the memory that it shares with the host.

    | desk | log ...          |      | scratch ...          |      | shared bytecode ...     |

The tile streams records into its log, and runs on. It rings the doorbell, and sleeps, only when it
needs an answer or the log is full. The host writes here only while the tile sleeps.
"""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import (
    Ptr,
    Struct,
    Tail,
    address,
    atomic_load,
    atomic_store,
    extern,
    inline,
    size_of,
    stack,
    u8,
    uint,
)
from ipupyc.protocol.metal import DESK, DOORBELL, LOG_BYTES, Request

from ..vm.port import copy_bytes


class Item(Struct):
    """One of a run, in an answer."""

    size_bytes: int
    data: Tail[u8]

    @property
    def next(self) -> Item:
        return cast(Item, self.data + (self.size_bytes + 3 & -4))


class Desk(Struct):
    length: int  # Of the log.
    is_asleep: int
    answer: int
    items: Item  # If the answer has any. They are a block of scratch memory, for the tile to free.
    scratch_top: Ptr[u8]
    scratch_end: Ptr[u8]
    scratch_blocks: int

    # The host fills these in before the tile starts.
    id: int
    count: int
    chip: int
    arena: Ptr[u8]
    arena_bytes: int
    stack_limit: Ptr[u8]
    program: Item  # The unit's name, and then the unit.
    is_stressed: int
    shares_bytecode: int  # The program's own.

    tile: Ptr[u8]  # The interpreters, for the host to look into.
    loader: Ptr[u8] | None

    # The board's own record of a trap. The cause has 1 added.
    trap_cause: uint
    trap_pc: uint
    trap_address: uint

    log: Tail[u8]


@inline
def desk() -> Desk:
    return cast(Desk, DESK)


@extern("wait_for_interrupt")
def _wait_for_interrupt() -> None:
    """Sleep until the host interrupts, or sometimes less."""


def tell(request: int, first: int, second: int, data: Ptr[u8], size_bytes: int) -> None:
    header = stack(int, 4)
    header[0], header[1], header[2], header[3] = request, first, second, size_bytes
    _log(cast(Ptr[u8], header), 4 * size_of(int))
    _log(data, size_bytes)


def ask(request: int, first: int = 0, second: int = 0) -> int:
    tell(request, first, second, cast(Ptr[u8], 0), 0)
    return await_answer()


def await_answer() -> int:
    desk().is_asleep = 1
    atomic_store(cast(Ptr[u8], DOORBELL), desk().id)
    while atomic_load(address(desk().is_asleep)):
        _wait_for_interrupt()
    return desk().answer


def halt(request: Request, number: int) -> NoReturn:
    while True:
        ask(request, number)


def _log(data: Ptr[u8], size_bytes: int) -> None:
    while size_bytes:
        if desk().length == LOG_BYTES:
            await_answer()
        length = desk().length
        count = min(size_bytes, LOG_BYTES - length)
        copy_bytes(desk().log + length, data, count)
        atomic_store(address(desk().length), length + count)
        data, size_bytes = data + count, size_bytes - count
