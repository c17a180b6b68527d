"""Shows what a unit's instructions do: as text for people, and as imports for the linker."""

from __future__ import annotations

from ipupyc.bytecode import format
from ipupyc.bytecode.format import Code, Unit
from ipupyc.bytecode.instructions import OPERAND_KINDS, read_instructions

_RELATIONS = ("<", "<=", "==", "!=", ">", ">=", "is", "is not", "in", "not in")
_SHOWN_CHARACTERS = 60
_DECIMAL_BITS = 128


def imports(unit: Unit) -> list[tuple[str, tuple[str, ...], int]]:
    """The name, from-list and level of each distinct import in a unit."""
    found: dict[tuple[str, tuple[str, ...], int], None] = {}
    for code in unit.codes:
        for _, name, operands in read_instructions(code.instructions):
            if name == "import_name":
                module, from_list = code.constants[operands[1]], code.constants[operands[2]]
                names = from_list if isinstance(from_list, tuple) else ()
                found[str(module), names, operands[3]] = None
    return list(found)


def disassemble(unit: Unit) -> str:
    """A listing of every code, with columns for the source line, label, offset and instruction."""
    lines = [f"unit {unit.path}"]
    if unit.bound_names:
        lines.append("binds " + ", ".join(unit.bound_names))
    for index, code in enumerate(unit.codes):
        lines.append("")
        lines.append(f"code {index}: {_describe(code)}")
        lines.extend(_listing(unit, code))
    return "\n".join(lines) + "\n"


def _describe(code: Code) -> str:
    named = code.positional_count + code.keyword_only_count
    parameters = code.parameters[:named]
    if code.has_star_args:
        parameters.insert(code.positional_count, "*" + code.parameters[named])
    elif code.keyword_only_count:
        parameters.insert(code.positional_count, "*")
    if code.positional_only_count:
        parameters.insert(code.positional_only_count, "/")
    if code.has_star_keywords:
        parameters.append("**" + code.parameters[-1])
    facts = [f"{code.qualified_name}({', '.join(parameters)})", f"line {code.first_line}"]
    if code.kind != format.PLAIN:
        facts.append(format.KIND_NAMES[code.kind])
    if code.free_count:
        facts.append(f"free variables: {code.free_count}")
    facts.append(f"registers: {code.register_count}")
    return ", ".join(facts)


def _listing(unit: Unit, code: Code) -> list[str]:
    instructions = read_instructions(code.instructions)
    targets = {entry[2] for entry in code.catch_ranges}
    for _, name, operands in instructions:
        if "Label" in OPERAND_KINDS[name]:
            targets.add(operands[OPERAND_KINDS[name].index("Label")])
    labels = {offset: f"L{number + 1}" for number, offset in enumerate(sorted(targets))}
    source_lines = dict([(0, code.first_line), *code.lines])

    rows = []
    for offset, name, operands in instructions:
        label = labels[offset] + ":" if offset in labels else ""
        shown = ", ".join(_operands(unit, code, name, operands, labels))
        row = f"{source_lines.get(offset, ''):>5} {label:<5}{offset:>5}  {name:<24} {shown}"
        rows.append(row.rstrip())
    for start, end, target, register in code.catch_ranges:
        rows.append(f"  catch {start}..{end} into r{register} at {labels[target]}")
    for start, end, register in code.handling_ranges:
        rows.append(f"  handling r{register} in {start}..{end}")
    return rows


def _operands(
    unit: Unit, code: Code, name: str, operands: list[int], labels: dict[int, str]
) -> list[str]:
    shown = []
    kinds = OPERAND_KINDS[name]
    for index, kind in enumerate(kinds):
        operand = operands[index]
        if kind in ("Register", "Target", "Update"):
            shown.append(f"r{operand}")
        elif kind in ("Run", "Targets"):
            count = operands[index + 1]
            last = f"..r{operand + count - 1}" if count > 1 else ""
            shown.append(f"[r{operand}{last}]" if count else "[]")
        elif kind == "Constant":
            text = show_constant(code.constants[operand])
            shown.append(text[:_SHOWN_CHARACTERS] + "..." * (len(text) > _SHOWN_CHARACTERS))
        elif kind == "Site":
            shown.append(code.sites[operand])
        elif kind == "Label":
            shown.append(labels[operand])
        elif kind == "Child":
            shown.append(f"code {operand} ({unit.codes[operand].name})")
        elif name == "compare" and operand < len(_RELATIONS):
            shown.append(_RELATIONS[operand])
        elif index == 0 or kinds[index - 1] not in ("Run", "Targets"):
            shown.append(str(operand))
    return shown


def show_constant(value: object) -> str:
    """As repr, which refuses ints of thousands of digits."""
    if isinstance(value, tuple):
        items = ", ".join([show_constant(item) for item in value])
        if isinstance(value, format.SetMembers):
            return "{" + items + "}"
        return "(" + items + "," * (len(value) == 1) + ")"
    if isinstance(value, int) and value.bit_length() > _DECIMAL_BITS:
        return hex(value)
    return repr(value)
