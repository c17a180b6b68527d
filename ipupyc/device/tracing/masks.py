"""Subscripts by a mask that is computed on the tiles, as in `a[a < 0] *= 0.1`.

How many elements such a mask selects is unknown while compiling. So every element is worked on, and
the mask is applied when they are assigned or reduced. Any other use is refused.
"""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ipupyc.device.nodes import Node
from ipupyc.device.places import Place, users_place
from ipupyc.device.tracing.arrays import Array, axes_of, node_of, traced
from ipupyc.device.tracing.gathering import spelled_out
from ipupyc.diagnostics import CompileError

# Two masks are known to be equal only if they are made by so many equal steps from the same arrays.
_MOST_STEPS_COMPARED = 6


class Masked(NDArrayOperatorsMixin):
    """`mask` has the axes of `values`. Its own `axes` among those are one in NumPy's result."""

    def __init__(self, values: Any, mask: Any, axes: range, place: Place) -> None:
        self._values, self._mask, self._axes, self._place = values, mask, axes, place
        self._row_ndim = mask.ndim - axes.stop

    @staticmethod
    def of(a: Any, items: list[Any]) -> Masked:
        """Ones stand for the other elements, which so cause no failure."""
        mask, axes = _spread_mask(a, items)
        return Masked(np.where(mask, a, a.dtype.type(1)), mask, axes, users_place())

    def sum(self, *arguments: Any, **options: Any) -> Any:
        return self._reduced(np.sum, *arguments, **options)

    def mean(self, *arguments: Any, **options: Any) -> Any:
        return self._reduced(np.mean, *arguments, **options)

    def _reduced(self, function: Any, axis: Any = None, *others: Any, **options: Any) -> Any:
        """The axis whose length is unknown must be one of those that go."""
        first, extra = self._axes.start, len(self._axes) - 1
        chosen = axes_of(axis, self._mask.ndim - extra)
        if first not in chosen or others or options:
            self._refuse()
        rest = (each + extra * (each > first) for each in chosen if each != first)
        return function(self._values, (*self._axes, *rest), where=self._mask)

    def _guarded(self, operand: Any) -> Any:
        """Aligned, and such that a NaN among the other elements cannot enter its gradient."""
        value = self.aligned(operand)
        if isinstance(operand, Masked) or not isinstance(value, Array) or value.dtype.kind != "f":
            return value
        if value._is_weak:
            value = value.astype(np.result_type(self._values.dtype, 1.0))
        return np.where(self._mask, value, value.dtype.type(1))

    def aligned(self, operand: Any) -> Any:
        """Something that combines with all the values as the operand would with those selected."""
        if isinstance(operand, Masked):
            if operand._row_ndim != self._row_ndim or not _are_equal(
                node_of(operand._mask), node_of(self._mask), _MOST_STEPS_COMPARED
            ):
                operand._refuse()
            return operand._values
        if np.ndim(operand) > self._row_ndim:
            if np.ndim(operand) > self._row_ndim + 1 or len(operand) != 1:
                self._refuse()
            return traced(operand)[0]
        return operand

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        (target,) = options.pop("out", (None,))[:1]
        if method != "__call__" or ufunc.signature or ufunc.nout > 1 or options:
            self._refuse()
        values = ufunc(*map(self._guarded, operands))
        if target is None:
            return Masked(values, self._mask, self._axes, self._place)
        self.aligned(target)[...] = values.astype(self.aligned(target).dtype, casting="same_kind")
        return target

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function not in (np.sum, np.mean) or not arguments or arguments[0] is not self:
            self._refuse()
        return self._reduced(function, *arguments[1:], **options)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise CompileError(
            "a mask makes an array whose shape depends on values, which a model can only compute "
            "with element by element, sum, average, or assign through the same mask",
            self._place.span(),
            hint="use numpy.where",
        )

    __array__ = __bool__ = __len__ = __iter__ = __getitem__ = __setitem__ = __getattr__ = _refuse


def assign_through_mask(a: Any, items: list[Any], value: Any) -> None:
    selected = Masked.of(a, items)
    a[...] = np.where(selected._mask, traced(selected.aligned(value)).astype(a.dtype), a)


def _spread_mask(a: Any, items: list[Any]) -> tuple[Any, range]:
    """The subscript's mask with all of the array's axes, and which of those are its own."""
    mask = next(item for item in items if isinstance(item, Array) and item.dtype == bool)
    items = spelled_out(items, a.ndim - mask.ndim + 1)
    if sum(not (isinstance(item, slice) and item == slice(None)) for item in items) > 1:
        raise CompileError(
            "a mask that depends on values cannot be combined with other indexes",
            hint="index in two steps, or use numpy.where",
        )
    first = next(place for place, item in enumerate(items) if item is mask)
    if mask.shape != a.shape[first : first + mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not suit an array of {a.shape}")
    axes = range(first, first + mask.ndim)
    return mask.copy().reshape((1,) * first + mask.shape + (1,) * (a.ndim - axes.stop)), axes


def _are_equal(a: Node, b: Node, steps: int) -> bool:
    if a is b or (a.kind, a.shape, a.dtype, a.detail) != (b.kind, b.shape, b.dtype, b.detail):
        return a is b
    if a.values is not None and b.values is not None:
        return np.array_equal(a.values, b.values)
    if not steps or not a.inputs or len(a.inputs) != len(b.inputs):
        return False
    return all(_are_equal(*pair, steps - 1) for pair in zip(a.inputs, b.inputs, strict=True))
