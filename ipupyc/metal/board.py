"""The emulated board: QEMU's `virt` machine, with a hart for each tile and no network or disk.

Its memory is a file that the host maps too. Each tile has a block of it:

    | page tables | desk and log | the tile's own memory | scratch | shared bytecode |

The boot code gives each hart a fixed view of its own block alone, so that, as on an Epiphany, every
core finds its memory at the same addresses. The doorbell is the serial port. The host wakes a hart
with a software interrupt, which it raises through QEMU's `qtest` channel.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import select
import signal
import socket
import struct
import subprocess
import tempfile
from array import array
from collections.abc import Iterable
from contextlib import ExitStack, suppress

from ipupyc.diagnostics import Error, TileMemoryError
from ipupyc.metal import instructions as rv
from ipupyc.metal.image import Image, Layout
from ipupyc.metal.instructions import GP, SP, T0, T1, T2, T3, Control
from ipupyc.metal.tools import find_emulator
from ipupyc.protocol import metal
from ipupyc.targets import Target, format_size

MOST_TILES = 256  # A ring of the doorbell is one byte.

_MIB = 1 << 20
_PAGE = 4096
_RAM, _SERIAL_PORT, _INTERRUPTS = 0x8000_0000, 0x1000_0000, 0x02F0_0000
_MOST_RAM_BYTES = 1024 * _MIB
_DEVICE_TREE_BYTES = 4 * _MIB  # QEMU puts one at the end.
_TRAP_HANDLER, _HART_TABLE, _SHARED_CONSTANTS = 0x400, 0x800, 0x2000
_LEAST_SCRATCH_BYTES, _MOST_SCRATCH_BYTES = 2 * _MIB, 256 * _MIB

_IS_VALID, _IS_USABLE_PAGE = 0x01, 0xCF
_TRANSLATES = 1 << 31
_SUPERVISOR_WITH_FLOATS = 1 << 11 | 1 << 13
_ALLOWS_EVERYTHING = 0x1F
_SET_SIGNAL_AT_PARENT_DEATH = 1


class Memory:
    """One tile's view of the board's memory."""

    def __init__(self, ram: mmap.mmap, start: int, regions: dict[int, int]) -> None:
        """The regions are addresses and sizes."""
        self._ram = ram
        self._regions: list[tuple[int, int, int]] = []
        self.start = start
        self.end = start + _PAGE * (2 + sum(size // (4 * _MIB) + 2 for size in regions.values()))
        for address, size_bytes in regions.items():
            first, stop = address & -_PAGE, _whole_pages(address + size_bytes)
            self._regions.append((first, stop, self.end - first))
            self.end += stop - first

    def share(self, address: int, size_bytes: int, start: int) -> None:
        """Add a region that lies outside the tile's block."""
        self._regions.append((address, address + _whole_pages(size_bytes), start - address))

    def locate(self, address: int, size_bytes: int = 1) -> int:
        """An offset in the board's memory."""
        for first, stop, shift in self._regions:
            if first <= address <= address + size_bytes <= stop:
                return address + shift
        raise IndexError(f"a tile has no memory at {address:#x}")

    def read(self, address: int, size_bytes: int) -> bytes:
        start = self.locate(address, size_bytes)
        return self._ram[start : start + size_bytes]

    def write(self, address: int, data: bytes) -> None:
        start = self.locate(address, len(data))
        self._ram[start : start + len(data)] = data

    def write_page_tables(self) -> None:
        pages = [(metal.DOORBELL, metal.DOORBELL + _PAGE, _SERIAL_PORT - _RAM - metal.DOORBELL)]
        tables: dict[int, int] = {}
        for address, stop, shift in pages + self._regions:
            while address < stop:
                table = tables.setdefault(address >> 22, self.start + _PAGE * (len(tables) + 1))
                root_entry = (_RAM + table) >> 2 | _IS_VALID
                struct.pack_into("<I", self._ram, self.start + 4 * (address >> 22), root_entry)
                count = (min(stop, (address | 4 * _MIB - 1) + 1) - address) // _PAGE
                first = (_RAM + address + shift) >> 2 | _IS_USABLE_PAGE
                at = table + 4 * (address // _PAGE % 1024)
                self._ram[at : at + 4 * count] = array(
                    "I", range(first, first + 1024 * count, 1024)
                )
                address += count * _PAGE


class Board:
    """Loads a copy of the image for each tile. Its harts run from `switch_on` to `switch_off`."""

    def __init__(self, image: Image, target: Target, layout: Layout) -> None:
        self._emulator = find_emulator()
        wanted_bytes = min(4 * target.tile_memory, _MOST_SCRATCH_BYTES)
        self.scratch_bytes = max(wanted_bytes, _LEAST_SCRATCH_BYTES)
        regions = {
            metal.DESK: _PAGE + metal.LOG_BYTES,
            metal.CODE - layout.stack_bytes: target.tile_memory,
            metal.SCRATCH: self.scratch_bytes,
            metal.SHARED_BYTECODE: metal.SHARED_BYTECODE_BYTES * image.facts.shares_constants,
        }
        block_bytes = Memory(mmap.mmap(-1, 1), 0, regions).end
        first_block = _SHARED_CONSTANTS + _whole_pages(image.shared_bytes)
        ram_bytes = first_block + target.num_tiles * block_bytes + _DEVICE_TREE_BYTES
        if ram_bytes > _MOST_RAM_BYTES or target.num_tiles > MOST_TILES:
            raise TileMemoryError(
                f"error: the riscv32 board has up to {MOST_TILES} harts and "
                f"{format_size(_MOST_RAM_BYTES)} of memory, but this run needs "
                f"{target.num_tiles:,} and {format_size(ram_bytes)}; use fewer or smaller tiles"
            )
        self._held = ExitStack()
        self._file = self._held.enter_context(open(os.memfd_create("board"), "wb"))
        self._file.truncate(ram_bytes + _MIB - 1 & -_MIB)
        self._ram = mmap.mmap(self._file.fileno(), 0)
        self.memories = [
            Memory(self._ram, first_block + tile * block_bytes, regions)
            for tile in range(target.num_tiles)
        ]
        self._load(image)

    def _load(self, image: Image) -> None:
        for tile, memory in enumerate(self.memories):
            memory.share(metal.SHARED_CONSTANTS, image.shared_bytes, _SHARED_CONSTANTS)
            memory.write_page_tables()
            for section in image.elf.sections.values():
                if section.is_loaded and (tile == 0 or section.address != metal.SHARED_CONSTANTS):
                    memory.write(section.address, section.content)
            row = _TRANSLATES | (_RAM + memory.start) // _PAGE, _RAM + memory.locate(metal.DESK)
            struct.pack_into("<II", self._ram, _HART_TABLE + 8 * tile, *row)
        for at, words in (0, _boot_code(image)), (_TRAP_HANDLER, _trap_handler(image)):
            self._ram[at : at + 4 * len(words)] = rv.encoded(words)

    def switch_on(self) -> None:
        self._doorbell, serial_end = map(self._held.enter_context, socket.socketpair())
        self._control, control_end = map(self._held.enter_context, socket.socketpair())
        self._complaints = self._held.enter_context(tempfile.TemporaryFile())
        ram, serial, control = self._file.fileno(), serial_end.fileno(), control_end.fileno()
        options = f"""
            -machine virt,aclint=on,memory-backend=ram -smp {len(self.memories)} -bios none
            -accel tcg,thread=multi -nodefaults -no-user-config -display none -nic none
            -object memory-backend-file,id=ram,size={len(self._ram)},mem-path=/dev/fd/{ram},share=on
            -chardev socket,id=doorbell,fd={serial} -serial chardev:doorbell
            -chardev socket,id=qtest,fd={control} -qtest chardev:qtest -qtest-log none
        """
        set_option = ctypes.CDLL(None).prctl
        self._process = subprocess.Popen(
            [self._emulator, *options.split()],
            stdin=subprocess.DEVNULL,
            stdout=self._complaints,
            stderr=self._complaints,
            pass_fds=(ram, serial, control),
            start_new_session=True,  # Ctrl-C is for the host to deal with.
            preexec_fn=lambda: set_option(_SET_SIGNAL_AT_PARENT_DEATH, signal.SIGKILL),
        )
        self._held.callback(self._process.wait)
        self._held.callback(self._process.kill)
        serial_end.close()
        control_end.close()

    def switch_off(self) -> None:
        """The memory stays, for the host to look into."""
        self._held.close()

    def rings(self, seconds: float) -> bytes:
        """The tiles that have rung, as soon as there are any."""
        if not select.select([self._doorbell], [], [], max(seconds, 0))[0]:
            return b""
        with suppress(ConnectionError):
            if tiles := self._doorbell.recv(MOST_TILES):
                return tiles
        raise self._failure()

    def wake(self, tiles: Iterable[int]) -> None:
        commands = "".join(f"writel {_INTERRUPTS + 4 * tile:#x} 1\n" for tile in tiles)
        try:
            with suppress(BlockingIOError):
                self._control.recv(_MIB, socket.MSG_DONTWAIT)  # Acknowledgements.
            self._control.sendall(commands.encode())
        except ConnectionError:
            raise self._failure() from None

    def _failure(self) -> Error:
        status = self._process.wait()
        self._complaints.seek(0)
        complaints = self._complaints.read().decode(errors="replace")
        return Error(f"error: QEMU ended with status {status}\n{complaints}".strip())


def _whole_pages(size_bytes: int) -> int:
    return size_bytes + _PAGE - 1 & -_PAGE


def _boot_code(image: Image) -> list[int]:
    settings = {
        Control.PMPADDR0: -1,
        Control.PMPCFG0: _ALLOWS_EVERYTHING,
        Control.MTVEC: _RAM + _TRAP_HANDLER,
        Control.MIDELEG: rv.SOFTWARE_INTERRUPT,
        Control.MIE: rv.SOFTWARE_INTERRUPT,
        Control.MSTATUS: _SUPERVISOR_WITH_FLOATS,
        Control.MEPC: image.elf.entry,
    }
    words = [rv.read_control(T0, Control.MHARTID), rv.shift_left(T0, T0, 3)]
    words += [*rv.set_to(T1, _RAM + _HART_TABLE), rv.add(T0, T0, T1)]
    words += [rv.load(T1, T0, 0), rv.write_control(Control.SATP, T1)]
    words += [rv.load(T1, T0, 4), rv.write_control(Control.MSCRATCH, T1)]
    for control, value in settings.items():
        words += [*rv.set_to(T0, value), rv.write_control(control, T0)]
    words += rv.set_to(SP, metal.CODE)
    words += rv.set_to(GP, image.elf.symbols["__global_pointer$"].address)
    return [*words, rv.RETURN_FROM_MACHINE_MODE]


def _trap_handler(image: Image) -> list[int]:
    """Note the trap on the tile's desk, ring, and sleep for good."""
    offsets = image.facts.offsets
    words = [rv.read_control(T0, Control.MSCRATCH), rv.write_control(Control.MIE, rv.ZERO)]
    for control, field in (
        (Control.MEPC, "pc"),
        (Control.MTVAL, "address"),
        (Control.MCAUSE, "cause"),
    ):
        words += [rv.read_control(T1, control), rv.add_number(T1, T1, field == "cause")]
        words += [rv.store(T1, T0, offsets[f"Desk.trap_{field}"])]
    words += [rv.read_control(T1, Control.MHARTID), *rv.set_to(T2, _SERIAL_PORT)]
    words += [rv.store(T1, T2, 0, size_bytes=1)]
    sleep = _RAM + _TRAP_HANDLER + 4 * (len(words) + 2)
    return [*words, *rv.set_to(T3, sleep), rv.WAIT_FOR_INTERRUPT, rv.jump_to(T3)]
