"""A model's arguments: the examples that it is traced with, and the checks on later ones."""

from __future__ import annotations

import copy
import inspect
import itertools
from collections.abc import Callable
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ipupyc.device import nodes, trees
from ipupyc.device.nodes import DType, Shape, Values
from ipupyc.device.precision import Precision, stored_type
from ipupyc.device.resident import DeviceArray
from ipupyc.device.tracing.arrays import Traced, is_weak
from ipupyc.device.tracing.trace import checked_array
from ipupyc.diagnostics import GraphError
from ipupyc.graph.elements import convert


class _Expected(NamedTuple):
    shape: Shape
    dtype: DType
    is_scalar: bool
    is_weak: bool


class Parameters:
    """An input is named by its parameter, and the subscripts that reach it, as `layers[0]`."""

    def __init__(self, model: Callable[..., Any], examples: Any, precision: Precision) -> None:
        self._precision = precision
        try:
            self._signature: inspect.Signature | None = inspect.signature(model)
        except ValueError:
            self._signature = None
        examples = _normalised(examples)
        self._expected = {
            name: each if isinstance(each, DeviceArray) else _expected(name, each)
            for name, each in self._named(examples).items()
        }
        # The examples are not kept, as they may be large.
        numbered = trees.refilled(examples, itertools.count())
        names = {number: name for name, number in self._named(numbered).items()}
        self._form = trees.mapped(names.get, numbered)

    def call(self, model: Callable[..., Any]) -> Any:
        """Call the model on traced arrays."""
        stand_ins = {
            name: each if isinstance(each, DeviceArray) else _stand_in(each, place)
            for place, (name, each) in enumerate(self._expected.items())
        }
        traced = trees.mapped(stand_ins.get, self._form)
        return model(**traced) if isinstance(traced, dict) else model(*traced)

    def by_name(self, inputs: Any) -> dict[str, Any]:
        given = self._named(_normalised(inputs))
        if given.keys() != self._expected.keys():
            wanted, got = (", ".join(each) or "nothing" for each in (self._expected, given))
            raise GraphError(f"the model was compiled for the inputs {wanted}, but is given {got}")
        return given

    def for_other_batch(self, given: dict[str, Any], is_stacked: bool) -> Parameters | None:
        """New parameters, if some matrices, and perhaps vectors, all have another first length."""
        changed = {}
        for name, expected in self._expected.items():
            if isinstance(expected, _Expected):
                shape = _expected(name, given[name]).shape[is_stacked:]
                if len(shape) != len(expected.shape) or shape[1:] != expected.shape[1:]:
                    return None
                if shape != expected.shape:
                    changed[name] = expected._replace(shape=shape)
        sizes = {(self._expected[name].shape[0], each.shape[0]) for name, each in changed.items()}
        if len(sizes) != 1 or all(len(each.shape) == 1 for each in changed.values()):
            return None
        other = copy.copy(self)
        other._expected = self._expected | changed
        return other

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(each.shape for each in self._expected.values())

    def difference_from(self, first: Parameters) -> str:
        rows = zip(self._expected, self.shapes, first.shapes, strict=True)
        return next(
            _mismatch(name, shape, wanted) for name, shape, wanted in rows if shape != wanted
        )

    def checked(self, given: dict[str, Any], is_stacked: bool) -> tuple[Shape, list[Values | None]]:
        """The shape of the stack of batches, and each input as tiles take it, unless resident."""
        stack: Shape = ()
        arrays: list[Values | None] = []
        for name, expected in self._expected.items():
            if isinstance(expected, _Expected):
                if is_stacked and not stack:
                    stack = _expected(name, given[name]).shape[:1] or (1,)
                arrays.append(self._checked(name, given[name], expected, stack))
            elif given[name] is expected:
                arrays.append(None)
            else:
                raise GraphError(f"input '{name}' must be the resident array of the example")
        if is_stacked and not stack:
            raise GraphError("the model has no inputs to stream")
        return stack, arrays

    def _checked(self, name: str, given: Any, expected: _Expected, stack: Shape) -> Values:
        shape, dtype, *_ = _expected(name, given)
        what = f"input '{name}'"
        if shape != stack + expected.shape:
            message = _mismatch(name, shape, expected.shape)
            if stack:
                message += f"; a stack of {stack[0]} batches has shape {stack + expected.shape}"
            raise GraphError(message)
        if expected.dtype.kind != "f":
            if dtype.kind == "f":
                raise GraphError(f"{what} is {dtype}, but the example was {expected.dtype}")
            given = convert(given, expected.dtype, what)
        return convert(given, stored_type(expected.dtype, self._precision), f"on the tiles, {what}")

    def _named(self, inputs: tuple[Any, ...] | dict[str, Any]) -> dict[str, Any]:
        if self._signature is None:
            return trees.by_path(inputs, "inputs")
        bind = self._signature.bind
        try:
            bound = bind(**inputs) if isinstance(inputs, dict) else bind(*inputs)
        except TypeError as error:
            raise GraphError(
                f"the inputs do not suit a model that takes {self._signature}: {error}"
            ) from None
        found: dict[str, Any] = {}
        for name, argument in bound.arguments.items():
            found |= trees.by_path(argument, name)
        return found


def _normalised(inputs: Any) -> tuple[Any, ...] | dict[str, Any]:
    """Positional or keyword arguments. A lone array is the only argument."""
    if isinstance(inputs, dict):
        return {name: _with_arrays(each) for name, each in inputs.items()}
    return tuple(map(_with_arrays, inputs)) if isinstance(inputs, tuple | list) else (inputs,)


def _with_arrays(argument: Any) -> Any:
    """A list of plain numbers is one array, and not a number of inputs."""
    if isinstance(argument, list) and all(isinstance(e, Number) for e in trees.leaves(argument)):
        try:
            return np.array(argument)
        except ValueError:
            pass
    return argument


def _expected(name: str, given: Any) -> _Expected:
    try:
        values = checked_array(given)
    except (TypeError, ValueError) as error:
        raise GraphError(f"input '{name}' is not usable: {error}") from None
    dtype = values.dtype.newbyteorder("=")
    return _Expected(values.shape, dtype, np.isscalar(given), is_weak(given))


def _stand_in(expected: _Expected, place: int) -> Traced:
    array = Traced(nodes.derived("input", [], expected.shape, expected.dtype, place))
    array._is_scalar, array._is_weak = expected.is_scalar, expected.is_weak
    return array


def _mismatch(name: str, shape: Shape, wanted: Shape) -> str:
    return f"input '{name}' has shape {shape}, but the model was compiled for {wanted}"
