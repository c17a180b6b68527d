"""Runs a counted loop in chunks that need no checks, which LLVM can then vectorise.

Before each chunk, intervals show that its indexes are in range and its sums cannot overflow. Checks
on the data itself are *deferred*: the chunk runs regardless, and if any would have failed, what it
stored is put back. Whenever a chunk cannot be used, the original loop goes on from its start.

    before --> prove --> save --> chunk <-> body
                 |   ^              |
                 |   `--------------+--> put back --.
                 v                  v               |
                 `-----------> original loop <------'
"""

from __future__ import annotations

import struct
from copy import copy
from functools import partial, reduce

from .graphs import Loop, Shape
from .intervals import CHECKED, SMALL, Interval, Intervals
from .optimiser import remove_dead_nodes
from .primitives import Primitives
from .ssa import FALSE, I1, I64, VOID, Block, Branch, Exit, Function, Jump, Node, Return, constant

_LAPS = 2**14
_WHOLE_LAPS = 2**20  # An interrupt waits for so many at most.
_DEFERRED_LAPS = 2**10  # So that what is saved stays in the first cache.
_COUNTERS = {"set_element_i": "element_i", "set_element_I": "element_I"}
_MOST_BINS = 1024
_LARGEST_UNROLLED, _LARGEST_COPIED = 12, 400  # Nodes.

# What these give when they fail is only a wrong number. Some have a simpler form to use instead.
_DEFERRABLE = {
    **{name: name for name in ("require", "within", "unbox_float", "truncate", "math.sqrt")},
    **{name: name for name in ("add", "subtract", "absolute", "exact_float")},
    "unbox_int": "unbox_small",
    "box_int": "box_if_small",
}


def add_chunks(function: Function, primitives: Primitives, is_loose: bool) -> None:
    shape = function.shape()
    for loop in shape.loops:
        if not loop.children and counter_of(loop) and _is_light(loop):
            chunker = _Chunker(primitives, shape, loop, is_loose, defers=False)
            if chunker.kept and chunker.could_vectorise:
                deferring = _Chunker(primitives, shape, loop, is_loose, defers=True)
                chunker = deferring if deferring.can_defer() else chunker
            chunker.install()
    remove_dead_nodes(function)


def _is_store(node: Node) -> bool:
    return node.name == "set_list_item" or node.name.startswith("set_element_")


def counter_of(loop: Loop[Block]) -> Node | None:
    """The index of a loop that steps it to a fixed limit, and has no other end but to leave."""
    test = loop.header.end
    if not isinstance(test, Branch) or test.if_false in loop.blocks:
        return None
    if test.condition.operation != "icmp slt" or test.condition.operands[0] not in loop.header.phis:
        return None
    index, limit = test.condition.operands
    for latch in loop.latches:
        assert isinstance(latch.end, Jump)
        step = latch.end.arguments[loop.header.phis.index(index)]
        if step.operation != "add nsw" or step.operands != [index, constant(1)]:
            return None
    ends_early = any(map(Block.successors, _dead_ends(loop)))
    return None if ends_early or limit.block in loop.blocks else index


def _is_light(loop: Loop[Block]) -> bool:
    nodes = [node for block in loop.blocks for node in block.nodes]
    return len(nodes) <= _LARGEST_COPIED and all(
        _is_store(node) or node.name in ("poll", "store") for node in nodes if node.is_unique
    )


def _dead_ends(loop: Loop[Block]) -> list[Block]:
    inner = [block for block in loop.blocks if block is not loop.header]
    return [each for block in inner for each in block.successors() if each not in loop.blocks]


