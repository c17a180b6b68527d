"""Takes NumPy's calls to their traced versions, and gives the kind of array that NumPy would."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import numpy as np

from ipupyc.device import trees
from ipupyc.device.nodes import Values
from ipupyc.device.tracing.arrays import (
    TRACED,
    Array,
    Traced,
    changeable,
    is_weak,
    traces,
    unsupported,
)
from ipupyc.device.tracing.masks import Masked

_NEVER_SCALAR = "where tensordot zeros_like ones_like empty_like full_like".split()
_IN_C_ORDER = "dot tensordot outer reshape ravel".split()
_OPERATORS = "add subtract multiply divide floor_divide remainder power negative absolute".split()

_signature_of = functools.cache(inspect.signature)


@traces("__array_function__")
def call_function(name: str, arguments: Any, options: dict[str, Any]) -> Any:
    key = name.removeprefix("numpy.")
    if key not in TRACED:
        raise unsupported(name)
    target = options.pop("out", None)
    result = _as_numpy_gives(_call(key, name, arguments, options), key, arguments, options)
    return result if target is None else _stored(result, target)


@traces("__array_ufunc__")
def call_ufunc(ufunc: np.ufunc, method: str, operands: Any, options: dict[str, Any]) -> Any:
    key, name = f"ufunc.{method}", f"numpy.{ufunc.__name__}"
    if any(isinstance(each, Masked) for each in operands):
        return NotImplemented
    if key not in TRACED:
        raise unsupported(f"{name}.{method}")
    target, *others = options.pop("out", (None,))
    if others:
        raise unsupported(f"the argument 'out' of {name}")
    where = options.pop("where", True) if method == "__call__" and target is not None else True
    if where is not True:
        operands = [_or_ones(each, where) for each in operands]
    result = _call(key, name, (ufunc, *operands), options)
    result = _as_numpy_gives(result, ufunc.__name__, operands, options)
    if target is None or getattr(target, "_is_scalar", False):
        return result
    return _stored(result if where is True else np.where(where, result, target), target)


def _call(key: str, name: str, arguments: Any, options: dict[str, Any]) -> Any:
    signature = _signature_of(TRACED[key])
    for option in options.keys() - signature.parameters:
        raise unsupported(f"the argument '{option}' of {name}")
    try:
        signature.bind(*arguments, **options)
    except TypeError:
        raise unsupported(f"this form of {name}", "give it fewer arguments, or name them") from None
    return TRACED[key](*arguments, **options)


def _as_numpy_gives(result: Any, name: str, arguments: Any, options: dict[str, Any]) -> Any:
    """Unless it is a view of an argument, the steps that made it must not show in how it acts."""
    if not isinstance(result, Traced):
        return result
    given = trees.leaves([arguments, options])
    arrays = [each for each in given if isinstance(each, Array | np.ndarray)]
    if any(isinstance(each, Array) and each._owner is result._owner for each in arrays):
        return result
    new = Traced(result._node)
    if name in ("copy", "astype"):
        new._is_scalar = getattr(given[0], "_is_scalar", False)
    elif name in _NEVER_SCALAR:
        new._is_scalar = False
    new._is_weak = name in _OPERATORS and all(map(is_weak, arguments))
    order = options.get("order", "C" if name in _IN_C_ORDER else "K")
    new._has_known_layout = order == "C" or (order != "F" and all(map(_is_in_c_order, arrays)))
    return new


def _is_in_c_order(array: Array | Values) -> bool:
    """Whether the result of an element-wise step on it is sure to have C's order of axes."""
    if isinstance(array, Array) and not array._has_known_layout:
        return False
    strides = array._strides if isinstance(array, Array) else array.strides
    axes = zip(strides, array.shape, strict=True)
    steps = [abs(step) for step, length in axes if step and length > 1]
    return steps == sorted(steps, reverse=True)


def _or_ones(operand: Any, where: Any) -> Any:
    """Where nothing is to be computed, ones cause no failure, nor a NaN in a gradient."""
    if isinstance(operand, Array) and not is_weak(operand):
        return np.where(where, operand, operand.dtype.type(1))
    return operand


def _stored(result: Any, target: Any) -> Any:
    if not np.can_cast(result.dtype, changeable(target).dtype, "same_kind"):
        raise TypeError(f"cannot store {result.dtype} in place in an array of {target.dtype}")
    target[...] = result
    return target
