"""A compiled model: the way from a function to an engine, and from inputs to results."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from ipupyc.device import nodes, optimiser, trees
from ipupyc.device.arguments import Parameters
from ipupyc.device.fitting import fit
from ipupyc.device.lowering import lowerer
from ipupyc.device.lowering.builder import LATEST_RISK
from ipupyc.device.lowering.lowerer import Computation
from ipupyc.device.nodes import Values
from ipupyc.device.options import Options
from ipupyc.device.precision import stored_type, with_precision
from ipupyc.device.resident import DeviceArray
from ipupyc.device.tracing.arrays import Array, node_of
from ipupyc.device.tracing.trace import checked_array, is_tracing, recording
from ipupyc.diagnostics import GraphError, TileError
from ipupyc.host.engine import Engine

_ONE_BATCH, _ALL_BATCHES = 0, 1


class CompiledModel:
    """What `Device.compile_model` returns. Calling it executes it, and `plan` is its memory plan.

    It holds tiles until it or its device is closed, or it is no longer referred to.
    """

    def __init__(
        self, model: Callable[..., Any], examples: Any, options: Options, optimises: bool
    ) -> None:
        if not callable(model):
            raise GraphError(f"a model is a function of NumPy arrays, not {model!r}")
        if isinstance(model, CompiledModel):
            model = model._function
        self._function: Callable[..., Any] = model
        self._is_compile_only = options.compile_only
        self._lock = threading.RLock()
        self._parameters = Parameters(model, examples, options.precision)
        with recording() as trace:
            results = self._parameters.call(model)
            outputs = [node_of(_checked_result(each)) for each in trees.leaves(results)]
        self._form = trees.mapped(lambda _: 0, results)
        # Floats come back as the tiles hold them, and integers as NumPy would give them.
        self._result_types = [
            stored_type(each.dtype, options.precision) if each.dtype.kind == "f" else each.dtype
            for each in outputs
        ]

        first, last = trace.first_values, trace.last_values
        changed = [key for key in first if last[key] is not first[key] and first[key].size]
        roots = [*outputs, *(each[key] for key in changed for each in (first, last))]
        roots = with_precision(roots, options.precision)
        roots = optimiser.simplified(roots) if optimises else roots
        outputs, pairs = roots[: len(outputs)], roots[len(outputs) :]
        order = nodes.in_order(roots)
        fused = optimiser.fused(roots) if optimises else set()
        updates = dict(zip(pairs[::2], pairs[1::2], strict=True))
        computation = Computation(order, fused, outputs, updates)
        self.plan, self._engine, self._risks = fit(computation, options)

        residents = list(trace.residents.values())
        self._residents = {n.detail: residents[n.detail] for n in order if n.kind == "resident"}
        self._updated = [trace.residents[key] for key in changed]
        self._used_inputs = [node.detail for node in order if node.kind == "input"]
        self._outputs = [(each.shape, each.dtype) for each in outputs]

    def __call__(self, *inputs: Any, **named_inputs: Any) -> Any:
        if inputs and named_inputs:
            raise GraphError("a compiled model takes its inputs all by position, or all by name")
        return self._execute(named_inputs or inputs)

    def close(self) -> None:
        """Free the tiles. The resident arrays that it has updated keep their values."""
        with self._lock:
            for resident in self._updated:
                if resident._updater is self:
                    resident._fetched()
            if self._engine is not None:
                self._engine.close()
            self._engine = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = getattr(self._function, "__name__", type(self._function).__name__)
        count = self.plan.num_ipus
        return f"<CompiledModel '{name}' for {count} IPU{'s' * (count > 1)}>"

    def _execute(self, inputs: Any, is_stacked: bool = False) -> Any:
        stack, arrays = self._parameters.checked(inputs, is_stacked)
        results = [np.empty(stack + shape, dtype) for shape, dtype in self._outputs]
        streams = {lowerer.input_handle(index): arrays[index] for index in self._used_inputs}
        streams |= {lowerer.output_handle(index): each for index, each in enumerate(results)}
        if is_stacked:
            streams[lowerer.MORE_BATCHES] = np.arange(stack[0], -1, -1) > 0
        with self._running() as engine:
            for handle, array in streams.items():
                if array is not None and array.size:
                    engine.connect_stream(handle, array)
            if stack != (0,):
                self._run(engine, _ALL_BATCHES if is_stacked else _ONE_BATCH)
        typed = (
            each.astype(dtype, copy=False)
            for each, dtype in zip(results, self._result_types, strict=True)
        )
        return trees.refilled(self._form, (each[()] for each in typed))

    def _run(self, engine: Engine, program: int) -> None:
        try:
            engine.run(program)
        except TileError as error:
            kind, _, reason = error.traceback.rstrip().rpartition("\n")[2].partition(": ")
            if kind not in ("IndexError", "OverflowError", "ValueError") or not self._risks:
                raise
            if kind != "IndexError":
                reason = "a value is not an integer of 32 bits, which is all that tiles hold"
            place = self._risks[engine.read_tensor(LATEST_RISK).item()]
            message = place.span().render("error", reason)
            raise TileError(message, error.tile, error.traceback) from None

    @contextmanager
    def _running(self) -> Iterator[Engine]:
        if self._is_compile_only:
            raise GraphError(
                "a model from a device with compile_only=True has a plan, but cannot run"
            )
        if is_tracing():
            raise GraphError("a model cannot execute another; call that one's function")
        with self._lock:
            if self._engine is None:
                raise GraphError(
                    "the model is closed, or its device is finalized; compile it again"
                )
            for place, resident in self._residents.items():
                if self not in resident._up_to_date:
                    self._engine.write_tensor(lowerer.resident_handle(place), resident._fetched())
                    resident._up_to_date.add(self)
            for resident in self._updated:
                resident._updater = self
                resident._up_to_date &= {self}
            yield self._engine

    def _read(self, resident: DeviceArray) -> Values:
        (place,) = (place for place, each in self._residents.items() if each is resident)
        with self._lock:
            assert self._engine is not None
            return self._engine.read_tensor(lowerer.resident_handle(place))


def _checked_result(result: Any) -> Any:
    if not isinstance(result, Array):
        try:
            checked_array(result)
        except (TypeError, ValueError):
            raise GraphError(
                f"a model returns arrays, in tuples, lists or dicts, not a {type(result).__name__}"
            ) from None
    return result
