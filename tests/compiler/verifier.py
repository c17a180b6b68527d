"""Checks a unit's bytes independently of the compiler's own analysis.

`decode` has checked jump targets and operand ranges. This follows every path, to show that no
instruction is dead and none can read an empty register.
"""

from ipupyc.bytecode import decode
from ipupyc.bytecode.instructions import OPERAND_KINDS, STOPS, read_instructions


def verify(data):
    unit = decode(data)
    for code in unit.codes:
        verify_code(unit, code)
    return unit


def run_mask(first, count):
    return ((1 << count) - 1) << first


def effects(name, operands):
    """The registers that an instruction needs filled, and those that it fills, as bit masks."""
    reads = writes = 0
    for index, kind in enumerate(OPERAND_KINDS[name]):
        if kind in ("Register", "Target", "Update", "Run", "Targets"):
            count = operands[index + 1] if kind in ("Run", "Targets") else 1
            if kind in ("Register", "Run"):
                reads |= run_mask(operands[index], count)
            else:
                writes |= run_mask(operands[index], count)
    return (0, reads) if name == "check_bound" else (reads, writes)


def verify_code(unit, code):
    listing = read_instructions(code.instructions)
    index_at = {offset: index for index, (offset, _, _) in enumerate(listing)}
    catches = by_offset(code.catch_ranges, index_at)
    handling = by_offset(code.handling_ranges, index_at)
    filled_before = {}
    pending = []

    def arrive(index, filled):
        filled &= filled_before.get(index, -1)
        if filled != filled_before.get(index):
            filled_before[index] = filled
            pending.append(index)

    arrive(0, run_mask(0, len(code.parameters)))
    while pending:
        index = pending.pop()
        offset, name, operands = listing[index]
        filled = filled_before[index]
        reads, writes = effects(name, operands)
        if offset in handling:
            reads |= 1 << handling[offset][0]
        assert not reads & ~filled, f"{code.qualified_name}: {name} at {offset} may read nothing"
        if name == "make_function":
            assert operands[3] == unit.codes[operands[1]].free_count
        if offset in catches:
            target, register = catches[offset]
            arrive(index_at[target], filled | 1 << register)
        if "Label" in OPERAND_KINDS[name]:
            arrive(index_at[operands[-1]], filled | writes)
            writes = 0
        if name not in STOPS:
            arrive(index + 1, filled & ~writes if name == "unbind" else filled | writes)
    assert len(filled_before) == len(listing), f"{code.qualified_name} has dead code"


def by_offset(ranges, starts):
    found = {}
    last_end = 0
    for start, end, *rest in ranges:
        assert last_end <= start < end and start in starts
        found.update(dict.fromkeys(range(start, end), rest))
        last_end = end
    return found
