"""A program's bytecode, with its codes, opcodes and names numbered anew from those that it has."""

from __future__ import annotations

import re
from typing import NamedTuple

from ipupyc.bytecode import format
from ipupyc.bytecode.encoder import encode_line_table
from ipupyc.bytecode.instructions import (
    OPERAND_KINDS,
    STOPS,
    fits_narrow,
    instruction_bytes,
    read_instruction,
    write_instruction,
)

IMPORTED = "<imported>"  # A global of each module, which is set once its top level has begun.

_COMPOUND_FIELD = re.compile(r"\{\w*[.\[]")
_PREDEFINED = "__tileid", "__numtiles"
_UNUSUAL_NAMES = "__tiledata", "__builtins__", "longyield"
_KINDS_RULED_OUT = {
    format.CLASS_BODY: "a class",
    format.COROUTINE: "a coroutine",
    format.ASYNC_GENERATOR: "a coroutine",
}
_RULED_OUT = {
    "delete_global": "this deletes a global",
    "import_star": "which names this imports is known only when it runs",
    "yield_from": "this has `yield from`",
    "set_attribute": "this assigns an attribute",
}


class Instruction(NamedTuple):
    code: int
    offset: int
    end: int
    name: str
    operands: tuple[int, ...]
    line: int

    def registers(self, *kinds: str) -> list[int]:
        """Those that its operands of these kinds name."""
        found: list[int] = []
        for index, kind in enumerate(OPERAND_KINDS[self.name]):
            if kind in kinds:
                count = self.operands[index + 1] if kind in ("Run", "Targets") else 1
                found += range(self.operands[index], self.operands[index] + count)
        return found

    @property
    def target(self) -> int | None:
        return self.end + self.operands[-1] if "Label" in OPERAND_KINDS[self.name] else None

    @property
    def following(self) -> int | None:
        return None if self.name in STOPS else self.end


class BeyondAnalysisError(Exception):
    """The program does something that the analysis cannot follow."""

    def __init__(self, reason: str, site: Instruction | None = None) -> None:
        super().__init__(reason)
        self.site = site


class Linked:
    """The units are by module, with the program's first. Codes are numbered through them all."""

    def __init__(self, units: dict[str, format.Unit], is_checked: bool) -> None:
        self.units = units
        self.is_checked = is_checked  # What is left out traps, and the heap can be stressed.
        self.codes = [code for unit in units.values() for code in unit.codes]
        self.modules = [name for name, unit in units.items() for _ in unit.codes]  # Of each code.
        self.listings = [self._listing(index) for index in range(len(self.codes))]
        every = [each for listing in self.listings for each in listing.values()]

        globals = [self._global(each) for each in every if each.name.endswith("_global")]
        globals += [(module, IMPORTED) for module in list(units)[1:]]
        if any("argv" in (*code.sites, *code.constants) for code in self.codes):
            globals.append(("sys", "argv"))
        self.globals = list(dict.fromkeys(globals))
        self.assigned = {self._global(each) for each in every if each.name == "store_global"}
        self.names = [name for _, name in self.globals]
        self.names += sorted(set(map(self._site_name, every)) - {"", *self.names})
        self.predefined = [(i, n) for i, (_, n) in enumerate(self.globals) if n in _PREDEFINED]

        self.opcodes: list[tuple[str, bool]] = []
        self.instructions: list[bytes] = []
        self.line_tables = [encode_line_table(code) for code in self.codes]

    def renumber(self) -> None:
        """Fill in `opcodes` and `instructions`."""
        self.instructions = [self._renumbered(listing) for listing in self.listings]

    def check(self, instruction: Instruction) -> None:
        """Refuse an instruction that an image could not execute."""
        code = self.codes[instruction.code]
        if any(start <= instruction.offset < end for start, end, *_ in code.catch_ranges):
            raise BeyondAnalysisError("this may catch an exception", instruction)
        if instruction.name in _RULED_OUT:
            raise BeyondAnalysisError(_RULED_OUT[instruction.name], instruction)
        if (name := self._site_name(instruction)) in _UNUSUAL_NAMES:
            raise BeyondAnalysisError(f"this uses `{name}`", instruction)
        constants = (each for other in self.codes for each in other.constants)
        if name == "format" and any(_COMPOUND_FIELD.search(repr(each)) for each in constants):
            raise BeyondAnalysisError("this template may look inside a value", instruction)
        for kind, operand in zip(
            OPERAND_KINDS[instruction.name], instruction.operands, strict=True
        ):
            if kind == "Constant" and not is_static(code.constants[operand]):
                raise BeyondAnalysisError("this constant has to be made by a loader", instruction)
            if kind == "Child" and (what := _KINDS_RULED_OUT.get(self.codes[operand].kind)):
                raise BeyondAnalysisError(f"this defines {what}", instruction)

    def _listing(self, index: int) -> dict[int, Instruction]:
        code, first_code = self.codes[index], self.modules.index(self.modules[index])
        listing, offset, line, lines = {}, 0, code.first_line, dict(code.lines)
        while offset < len(code.instructions):
            name, operands, is_wide = read_instruction(code.instructions, offset)
            if "Child" in OPERAND_KINDS[name]:
                operands[OPERAND_KINDS[name].index("Child")] += first_code
            end, line = offset + instruction_bytes(name, is_wide), lines.get(offset, line)
            listing[offset] = Instruction(index, offset, end, name, tuple(operands), line)
            offset = end
        return listing

    def _site_name(self, instruction: Instruction) -> str:
        kinds = OPERAND_KINDS[instruction.name]
        if "Site" not in kinds:
            return ""
        return self.codes[instruction.code].sites[instruction.operands[kinds.index("Site")]]

    def _global(self, instruction: Instruction) -> tuple[str, str]:
        return self.modules[instruction.code], self._site_name(instruction)

    def _renumbered(self, listing: dict[int, Instruction]) -> bytes:
        output = bytearray()
        for each in listing.values():
            is_wide = each.end - each.offset != instruction_bytes(each.name, False)
            kinds, operands = OPERAND_KINDS[each.name], list(each.operands)
            if name := self._site_name(each):
                is_global = each.name.endswith("_global")
                operands[kinds.index("Site")] = (
                    self.globals.index(self._global(each)) if is_global else self.names.index(name)
                )
            if not is_wide and not all(map(fits_narrow, kinds, operands)):
                raise BeyondAnalysisError("the program has too many names", each)
            if (each.name, is_wide) not in self.opcodes:
                self.opcodes.append((each.name, is_wide))
            write_instruction(output, each.name, operands, is_wide)
            output[each.offset] = self.opcodes.index((each.name, is_wide))
        return bytes(output)


def is_static(constant: object) -> bool:
    if type(constant) is tuple:
        return all(map(is_static, constant))
    return constant is None or constant is ... or isinstance(constant, int | float | str)
