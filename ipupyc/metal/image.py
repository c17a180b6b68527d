"""A linked image, what it tells the host, and how it lies in a tile's memory.

| stack | code | constants | program | arena ...        |
        ^ CODE
"""

from __future__ import annotations

import hashlib
import json
import struct
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ipupyc.diagnostics import CompileError, TileMemoryError
from ipupyc.metal.elf import Elf
from ipupyc.metal.objects import Facts
from ipupyc.protocol.metal import CODE, SHARED_CONSTANTS
from ipupyc.targets import KIB, format_size
from ipupyc.toolchain.description import Module

_FORMAT = 2
_STACK_SHARE = 20
_LARGEST_STACK_BYTES = 512 * KIB
_PARTS_SHOWN = 8


class Layout(NamedTuple):
    stack_bytes: int
    arena: int
    arena_bytes: int


class Image:
    """`modules` are the user's own, with the program as `__main__`."""

    def __init__(self, content: bytes, path: str) -> None:
        self.path = path
        try:
            self.elf = Elf(content)
            described = json.loads(zlib.decompress(self.elf.sections[".ipupyc"].content))
            if described["format"] != _FORMAT:
                message = f"{path}: error: another release of ipupyc built this image"
                raise CompileError(message, hint="build it again")
            self.facts = Facts(**described["facts"])
            self.modules = {
                name: Module(name, bytes.fromhex(unit), *rest)
                for name, unit, *rest in described["modules"]
            }
            self.program_address = self.elf.symbols["ipupyc_program"].address
            self.size_bytes = self.elf.symbols["ipupyc_end"].address - CODE
            self._check_sections()
        except (ValueError, LookupError, TypeError, struct.error, zlib.error):
            message = f"{path}: error: this is not an image that ipupyc built, or it is damaged"
            raise CompileError(message) from None

    def _check_sections(self) -> None:
        for name, section in self.elf.sections.items():
            start = section.address - CODE
            if name == ".shared":
                is_placed = section.address == SHARED_CONSTANTS
            else:
                is_placed = 0 <= start <= self.size_bytes - len(section.content)
            if section.is_loaded and section.content and not is_placed:
                raise ValueError(name)

    @property
    def shared_bytes(self) -> int:
        """Of constants that lie outside the tiles."""
        return len(self.elf.sections[".shared"].content) if ".shared" in self.elf.sections else 0

    def lay_out(self, tile_memory: int) -> Layout:
        """Refuses a tile that is too small."""
        share = min(tile_memory // _STACK_SHARE, _LARGEST_STACK_BYTES)
        stack_bytes = max(share, self.facts.least_stack_bytes) & -16
        arena_bytes = tile_memory - stack_bytes - self.size_bytes
        if arena_bytes < self.facts.least_arena_bytes:
            raise TileMemoryError(self._describe_excess(tile_memory, stack_bytes))
        return Layout(stack_bytes, CODE + self.size_bytes, arena_bytes)

    def parts(self) -> list[tuple[str, int]]:
        """The bytes that each source file's functions take, and the data's, largest first."""
        sizes: Counter[str] = Counter()
        for symbol in self.elf.symbols.values():
            if symbol.is_function and "." in symbol.name:
                sizes[f"code from {symbol.name.partition('.')[0]}.py"] += symbol.size_bytes
        code_bytes = len(self.elf.sections[".text"].content)
        sizes["the C library, and code that functions share"] = code_bytes - sizes.total()
        sizes["the program's bytecode"] = CODE + self.size_bytes - self.program_address
        sizes["types, names and other constants"] = self.size_bytes - sizes.total()
        return sizes.most_common()

    def why_whole(self) -> str:
        if self.facts.obstacle is None:
            return "it has the whole interpreter, as was asked"
        path, line, reason = self.facts.obstacle
        return f"{path}:{line}: note: the image has the whole interpreter, since {reason}"

    def _describe_excess(self, tile_memory: int, stack_bytes: int) -> str:
        least_arena = self.facts.least_arena_bytes
        limit = max(tile_memory - stack_bytes - least_arena, 0)
        return "\n".join(
            [
                f"{self.path}:1: error: the image takes {self.size_bytes:,} bytes, but the limit "
                f"is {limit:,}: a tile of {format_size(tile_memory)} also needs {stack_bytes:,} "
                f"for its stack, and at least {least_arena:,} for its heap",
                "its largest parts are:",
                *(f"{size:10,}  {part}" for part, size in self.parts()[:_PARTS_SHOWN]),
                *filter(None, [self.facts.obstacle and self.why_whole()]),
                "use a larger --tile-memory",
            ]
        )


def describe(facts: Facts, modules: Iterable[Module]) -> bytes:
    """The content of the description's section."""
    rows = [
        (each.name, each.unit.hex(), each.is_package, each.path, each.source) for each in modules
    ]
    description = {"format": _FORMAT, "facts": facts._asdict(), "modules": rows}
    return zlib.compress(json.dumps(description).encode())


def name_of(unit: bytes) -> bytes:
    """What a function's unit is called when that travels between tiles."""
    return hashlib.sha256(unit).digest()[:8]


def as_item(data: bytes) -> bytes:
    """As `Item` in runtime/metal/window.py lays bytes out."""
    return struct.pack("<I", len(data)) + data + bytes(-len(data) % 4)
