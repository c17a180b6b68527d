"""Functions of NumPy that need only others which are traced."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ipupyc.device.tracing.arrays import TRACED, axes_of, changeable, traced, traces

TRACED["real"] = lambda val: val
TRACED["iscomplexobj"] = lambda x: False
TRACED["isposinf"] = lambda x: x == np.inf
TRACED["isneginf"] = lambda x: x == -np.inf
TRACED["fix"] = lambda x: np.trunc(x)

TRACED["fliplr"] = lambda m: np.flip(m, 1)
TRACED["flipud"] = lambda m: np.flip(m, 0)
TRACED["hsplit"] = lambda ary, sections: np.split(ary, sections, min(ary.ndim - 1, 1))
TRACED["vsplit"] = lambda ary, sections: np.split(ary, sections, 0)
TRACED["unstack"] = lambda x, *, axis=0: tuple(np.moveaxis(x, axis, 0))

TRACED["linalg.matmul"] = lambda x1, x2: np.matmul(x1, x2)
TRACED["linalg.multi_dot"] = lambda arrays: functools.reduce(np.matmul, map(traced, arrays))
TRACED["matvec"] = lambda x1, x2: (x1 @ traced(x2)[..., None])[..., 0]
TRACED["vecmat"] = lambda x1, x2: (traced(x1)[..., None, :] @ x2)[..., 0, :]


@traces("vecdot", "linalg.vecdot")
def vecdot(x1: Any, x2: Any) -> Any:
    return (traced(x1)[..., None, :] @ traced(x2)[..., None])[..., 0, 0]


@traces("linalg.vector_norm")
def vector_norm(x: Any, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    axes = axes_of(axis, x.ndim)
    x = np.moveaxis(x, axes, range(len(axes)))
    norms = np.linalg.norm(x.reshape(-1, *x.shape[len(axes) :]), ord, 0)
    return np.expand_dims(norms, axes) if keepdims else norms


@traces("rot90")
def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> Any:
    for _ in range(k % 4):
        m = np.flip(m, axes[1]).swapaxes(*axes)
    return m


@traces("broadcast_arrays")
def broadcast_arrays(*args: Any) -> tuple[Any, ...]:
    shape = np.broadcast_shapes(*map(np.shape, args))
    return tuple(np.broadcast_to(each, shape) for each in args)


@traces("delete")
def delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    unwanted = obj if isinstance(obj, slice) else np.asarray(obj)
    return np.take(arr, np.delete(np.arange(np.size(arr, axis)), unwanted), axis)


@traces("select")
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = np.where(traced(condition), choice, default)
    return default


@traces("allclose")
def allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return np.isclose(a, b, rtol, atol).all()


@traces("array_equal")
def array_equal(a1: Any, a2: Any) -> Any:
    return np.shape(a1) == np.shape(a2) and np.equal(a1, a2).all()


@traces("polyval")
def polyval(p: Any, x: Any) -> Any:
    return functools.reduce(lambda total, each: total * x + each, traced(p), np.zeros_like(x))


@traces("correlate")
def correlate(a: Any, v: Any, mode: str = "valid") -> Any:
    a, v = traced(a), traced(v)
    np.correlate(np.ones((1,) * a.ndim), np.ones((1,) * v.ndim), mode)  # type: ignore[call-overload]
    if len(a) < len(v):
        return correlate(v, a, mode)[::-1]
    margin = len(v) - 1
    widths = {"valid": (0, 0), "same": (len(v) // 2, margin // 2), "full": (margin, margin)}[mode]
    return np.lib.stride_tricks.sliding_window_view(np.pad(a, widths), len(v)) @ v


@traces("convolve")
def convolve(a: Any, v: Any, mode: str = "full") -> Any:
    shorter, longer = sorted([traced(v), traced(a)], key=len)
    return correlate(longer, shorter[::-1], mode)


@traces("copyto")
def copyto(dst: Any, src: Any, *, where: Any = True) -> None:
    src = traced(src).astype(changeable(dst).dtype, casting="same_kind")
    dst[...] = src if where is True else np.where(where, src, dst)


@traces("fill_diagonal")
def fill_diagonal(a: Any, val: Any) -> None:
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ValueError(f"an array of shape {a.shape} has no diagonal to fill")
    changeable(a)[(np.arange(min(a.shape)),) * a.ndim] = val


def _skipping_nans(reduce: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, axis=None, *, keepdims=False: reduce(a, axis, keepdims=keepdims, where=a == a)


def _extreme_number(reduce: Callable[..., Any], worst: float) -> Callable[..., Any]:
    def extreme(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        if a.dtype.kind != "f":
            return reduce(a, axis, keepdims=keepdims)
        best = reduce(np.where(a == a, a, worst), axis, keepdims=keepdims)
        return np.where(np.any(a == a, axis, keepdims=keepdims), best, np.nan)

    return extreme


for _each in np.sum, np.prod, np.mean, np.var, np.std:
    TRACED[f"nan{_each.__name__}"] = _skipping_nans(_each)
TRACED["nanmax"] = _extreme_number(np.max, -np.inf)
TRACED["nanmin"] = _extreme_number(np.min, np.inf)
