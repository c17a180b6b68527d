"""Straightens control flow, so that the usual path runs as few jumps as it can."""

from __future__ import annotations

from ipupyc.bytecode.instructions import NUMBERS, STOPS
from ipupyc.compiler.ir import Instruction, Label


def _opposite_jumps() -> dict[str, str]:
    pairs = [
        ("jump_if_true", "jump_if_false"),
        ("jump_if_none", "jump_if_not_none"),
        ("jump_if_is", "jump_if_is_not"),
        ("jump_if_in", "jump_if_not_in"),
    ]
    pairs += [(name, name.replace("_unless_", "_if_")) for name in NUMBERS if "_unless_" in name]
    opposites = {}
    for one, other in pairs:
        if other in NUMBERS:
            opposites[one], opposites[other] = other, one
    return opposites


_OPPOSITES = _opposite_jumps()


def straighten(instructions: list[Instruction]) -> list[Instruction]:
    instructions = _move_handlers_last(instructions)
    _thread_jumps(instructions)
    instructions = _remove_short_jumps(_remove_dead_code(instructions))
    # A jump that has just gone may have been all that a handler protected.
    return _remove_dead_code(instructions)


def _move_handlers_last(instructions: list[Instruction]) -> list[Instruction]:
    """Put the code that handles exceptions at the end, where nothing has to jump over it."""
    usual: list[Instruction] = []
    rare: list[Instruction] = []
    section = usual
    labels: list[Instruction] = []
    for instruction in instructions:
        if isinstance(instruction, Label):
            labels.append(instruction)
            continue
        wanted = usual if instruction.handling is None else rare
        if wanted is not section and section[-1].name not in STOPS:
            last, onward = section[-1], Label()
            section.append(Instruction("jump", (), onward, last.line, last.catcher, last.handling))
            labels.append(onward)
        section = wanted
        section.extend(labels)
        section.append(instruction)
        labels.clear()
    return usual + rare


def _thread_jumps(instructions: list[Instruction]) -> None:
    """Send each jump to its final destination. A jump to a return becomes that return."""
    landings: dict[Label, Instruction] = {}
    following = instructions[-1]
    for instruction in reversed(instructions):
        if isinstance(instruction, Label):
            landings[instruction] = following
        else:
            following = instruction

    for instruction in instructions:
        if instruction.target is None:
            continue
        chain = {instruction: None}
        target = instruction.target
        landing = landings[target]
        while landing.name == "jump" and landing.target and landing not in chain:
            chain[landing] = None
            target = landing.target
            landing = landings[target]
        for link in chain:
            link.target = target
        if instruction.name == "jump" and landing.name in ("return_value", "return_none"):
            instruction.name, instruction.operands = landing.name, landing.operands
            instruction.target = None


def _remove_dead_code(instructions: list[Instruction]) -> list[Instruction]:
    """Keep the instructions that can run, and the labels that they refer to."""
    positions = {label: i for i, label in enumerate(instructions) if isinstance(label, Label)}
    reached = bytearray(len(instructions))
    wanted: set[Label] = set()
    pending = [0]
    while pending:
        position = pending.pop()
        while not reached[position]:
            reached[position] = True
            instruction = instructions[position]
            for label in (instruction.target, instruction.catcher):
                if label and label not in wanted:
                    wanted.add(label)
                    pending.append(positions[label])
            if instruction.name in STOPS:
                break
            position += 1
    return [
        instruction
        for position, instruction in enumerate(instructions)
        if (instruction in wanted if isinstance(instruction, Label) else reached[position])
    ]


def _remove_short_jumps(instructions: list[Instruction]) -> list[Instruction]:
    """Drop a jump to the next instruction, and merge a branch with the jump that it skips."""
    kept: list[Instruction] = []  # backwards
    labels_ahead: set[Instruction] = set()
    position = len(instructions)
    while position:
        position -= 1
        instruction = instructions[position]
        if isinstance(instruction, Label):
            labels_ahead.add(instruction)
            kept.append(instruction)
            continue
        if instruction.name == "jump":
            if instruction.target in labels_ahead:
                continue
            branch = instructions[position - 1]
            if position and branch.name in _OPPOSITES and branch.target in labels_ahead:
                branch.name, branch.target = _OPPOSITES[branch.name], instruction.target
                continue
        labels_ahead.clear()
        kept.append(instruction)
    kept.reverse()
    return kept
