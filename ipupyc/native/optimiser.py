"""Does each thing once, and as far out of the loops as it can.

LLVM could do much of this, but it does not know which kinds of memory are apart, nor that a check
may be made early. Making one early is always safe: at worst the interpreter runs the loop.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cache

from .graphs import Loop, Shape, reachable
from .ssa import EVERYTHING, Block, Branch, Exit, Function, Jump, Mobility, Node, Return

# For each kind of memory, the node or block that last may have changed it.
Versions = dict[str, object]


def called_functions(entries: Iterable[Function]) -> list[Function]:
    """The entries, and all that they call. Each call is given its callee's effects."""

    @cache
    def calls(function: Function) -> list[Node]:
        return [node for node in function.nodes() if node.operation == "call"]

    def callees(function: Function) -> list[Function]:
        return [call.detail for call in calls(function)]

    functions = [*reachable(entries, callees)]
    own = {each: {kind for node in each.nodes() for kind in node.writes} for each in functions}

    @cache
    def effects(function: Function) -> tuple[str, ...]:
        reached = reachable([function], callees)
        return tuple(sorted({kind for each in reached for kind in own[each]}))

    for function in functions:
        for call in calls(function):
            call.writes = effects(call.detail)
    return functions


def optimise(function: Function) -> None:
    shape = function.shape()
    _remove_trivial_phis(shape)
    _Mover(shape).run()
    remove_dead_nodes(function)


def _remove_trivial_phis(shape: Shape[Block]) -> None:
    has_changed = True
    while has_changed:
        has_changed = False
        for block in shape.order:
            jumps = [each.end for each in shape.predecessors[block] if isinstance(each.end, Jump)]
            for index, phi in enumerate(block.phis):
                values = {jump.arguments[index].resolved() for jump in jumps} - {phi}
                if phi.replacement is None and len(values) == 1:
                    phi.replacement, has_changed = values.pop(), True


class _Mover:
    def __init__(self, shape: Shape[Block]) -> None:
        self.shape = shape
        self.written = {
            loop: {kind for block in loop.blocks for node in block.nodes for kind in node.writes}
            for loop in shape.loops
        }
        self.versions: dict[Block, Versions] = {}  # At each block's end.
        self.known: dict[Hashable, list[Node]] = {}

    def run(self) -> None:
        for block in self.shape.order:
            versions = self._versions_at(block)
            nodes, block.nodes = block.nodes, []
            for node in nodes:
                node.operands = [operand.resolved() for operand in node.operands]
                self._place(node, block, versions)
                if EVERYTHING in node.writes:
                    versions.clear()
                versions.update(dict.fromkeys(node.writes, node))
            self.versions[block] = versions

    def _versions_at(self, block: Block) -> Versions:
        arriving = [
            self.versions[each] for each in self.shape.predecessors[block] if each in self.versions
        ]
        changed = {kind for each in arriving for kind in each}
        versions: Versions = {
            kind: arriving[0][kind]
            if len({id(each.get(kind)) for each in arriving}) == 1
            else block
            for kind in changed
        }
        if (loop := self.shape.innermost.get(block)) is not None and loop.header is block:
            versions.update(dict.fromkeys(self.written[loop], block))
        return versions

    def _place(self, node: Node, block: Block, versions: Versions) -> None:
        if node.is_unique:
            block.add(node)
            return
        memory = [(id(versions.get(kind)), id(versions.get(EVERYTHING))) for kind in node.reads]
        operands = (node.attribute, *node.operands[2:]) if node.attribute else (*node.operands,)
        alike = self.known.setdefault((node.operation, node.detail, operands, *memory), [])
        for other in alike:
            if other.block is not None and self.shape.dominates(other.block, block):
                node.replacement = other
                return
        alike.append(node)
        for loop in self.shape.loops_around(block):
            if not self._may_leave(node, block, loop):
                break
            block = self.shape.way_into(loop)
            node.exit = node.exit and loop.header.entry_exit
        block.add(node)

    def _may_leave(self, node: Node, block: Block, loop: Loop[Block]) -> bool:
        written = self.written[loop]
        if node.mobility is Mobility.PINNED or any(
            each.block in loop.blocks for each in node.operands
        ):
            return False
        if node.reads and (EVERYTHING in written or not written.isdisjoint(node.reads)):
            return False
        if node.exit is None or node.mobility is Mobility.EAGER:
            return True
        return self.shape.runs_every_lap(block, loop)


def _operand_lists(block: Block) -> Iterator[list[Node]]:
    """Every list of nodes that a block uses, apart from those in its branch or return."""
    for node in block.nodes:
        yield node.operands
        if node.exit is not None:
            yield node.exit.words
    if isinstance(block.end, Jump):
        yield block.end.arguments
    elif isinstance(block.end, Exit):
        yield block.end.words


def remove_dead_nodes(function: Function) -> None:
    """Also puts in place every replacement that has been made."""
    shape = function.shape()
    waiting: list[Node] = []
    for block in shape.order:
        for nodes in _operand_lists(block):
            nodes[:] = [node.resolved() for node in nodes]
        if isinstance(block.end, Branch):
            block.end.condition = block.end.condition.resolved()
            waiting.append(block.end.condition)
        elif isinstance(block.end, Return):
            block.end.value = block.end.value.resolved()
            waiting.append(block.end.value)
        elif isinstance(block.end, Exit):
            waiting += block.end.words
        needed = [node for node in block.nodes if not node.is_optional]
        waiting += [node for node in needed if node.is_unique or node.exit is not None]

    def jumps_to(block: Block) -> list[Jump]:
        return [each.end for each in shape.predecessors[block] if isinstance(each.end, Jump)]

    live: set[Node] = set()
    while waiting:
        if (node := waiting.pop()) not in live:
            live.add(node)
            waiting += node.operands + (node.exit.words if node.exit else [])
            if node.operation == "phi" and node.block is not None:
                index = node.block.phis.index(node)
                waiting += [jump.arguments[index] for jump in jumps_to(node.block)]
    for block in shape.order:
        for jump in jumps_to(block):
            jump.arguments = [
                a for a, phi in zip(jump.arguments, block.phis, strict=True) if phi in live
            ]
        block.phis = [phi for phi in block.phis if phi in live]
        block.nodes = [node for node in block.nodes if node in live]
