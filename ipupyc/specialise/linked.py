"""A program's bytecode, with its opcodes and its names numbered anew from those that it has."""

from __future__ import annotations

from typing import NamedTuple

from ipupyc.bytecode import format
from ipupyc.bytecode.encoder import encode_line_table
from ipupyc.bytecode.instructions import (
    OPERAND_KINDS,
    STOPS,
    instruction_bytes,
    read_instruction,
    write_instruction,
)

_PREDEFINED = "__tileid", "__numtiles"
_UNUSUAL_NAMES = "__tiledata", "__builtins__", "longyield"
_NEED_NAMESPACES = {
    "delete_global": "this deletes a global",
    "import_star": "this imports every name of a module",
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

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Linked:
    def __init__(self, unit: format.Unit, is_checked: bool) -> None:
        self.unit = unit
        self.is_checked = is_checked  # What is left out traps, and the heap can be stressed.
        self.listings = [_listing(index, code) for index, code in enumerate(unit.codes)]
        for code in unit.codes:
            if code.kind != format.PLAIN:
                what = "a class" if code.kind == format.CLASS_BODY else "a generator or a coroutine"
                raise BeyondAnalysisError(f"this defines {what}", code.first_line)
        for code, listing in zip(unit.codes, self.listings, strict=True):
            _check(code, listing)
        every = [each for listing in self.listings for each in listing.values()]
        sites = [(each, self._site_name(each)) for each in every]
        globals = {name: None for each, name in sites if each.name.endswith("_global")}
        self.names = list(globals | {name: None for _, name in sites if name})
        self.global_count = len(globals)
        self.predefined = [(i, name) for i, name in enumerate(globals) if name in _PREDEFINED]
        self.opcodes: list[tuple[str, bool]] = []
        self.instructions = [self._renumbered(listing) for listing in self.listings]
        self.line_tables = [encode_line_table(code) for code in unit.codes]

    def first_lines(self) -> dict[str, int]:
        """Where each opcode is first used."""
        every = [each for listing in self.listings for each in listing.values()]
        return {each.name: each.line for each in sorted(every, key=lambda each: -each.line)}

    def _site_name(self, instruction: Instruction) -> str:
        kinds = OPERAND_KINDS[instruction.name]
        if "Site" not in kinds:
            return ""
        name = self.unit.codes[instruction.code].sites[instruction.operands[kinds.index("Site")]]
        if name in _UNUSUAL_NAMES:
            raise BeyondAnalysisError(f"this uses `{name}`", instruction.line)
        return name

    def _renumbered(self, listing: dict[int, Instruction]) -> bytes:
        output = bytearray()
        for each in listing.values():
            is_wide = each.end - each.offset != instruction_bytes(each.name, False)
            operands = list(each.operands)
            if name := self._site_name(each):
                site = operands[OPERAND_KINDS[each.name].index("Site")] = self.names.index(name)
                if site > 0xFF and not is_wide:
                    raise BeyondAnalysisError("the program has too many names", each.line)
            if (each.name, is_wide) not in self.opcodes:
                self.opcodes.append((each.name, is_wide))
            write_instruction(output, each.name, operands, is_wide)
            output[each.offset] = self.opcodes.index((each.name, is_wide))
        return bytes(output)


def _listing(index: int, code: format.Code) -> dict[int, Instruction]:
    listing, offset, line, lines = {}, 0, code.first_line, dict(code.lines)
    while offset < len(code.instructions):
        name, operands, is_wide = read_instruction(code.instructions, offset)
        end, line = offset + instruction_bytes(name, is_wide), lines.get(offset, line)
        listing[offset] = Instruction(index, offset, end, name, tuple(operands), line)
        offset = end
    return listing


def _check(code: format.Code, listing: dict[int, Instruction]) -> None:
    if code.catch_ranges:
        raise BeyondAnalysisError(
            "this may catch an exception", listing[code.catch_ranges[0][0]].line
        )
    for each in listing.values():
        if each.name in _NEED_NAMESPACES:
            raise BeyondAnalysisError(_NEED_NAMESPACES[each.name], each.line)
        for kind, operand in zip(OPERAND_KINDS[each.name], each.operands, strict=True):
            if kind == "Constant" and not _is_static(code.constants[operand]):
                raise BeyondAnalysisError("this constant has to be made by a loader", each.line)


def _is_static(constant: object) -> bool:
    if type(constant) is tuple:
        return all(map(_is_static, constant))
    return constant is None or constant is ... or isinstance(constant, int | float | str)
