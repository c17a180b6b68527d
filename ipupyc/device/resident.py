"""Arrays that stay on the tiles from one execution to the next.

Each compiled model has an engine, and so a copy of its own. The values pass through the host only
when they are asked for, or when a model needs what another has changed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from ipupyc.device import nodes, trees
from ipupyc.device.nodes import Node, Values
from ipupyc.device.precision import Precision, stored_type
from ipupyc.device.tracing.arrays import Array
from ipupyc.device.tracing.trace import checked_array, current_trace, is_tracing
from ipupyc.diagnostics import GraphError
from ipupyc.graph.elements import convert

if TYPE_CHECKING:
    from ipupyc.device.instance import Instance


class DeviceArray(Array):
    """An array on the tiles, from `Device.resident`.

    In a model it is traced, and assigning to it updates it at each execution. Elsewhere it acts as
    a NumPy array that has its present values.
    """

    def __init__(self, values: ArrayLike, precision: Precision) -> None:
        try:
            given = checked_array(values)
        except (TypeError, ValueError) as error:
            raise GraphError(f"a resident array cannot be made: {error}") from None
        self._shape, self._dtype = given.shape, stored_type(given.dtype, precision)
        self._values = convert(given, self.dtype, "a resident array").copy()
        self._updater: Instance | None = None  # Its copy is newer than `_values`.
        self._up_to_date: WeakSet[Instance] = WeakSet()

    def numpy(self) -> Values:
        """A copy of the present values."""
        return np.array(self)

    def assign(self, values: Any) -> None:
        """The same as `array[...] = values`."""
        self[...] = values

    def _fetched(self) -> Values:
        if self._updater is not None:
            self._values, self._updater = self._updater.read(self).astype(self.dtype), None
        return self._values

    def _read_only(self) -> Values:
        """A write to a view would never reach the tiles, so it must fail."""
        values = self._fetched().view()
        values.flags.writeable = False
        return values

    @property
    def _node(self) -> Node:
        trace, key = current_trace(), id(self)
        if key not in trace.residents:
            node = nodes.derived("resident", [], self.shape, self.dtype, len(trace.residents))
            trace.residents[key] = self
            trace.first_values[key] = trace.last_values[key] = node
        return trace.last_values[key]

    @_node.setter
    def _node(self, node: Node) -> None:
        if node is not self._node:
            current_trace().last_values[id(self)] = node

    def __array__(self, dtype: Any = None, copy: Any = None) -> Values:
        if is_tracing():
            return super().__array__()
        return np.array(self._read_only(), dtype, copy=bool(copy or dtype is not None))

    def item(self) -> Any:
        return super().item() if is_tracing() else self._fetched().item()

    def __bool__(self) -> bool:
        return super().__bool__() if is_tracing() else bool(self._fetched())

    def astype(self, dtype: Any, **options: Any) -> Any:
        return (
            super().astype(dtype, **options)
            if is_tracing()
            else self.numpy().astype(dtype, **options)
        )

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if is_tracing() else self._fetched()[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        if is_tracing():
            return super().__setitem__(key, value)
        values = self.numpy()
        try:
            values[key] = convert(value, self.dtype, "a resident array")
        except ValueError as error:
            raise GraphError(f"cannot assign to {self!r}: {error}") from None
        self._values = values
        self._up_to_date.clear()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if is_tracing():
            return super().__array_ufunc__(ufunc, method, *operands, **options)
        (target, *_) = options.get("out", (None,))
        if not isinstance(target, DeviceArray):
            return getattr(ufunc, method)(*_on_host(operands), **_on_host(options))
        options["out"] = target.numpy()
        target[...] = getattr(ufunc, method)(*_on_host(operands), **_on_host(options))
        return target

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if is_tracing():
            return super().__array_function__(function, types, arguments, options)
        return function(*_on_host(arguments), **_on_host(options))

    def __getattr__(self, name: str) -> Any:
        if is_tracing() or name.startswith("_"):
            return super().__getattr__(name)
        return getattr(self._read_only(), name)

    def __reduce__(self) -> Any:
        return DeviceArray, (self.numpy(), "float32")

    def __repr__(self) -> str:
        return f"<resident array {self.dtype}{list(self.shape)}>"


def _on_host(tree: Any) -> Any:
    return trees.mapped(lambda e: e._read_only() if isinstance(e, DeviceArray) else e, tree)
