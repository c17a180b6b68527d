"""For each kind of node, the gradient with respect to an input, given that of the result."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ipupyc.device.nodes import Node, Reduction, Shape
from ipupyc.device.tracing.arrays import Traced, node_of
from ipupyc.device.tracing.gathering import summed_into
from ipupyc.device.tracing.pieces import replaced, sliced
from ipupyc.device.tracing.products import product
from ipupyc.device.tracing.shapes import along

_Rule = Callable[..., Any]


def _if_greater(g: Any, a: Any, b: Any) -> Any:
    """A tie shares the gradient equally."""
    return np.where(a > b, g, np.where(a == b, g / 2, 0))


def _by_base(g: Any, y: Any, a: Any, b: Any) -> Any:
    return g * b * a ** np.where(b == 0, 0, b - 1)


# A rule for each operand, from the result's gradient g, the result y, and the operands.
# None, or no entry, means that the result changes only in steps.
_ELEMENTWISE: dict[str, Sequence[_Rule | None]] = {
    "astype": [lambda g, y, a: g],
    "add": [lambda g, y, a, b: g, lambda g, y, a, b: g],
    "subtract": [lambda g, y, a, b: g, lambda g, y, a, b: -g],
    "multiply": [lambda g, y, a, b: g * b, lambda g, y, a, b: g * a],
    "divide": [lambda g, y, a, b: g / b, lambda g, y, a, b: -g * y / b],
    "power": [_by_base, lambda g, y, a, b: g * y * np.log(np.where(a == 0, 1, a))],
    "remainder": [lambda g, y, a, b: g, lambda g, y, a, b: -g * (a // b)],
    "maximum": [lambda g, y, a, b: _if_greater(g, a, b), lambda g, y, a, b: _if_greater(g, b, a)],
    "minimum": [lambda g, y, a, b: _if_greater(g, b, a), lambda g, y, a, b: _if_greater(g, a, b)],
    "arctan2": [
        lambda g, y, a, b: g * b / (a * a + b * b),
        lambda g, y, a, b: -g * a / (a * a + b * b),
    ],
    "logaddexp": [lambda g, y, a, b: g * np.exp(a - y), lambda g, y, a, b: g * np.exp(b - y)],
    "copysign": [lambda g, y, a, b: g * np.sign(a) * np.sign(y), None],
    "where": [
        None,
        lambda g, y, test, a, b: np.where(test, g, 0),
        lambda g, y, test, a, b: np.where(test, 0, g),
    ],
    "negative": [lambda g, y, a: -g],
    "absolute": [lambda g, y, a: g * np.sign(a)],
    "sqrt": [lambda g, y, a: g / (2 * y)],
    "cbrt": [lambda g, y, a: g / (3 * y * y)],
    "exp": [lambda g, y, a: g * y],
    "exp2": [lambda g, y, a: g * y * math.log(2)],
    "expm1": [lambda g, y, a: g * (y + 1)],
    "expit": [lambda g, y, a: g * y * (1 - y)],
    "log": [lambda g, y, a: g / a],
    "log2": [lambda g, y, a: g / (a * math.log(2))],
    "log10": [lambda g, y, a: g / (a * math.log(10))],
    "log1p": [lambda g, y, a: g / (1 + a)],
    "sin": [lambda g, y, a: g * np.cos(a)],
    "cos": [lambda g, y, a: -g * np.sin(a)],
    "tan": [lambda g, y, a: g * (1 + y * y)],
    "arcsin": [lambda g, y, a: g / np.sqrt(1 - a * a)],
    "arccos": [lambda g, y, a: -g / np.sqrt(1 - a * a)],
    "arctan": [lambda g, y, a: g / (1 + a * a)],
    "sinh": [lambda g, y, a: g * np.cosh(a)],
    "cosh": [lambda g, y, a: g * np.sinh(a)],
    "tanh": [lambda g, y, a: g * (1 - y * y)],
    "arcsinh": [lambda g, y, a: g / np.sqrt(a * a + 1)],
    "arccosh": [lambda g, y, a: g / np.sqrt(a * a - 1)],
    "arctanh": [lambda g, y, a: g / (1 - a * a)],
    "erf": [lambda g, y, a: g * np.exp(-a * a) * (2 / math.sqrt(math.pi))],
}


def accumulated(
    total: Any, node: Node, index: int, g: Any, result: Any, inputs: Sequence[Any]
) -> Any:
    """The gradient of an input so far, with what it gets from this node. None stands for zeros."""
    if node.kind == "slice":  # A loop may take many, so each must cost only its own size.
        whole = node_of(np.zeros_like(inputs[0]) if total is None else total)
        old = sliced(whole, node.detail)
        new = g if old.number == 0 else Traced(old) + g
        return Traced(replaced(whole, node.detail, node_of(new)))
    if (part := _gradient_of_input(node, index, g, result, inputs)) is None:
        return total
    part = part.astype(node.inputs[index].dtype)
    return part if total is None else total + part


def _gradient_of_input(node: Node, index: int, g: Any, result: Any, inputs: Sequence[Any]) -> Any:
    source = node.inputs[index]
    match node.kind:
        case "map":
            rules = _ELEMENTWISE.get(node.detail)
            rule = rules[index] if rules else None
            return rule and _summed_to(source.shape, rule(g, result, *inputs))
        case "reduce":
            return _of_reduction(node.detail, g, result, inputs[0])
        case "product":
            left, right = inputs
            return product(left.mT, g, node.detail) if index else product(g, right.mT)
        case "transpose":
            return g.transpose(np.argsort(node.detail))
        case "reshape":
            return g.reshape(source.shape)
        case "broadcast":
            return _summed_to(source.shape, g)
        case "pick":
            assert node.inputs[1].values is not None
            return summed_into(g, node.inputs[1].values, source.shape[0])
    start = sum(each.shape[node.detail] for each in node.inputs[:index])
    return along(g, node.detail, slice(start, start + source.shape[node.detail]))


def _summed_to(shape: Shape, g: Any) -> Any:
    """Undoes a broadcast."""
    padded = (1,) * (g.ndim - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length != g.shape[axis])
    return (g.sum(axes) if axes else g).reshape(shape)


def _of_reduction(reduction: Reduction, g: Any, result: Any, a: Any) -> Any:
    ufunc, axes, divisor = reduction
    g = np.expand_dims(g, axes)
    if ufunc == "add":
        return np.broadcast_to(g if divisor == 1 else g / divisor, a.shape)
    if ufunc == "multiply":
        is_zero = a == 0
        factors = np.where(is_zero, 1, a)
        has_other_zero = is_zero.sum(axes, keepdims=True) > is_zero
        return np.where(has_other_zero, 0, g * factors.prod(axes, keepdims=True) / factors)
    is_extreme = a == np.expand_dims(result, axes)
    return np.where(is_extreme, g / is_extreme.sum(axes, keepdims=True), 0)
