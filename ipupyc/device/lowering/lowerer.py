"""Goes through a trace's nodes in order, giving each a view."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ipupyc import concatenate, program
from ipupyc.device import nodes
from ipupyc.device.lowering.builder import Builder
from ipupyc.device.lowering.maps import Call, add_map
from ipupyc.device.lowering.products import add_product
from ipupyc.device.lowering.views import View
from ipupyc.device.nodes import BOOL, COMPARISONS, INT, VIEWS, Node
from ipupyc.diagnostics import CompileError, GraphError

# Given operands of its own type, each of these has nothing to round.
_EXACT = ("negative", "absolute", "maximum", "minimum", "where", "sign")

MORE_BATCHES = "more batches"


def input_handle(index: int) -> str:
    return f"input {index}"


def output_handle(index: int) -> str:
    return f"output {index}"


def resident_handle(index: int) -> str:
    return f"resident {index}"


@dataclass(frozen=True)
class Computation:
    """`order` has every node, and `updates` has the new value of each resident that changes."""

    order: Sequence[Node]
    fused: set[Node]
    outputs: Sequence[Node]
    updates: Mapping[Node, Node]

    def weight_bytes(self) -> int:
        return sum(map(_size_bytes, filter(_is_weight, self.order)))

    def peak_bytes(self) -> int:
        """The most that the arrays which are in use together take. No plan needs less."""
        end = len(self.order)
        last_use = dict.fromkeys([*self.outputs, *self.updates.values()], end)
        changes = np.zeros(end + 2, object)
        for time, node in reversed(list(enumerate(self.order))):
            is_stored = node.kind not in VIEWS and node not in self.fused
            until = last_use.get(node, time)
            for each in node.inputs:
                last_use[each] = max(last_use.get(each, 0), time if is_stored else until)
            if is_stored and not _is_weight(node):
                changes[time] += _size_bytes(node)
                changes[until + 1] -= _size_bytes(node)
        return self.weight_bytes() + int(changes.cumsum().max())


def _is_weight(node: Node) -> bool:
    return node.kind in ("constant", "resident") and node.number is None


def _size_bytes(node: Node) -> int:
    size = node.size if node.values is None else nodes.compact(node.values).size
    return size * node.dtype.itemsize


class Lowerer:
    """`programs` has one that runs a batch, and one that runs as many as the host has."""

    def __init__(self, computation: Computation, builder: Builder) -> None:
        self._builder, self._graph, self._fused = builder, builder.graph, computation.fused
        self._views: dict[Node, View] = {}
        self._copies: dict[Node, View] = {}
        for node in computation.order:
            if node.kind != "constant" and node not in self._fused:
                self._views[node] = self._lower(node)

        for index, node in enumerate(computation.outputs):
            if node.size:
                stream = self._graph.add_device_to_host_fifo(
                    output_handle(index), node.dtype, node.size
                )
                builder.steps.append(program.Copy(self._dense(node).tensor, stream))
        # A new value may be a view of a resident that is updated before it.
        new_values = {
            resident: self._dense(node)
            if node.kind not in (*VIEWS, "resident")
            else self._copy(node)
            for resident, node in computation.updates.items()
        }
        for resident, view in new_values.items():
            builder.steps.append(program.Copy(view.tensor, self._views[resident].tensor))

        batch = program.Sequence(*builder.steps)
        more = builder.spread(self._graph.add_variable(BOOL, 1, MORE_BATCHES))
        ask = program.Copy(self._graph.add_host_to_device_fifo(MORE_BATCHES, BOOL, 1), more)
        self.programs = [batch, program.RepeatWhileTrue(ask, more, batch)]

    def _lower(self, node: Node) -> View:
        match node.kind:
            case "input" | "resident":
                return self._from_host(node)
            case "map" | "reduce":
                return self._map(node)
            case "product":
                left, right = map(self._view, node.inputs)
                self._note_risk([node])
                return add_product(self._builder, left, right, node.dtype, node.detail, _name(node))
            case "concatenate":
                parts = [self._dense(each).dense() for each in node.inputs]
                return View.of(concatenate(parts, node.detail))
            case "pick":
                table, rows = node.inputs
                return View.of(self._dense(table).dense()[rows.values])
        (source,) = node.inputs
        view = self._view(source)
        match node.kind:
            case "transpose":
                return view.transposed(node.detail)
            case "broadcast":
                return view.broadcast(node.shape)
            case "slice":
                return view.sliced(node.detail)
        return view.reshaped(node.shape) or View.of(self._copy(source).tensor.reshape(node.shape))

    def _from_host(self, node: Node) -> View:
        graph, is_resident = self._graph, node.kind == "resident"
        handle = (resident_handle if is_resident else input_handle)(node.detail)
        tensor = self._builder.spread(
            graph.add_variable(node.dtype, node.shape, handle), is_resident
        )
        if is_resident:
            graph.create_host_write(handle, tensor)
            graph.create_host_read(handle, tensor)
        else:
            stream = graph.add_host_to_device_fifo(handle, node.dtype, node.size)
            self._builder.steps.append(program.Copy(stream, tensor))
        return View.of(tensor)

    def _view(self, node: Node) -> View:
        """A constant gets a tensor only if it is needed as one."""
        if node.values is not None and node not in self._views:
            values = nodes.compact(node.values)
            given = 0 if self._builder.options.compile_only else values  # The graph copies them.
            try:
                tensor = self._graph.add_constant(node.dtype, values.shape, given, _name(node))
            except GraphError as error:
                raise CompileError(str(error), node.place.span()) from None
            self._builder.spread(tensor, is_weight=True)
            self._views[node] = View.of(tensor).broadcast(node.shape)
        return self._views[node]

    def _dense(self, node: Node) -> View:
        view = self._view(node)
        return view if view.is_dense else self._copy(node)

    def _copy(self, node: Node) -> View:
        if node not in self._copies:
            name = f"a copy of {_name(node)}"
            self._copies[node] = add_map(
                self._builder, [self._view(node)], node.shape, node.dtype, name
            )
        return self._copies[node]

    def _map(self, last: Node) -> View:
        """Each step rounds as if it had been stored, so fusing changes no result."""
        reduction = last.detail if last.kind == "reduce" else None
        shape = last.inputs[0].shape if reduction else last.shape
        formula: list[View | float | Call] = []
        places: dict[Node, int] = {}

        def place_of(node: Node) -> int:
            if node in places:
                return places[node]
            if node.number is not None:
                formula.append(float(node.number))
            elif node is not last and node not in self._fused:
                formula.append(self._view(node).broadcast(shape))
            else:
                operands = tuple(map(place_of, node.inputs))
                if node.detail != "astype":
                    formula.append(Call(node.detail, operands))
                    operands = (len(formula) - 1,)
                if node.detail == "astype" or (node is not last and not _is_exact(node)):
                    formula.append(Call(f"to_{node.dtype.name}", operands))
            return places.setdefault(node, len(formula) - 1)

        place_of(last.inputs[0] if reduction else last)
        self._note_risk([*(node for node in places if node in self._fused), last])
        return add_map(self._builder, formula, shape, last.dtype, _name(last), reduction)

    def _note_risk(self, steps: list[Node]) -> None:
        """Only integers can fail: as indexes, or by being too large."""
        if risky := [node for node in steps if node.dtype == INT]:
            self._builder.note_risk(min(risky, key=lambda node: node.detail != "index").place)


def _is_exact(node: Node) -> bool:
    if node.detail in (*COMPARISONS, "index"):
        return True
    operands = node.inputs[node.detail == "where" :]
    return node.detail in _EXACT and all(
        each.dtype == node.dtype and (each.values is None or each.values.dtype == node.dtype)
        for each in operands
    )


def _name(node: Node) -> str:
    what = node.detail if node.kind == "map" else node.kind
    return f"the {what} at {node.place}"
