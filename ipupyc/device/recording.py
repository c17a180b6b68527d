"""What one call of a model's function did, and the computation that is made of that."""

from __future__ import annotations

import hashlib
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ipupyc.device import nodes, optimiser, trees
from ipupyc.device.arguments import Parameters
from ipupyc.device.lowering.lowerer import Computation
from ipupyc.device.precision import Precision, with_precision
from ipupyc.device.tracing.arrays import Array, node_of
from ipupyc.device.tracing.trace import Trace, checked_array, tracing
from ipupyc.diagnostics import GraphError


class Recording:
    """`form` is nested as the results are, and `outputs` has a node for each of its leaves."""

    def __init__(self, model: Callable[..., Any], parameters: Parameters) -> None:
        trace = weakref.ref(self._record(model, parameters))
        if trace() is not None:
            # The function has kept a traced array. If its next call reads that, as after
            # `w = w - step`, then executions would forget what calls remember, and this refuses it.
            with tracing():
                _outputs_of(parameters.call(model))

    def _record(self, model: Callable[..., Any], parameters: Parameters) -> Trace:
        with tracing() as trace:
            results = parameters.call(model)
            self.outputs = _outputs_of(results)
        self.form = trees.mapped(lambda _: 0, results)
        self.residents = list(trace.residents.values())
        first, last = trace.first_values, trace.last_values
        changed = [key for key in first if last[key] is not first[key] and first[key].size]
        self.updated = [trace.residents[key] for key in changed]
        self._roots = [*self.outputs, *(each[key] for key in changed for each in (first, last))]
        return trace

    def computation(self, precision: Precision, optimises: bool) -> Computation:
        roots = with_precision(self._roots, precision)
        roots = optimiser.simplified(roots) if optimises else roots
        outputs, pairs = roots[: len(self.outputs)], roots[len(self.outputs) :]
        updates = dict(zip(pairs[::2], pairs[1::2], strict=True))
        fused = optimiser.fused(roots) if optimises else set()
        return Computation(nodes.in_order(roots), fused, outputs, updates)

    def fingerprint(self) -> bytes:
        """The same for two recordings of the same steps, weights and resident arrays."""
        places = {node: place for place, node in enumerate(nodes.in_order(self._roots))}
        ends = [places[each] for each in self._roots], list(map(id, self.residents))
        digest = hashlib.sha256(repr(ends).encode())
        for node in places:
            inputs = [places[each] for each in node.inputs]
            digest.update(repr((node.kind, inputs, node.shape, node.dtype, node.detail)).encode())
            if node.values is not None:
                digest.update(np.ravel(nodes.compact(node.values), "K").view(np.uint8).data)
        return digest.digest()


def _outputs_of(results: Any) -> list[nodes.Node]:
    return [node_of(_checked_result(each)) for each in trees.leaves(results)]


def _checked_result(result: Any) -> Any:
    if not isinstance(result, Array):
        try:
            checked_array(result)
        except (TypeError, ValueError):
            raise GraphError(
                f"a model returns arrays, in tuples, lists or dicts, not a {type(result).__name__}"
            ) from None
    return result
