"""Element types, and conversions into them that never change a value silently."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ipupyc.diagnostics import GraphError

_NAMES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()
_TYPES = frozenset(np.dtype(name) for name in _NAMES)


def element_type(dtype: DTypeLike) -> np.dtype[Any]:
    """The NumPy type that dtype names, if tiles can hold it."""
    try:
        if dtype is not None and np.dtype(dtype) in _TYPES:
            return np.dtype(dtype)
    except (TypeError, ValueError):
        pass
    raise GraphError(f"{dtype!r} is not an element type; choose from {', '.join(_NAMES)}")


def convert(values: ArrayLike, dtype: np.dtype[Any], what: str) -> NDArray[Any]:
    """A C-ordered array of dtype. Floats may round; any other change of value is refused."""
    if isinstance(values, int | float):  # A graph may have one for each of its vertices.
        return _convert_objects(np.array(values, object), dtype, what)
    if hasattr(values, "mask") and np.ma.is_masked(values):  # `np.ma` is slow to import.
        raise GraphError(f"{what} cannot hold masked values; use .filled()")
    try:
        given = np.asarray(values)
        if dtype.kind in "iu" and given.dtype.kind == "f" and not isinstance(values, np.ndarray):
            # NumPy makes floats of a list that mixes small ints with ones above 2**63.
            given = np.asarray(values, dtype=object)
    except ValueError:
        raise GraphError(f"{what} takes a rectangular array of numbers") from None
    if given.dtype.kind == "b":
        given = given.view(np.uint8)  # Raw bytes may hold more than 0 and 1, and C++ may not.
    if given.dtype == dtype:
        return np.asarray(given, order="C")
    if given.dtype.kind == "O" and all(isinstance(v, int | float | np.number) for v in given.flat):
        return _convert_objects(given, dtype, what)
    if given.dtype.kind not in "biuf":
        raise GraphError(f"{what} holds {dtype}, and cannot take values of type {given.dtype}")

    with np.errstate(all="ignore"):
        result = given.astype(dtype, order="C")
        if dtype.kind == "f":
            changed = np.isinf(result) & np.isfinite(given)
        else:
            changed = (result.astype(given.dtype) != given) | ((result < 0) != (given < 0))
    if changed.any():
        raise _misfit(given, int(np.argmax(changed)), dtype, what)
    return result


def _convert_objects(given: NDArray[Any], dtype: np.dtype[Any], what: str) -> NDArray[Any]:
    result = np.empty(given.size, dtype)
    for index, value in enumerate(given.flat):
        try:
            with np.errstate(over="raise"):
                result[index] = value
        except (OverflowError, ValueError, FloatingPointError):
            raise _misfit(given, index, dtype, what) from None
        if dtype.kind != "f" and result[index].item() != value:
            raise _misfit(given, index, dtype, what)
    return result.reshape(given.shape)


def _misfit(given: NDArray[Any], index: int, dtype: np.dtype[Any], what: str) -> GraphError:
    place = f" (element {index})" if given.size > 1 else ""
    return GraphError(f"{what} holds {dtype}, which cannot represent {given.flat[index]}{place}")
