"""How one instruction is laid out in bytes, as the opcode table dictates."""

from __future__ import annotations

from ipupyc.bytecode.opcodes import OPERAND_KINDS as OPERAND_KINDS
from ipupyc.bytecode.opcodes import STOPS as STOPS

NAMES = tuple(OPERAND_KINDS)
NUMBERS = {name: number for number, name in enumerate(NAMES)}

WIDE = NUMBERS["wide"]
SIGNED_KINDS = ("Small", "Label")
_NARROW_RANGES = {"Small": (-0x80, 0x80), "Label": (-0x8000, 0x8000)}


def _operand_bytes(kind: str, wide: bool) -> int:
    return 4 if wide else 2 if kind == "Label" else 1


def fits_narrow(kind: str, operand: int) -> bool:
    low, high = _NARROW_RANGES.get(kind, (0, 0x100))
    return low <= operand < high


def instruction_bytes(name: str, wide: bool) -> int:
    kinds = OPERAND_KINDS[name]
    return 2 + 4 * len(kinds) if wide else 1 + len(kinds) + ("Label" in kinds)


def write_instruction(output: bytearray, name: str, operands: list[int], wide: bool) -> None:
    """Append an instruction. A Label operand is a distance from the instruction's end."""
    if wide:
        output.append(WIDE)
    output.append(NUMBERS[name])
    for index, kind in enumerate(OPERAND_KINDS[name]):
        size = _operand_bytes(kind, wide)
        output.extend(operands[index].to_bytes(size, "little", signed=kind in SIGNED_KINDS))


def read_instruction(data: bytes, offset: int) -> tuple[str, list[int], bool]:
    """What write_instruction was given."""
    wide = data[offset] == WIDE
    position = offset + wide
    if position == len(data) or data[position] == WIDE or data[position] >= len(NAMES):
        raise ValueError(f"there is no instruction at offset {offset}")
    name = NAMES[data[position]]
    if offset + instruction_bytes(name, wide) > len(data):
        raise ValueError(f"the instruction at offset {offset} is cut short")
    position += 1
    operands = []
    for kind in OPERAND_KINDS[name]:
        field = data[position : position + _operand_bytes(kind, wide)]
        operands.append(int.from_bytes(field, "little", signed=kind in SIGNED_KINDS))
        position += len(field)
    return name, operands, wide


def read_instructions(data: bytes) -> list[tuple[int, str, list[int]]]:
    """Each instruction's offset, name and operands. A Label operand becomes an offset."""
    found = []
    offset = 0
    while offset < len(data):
        name, operands, wide = read_instruction(data, offset)
        end = offset + instruction_bytes(name, wide)
        if "Label" in OPERAND_KINDS[name]:
            operands[-1] += end
        found.append((offset, name, operands))
        offset = end
    return found
