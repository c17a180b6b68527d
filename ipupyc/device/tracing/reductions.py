"""Functions that fold axes away."""

from __future__ import annotations

import math
from functools import partial, wraps
from typing import Any

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import BOOL, INT, DType, Reduction
from ipupyc.device.tracing.arrays import TRACED, Traced, axes_of, traced, traces, unsupported

_FOLDS = ("add", "multiply", "maximum", "minimum")
_ON_BOOLS = {"logical_and": "minimum", "logical_or": "maximum"}


def _reduced(a: Any, name: str, axis: Any, dtype: DType, keepdims: bool, divisor: float = 1) -> Any:
    axes = tuple(sorted(axes_of(axis, a.ndim)))
    shape = tuple(length for each, length in enumerate(a.shape) if each not in axes)
    reduction = Reduction(name, axes, divisor)
    result = Traced(nodes.derived("reduce", [a._node], shape, dtype, reduction))
    return np.expand_dims(result, axes) if keepdims else result


def _count(a: Any, axis: Any) -> int:
    return math.prod(a.shape[each] for each in axes_of(axis, a.ndim))


@traces("ufunc.reduce")
def reduce(
    ufunc: np.ufunc,
    a: Any,
    axis: Any = 0,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    a, name = traced(a), _ON_BOOLS.get(ufunc.__name__, ufunc.__name__)
    if where is not True:
        if (neutral := initial if ufunc.identity is None else ufunc.identity) is None:
            raise ValueError(f"to reduce by {name} with 'where', also give 'initial'")
        a = np.where(np.broadcast_to(where, a.shape), a, traced(neutral).astype(a.dtype))
    if name == "logaddexp" and a.size and dtype is None and initial is None:
        return _log_of_summed_powers(a, axis, keepdims)
    if name not in _FOLDS:
        raise unsupported(f"numpy.{name}.reduce")
    if not a.ndim and axis in (0, -1):
        axis = ()
    if not a.size:
        options: Any = {"keepdims": keepdims} | ({} if initial is None else {"initial": initial})
        return traced(ufunc.reduce(np.empty(a.shape, a.dtype), axis, dtype, **options))
    result_type = ufunc.reduce(np.ones(1, a.dtype), dtype=dtype).dtype
    if dtype is not None or result_type == BOOL:
        a = a.astype(result_type)
    may_wrap = result_type.kind in "iu" and result_type.itemsize <= 2
    result = _reduced(a, name, axis, INT if may_wrap else result_type, keepdims).astype(result_type)
    return result if initial is None else ufunc(result, traced(initial).astype(result_type))


def _log_of_summed_powers(a: Any, axis: Any, keepdims: bool) -> Any:
    largest = a.max(axis, keepdims=True)
    shift = np.where(np.isfinite(largest), largest, 0)
    result = np.log(np.exp(a - shift).sum(axis, keepdims=True)) + shift
    return result if keepdims else result.squeeze(axes_of(axis, a.ndim))


def _reducing(
    ufunc: np.ufunc,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    return reduce(ufunc, a, axis, dtype, keepdims=keepdims, initial=initial, where=where)


for _names, _ufunc in {
    "sum": np.add,
    "prod": np.multiply,
    "max amax": np.maximum,
    "min amin": np.minimum,
    "all": np.logical_and,
    "any": np.logical_or,
}.items():
    TRACED.update(dict.fromkeys(_names.split(), partial(_reducing, _ufunc)))


@traces("ufunc.accumulate")
def accumulate(ufunc: np.ufunc, a: Any, axis: Any = 0, dtype: Any = None) -> Any:
    """Each round doubles the number of elements that every result covers."""
    if _ON_BOOLS.get(ufunc.__name__, ufunc.__name__) not in _FOLDS:
        raise unsupported(f"numpy.{ufunc.__name__}.accumulate")
    if axis is None:
        a, axis = a.ravel(), 0
    a = np.moveaxis(a.astype(ufunc.accumulate(np.ones(1, a.dtype), dtype=dtype).dtype), axis, 0)
    for power in range(max(len(a) - 1, 0).bit_length()):
        a = np.concatenate([a[: 2**power], ufunc(a[: -(2**power)], a[2**power :])])
    return np.moveaxis(a, 0, axis).copy()


TRACED["cumsum"] = lambda a, axis=None, dtype=None: accumulate(np.add, a, axis, dtype)
TRACED["cumprod"] = lambda a, axis=None, dtype=None: accumulate(np.multiply, a, axis, dtype)


def _mean(a: Any, axis: Any, dtype: Any, keepdims: bool, where: Any, ddof: float = 0) -> Any:
    dtype = np.dtype(dtype or (a.dtype if a.dtype.kind == "f" else float))
    if dtype.kind != "f":
        raise unsupported(f"a mean in {dtype}")
    if where is not True:  # The terms are divided, as their sum might be too large for a half.
        count = np.sum(np.broadcast_to(where, a.shape), axis, keepdims=True) - ddof
        shares = np.where(where, a, 0) / np.maximum(count, 0)
        return shares.sum(axis, keepdims=keepdims).astype(dtype)
    if (divisor := _count(a, axis) - ddof) <= 0 or not a.size:
        return np.sum(a, axis, keepdims=keepdims).astype(dtype) / 0.0
    return _reduced(a, "add", axis, dtype, keepdims, divisor)


@traces("mean")
def mean(
    a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
) -> Any:
    return _mean(traced(a), axis, dtype, keepdims, where)


@traces("average")
def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    a = traced(a)
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    if (weights := traced(weights)).shape != a.shape:
        if axis is None or weights.shape != (a.shape[axis],):
            raise ValueError(f"weights of shape {weights.shape} do not suit an array of {a.shape}")
        weights = np.broadcast_to(_along(weights, axis, a.ndim), a.shape)
    weights = weights if a.dtype.kind == "f" else weights.astype(float)
    return np.sum(a * weights, axis, keepdims=keepdims) / np.sum(weights, axis, keepdims=keepdims)


@traces("var")
def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: float = 0,
    correction: float = 0,
    keepdims: bool = False,
    where: Any = True,
) -> Any:
    a = a if where is True else np.where(where, a, 0)  # A NaN would reach the gradient.
    centred = a - mean(a, axis, dtype, keepdims=True, where=where)
    return _mean(centred * centred, axis, dtype, keepdims, where, ddof or correction)


@traces("std")
@wraps(var)
def std(*arguments: Any, **options: Any) -> Any:
    return np.sqrt(var(*arguments, **options))


@traces("ptp")
def ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


@traces("count_nonzero")
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return np.sum(a != 0, axis, keepdims=keepdims)


def _first_extreme(ufunc: np.ufunc, a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    if axis is None:
        return _first_extreme(ufunc, a.ravel(), 0).reshape((1,) * a.ndim * keepdims)
    is_extreme = (a == ufunc.reduce(a, axis, keepdims=True)) | (a != a)
    indexes = _along(np.arange(a.shape[axis]), axis, a.ndim)
    return np.where(is_extreme, indexes, a.shape[axis]).min(axis, keepdims=keepdims)


TRACED["argmax"] = partial(_first_extreme, np.maximum)
TRACED["argmin"] = partial(_first_extreme, np.minimum)


def _along(vector: Any, axis: int, ndim: int) -> Any:
    return vector.reshape(-1, *[1] * (ndim - 1 - axis % ndim))


@traces("linalg.norm")
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = x if x.dtype.kind == "f" else x.astype(float)
    is_vector = len(axes_of(axis, x.ndim)) == 1
    if ord is None or ord == (2 if is_vector else "fro"):
        return np.sqrt(np.sum(x * x, axis, keepdims=keepdims))
    if not is_vector:
        raise unsupported(f"a matrix norm of order {ord!r}")
    if ord in (np.inf, -np.inf):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    if ord in (0, 1):
        return np.sum(abs(x) if ord else x != 0, axis, x.dtype, keepdims=keepdims)
    return np.sum(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord)
