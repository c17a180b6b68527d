"""The shape of an engine's programs: what contains what, and the steps that touch memory."""

from __future__ import annotations

from collections.abc import Sequence

from ipupyc import program
from ipupyc.diagnostics import GraphError
from ipupyc.graph.streams import DataStream, RemoteBuffer
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet
from ipupyc.program import Program

MOST_NESTING = 10_000

# However many programs execute a compute set, it is one step. A test of a predicate is one too.
StepSource = ComputeSet | Program

_TESTS = (program.Switch, program.RepeatWhile)
_STEPS = (program.Copy, program.PrintTensor, program.WriteUndef, *_TESTS)


class Outline:
    """`parts` has every program once, after those inside it. `steps` are in the order written."""

    def __init__(self, programs: Sequence[Program]) -> None:
        for each in programs:
            program.checked_program(each, "an engine")
        self.programs = programs
        self.parts: dict[Program, tuple[Program, ...]] = {}
        self.step_of: dict[Program, int] = {}
        numbers: dict[StepSource, int] = {}

        # A sequence that is built step by step nests deeply, so this does not recurse.
        depths: dict[Program, int] = {}
        pending = [(each, False) for each in reversed(programs)]
        while pending:
            node, parts_are_done = pending.pop()
            if parts_are_done:
                self.parts[node] = tuple(node._parts)
                depths[node] = 1 + max((depths[part] for part in node._parts), default=0)
                if depths[node] > MOST_NESTING:
                    raise GraphError(f"programs may nest at most {MOST_NESTING:,} deep")
            elif node not in depths:
                depths[node] = 0
                if isinstance(node, program.Execute):
                    self.step_of[node] = numbers.setdefault(node.compute_set, len(numbers))
                elif isinstance(node, _STEPS):
                    self.step_of[node] = numbers.setdefault(node, len(numbers))
                pending.append((node, True))
                pending.extend((part, False) for part in reversed(node._parts))
            elif node not in self.parts:
                raise GraphError("a program cannot contain itself")
        self.steps = list(numbers)

    def steps_within(self, root: Program) -> list[int]:
        seen, pending = {root}, [root]
        while pending:
            fresh = set(self.parts[pending.pop()]) - seen
            seen |= fresh
            pending += fresh
        return sorted({self.step_of[node] for node in seen if node in self.step_of})


def tensors_read(step: StepSource) -> list[Tensor]:
    """What a step other than a compute set reads, in the order in which the host is given it."""
    if isinstance(step, program.Copy):
        return [each for each in (step.index, step.source) if isinstance(each, Tensor)]
    if isinstance(step, program.PrintTensor):
        return [step.tensor]
    return [step.predicate] if isinstance(step, _TESTS) else []


def tensors_written(step: StepSource) -> list[Tensor]:
    if isinstance(step, program.Copy) and isinstance(step.target, Tensor):
        return [step.target]
    return [step.tensor] if isinstance(step, program.WriteUndef) else []


def off_chip_side(step: StepSource) -> DataStream | RemoteBuffer | None:
    sides = (step.source, step.target) if isinstance(step, program.Copy) else ()
    return next((side for side in sides if not isinstance(side, Tensor)), None)


def step_name(step: StepSource) -> str:
    if isinstance(step, ComputeSet):
        return f"compute set '{step.name}'"
    if isinstance(step, program.Copy):
        return f"Copy from {_side_name(step.source)} to {_side_name(step.target)}"
    (tensor,) = tensors_read(step) + tensors_written(step)
    return f"{type(step).__name__} {'on' if isinstance(step, _TESTS) else 'of'} '{tensor.name}'"


def _side_name(side: Tensor | DataStream | RemoteBuffer) -> str:
    if isinstance(side, Tensor):
        return f"'{side.name}'"
    return f"{'stream' if isinstance(side, DataStream) else 'remote buffer'} '{side.handle}'"
