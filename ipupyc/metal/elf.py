"""Reads the sections and symbols of a 32-bit ELF file."""

from __future__ import annotations

import struct
from functools import cached_property
from typing import NamedTuple

MAGIC = b"\x7fELF"

_HEADER = struct.Struct("<24xI4xI12xHH")
_SECTION = struct.Struct("<6I16x")
_SYMBOL = struct.Struct("<IIIB3x")
_FLAGS_OFFSET = 8
_IS_LOADED, _IS_FUNCTION, _IS_ALL_ZEROS = 2, 2, 8


class Section(NamedTuple):
    address: int
    content: bytes
    is_loaded: bool
    header: int


class Symbol(NamedTuple):
    name: str
    address: int
    size_bytes: int
    is_function: bool


class Elf:
    """A file that is not one raises ValueError, IndexError or `struct.error`."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.entry, table, count, names_index = _HEADER.unpack_from(content)
        headers = range(table, table + count * _SECTION.size, _SECTION.size)
        names = content[_SECTION.unpack_from(content, headers[names_index])[4] :]
        self.sections: dict[str, Section] = {}
        for header in headers:
            name, kind, flags, address, at, size = _SECTION.unpack_from(content, header)
            stored = b"" if kind == _IS_ALL_ZEROS else content[at : at + size]
            section = Section(address, stored, flags & _IS_LOADED != 0, header)
            self.sections[_name(names, name)] = section

    def without_loading(self, name: str) -> bytes:
        """The file, with this section, if it has one, marked as not loaded."""
        content = bytearray(self.content)
        if name in self.sections:
            content[self.sections[name].header + _FLAGS_OFFSET] &= ~_IS_LOADED
        return bytes(content)

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        names = self.sections[".strtab"].content
        symbols = (
            Symbol(_name(names, name), address, size, kind & 15 == _IS_FUNCTION)
            for name, address, size, kind in _SYMBOL.iter_unpack(self.sections[".symtab"].content)
        )
        return {symbol.name: symbol for symbol in symbols}

    def function_at(self, address: int) -> str | None:
        for symbol in self.symbols.values():
            if symbol.is_function and 0 <= address - symbol.address < symbol.size_bytes:
                return symbol.name
        return None


def _name(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode(errors="replace")
