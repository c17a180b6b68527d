"""Says of each loop how it will run, and why."""

from __future__ import annotations

from collections import defaultdict

from .graphs import Loop
from .jobs import Verdict
from .planner import LoopKey, Plan, summary
from .routines import Source
from .ssa import DOUBLE, Block, Function

_CHECKS = {
    "position": "an index must be checked in each lap",
    "multiply": "a product may overflow",
    "add": "a sum may overflow",
    "subtract": "a difference may overflow",
    "modulo": "it divides ints",
    "floor_divide": "it divides ints",
}


def verdicts(
    sources: list[Source], plan: Plan, functions: list[Function], vectorised: set[object]
) -> list[Verdict]:
    versions: dict[object, list[Loop[Block]]] = defaultdict(list)
    for function in functions:
        for version in function.shape().loops:
            versions[version.header.origin].append(version)
    found = []
    for source in sources:
        for routine in source.routines:
            if routine in plan.recursive:
                found.append(
                    Verdict(
                        source.unit.path,
                        routine.code.first_line,
                        "native",
                        "it recurs with no frames",
                    )
                )
            for loop in routine.shape.loops:
                key = routine, loop
                if key in vectorised:
                    tier, reason = "vectorised", ""
                elif key in versions:
                    tier, reason = "native", _why_not_vectorised(key, plan, versions[key])
                else:
                    tier, reason = (
                        "interpreted",
                        plan.refusals.get(key, "the program never comes to it"),
                    )
                found.append(Verdict(source.unit.path, routine.line_of(loop), tier, reason))
    return found


def _why_not_vectorised(key: LoopKey, plan: Plan, versions: list[Loop[Block]]) -> str:
    routine, loop = key
    own = [block for block in loop.blocks if routine.shape.innermost[block] is loop]
    lines = {each.line for block in own for each in block.instructions}
    remarks = [each for entry in plan.entries for each in entry.interpreted + entry.leaks]
    if remarks := [each for each in remarks if each.routine is routine and each.line in lines]:
        return f"the interpreter steps in where it {summary(remarks, routine)}"
    if loop.children:
        return ""
    chunk = next((each for each in versions if each.header.is_chunked), None)
    if chunk is None:
        is_counted = loop.header.instructions[0].operation == "for_next"
        return "not vectorised, as " + (
            "it calls, allocates or ends early" if is_counted else "its laps are not counted"
        )
    nodes = [node for block in chunk.blocks for node in block.nodes]
    used = {operand for node in nodes for operand in node.operands}
    if any(phi.type == DOUBLE and phi in used for phi in chunk.header.phis):
        return "not vectorised, as its floats must be combined in order (--fast-math allows any)"
    checks = sorted(node.name for node in nodes if node.exit is not None)
    if any(name.startswith("math.") for name in checks):
        return "not vectorised, as it calls the C library"
    if checks:
        return "not vectorised, as " + next(
            (_CHECKS[each] for each in checks if each in _CHECKS),
            "its values must be checked in each lap",
        )
    return "not vectorised, as its laps may depend on each other, or it would not gain"
