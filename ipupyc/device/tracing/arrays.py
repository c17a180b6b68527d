"""The stand-ins for arrays, and the table of the functions that take them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ipupyc.device.nodes import DType, Node, Shape, Values
from ipupyc.device.tracing.trace import current_trace, is_tracing, outlived
from ipupyc.diagnostics import CompileError
from ipupyc.graph import strides

_Function = TypeVar("_Function", bound=Callable[..., Any])

# By the name of a function of NumPy, of a method of ufuncs, or of a special method of arrays.
TRACED: dict[str, Callable[..., Any]] = {}


def traces(*names: str) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        TRACED.update(dict.fromkeys(names, function))
        return function

    return register


def unsupported(what: str, hint: str | None = None) -> CompileError:
    return CompileError(f"{what} is not supported in a model", hint=hint)


def _methods(*functions: Any) -> list[Any]:
    def method(function: Any) -> Any:
        return lambda self, *arguments, **keywords: function(self, *arguments, **keywords)

    return list(map(method, functions))


class Array(NDArrayOperatorsMixin):
    """What traced and resident arrays share. `_node` is the present value, and can be assigned."""

    _shape: Shape
    _dtype: DType
    _is_scalar = False  # `+=` makes a new scalar, but changes an array of no dimensions.
    _is_weak = False  # It stands for a Python number, which takes the dtype of an array it meets.
    _has_known_layout = True  # Whether `_strides` are sure to be NumPy's.

    @property
    def shape(self) -> Shape:
        return self._shape

    @shape.setter
    def shape(self, shape: Shape) -> None:
        raise AttributeError("this array's shape cannot be assigned; use reshape")

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def _owner(self) -> Array:
        """The array that this is a view of, or itself."""
        return self

    @property
    def _node(self) -> Node:
        raise NotImplementedError

    @_node.setter
    def _node(self, node: Node) -> None:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def _strides(self) -> Shape:
        """In elements, as NumPy would have them. They decide whether a reshape is a view."""
        return strides.dense(self.shape)

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def mT(self) -> Any:
        return self.swapaxes(-1, -2)

    all, any, argmax, argmin = _methods(np.all, np.any, np.argmax, np.argmin)
    sum, prod, max, min = _methods(np.sum, np.prod, np.max, np.min)
    mean, var, std = _methods(np.mean, np.var, np.std)
    cumsum, cumprod = _methods(np.cumsum, np.cumprod)
    dot, round, take, conj = _methods(np.dot, np.round, np.take, np.conj)
    ravel, squeeze, swapaxes = _methods(np.ravel, np.squeeze, np.swapaxes)
    repeat, diagonal, trace = _methods(np.repeat, np.diagonal, np.trace)

    def reshape(self, *shape: Any, order: Any = "C") -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, order=order)

    def transpose(self, *axes: Any) -> Any:
        return np.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    @property
    def real(self) -> Any:
        return self

    def copy(self, order: Any = "C") -> Any:
        return np.copy(self, order=order)

    def flatten(self, order: Any = "C") -> Any:
        return self.ravel(order).copy()

    def clip(self, min: Any = None, max: Any = None, **options: Any) -> Any:
        return np.clip(self, min, max, **options)

    def astype(self, dtype: Any, **options: Any) -> Any:
        return TRACED["__array_function__"]("numpy.astype", (self, dtype), options)

    def fill(self, value: Any) -> None:
        self[...] = value

    def __round__(self, decimals: int | None = None) -> Any:
        return self.round().astype(int) if decimals is None else self.round(decimals)

    def __getitem__(self, key: Any) -> Any:
        return TRACED["__getitem__"](self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        TRACED["__setitem__"](self, key, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        return TRACED["__array_ufunc__"](ufunc, method, operands, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        return TRACED["__array_function__"](name, arguments, options)

    def __bool__(self) -> bool:
        current_trace().refuse(
            "control flow cannot depend on an array's values, which are unknown while compiling",
            hint="use numpy.where, numpy.maximum, & or |",
        )

    def __array__(self, dtype: Any = None, copy: Any = None) -> Values:
        if not is_tracing():
            raise outlived()
        raise CompileError(
            "a traced array cannot become a NumPy array, or be stored in one or index one",
            hint="use numpy.stack, numpy.zeros_like or @, or make the other array resident",
        )

    def _as_number(self) -> NoReturn:
        raise CompileError(
            "a traced array cannot become a Python number, or index a NumPy array or a list",
            hint="use NumPy's functions on it, and make resident any array that it indexes",
        )

    def item(self, *index: Any) -> Any:
        self._as_number()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        self._as_number()

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else repr(self)

    def __getattr__(self, name: str) -> Any:
        if hasattr(np.ndarray, name) and not name.startswith("_"):
            raise AttributeError(f"an array's .{name} is not supported in a model")
        raise AttributeError(f"an array has no attribute '{name}'")


class Traced(Array):
    """An array in a model that is being compiled. It has a shape and a dtype, but no values."""

    def __init__(self, node: Node) -> None:
        self._shape, self._dtype, self._is_scalar = node.shape, node.dtype, not node.shape
        self._trace, self._value = current_trace(), node
        self._is_in_doubt = False

    @property
    def _node(self) -> Node:
        if self._trace is not current_trace():
            raise outlived()
        if self._is_in_doubt:
            raise _doubt()
        return self._value

    @_node.setter
    def _node(self, node: Node) -> None:
        self._value = node

    def __copy__(self) -> Any:
        return np.copy(self)

    def __deepcopy__(self, memo: object) -> Any:
        return np.copy(self)

    def __repr__(self) -> str:
        return f"<traced array {self.dtype}{list(self.shape)}>"


class Alias(Traced):
    """A view, through which a change in place reaches its base, and the other way.

    `look` makes the view's value from the base's. `put`, given both, makes the base's new value.
    """

    def __init__(
        self,
        base: Array,
        look: Callable[[Node], Node],
        put: Callable[[Node, Node], Node],
        steps: Shape,
    ) -> None:
        self._base = Traced(base._node) if base._is_scalar else base
        self._look, self._put, self._seen, self._steps = look, put, base._node, steps
        super().__init__(look(self._seen))
        self._is_scalar, self._has_known_layout = False, base._has_known_layout

    @staticmethod
    def read_only(base: Array, function: Callable[[Any], Any]) -> Alias:
        def put(base: Node, new: Node) -> Node:
            raise ValueError("this view of an array is read-only")

        view = Alias(base, lambda node: node_of(function(Traced(node))), put, ())
        view._steps, view._has_known_layout = strides.dense(view.shape), False
        return view

    @property
    def _owner(self) -> Array:
        return self._base._owner

    @property
    def _strides(self) -> Shape:
        return self._steps

    @property
    def _node(self) -> Node:
        if (now := self._base._node) is not self._seen:
            self._seen, self._value = now, self._look(now)
        return self._value

    @_node.setter
    def _node(self, node: Node) -> None:
        self._base._node = self._put(self._base._node, node)


class MaybeAlias(Traced):
    """A reshape of which NumPy makes a view or a copy, by a layout that is not known here.

    That matters only if one of the two is changed and the other is then read, which is refused.
    """

    def __init__(self, base: Array, node: Node) -> None:
        super().__init__(node)
        self._base: Array | None = base
        self._seen, self._is_scalar = base._node, False

    @property
    def _owner(self) -> Array:
        return self if self._base is None else self._base._owner

    @property
    def _node(self) -> Node:
        if self._base is not None and self._base._node is not self._seen:
            raise _doubt()
        return super()._node

    @_node.setter
    def _node(self, node: Node) -> None:
        if self._base is not None:
            if not isinstance(owner := self._owner, Traced):
                raise _doubt()
            owner._is_in_doubt = True
        self._base, self._value = None, node


def _doubt() -> CompileError:
    return CompileError(
        "a change in place may have reached this array through a reshape, depending on how NumPy "
        "lays out its memory",
        hint="copy the array before reshaping it",
    )


def traced(value: Any) -> Any:
    """A traced array for anything that NumPy would make an array of."""
    if isinstance(value, Array):
        return value
    if isinstance(value, list | tuple) and holds_traced(value):
        return TRACED["stack"](value)
    return Traced(current_trace().constant(value))


def holds_traced(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(holds_traced, value))
    return isinstance(value, Array)


def node_of(value: Any) -> Node:
    node: Node = traced(value)._node
    return node


def is_weak(operand: Any) -> bool:
    return operand._is_weak if isinstance(operand, Array) else type(operand) in (int, float)


def changeable(target: Any) -> Any:
    if not isinstance(target, Array):
        raise CompileError(
            "a model cannot change a NumPy array in place",
            hint="write a = a + b, or make the array with numpy.zeros_like or Device.resident",
        )
    return target


def stand_in(array: Any) -> Values:
    """A NumPy array that takes no memory, for NumPy to check a shape or an index against."""
    return np.broadcast_to(np.ones((), array.dtype), array.shape)


def axes_of(axis: Any, ndim: int) -> tuple[int, ...]:
    """One axis, several, or all for None, counted from 0."""
    if axis is None:
        return tuple(range(ndim))
    given = list(map(operator.index, axis if isinstance(axis, tuple | list | range) else [axis]))
    for each in given:
        if not -ndim <= each < ndim:
            raise np.exceptions.AxisError(each, ndim)
    axes = tuple(each % ndim for each in given)
    if len(set(axes)) < len(axes):
        raise ValueError(f"an axis is repeated in {axis}")
    return axes
