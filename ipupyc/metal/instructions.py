"""The few RISC-V routines that cannot be written in the subset.

llvmlite assembles only for the host, so they are encoded here, and a build needs no assembler.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

ZERO, RA, SP, GP, T0, T1, T2, T3 = 0, 1, 2, 3, 5, 6, 7, 28
_SAVED = (RA, 8, 9, *range(18, 28))  # In the order in which LLVM expects them on the stack.

WAIT_FOR_INTERRUPT = 0x1050_0073
RETURN_FROM_MACHINE_MODE = 0x3020_0073
SOFTWARE_INTERRUPT = 2


class Control(IntEnum):
    """Control and status registers, under the specification's names."""

    SIP = 0x144
    SATP = 0x180
    MSTATUS = 0x300
    MIDELEG = 0x303
    MIE = 0x304
    MTVEC = 0x305
    MSCRATCH = 0x340
    MEPC = 0x341
    MCAUSE = 0x342
    MTVAL = 0x343
    PMPCFG0 = 0x3A0
    PMPADDR0 = 0x3B0
    MHARTID = 0xF14


def _immediate(opcode: int, variant: int, target: int, source: int, number: int) -> int:
    return (number & 0xFFF) << 20 | source << 15 | variant << 12 | target << 7 | opcode


def add_number(target: int, source: int, number: int) -> int:
    return _immediate(0x13, 0, target, source, number)


def load(target: int, base: int, offset: int) -> int:
    return _immediate(0x03, 2, target, base, offset)


def store(source: int, base: int, offset: int, size_bytes: int = 4) -> int:
    return _immediate(0x23, size_bytes // 2, offset & 31, base, offset & ~31 | source)


def jump_to(register: int) -> int:
    return _immediate(0x67, 0, ZERO, register, 0)


def read_control(target: int, control: Control) -> int:
    return _immediate(0x73, 2, target, ZERO, control)


def write_control(control: Control, source: int) -> int:
    return _immediate(0x73, 1, ZERO, source, control)


def clear_control_bits(control: Control, bits: int) -> int:
    return _immediate(0x73, 7, ZERO, bits, control)


def set_to(target: int, number: int) -> list[int]:
    return [number + 0x800 & 0xFFFF_F000 | target << 7 | 0x37, add_number(target, target, number)]


def shift_left(target: int, source: int, count: int) -> int:
    return _immediate(0x13, 1, target, source, count)


def add(target: int, left: int, right: int) -> int:
    return _immediate(0x33, 0, target, left, right)


def encoded(words: list[int]) -> bytes:
    return b"".join(word.to_bytes(4, "little") for word in words)


def image_routines() -> Iterator[tuple[list[str], list[int]]]:
    """What every image holds, each routine with its names."""
    acknowledge = clear_control_bits(Control.SIP, SOFTWARE_INTERRUPT)
    yield ["wait_for_interrupt"], [WAIT_FOR_INTERRUPT, acknowledge, jump_to(RA)]

    # Functions share these prologues and epilogues. Each 16 bytes of frame hold four registers.
    for first in range(0, len(_SAVED), 4):
        counts, size_bytes = range(first, min(first + 4, len(_SAVED))), 4 * first + 16
        places = [(each, size_bytes - 4 - 4 * n) for n, each in enumerate(_SAVED[: first + 4])]
        saving = [add_number(SP, SP, -size_bytes), *(store(each, SP, at) for each, at in places)]
        yield [f"__riscv_save_{count}" for count in counts], [*saving, jump_to(T0)]
        restoring = [*(load(each, SP, at) for each, at in places), add_number(SP, SP, size_bytes)]
        yield [f"__riscv_restore_{count}" for count in counts], [*restoring, jump_to(RA)]
