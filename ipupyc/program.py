"""Control programs: what an engine runs. Each step ends before the next begins."""

from __future__ import annotations

import operator

from ipupyc.diagnostics import GraphError
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet

__all__ = ["Copy", "Execute", "Program", "Repeat", "Sequence"]


class Program:
    """The base of all control programs."""


class Execute(Program):
    """Run every vertex of a compute set."""

    def __init__(self, compute_set: ComputeSet) -> None:
        if not isinstance(compute_set, ComputeSet):
            raise GraphError(f"Execute takes a compute set, not {compute_set!r}")
        self.compute_set = compute_set


class Copy(Program):
    """Copy elements in order. The two tensors may differ in shape, and may overlap."""

    def __init__(self, source: Tensor, target: Tensor) -> None:
        if not isinstance(source, Tensor) or not isinstance(target, Tensor):
            raise GraphError(f"Copy takes two tensors, not {source!r} and {target!r}")
        if source.dtype != target.dtype or source.size != target.size:
            raise GraphError(
                f"cannot copy {source!r} to {target!r}: "
                "they need the same dtype and the same number of elements"
            )
        self.source = source
        self.target = target


class Sequence(Program):
    """Run programs one after another."""

    def __init__(self, *steps: Program) -> None:
        self.steps = tuple(_checked(step, "Sequence") for step in steps)


class Repeat(Program):
    """Run a program a fixed number of times."""

    def __init__(self, count: int, body: Program) -> None:
        try:
            self.count = operator.index(count)
        except TypeError:
            self.count = -1
        if not 0 <= self.count < 2**63:
            raise GraphError(f"Repeat takes a count from 0 to 2**63 - 1, not {count!r}")
        self.body = _checked(body, "Repeat")


def _checked(step: object, user: str) -> Program:
    if isinstance(step, Program):
        return step
    hint = "; wrap it in Execute" if isinstance(step, ComputeSet) else ""
    hint = hint or ("; pass steps one by one, as *steps" if isinstance(step, list | tuple) else "")
    raise GraphError(f"{user} takes programs, not {step!r}{hint}")
