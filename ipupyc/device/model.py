"""A compiled model, which has an instance for each batch size that it was lately given."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Self

from ipupyc.device.arguments import Parameters
from ipupyc.device.instance import Instance
from ipupyc.device.nodes import Shape
from ipupyc.device.options import Options
from ipupyc.device.recording import Recording
from ipupyc.device.tracing.trace import is_tracing
from ipupyc.diagnostics import CompileError, GraphError

# Each holds a copy of the weights.
_MOST_OTHER_SIZES = 3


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
        self._options, self._optimises = options, optimises
        self._lock = threading.RLock()
        self._parameters = Parameters(model, examples, options.precision)
        recording = Recording(model, self._parameters)
        first = Instance(recording, options, optimises)
        self.plan = first.plan
        self._fingerprint = None if options.compile_only else recording.fingerprint()
        # By the inputs' shapes, where None is the examples'. The last was used most lately.
        self._instances: dict[tuple[Shape, ...] | None, Instance] = {None: first}

    def __call__(self, *inputs: Any, **named_inputs: Any) -> Any:
        if inputs and named_inputs:
            raise GraphError("a compiled model takes its inputs all by position, or all by name")
        return self._execute(named_inputs or inputs)

    def close(self) -> None:
        """Free the tiles. The resident arrays that it has updated keep their values."""
        with self._lock:
            while self._instances:
                self._instances.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = getattr(self._function, "__name__", type(self._function).__name__)
        count = self.plan.num_ipus
        return f"<CompiledModel '{name}' for {count} IPU{'s' * (count > 1)}>"

    def _execute(self, inputs: Any, is_stacked: bool = False) -> Any:
        if self._options.compile_only:
            raise GraphError(
                "a model from a device with compile_only=True has a plan, but cannot run"
            )
        if is_tracing():
            raise GraphError("a model cannot execute another; call that one's function")
        given = self._parameters.by_name(inputs)
        resized = self._parameters.for_other_batch(given, is_stacked)
        stack, arrays = (resized or self._parameters).checked(given, is_stacked)
        with self._lock:
            if not self._instances:
                raise GraphError(
                    "the model is closed, or its device is finalized; compile it again"
                )
            instance = self._instances[None] if resized is None else self._instance_for(resized)
            return instance.execute(stack, arrays)

    def _instance_for(self, parameters: Parameters) -> Instance:
        shapes = parameters.shapes
        if shapes not in self._instances:
            recording = self._recorded_again(parameters)
            others = [each for each in self._instances if each is not None]
            if len(others) == _MOST_OTHER_SIZES:
                self._instances.pop(others[0]).close()
            self._instances[shapes] = Instance(recording, self._options, self._optimises)
        self._instances[shapes] = self._instances.pop(shapes)
        return self._instances[shapes]

    def _recorded_again(self, parameters: Parameters) -> Recording:
        """Every batch size must get the same model, so first see that the function is unchanged."""
        refusal = parameters.difference_from(self._parameters)
        if Recording(self._function, self._parameters).fingerprint() != self._fingerprint:
            raise GraphError(
                f"{refusal}, and the function's weights or random numbers have changed since; "
                "compile it again"
            )
        try:
            return Recording(self._function, parameters)
        except CompileError as error:
            raise GraphError(f"{refusal}, and cannot take that batch size:\n{error}") from None
