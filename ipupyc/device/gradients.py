"""Reverse-mode differentiation, which adds the nodes of the backward pass to the trace."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ipupyc.device import nodes, trees
from ipupyc.device.manager import get_default_device
from ipupyc.device.nodes import VIEWS, Node
from ipupyc.device.tracing.arrays import Traced, node_of
from ipupyc.device.tracing.derivatives import accumulated
from ipupyc.device.tracing.trace import is_tracing
from ipupyc.diagnostics import CompileError, GraphError

Function = Callable[..., Any]


def value_and_grad(
    function: Function,
    argnums: int | Sequence[int] = 0,
    *,
    has_aux: bool = False,
    recompute: bool = False,
) -> Function:
    """A function that returns `function`'s scalar, and its gradient for the chosen arguments.

    With `has_aux`, `function` returns a pair of the scalar and anything else. With `recompute`,
    most activations are dropped, and computed again when the backward pass needs them. Outside a
    model, each call is compiled and run on the default device.
    """
    chosen = [argnums] if isinstance(argnums, int) else argnums
    if not callable(function):
        raise GraphError(f"a gradient is taken of a function, not of {function!r}")
    if not isinstance(chosen, Sequence) or not all(isinstance(each, int) for each in chosen):
        raise GraphError(f"argnums is the position of an argument, or several, not {argnums!r}")

    @functools.wraps(function)
    def both(*arguments: Any, **keywords: Any) -> Any:
        if not all(-len(arguments) <= each < len(arguments) for each in chosen):
            raise CompileError(f"argnums is {argnums}, but {len(arguments)} arguments are given")
        places = [each % len(arguments) for each in chosen]
        varied = {place: arguments[place] for place in places}

        def differentiated(varied: dict[int, Any]) -> Any:
            starts = trees.mapped(_start, varied)
            given = trees.mapped(Traced, starts)
            result = function(*(given.get(*each) for each in enumerate(arguments)), **keywords)
            found = _backward(_scalar(result, has_aux), trees.leaves(starts), recompute)
            gradients = tuple(map(trees.refilled(starts, found).get, places))
            return result, gradients[0] if isinstance(argnums, int) else gradients

        if is_tracing():
            return differentiated(varied)
        device = get_default_device()
        with device.optimize_model(differentiated, (varied,)) as compiled:
            return device.execute_model(compiled, (varied,))

    return both


def grad(
    function: Function,
    argnums: int | Sequence[int] = 0,
    *,
    has_aux: bool = False,
    recompute: bool = False,
) -> Function:
    """As `value_and_grad`, but gives only the gradient, or with `has_aux` that and the rest."""
    both = value_and_grad(function, argnums, has_aux=has_aux, recompute=recompute)

    @functools.wraps(function)
    def gradient(*arguments: Any, **keywords: Any) -> Any:
        result, gradients = both(*arguments, **keywords)
        return (gradients, result[1]) if has_aux else gradients

    return gradient


def _start(argument: Any) -> Node:
    """A node of its own, so that other uses of the same array do not count."""
    node = node_of(argument)
    if node.dtype.kind != "f":
        raise CompileError(f"a gradient is taken with respect to floats, not {node.dtype}")
    return nodes.view("reshape", node, node.shape)


def _scalar(result: Any, has_aux: bool) -> Node:
    if isinstance(result, tuple | list) != has_aux or (has_aux and len(result) != 2):
        wanted = "a pair, as has_aux is set" if has_aux else "one number, unless has_aux is set"
        raise CompileError(f"a function that is differentiated must return {wanted}")
    node = node_of(result[0] if has_aux else result)
    if node.size != 1 or node.dtype.kind != "f":
        raise CompileError(
            f"a gradient is taken of one float, not of {node.dtype}{list(node.shape)}",
            hint="sum it, or take its mean",
        )
    return node


def _backward(result: Node, starts: list[Node], recompute: bool) -> list[Any]:
    varying, tape = set(starts), []
    for node in nodes.in_order([result], min((each.serial for each in starts), default=0)):
        if node.dtype.kind == "f" and not varying.isdisjoint(node.inputs):
            varying.add(node)
            tape.append(node)

    gradients: dict[Node, Any] = {result: np.ones_like(Traced(result))}
    segments = _segments(tape) if recompute else [tape]
    home = {node: number for number, segment in enumerate(segments) for node in segment}
    kept = {each for node in tape for each in node.inputs if home.get(each) != home[node]}
    for segment in reversed(segments):
        again = {} if segment is segments[-1] else _repeated(segment, kept)
        for node in reversed(segment):
            if (g := gradients.pop(node, None)) is None:
                continue
            value, *inputs = (Traced(again.get(each, each)) for each in (node, *node.inputs))
            for index, source in enumerate(node.inputs):
                if source in varying:
                    total = gradients.get(source)
                    gradients[source] = accumulated(total, node, index, g, value, inputs)
    return [
        np.zeros_like(Traced(each)) if gradients.get(each) is None else gradients[each].copy()
        for each in starts
    ]


def _segments(tape: list[Node]) -> list[list[Node]]:
    """Stretches that compute equally many elements.

    Keeping what passes between about √n of them, and one stretch at a time, takes least memory.
    """
    sizes = [0 if node.kind in VIEWS else node.size for node in tape]
    activations = max(sum(sizes) / max([*sizes, 1]), 2)
    share = sum(sizes) / math.sqrt(activations / 2)
    segments: list[list[Node]] = [[]]
    filled = 0
    for node, size in zip(tape, sizes, strict=True):
        if size and filled >= share:
            segments.append([])
            filled = 0
        segments[-1].append(node)
        filled += size
    return segments


def _repeated(segment: list[Node], kept: set[Node]) -> dict[Node, Node]:
    """Copies of the nodes. Those that the backward pass does not use will never run."""
    again: dict[Node, Node] = {}
    repetition = nodes.next_serial()
    for node in segment:
        if node not in kept:
            inputs = tuple(again.get(each, each) for each in node.inputs)
            again[node] = replace(node, inputs=inputs, repetition=repetition)
    return again
