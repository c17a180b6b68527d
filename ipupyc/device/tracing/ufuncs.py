"""Element-wise functions. Dtypes are those that NumPy gives; `precision.py` narrows them later."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ipupyc.device import nodes
from ipupyc.device.nodes import BOOL, DType
from ipupyc.device.tracing.arrays import (
    TRACED,
    Array,
    Traced,
    is_weak,
    node_of,
    traced,
    traces,
    unsupported,
)
from ipupyc.device.tracing.trace import checked_array
from ipupyc.device.vertices import elementwise

_WIDE_INT, _WIDE_FLOAT = np.dtype("int64"), np.dtype("float64")


def mapped(name: str, dtype: DType, *operands: Any) -> Any:
    inputs = [node_of(each) for each in operands]
    shapes = [each.shape for each in inputs]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(map(str, shapes))
        raise ValueError(f"the shapes {listed} cannot be broadcast together") from None
    return Traced(nodes.derived("map", inputs, shape, dtype, name))


@traces("ufunc.__call__")
def call(ufunc: np.ufunc, *given: Any, dtype: Any = None) -> Any:
    name = ufunc.__name__
    if dtype is not None and np.dtype(dtype) != BOOL:
        given = tuple(e if is_weak(e) else astype(e, dtype, casting="same_kind") for e in given)
    if name == "divmod":
        return np.floor_divide(*given), np.remainder(*given)
    if ufunc.signature and name in TRACED:
        return TRACED[name](*given)
    if not (hasattr(elementwise, name.upper()) or name in _COMPOSITES or name in _ON_BOOLS):
        raise unsupported(f"numpy.{name}")
    with np.errstate(all="ignore"):
        result_type = ufunc(*_samples(given), dtype=dtype).dtype
    if name in _ON_BOOLS and result_type != BOOL:
        raise unsupported(f"numpy.{name} of integers")
    name, operands = _ON_BOOLS.get(name, name), _promoted(*given)
    if name in _COMPOSITES:
        return astype(_COMPOSITES[name](*operands), result_type)
    if name == "power" and not operands[1].ndim and (exponent := node_of(operands[1]).number):
        if exponent in (2, 0.5):  # NumPy has these short cuts too.
            base = astype(operands[0], result_type)
            name, operands = ("multiply", [base, base]) if exponent == 2 else ("sqrt", [base])
    if result_type.kind == "u" and result_type.itemsize > 2 and name in ("subtract", "negative"):
        raise unsupported(f"numpy.{name} of {result_type}", "convert it to int32")
    if result_type.kind not in "iu":
        return mapped(name, result_type, *operands)
    wide = _WIDE_INT if result_type.itemsize <= 2 else result_type
    return astype(_of_integers(name, wide, operands), result_type)


def _of_integers(name: str, dtype: DType, operands: list[Any]) -> Any:
    """NumPy divides by zero to give zero. It refuses a negative power, as a tile does a NaN."""
    last = operands[-1]
    if name not in ("floor_divide", "remainder", "power") or (node_of(last).number or 0) > 0:
        return mapped(name, dtype, *operands)
    if name == "power":
        return mapped("where", dtype, last < 0, np.nan, mapped(name, dtype, *operands))
    result = mapped(name, dtype, operands[0], np.where(last == 0, 1, last))
    return mapped("where", dtype, last == 0, 0, result)


@traces("ufunc.outer")
def outer(ufunc: np.ufunc, first: Any, second: Any) -> Any:
    first, second = traced(first), traced(second)
    return ufunc(first.reshape(first.shape + (1,) * second.ndim), second)


def _samples(operands: tuple[Any, ...]) -> list[Any]:
    """Things for which NumPy gives the same dtype as for the operands."""

    def sample(operand: Any) -> Any:
        if not is_weak(operand):
            return np.ones(1, traced(operand).dtype)
        return operand.dtype.type(1).item() if isinstance(operand, Array) else operand

    return list(map(sample, operands))


def _promoted(*operands: Any) -> list[Any]:
    common = np.result_type(*_samples(operands))
    number_type = common if common.kind == "f" else _WIDE_INT

    def promoted(operand: Any) -> Any:
        if isinstance(operand, Array):
            return astype(operand, number_type) if is_weak(operand) else operand
        return traced(np.array(operand, number_type) if is_weak(operand) else operand)

    return list(map(promoted, operands))


@traces("astype")
def astype(x: Any, dtype: Any, *, copy: bool = True, casting: Any = "unsafe") -> Any:
    x, dtype = traced(x), checked_array(np.empty(0, dtype)).dtype
    if not np.can_cast(x.dtype, dtype, casting):
        raise TypeError(f"cannot cast {x.dtype} to {dtype} by the rule {casting!r}")
    if x.dtype == dtype:
        return Traced(x._node) if copy else x
    if dtype.kind in "iu" and not np.can_cast(x.dtype, dtype):
        limits = np.iinfo(dtype)
        if dtype.itemsize <= 2:  # Tiles hold every integer in 32 bits, so these wrap by hand.
            x = (astype(x, _WIDE_INT) - limits.min) % 2**limits.bits + limits.min
        elif dtype.kind == "u":
            raise unsupported(f"converting {x.dtype} to {dtype}", "use int32")
    return mapped("astype", dtype, x)


@traces("where")
def where(condition: Any, *choices: Any) -> Any:
    if len(choices) != 2:
        raise unsupported("numpy.where with one argument, whose shape depends on values,")
    return mapped("where", np.result_type(*_samples(choices)), condition, *_promoted(*choices))


@traces("clip")
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a = traced(a).copy()
    for ufunc, limits in (np.maximum, (a_min, min)), (np.minimum, (a_max, max)):
        for limit in limits:
            a = a if limit is None else ufunc(a, limit)
    return a


@traces("round", "around")
def round_(a: Any, decimals: int = 0) -> Any:
    scale = 10.0 ** abs(decimals)
    if a.dtype.kind != "f" and decimals < 0:  # A float32 cannot hold every integer.
        steps, rest = divmod(astype(a, _WIDE_INT), int(scale))
        return astype((steps + (2 * rest + steps % 2 > scale)) * int(scale), a.dtype)
    if a.dtype.kind != "f":
        return a.copy()
    if decimals < 0:
        return np.rint(a / scale) * scale
    return np.rint(a * scale) / scale if decimals else np.rint(a)


@traces("nan_to_num")
def nan_to_num(x: Any, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    if x.dtype.kind != "f":
        return x.copy()
    largest = float(np.finfo(x.dtype if x.dtype.itemsize < 4 else np.float32).max)
    result = np.where(x == np.inf, largest if posinf is None else posinf, x)
    result = np.where(x == -np.inf, -largest if neginf is None else neginf, result)
    return np.where(x != x, nan, result)


@traces("isclose")
def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    b = b if is_weak(b) or traced(b).dtype.kind == "f" else astype(b, _WIDE_FLOAT)
    b = float(b) if type(b) is int else b
    are_close = (abs(np.subtract(a, b)) <= atol + rtol * np.abs(b)) & np.isfinite(b) | (a == b)
    return are_close | np.isnan(a) & np.isnan(b) if equal_nan else are_close


def _hypot(a: Any, b: Any) -> Any:
    """The squares themselves could overflow."""
    large, small = np.maximum(abs(a), abs(b)), np.minimum(abs(a), abs(b))
    ratio = small / np.where((large == 0) | np.isinf(large), np.inf, large)
    return np.where(np.isinf(a) | np.isinf(b), np.inf, large * np.sqrt(1 + ratio * ratio))


# The ufuncs that have no opcode of their own.
_COMPOSITES: dict[str, Callable[..., Any]] = {
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: np.less_equal(b, a),
    "logical_and": lambda a, b: np.minimum(astype(a, BOOL), astype(b, BOOL)),
    "logical_or": lambda a, b: np.maximum(astype(a, BOOL), astype(b, BOOL)),
    "logical_xor": lambda a, b: astype(a, BOOL) != astype(b, BOOL),
    "logical_not": lambda a: a == 0,
    "isnan": lambda a: a != a,
    "isinf": lambda a: abs(a) == np.inf,
    "isfinite": lambda a: abs(a) < np.inf,
    **dict.fromkeys(("positive", "conjugate"), np.copy),
    "signbit": lambda a: np.copysign(1.0, a) < 0,
    "fmod": lambda a, b: np.where(a < 0, -(abs(a) % abs(b)), abs(a) % abs(b)),
    "fabs": abs,
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "float_power": lambda a, b: astype(a, _WIDE_FLOAT) ** b,
    "fmax": lambda a, b: np.where((a >= b) | (b != b), a, b),
    "fmin": lambda a, b: np.where((a <= b) | (b != b), a, b),
    "heaviside": lambda a, b: np.where(a == 0, b, np.maximum(np.sign(a), 0)),
    "hypot": _hypot,
    **dict.fromkeys(("deg2rad", "radians"), lambda a: a * (math.pi / 180)),
    **dict.fromkeys(("rad2deg", "degrees"), lambda a: a * (180 / math.pi)),
}
_ON_BOOLS = {
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_xor": "logical_xor",
    "invert": "logical_not",
}
