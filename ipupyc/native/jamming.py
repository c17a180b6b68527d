"""Runs several laps of an outer loop together, where each is spent adding up floats.

A sum's terms must be added in order, so each waits for the one before. The sums of different laps
need not wait for each other, as in the rows of a matrix product. A lap is therefore cut in three:

    approach 1 to 8 --> one loop for all eight chunks --> rest 1 to 8 --> again
        |
        `--> the original loop, for the last laps or if any takes another path

Nothing is changed before the first *rest*, and no rest may change what an approach or chunk reads.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable
from copy import copy
from itertools import pairwise, product

from .chunks import counter_of
from .graphs import Loop, Shape
from .optimiser import remove_dead_nodes
from .primitives import Primitives
from .ssa import (
    DOUBLE,
    EVERYTHING,
    I1,
    I64,
    Block,
    Branch,
    Exit,
    Function,
    Jump,
    Node,
    Return,
    constant,
)

_LAPS = 8
_LARGEST_JAMMED = 150  # Nodes.


def jam_loops(function: Function, primitives: Primitives) -> None:
    shape = function.shape()
    for loop in shape.loops:
        chunks = [each for each in loop.children if each.header.is_chunked]
        if len(chunks) == 1 and len(loop.children) == 2 and counter_of(loop):
            jam = _Jam(primitives, shape, loop, *chunks)
            if jam.would_gain() and jam.are_laps_apart():
                jam.install()
                remove_dead_nodes(function)


class _Lap:
    """One lap's copies of the original's nodes."""

    def __init__(self) -> None:
        self.twins: dict[Node, Node] = {}
        self._exits: dict[Exit, Exit] = {}

    def mapped(self, nodes: Iterable[Node]) -> list[Node]:
        return [self.twins.get(node, node) for node in nodes]

    def bind(self, phis: list[Node], values: list[Node]) -> None:
        self.twins.update(zip(phis, values, strict=True))

    def exit(self, original: Exit) -> Exit:
        return self._exits.setdefault(original, Exit(original.recipe, self.mapped(original.words)))

    def add_nodes(self, source: Block, target: Block, exit: Exit | None = None) -> None:
        for node in source.nodes:
            twin = self.twins[node] = target.add(copy(node))
            twin.operands = self.mapped(node.operands)
            twin.exit = node.exit and (exit or self.exit(node.exit))


class _Jam:
    def __init__(
        self, primitives: Primitives, shape: Shape[Block], outer: Loop[Block], chunk: Loop[Block]
    ) -> None:
        self.primitives, self.shape, self.outer, self.chunk = primitives, shape, outer, chunk
        self.body = sorted(chunk.blocks, key=shape.rank.__getitem__)
        self.approach = [shape.way_into(chunk)]
        while len(before := shape.predecessors[self.approach[0]]) == 1:
            self.approach.insert(0, *before)
        self.early = [node for block in self.approach + self.body for node in block.nodes]
        blocks = sorted(outer.blocks, key=shape.rank.__getitem__)
        self.nodes = [node for block in blocks for node in block.nodes]
        self.loads = [node for node in self.early if "elements" in node.reads]
        self.stores = [node for node in self.nodes if "elements" in node.writes]

    def would_gain(self) -> bool:
        nodes = [node for block in self.body for node in block.nodes]
        used = {operand for node in nodes for operand in node.operands}
        return (
            any(phi.type == DOUBLE and phi in used for phi in self.chunk.header.phis)
            and all(isinstance(block.end, Jump) for block in self.body[1:])
            and not any(node.exit for node in nodes)
            and len(self.nodes) <= _LARGEST_JAMMED
        )

    def are_laps_apart(self) -> bool:
        outer, entry, test = self.outer, self.approach[-1].end, self.chunk.header.end
        assert isinstance(entry, Jump) and isinstance(test, Branch)
        if self.approach[0] is not outer.header or any(each.phis for each in self.approach[1:]):
            return False
        starts = dict(zip(self.chunk.header.phis, entry.arguments, strict=True))
        index, limit = test.condition.operands
        arrays = [node.operands[0] for node in self.loads + self.stores]
        if any(node.block in outer.blocks for node in (starts[index], limit, *arrays)):
            return False
        return self._needs_no_earlier_value(starts) and self._sees_no_store()

    def _needs_no_earlier_value(self, starts: dict[Node, Node]) -> bool:
        needed = {operand for node in self.early for operand in node.operands}
        for block in self.approach[:-1] + self.body:
            needed.update(_operands_of_end(block))
        needed.update([starts[phi] for phi in needed & starts.keys()])
        return needed & set(self.outer.header.phis) == {counter_of(self.outer)}

    def _sees_no_store(self) -> bool:
        """Typed arrays may still overlap, which is checked when the loop begins."""
        written = {kind for node in self.nodes for kind in node.writes} - {"elements"}
        if EVERYTHING in written or any(written.intersection(node.reads) for node in self.early):
            return False
        return (
            all(node.name == "poll" for node in self.early if node.is_unique)
            and all(node.name.startswith("element_") for node in self.loads)
            and all(node.name.startswith("set_element_") for node in self.stores)
            and {*map(_array_of, self.loads)}.isdisjoint(map(_array_of, self.stores))
        )

    # Rewriting

    def install(self) -> None:
        original, way_in = self.outer.header, self.shape.way_into(self.outer).end
        assert isinstance(way_in, Jump)
        header = Block(origin=original.origin)
        phis = [header.add_phi(phi.type) for phi in original.phis]
        checks = block = Block()
        for first, second in product(
            _one_for_each_array(self.loads), _one_for_each_array(self.stores)
        ):
            block = self._guard(
                block, self._are_apart(block, first, second), True, way_in.arguments
            )
        block.end = Jump(header, way_in.arguments)
        way_in.target, way_in.arguments = checks, []

        laps = [_Lap() for _ in range(_LAPS)]
        block = self._add_chunks(self._add_approaches(header, laps), laps)
        for lap in laps:
            lap.bind(original.phis, phis)
            following = header if lap is laps[-1] else Block()
            phis = following.phis or [following.add_phi(phi.type) for phi in original.phis]
            self._add_rest(block, lap, following)
            block = following

    def _guard(self, block: Block, condition: Node, wanted: bool, state: list[Node]) -> Block:
        onward, back = Block(), Block(end=Jump(self.outer.header, state.copy()))
        block.end = Branch(condition, onward, back) if wanted else Branch(condition, back, onward)
        return onward

    def _are_apart(self, block: Block, *accesses: Node) -> Node:
        starts, ends = [each.operands[0] for each in accesses], []
        for access, start in zip(accesses, starts, strict=True):
            length = block.add(self.primitives["array_length"].node(_array_of(access)))
            size = block.add(Node("mul", I64, [length, constant(struct.calcsize(access.name[-1]))]))
            ends.append(block.add(Node("add", I64, [start, size])))
        orders = [Node("icmp ule", I1, [*pair]) for pair in zip(ends, starts[::-1], strict=True)]
        return block.add(Node("or", I1, [*map(block.add, orders)]))

    def _add_approaches(self, header: Block, laps: list[_Lap]) -> Block:
        """If a check fails in any, the interpreter begins with the first."""
        original, block, index = self.outer.header, header, counter_of(self.outer)
        route = [*self.approach, self.chunk.header]
        (poll,) = (node for node in original.nodes if node.name == "poll")
        assert index is not None and poll.exit is not None
        for number, lap in enumerate(laps):
            lap.bind(original.phis, header.phis)
            lap.twins[index] = block.add(Node("add nsw", I64, [lap.twins[index], constant(number)]))
            exit = laps[0].exit(poll.exit) if number else None
            for source, following in zip(self.approach, route[1:], strict=True):
                lap.add_nodes(source, block, exit)
                if isinstance(test := source.end, Branch):
                    (condition,) = lap.mapped([test.condition])
                    block = self._guard(block, condition, following is test.if_true, header.phis)
        return block

    def _add_chunks(self, before: Block, laps: list[_Lap]) -> Block:
        """All have the same number of laps, so the first one's test serves for them all."""
        original, entry, latch = self.chunk.header, self.approach[-1].end, self.body[-1].end
        assert (
            isinstance(entry, Jump) and isinstance(latch, Jump) and isinstance(original.end, Branch)
        )
        header = Block(origin=original.origin, is_chunked=True, is_jammed=True)
        body, after = Block(), Block()
        before.end = Jump(header, [each for lap in laps for each in lap.mapped(entry.arguments)])
        for lap in laps:
            lap.bind(original.phis, [header.add_phi(phi.type) for phi in original.phis])
            lap.add_nodes(original, header)
            for source, following in pairwise([*self.body[1:], original]):
                lap.add_nodes(source, body)
                if following is not original and isinstance(source.end, Jump):
                    lap.bind(following.phis, lap.mapped(source.end.arguments))
        header.end = Branch(laps[0].twins[original.end.condition], body, after)
        body.end = Jump(header, [each for lap in laps for each in lap.mapped(latch.arguments)])
        return after

    def _add_rest(self, before: Block, lap: _Lap, following: Block) -> None:
        """The loop that the chunk was copied from has no laps left, and is passed by."""
        tests = {loop.header: loop.header.end for loop in self.outer.children}
        ways_out = {
            header: test.if_false for header, test in tests.items() if isinstance(test, Branch)
        }

        def onward(block: Block) -> list[Block]:
            found = [ways_out[block]] if block in ways_out else block.successors()
            return [each for each in found if each is not self.outer.header]

        originals = Shape(ways_out[self.chunk.header], onward).order
        blocks = {block: Block() for block in originals} | {self.outer.header: following}
        before.end = Jump(blocks[originals[0]], [])
        for block in originals:
            made, end = blocks[block], block.end
            lap.bind(block.phis, [made.add_phi(phi.type) for phi in block.phis])
            lap.add_nodes(block, made)
            if block in ways_out:
                made.end = Jump(blocks[ways_out[block]], [])
            elif isinstance(end, Jump):
                made.end = Jump(blocks[end.target], lap.mapped(end.arguments))
            elif isinstance(end, Branch):
                (condition,) = lap.mapped([end.condition])
                made.end = Branch(condition, blocks[end.if_true], blocks[end.if_false])
            elif isinstance(end, Return):
                made.end = Return(*lap.mapped([end.value]))
            else:
                made.end = end and lap.exit(end)


def _operands_of_end(block: Block) -> list[Node]:
    if isinstance(block.end, Branch):
        return [block.end.condition]
    return block.end.arguments if isinstance(block.end, Jump) else []


def _array_of(access: Node) -> Node:
    return access.operands[0].operands[0]


def _one_for_each_array(accesses: list[Node]) -> Iterable[Node]:
    return {_array_of(access): access for access in accesses}.values()
