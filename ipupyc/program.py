"""Control programs: what an engine runs. Each step ends before the next begins."""

from __future__ import annotations

import operator
from collections import abc
from collections.abc import Iterable, Mapping

import numpy as np

from ipupyc.diagnostics import GraphError
from ipupyc.graph.streams import DataStream, RemoteBuffer
from ipupyc.graph.tensor import Tensor
from ipupyc.graph.vertex import ComputeSet

__all__ = [
    "Abort",
    "AbortOnCondition",
    "Call",
    "Copy",
    "Execute",
    "If",
    "Parallel",
    "PrintTensor",
    "Program",
    "Repeat",
    "RepeatWhileFalse",
    "RepeatWhileTrue",
    "Sequence",
    "Switch",
    "Sync",
    "WriteUndef",
]

_Place = Tensor | DataStream | RemoteBuffer


class Program:
    """The base of all control programs."""

    _parts: abc.Sequence[Program] = ()


class Execute(Program):
    """Run every vertex of a compute set."""

    def __init__(self, compute_set: ComputeSet) -> None:
        if not isinstance(compute_set, ComputeSet):
            raise GraphError(f"Execute takes a compute set, not {compute_set!r}")
        self.compute_set = compute_set


class Copy(Program):
    """Copy elements in order. Two tensors may differ in shape, and may overlap.

    One side may be a stream or a remote buffer. `index` then holds the buffer's rows to copy.
    """

    def __init__(self, source: _Place, target: _Place, index: Tensor | None = None) -> None:
        tensor, other = (source, target) if isinstance(source, Tensor) else (target, source)
        if not isinstance(tensor, Tensor) or not isinstance(other, _Place):
            raise GraphError(
                "Copy takes two tensors, or a tensor and a stream or remote buffer, "
                f"not {source!r} and {target!r}"
            )
        refusal = f"cannot copy {source!r} to {target!r}"
        if index is not None:
            if not isinstance(other, RemoteBuffer):
                raise GraphError(f"{refusal}: only a remote buffer takes an index")
            if not isinstance(index, Tensor) or index.dtype.kind not in "iu":
                raise GraphError(f"{refusal}: an index is a tensor of integers, not {index!r}")
        elif isinstance(other, RemoteBuffer) and other.repeats > 1:
            raise GraphError(f"{refusal}: it needs an index, to choose among the rows")
        if isinstance(other, DataStream) and other.is_input != (other is source):
            raise GraphError(f"{refusal}: the stream flows the other way")
        size = other.size if isinstance(other, Tensor) else other.count
        if tensor.dtype != other.dtype or tensor.size != size * (
            1 if index is None else index.size
        ):
            each = "" if index is None else f", with a row for each element of {index!r}"
            raise GraphError(
                f"{refusal}: they need the same dtype and the same number of elements{each}"
            )
        self.source = source
        self.target = target
        self.index = index


class Sequence(Program):
    """Run programs one after another."""

    def __init__(self, *steps: Program) -> None:
        self._parts: list[Program] = [checked_program(step, type(self).__name__) for step in steps]

    @property
    def steps(self) -> tuple[Program, ...]:
        return tuple(self._parts)

    def add(self, step: Program) -> None:
        """Append a step. Engines that already exist do not see it."""
        self._parts.append(checked_program(step, type(self).__name__))


class Parallel(Sequence):
    """Run programs at the same time. No two may use the same tile, stream or remote buffer."""


class Call(Program):
    """Run a program that other places also run. Its tables are held once."""

    def __init__(self, function: Program) -> None:
        self.function = checked_program(function, "Call")
        self._parts = (function,)


class Sync(Program):
    """Do nothing: every step already ends in a sync."""


class Repeat(Program):
    """Run a program a fixed number of times."""

    def __init__(self, count: int, body: Program) -> None:
        try:
            self.count = operator.index(count)
        except TypeError:
            self.count = -1
        if not 0 <= self.count < 2**63:
            raise GraphError(f"Repeat takes a count from 0 to 2**63 - 1, not {count!r}")
        self.body = checked_program(body, "Repeat")
        self._parts = (body,)