class _Chunker:
    def __init__(
        self,
        primitives: Primitives,
        shape: Shape[Block],
        loop: Loop[Block],
        is_loose: bool,
        defers: bool,
    ) -> None:
        self.primitives, self.shape, self.loop, self.defers = primitives, shape, loop, defers
        self.blocks = sorted(loop.blocks, key=shape.rank.__getitem__)
        self.nodes = [node for block in self.blocks for node in block.nodes if node.name != "poll"]
        self.could_vectorise = self._are_laps_apart(is_loose)
        self.proof = Block()
        self.bounds = bounds = Intervals(shape, loop, self.proof)
        before = shape.way_into(loop).end
        assert isinstance(before, Jump) and isinstance(loop.header.end, Branch)
        self.way_in, phis = before, loop.header.phis
        # An inner loop is begun often and is seldom long, so it is one chunk or none.
        self.is_whole = loop.parent is not None and not defers
        starts = (
            before.arguments if self.is_whole else [self.proof.add_phi(each.type) for each in phis]
        )
        bounds.starts, bounds.has_only_small_ints = dict(zip(phis, starts, strict=True)), defers
        bounds.most_laps = _WHOLE_LAPS if self.is_whole else _DEFERRED_LAPS if defers else _LAPS

        self.index, self.limit = loop.header.end.condition.operands
        first = bounds.starts[self.index]
        farthest = bounds.calculate("add", first, bounds.most_laps)
        bounds.conditions.append(bounds.add("icmp slt", I1, first, self.limit))
        if self.is_whole:
            bounds.conditions.append(bounds.add("icmp sle", I1, self.limit, farthest))
        self.end = self.limit if self.is_whole else bounds.calculate("smin", self.limit, farthest)
        last = bounds.calculate("subtract", self.end, 1)
        size = 2**49 if farthest.constant is None else farthest.constant
        bounds.known[self.index] = Interval((first, last), size, is_linear=True, stride=1)

        checks = [node for node in self.nodes if node.exit is not None]
        self.proved = {node for node in checks if self._prove(node)}
        self.kept = [node for node in checks if node not in self.proved]

    def _prove(self, node: Node) -> bool:
        bounds = self.bounds
        if node.name in CHECKED:
            return bounds.of(node) is not None
        if node.name not in ("position", "within", "box_int", "exact_float"):
            return False
        interval, limits = bounds.of(node.operands[0]), node.operands[1:]
        if interval is None or any(each.block in self.loop.blocks for each in limits):
            return False
        if node.name != "position":
            ends = [each.constant for each in limits] or SMALL
            return bounds.require_within(interval, *ends) or self._has_room_to_count(node)
        if self._may_be_skipped_at_the_edges(node) or not bounds.require_index(interval, *limits):
            return False
        bounds.known[node] = interval
        return True

    def _has_room_to_count(self, check: Node) -> bool:
        """For `bins[at] += amount`, look at all the bins once, and not at one in each lap."""
        stores, total = [node for node in self.nodes if node.is_unique], check.operands[0]
        if len(stores) != 1 or stores[0].name not in _COUNTERS or total.name != "add":
            return False
        (data, at, stored), (old, amount) = stores[0].operands, total.operands
        if (
            stored is not check
            or old.name != _COUNTERS[stores[0].name]
            or old.operands[1] is not at
        ):
            return False
        bounds = self.bounds
        bins, step = bounds.of(at), bounds.of(amount)
        if bins is None or step is None or old.operands[0].operands != data.operands:
            return False
        first, last, least, most = (end.constant for end in (*bins.ends, *step.ends))
        if None in (first, last, least, most) or data.block in self.loop.blocks:
            return False
        lowest = check.operands[1].constant - min(least, 0) * bounds.most_laps
        highest = check.operands[2].constant - max(most, 0) * bounds.most_laps
        if last - first > _MOST_BINS or step.size * bounds.most_laps > 2**30:
            return False
        is_readable = reduce(partial(bounds.add, "and", I1), bounds.conditions)
        numbers = map(constant, (first, last, lowest, highest))
        looking = self.primitives[f"are_within_{old.name[-1]}"].node(is_readable, data, *numbers)
        bounds.conditions.append(self.proof.add(looking))
        return True

    def _may_be_skipped_at_the_edges(self, position: Node) -> bool:
        """As `x[i - 1]` is under `if i > 0`. A proof for every lap would then never hold."""
        assert position.block is not None
        if self.shape.runs_every_lap(position.block, self.loop):
            return False
        tests = [block.end.condition for block in self.blocks[1:] if isinstance(block.end, Branch)]
        compared = [
            each for test in tests if test.operation.startswith("icmp") for each in test.operands
        ]
        return any(self._follows_index(node) for node in compared)

    def _follows_index(self, node: Node) -> bool:
        is_sum = node.block in self.loop.blocks and node.name.startswith(("add", "sub", "mul"))
        return node is self.index or (is_sum and any(map(self._follows_index, node.operands)))

    def _are_laps_apart(self, is_loose: bool) -> bool:
        """Whether no lap waits for a float from the one before, and none ends the loop."""
        used = {operand for node in self.nodes for operand in node.operands}
        carried = [phi for phi in self.loop.header.phis if phi in used]
        is_parallel = all(phi.type == I64 or is_loose for phi in carried)
        return is_parallel and not _dead_ends(self.loop)

    def can_defer(self) -> bool:
        stores = [node for node in self.nodes if node.is_unique]
        places = [
            self.bounds.of(store.operands[1]) if _is_store(store) else None for store in stores
        ]
        is_undoable = all(place is not None and place.stride in (-1, 0, 1) for place in places)
        is_invariant = all(store.operands[0].block not in self.loop.blocks for store in stores)
        return is_undoable and is_invariant and all(node.name in _DEFERRABLE for node in self.kept)

    # Rewriting

    def install(self) -> None:
        header, starts = self.loop.header, [*self.bounds.starts.values()]
        self.way_in.target, self.way_in.arguments = (
            self.proof,
            self.way_in.arguments[: len(self.proof.phis)],
        )
        chunk, has_failed = self._copy_loop()
        begin, finished = Block(end=Jump(chunk, [*starts, FALSE])), Block()
        is_safe = reduce(partial(self.bounds.add, "and", I1), self.bounds.conditions)
        self.proof.end = Branch(is_safe, begin, Block(end=Jump(header, starts.copy())))

        assert isinstance(chunk.end, Branch)
        index = chunk.phis[header.phis.index(self.index)]
        chunk.end = Branch(
            chunk.add(Node("icmp slt", I1, [index, self.end])), chunk.end.if_true, finished
        )
        if self.defers:
            finished = self._add_undoing(begin, finished, has_failed)
        # The original loop always has the last word, so nothing after it need know of the copy.
        results = [self.end if phi is index else phi for phi in chunk.phis[:-1]]
        if self.is_whole:
            finished.end = Jump(header, results)
            return
        is_paused = finished.add(self.primitives["is_paused"].node())
        has_more = finished.add(Node("icmp slt", I1, [self.end, self.limit]))
        goes_on = finished.add(Node("select", I1, [is_paused, FALSE, has_more]))
        again, over = (Block(end=Jump(target, results.copy())) for target in (self.proof, header))
        finished.end = Branch(goes_on, again, over)

    def _copy_loop(self) -> tuple[Block, Node]:
        """The copy's header, and its last phi, which says whether a deferred check has failed."""
        originals = self.blocks + _dead_ends(self.loop)
        blocks = {block: Block() for block in originals}
        nodes = {phi: blocks[block].add_phi(phi.type) for block in originals for phi in block.phis}
        exits: dict[Exit, Exit] = {}

        def mapped(some: list[Node]) -> list[Node]:
            return [nodes.get(node, node) for node in some]

        def copied(exit: Exit) -> Exit:
            return exits.setdefault(exit, Exit(exit.recipe, mapped(exit.words)))

        failures: dict[Block, Node] = {}
        for block in originals:
            made = blocks[block]
            sources = self.shape.predecessors[block]
            is_branched_to = block is not self.loop.header and isinstance(sources[0].end, Branch)
            failure = failures[sources[0]] if is_branched_to else made.add_phi(I1)
            for node in block.nodes:
                if node.name != "poll":
                    twin = copy(node)
                    twin.operands, twin.exit = (
                        mapped(node.operands),
                        node.exit and copied(node.exit),
                    )
                    nodes[node] = (
                        self._unchecked(twin, made) if node in self.proved else made.add(twin)
                    )
                    if self.defers and node in self.kept:
                        twin.exit, twin.detail = None, self.primitives[_DEFERRABLE[node.name]]
                        failure = made.add(
                            Node("or", I1, [failure, made.add(Node("failed", I1, [twin]))])
                        )
            failures[block], end = failure, block.end
            if isinstance(end, Jump):
                made.end = Jump(blocks[end.target], [*mapped(end.arguments), failure])
            elif isinstance(end, Branch):
                if_true, if_false = (blocks.get(each, each) for each in (end.if_true, end.if_false))
                made.end = Branch(nodes.get(end.condition, end.condition), if_true, if_false)
            elif isinstance(end, Return):
                made.end = Return(nodes.get(end.value, end.value))
            else:
                made.end = end and copied(end)
        header = blocks[self.loop.header]
        header.origin, header.is_chunked = self.loop.header.origin, True
        header.unrolling = self._unrolling()
        return header, header.phis[-1]

    def _unrolling(self) -> int | None:
        """LLVM will not unroll a loop with checks by itself, and gains nothing if floats wait."""
        if not self.could_vectorise:
            return 1
        is_checked = bool(self.kept) and not self.defers
        return (4 if len(self.nodes) <= _LARGEST_UNROLLED else 1) if is_checked else None

    def _unchecked(self, node: Node, block: Block) -> Node:
        if node.name in CHECKED:
            return block.add(Node(CHECKED[node.name], I64, node.operands))
        if node.name == "box_int":
            return block.add(self.primitives["box_small"].node(*node.operands))
        if node.name == "exact_float":
            return block.add(Node("sitofp", node.type, node.operands))
        return node.operands[0]

    def _add_undoing(self, begin: Block, finished: Block, has_failed: Node) -> Block:
        """Give the block that follows a chunk in which nothing failed."""

        def add(block: Block, operation: str, type: str, *operands: Node) -> Node:
            return block.add(Node(operation, type, [*operands], is_unique=True))

        undo, success, self.bounds.block = Block(), Block(), begin
        calculate, mark = self.bounds.calculate, add(begin, "stacksave", I64)
        for store in filter(_is_store, self.nodes):
            place = self.bounds.of(store.operands[1])
            assert place is not None
            low, high = self.bounds.in_order(place)
            each = 8 if store.name == "set_list_item" else struct.calcsize(store.name[-1])
            start = calculate("add", store.operands[0], calculate("multiply", low, each))
            size = calculate(
                "multiply", calculate("add", calculate("subtract", high, low), 1), each
            )
            saved = add(begin, "alloca", I64, size)
            add(begin, "memcpy", VOID, saved, start, size)
            add(undo, "memcpy", VOID, start, saved, size)
        for block in undo, success:
            add(block, "stackrestore", VOID, mark)
        undo.end = Jump(self.loop.header, [*self.bounds.starts.values()])
        finished.end = Branch(has_failed, undo, success)
        return success
