"""The regions of the program's functions and statics."""

from __future__ import annotations

import re
from functools import cache, partial

from ipupyc.lower.subset import Static, Struct

from .atoms import ANYTHING, Address, Atoms, only
from .lowering import LazyProgram
from .regions import Cell, Symbol

_BYTE = re.compile(r"\\(..)|(.)", re.DOTALL)


class Symbols:
    def __init__(self, program: LazyProgram) -> None:
        self._program = program
        self.regions: dict[str, Symbol] = {}

    def address_of(self, name: str) -> Atoms:
        if name not in self.regions:
            static = self._program.static(name) if name.startswith('@"data.') else None
            tail = self.tail_of(static.annotation) if isinstance(static, Static) else 0
            self.regions[name] = Symbol(name, tail, cache(partial(self._content, name)))
        return only(Address(self.regions[name]))

    def tail_of(self, annotation: object) -> int:
        """Where the part of a struct begins that is a run of elements."""
        is_struct = isinstance(annotation, type) and issubclass(annotation, Struct)
        return self._program.types.layout(annotation).end if is_struct else 0  # type: ignore[arg-type]

    def _content(self, name: str) -> dict[Cell, Atoms]:
        content = {}
        for offset, size, text in self._program.pieces(name)[0]:
            type, _, literal = text.partition(" ")
            if text.startswith("["):
                for index, byte in enumerate(_BYTE.findall(text[text.index('"') + 1 : -1])):
                    content[Cell(offset + index, 0, 1)] = only(
                        int(byte[0], 16) if byte[0] else ord(byte[1])
                    )
            elif type == "ptr":
                content[Cell(offset, 0, size)] = self.address_of(literal)
            elif type.startswith("i"):
                content[Cell(offset, 0, size)] = only(int(literal) % (1 << 8 * size))
            else:
                content[Cell(offset, 0, size)] = ANYTHING
        return content