class RepeatWhile(Program):
    """The base of the two loops that test a predicate."""

    def __init__(self, preamble: Program, predicate: Tensor, body: Program) -> None:
        self.preamble = checked_program(preamble, type(self).__name__)
        self.predicate = _checked_predicate(predicate, type(self).__name__)
        self.body = checked_program(body, type(self).__name__)
        self._parts = (preamble, body)


class RepeatWhileTrue(RepeatWhile):
    """Run the preamble, and unless the predicate is then zero, run the body and begin again."""


class RepeatWhileFalse(RepeatWhile):
    """Run the preamble, and if the predicate is then zero, run the body and begin again."""


class Switch(Program):
    """Run the case that has the control's value, or else the default."""

    def __init__(
        self,
        control: Tensor,
        cases: Mapping[int, Program] | Iterable[tuple[int, Program]],
        default: Program | None = None,
    ) -> None:
        user = type(self).__name__
        self.predicate = _checked_predicate(control, user)
        try:
            given = cases.items() if isinstance(cases, Mapping) else cases
            pairs = [(operator.index(value), case) for value, case in given]
        except (TypeError, ValueError):
            raise GraphError(f"Switch takes a dict of programs by number, not {cases!r}") from None
        limits = None if control.dtype.kind == "b" else np.iinfo(control.dtype)
        self.cases: dict[int, Program] = {}
        for value, case in pairs:
            if not (limits.min <= value <= limits.max if limits else value in (0, 1)):
                raise GraphError(f"Switch has a case {value}, which {control!r} cannot hold")
            if value in self.cases:
                raise GraphError(f"Switch has two cases for {value}")
            self.cases[value] = checked_program(case, user)
        self.default = Sequence() if default is None else checked_program(default, user)
        self._parts = (self.default, *self.cases.values())


class If(Switch):
    """Run one program if the predicate is not zero, and otherwise another."""

    def __init__(self, predicate: Tensor, then: Program, otherwise: Program | None = None) -> None:
        cases = {0: Sequence() if otherwise is None else otherwise}
        super().__init__(predicate, cases, checked_program(then, "If"))


class PrintTensor(Program):
    """Print a tensor on the host, after a title that is by default its name."""

    def __init__(self, title: str | Tensor, tensor: Tensor | None = None) -> None:
        if isinstance(title, Tensor) and tensor is None:
            tensor = title
            title = tensor.name
        if not isinstance(title, str) or not isinstance(tensor, Tensor):
            raise GraphError(f"PrintTensor takes a title and a tensor, not {title!r}, {tensor!r}")
        self.title = title
        self.tensor = tensor


class WriteUndef(Program):
    """Promise that a tensor's present values will not be read, so that its memory can be shared."""

    def __init__(self, tensor: Tensor) -> None:
        if not isinstance(tensor, Tensor):
            raise GraphError(f"WriteUndef takes a tensor, not {tensor!r}")
        self.tensor = tensor


class Abort(Program):
    """End the run with a TileError."""

    def __init__(self, message: str = "") -> None:
        if not isinstance(message, str):
            raise GraphError(f"Abort takes a message, not {message!r}; see AbortOnCondition")
        self.message = message


class AbortOnCondition(If):
    """End the run with a TileError if the predicate is not zero."""

    def __init__(self, predicate: Tensor, message: str = "") -> None:
        super().__init__(predicate, Abort(message))


def checked_program(step: object, user: str) -> Program:
    if isinstance(step, Program):
        return step
    hint = "; wrap it in Execute" if isinstance(step, ComputeSet) else ""
    hint = hint or ("; write Sequence(*steps)" if isinstance(step, list | tuple) else "")
    raise GraphError(f"{user} takes programs, not {step!r}{hint}")


def _checked_predicate(predicate: object, user: str) -> Tensor:
    if not isinstance(predicate, Tensor) or predicate.size != 1 or predicate.dtype.kind == "f":
        raise GraphError(f"{user} tests a tensor of one bool or integer, not {predicate!r}")
    return predicate
