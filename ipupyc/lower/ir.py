"""LLVM IR as text.

Whether a function can raise, and so its signature, is known only once its body is lowered.
`llvmlite.ir` wants the signature first, so the text is put together here and llvmlite parses it.
"""

from __future__ import annotations

import re
import struct
from pathlib import Path

GLOBAL_AMBIENT = "@ambient"

_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def quoted(data: bytes | str) -> str:
    raw = data.encode(errors="surrogateescape") if isinstance(data, str) else data
    return '"' + _NEEDS_ESCAPE.sub(lambda found: b"\\%02X" % found[0][0], raw).decode() + '"'


def float_literal(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex().upper()


class Module:
    """Definitions, and the line tables that let gdb and perf show the Python source."""

    def __init__(self, root: Path) -> None:
        self.definitions: list[str] = []
        self._declarations: dict[str, str] = {}
        self._metadata: dict[str, str] = {}
        self._name_counts: dict[str, int] = {}
        self._unit = self.metadata(
            f"distinct !DICompileUnit(language: DW_LANG_C, file: {self._file(root)}, "
            'producer: "ipupyc", isOptimized: true, emissionKind: LineTablesOnly)'
        )

    def unique_name(self, wanted: str) -> str:
        """A global name, as close to the wanted one as is free."""
        count = self._name_counts[wanted] = self._name_counts.get(wanted, 0) + 1
        return "@" + quoted(wanted if count == 1 else f"{wanted}#{count}")

    def declare(self, name: str, result: str, parameters: list[str]) -> None:
        self._declarations.setdefault(name, f"declare {result} {name}({', '.join(parameters)})")

    def export(self, name: str) -> None:
        """A program may define a symbol that it also declares, as a C library does."""
        self._declarations[name] = ""

    def metadata(self, text: str) -> str:
        if text not in self._metadata:
            self._metadata[text] = f"!{len(self._metadata)}"
        return self._metadata[text]

    def subprogram(self, name: str, path: Path, line: int) -> str:
        file, signature = self._file(path), self.metadata("!DISubroutineType(types: !{})")
        return self.metadata(
            f"distinct !DISubprogram(name: {name[1:]}, scope: {file}, file: {file}, line: {line}, "
            f"type: {signature}, spFlags: DISPFlagDefinition, unit: {self._unit})"
        )

    def _file(self, path: Path) -> str:
        folder = quoted(str(path.parent))
        return self.metadata(f"!DIFile(filename: {quoted(path.name)}, directory: {folder})")

    def __str__(self) -> str:
        flags = ('!{i32 2, !"Debug Info Version", i32 3}', '!{i32 7, !"Dwarf Version", i32 4}')
        named = [
            f"!llvm.module.flags = !{{{', '.join(map(self.metadata, flags))}}}",
            f"!llvm.dbg.cu = !{{{self._unit}}}",
        ]
        numbered = [f"{number} = {text}" for text, number in self._metadata.items()]
        return "\n".join([*self._declarations.values(), *self.definitions, *named, *numbered, ""])


class Builder:
    """The basic blocks of one function. A block that nothing jumps to is never written."""

    def __init__(self, module: Module, subprogram: str) -> None:
        self.module = module
        self.subprogram = subprogram
        self.slots: list[str] = []
        self.blocks: list[list[str]] = [[]]
        self.block: list[str] | None = self.blocks[0]
        self._count = 0
        self._location = ""

    def at_line(self, line: int) -> None:
        location = self.module.metadata(f"!DILocation(line: {line}, scope: {self.subprogram})")
        self._location = f", !dbg {location}"

    def fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def do(self, instruction: str) -> None:
        if self.block is not None:
            self.block.append(f"  {instruction}{self._location}")

    def compute(self, instruction: str) -> str:
        name = self.fresh("%t")
        self.do(f"{name} = {instruction}")
        return name

    def slot(self, llvm_type: str) -> str:
        name = self.fresh("%s")
        self.slots.append(f"  {name} = alloca {llvm_type}")
        return name

    def terminate(self, instruction: str) -> None:
        self.do(instruction)
        self.block = None

    def begin(self, label: str) -> None:
        self.block = [f"{label}:"]
        self.blocks.append(self.block)

    def text(self) -> str:
        return "\n".join([*self.slots, *(line for block in self.blocks for line in block)])
