"""A plan's programs for one rank. Rank 0 writes those of every rank.

All have the same control flow and the same crossings, so that their swaps pair up. Each has only
the moves and the vertices of its own tiles, and only rank 0's has the steps that reach the host.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ipupyc import program
from ipupyc.graph.exchange import (
    SIZE_BYTES,
    SOURCE_OFFSET,
    SOURCE_TILE,
    TARGET_OFFSET,
    TARGET_TILE,
    Moves,
)
from ipupyc.graph.memory import HOST
from ipupyc.graph.outline import StepSource, off_chip_side
from ipupyc.graph.plan import LoweredStep, Plan
from ipupyc.graph.runs import Ints, ints
from ipupyc.host.control import NOTHING, ControlPrograms, HostSide, Words
from ipupyc.host.ranks.leader import SharedArray
from ipupyc.host.ranks.routes import Router
from ipupyc.host.streams import host_zeros
from ipupyc.program import Program
from ipupyc.protocol import StepKind

_WORD_BYTES = 8
_LEAST_BLOCK_BYTES = 2**20
_NO_MOVES = np.empty((0, 5), np.int64)
_NO_ROUTE = (0, 0, 0)  # Half of a native `Route`.


class _RankPrograms(ControlPrograms):
    def __init__(self, plan: Plan, router: Router, host: HostSide, rank: int) -> None:
        self._router, self._rank = router, rank
        self._predicates: dict[Program, Words] = {}
        super().__init__(plan, router.addresses, host)

    # Control flow

    def _encode(self, node: Program, parts: Sequence[Words]) -> Words:
        if isinstance(node, program.Parallel):  # Its branches' swaps would not pair up.
            return self._sequence(*parts)
        if isinstance(node, program.Abort):  # The others learn of it in a second barrier.
            barrier = self._crossing({}, {})
            return self._sequence(barrier, barrier if self._rank else super()._encode(node, parts))
        if isinstance(node, program.Switch):
            return self._sequence(self._share_predicate(node), super()._encode(node, parts))
        if isinstance(node, program.RepeatWhile):
            parts = [self._sequence(parts[0], self._share_predicate(node)), *parts[1:]]
        return super()._encode(node, parts)

    def _share_predicate(self, node: program.Switch | program.RepeatWhile) -> Words:
        """The rank that holds it sends it to the others, which each test a copy."""
        move = self._plan.steps[self._plan.outline.step_of[node]].before[:1]
        holder = int(self._router.rank_of(move[0, SOURCE_TILE]))
        element, size_bytes = super()._test(node)
        if holder == self._rank:
            outward = dict.fromkeys(range(self._router.rank_count), self._outward(move))
            self._predicates[node] = element, size_bytes
            return self._crossing(outward, {})
        self._predicates[node] = (copy := self._record([0])), size_bytes
        return self._crossing({}, {holder: self._inward(ints([[HOST, 0, HOST, copy, size_bytes]]))})

    def _test(self, node: program.Switch | program.RepeatWhile) -> Words:
        return self._predicates[node]

    def _sequence(self, *steps: Words) -> Words:
        return self._group(StepKind.SEQUENCE, steps)

    # Steps that touch memory

    def _exchange(self, moves: Moves, is_barrier: bool = False) -> Words:
        crossing = self._cross(moves, is_barrier)
        return self._sequence(crossing, super()._exchange(self._within(moves)))

    def _compute(self, calls: Ints, inbound: Moves) -> Words:
        """One call is enough to say that another rank's tile takes part."""
        tile = calls[:, 0]
        is_kept = (self._router.rank_of(tile) == self._rank) | (np.diff(tile, prepend=-1) != 0)
        compute = super()._compute(calls[is_kept], self._within(inbound))
        return self._sequence(self._cross(inbound), compute)

    def _encode_with_host(self, source: StepSource, step: LoweredStep) -> Words | None:
        """Rank 0 collects the bytes in one place, or gives them out from there.

        A copy may end the run with an error, so no rank may then be behind it, or ahead.
        """
        is_copy = off_chip_side(source) is not None
        if not is_copy and not isinstance(source, program.PrintTensor):
            return None
        before, after = step.before.copy(), step.after.copy()
        with_host = self._meet_host(source, step._replace(before=before, after=after))
        collect, give_out = (self._exchange(moves, is_barrier=is_copy) for moves in (before, after))
        return self._sequence(collect, with_host, give_out)

    def _meet_host(self, source: StepSource, step: LoweredStep) -> Words:
        return NOTHING

    def _within(self, moves: Moves) -> Moves:
        source, target = self._router.ends_of(moves)
        return np.asarray(moves[(source == self._rank) & (target == self._rank)])

    def _cross(self, moves: Moves, is_barrier: bool = False) -> Words:
        source, target = self._router.ends_of(moves)
        is_crossing = source != target
        if not is_barrier and not is_crossing.any():
            return NOTHING
        leaves, arrives = (is_crossing & (end == self._rank) for end in (source, target))
        outward = {r: self._outward(each) for r, each in _by_rank(moves[leaves], target[leaves])}
        inward = {r: self._inward(each) for r, each in _by_rank(moves[arrives], source[arrives])}
        return self._crossing(outward, inward)

    def _outward(self, moves: Moves) -> Words:
        table = self._router.outward(moves)
        return int(moves[:, SIZE_BYTES].sum()), self._own(table), len(table)

    def _inward(self, moves: Moves) -> Words:
        table = self._router.inward(moves)
        return int(moves[:, SIZE_BYTES].sum()), self._own(table), len(table)

    def _crossing(self, outward: Mapping[int, Words], inward: Mapping[int, Words]) -> Words:
        ranks = range(self._router.rank_count)
        routes = (outward.get(rank, _NO_ROUTE) + inward.get(rank, _NO_ROUTE) for rank in ranks)
        return StepKind.CROSSING, 0, self._record(*routes)


class LeaderPrograms(_RankPrograms):
    def __init__(self, plan: Plan, router: Router, host: HostSide) -> None:
        super().__init__(plan, router, host, 0)

    def _meet_host(self, source: StepSource, step: LoweredStep) -> Words:
        """This points the host's ends of the step's moves at staging areas."""
        before = self._stage(step.before, SOURCE_TILE, TARGET_OFFSET, step.name)
        after = self._stage(step.after, TARGET_TILE, SOURCE_OFFSET, step.name)[:, [2, 3, 0, 1, 4]]
        staged = step._replace(before=before, after=after)
        return ControlPrograms._encode_with_host(self, source, staged) or NOTHING

    def _stage(self, moves: Moves, tile_column: int, host_column: int, name: str) -> Moves:
        """One move from a new area to the host. It goes by a tile's name, which errors mention."""
        if not len(moves):
            return _NO_MOVES
        size_bytes, tile = int(moves[:, SIZE_BYTES].sum()), moves[0, tile_column]
        area = self._own(host_zeros((size_bytes,), np.uint8, name))
        moves[:, host_column] += area
        return ints([[tile, area - self._addresses.bases[tile], HOST, 0, size_bytes]])


class FollowerPrograms(_RankPrograms):
    """Its tables are laid out here, for blocks of the follower's memory, and then sent there."""

    def __init__(
        self,
        plan: Plan,
        router: Router,
        host: HostSide,
        array: SharedArray,
        rank: int,
        entries: Mapping[str, int],
    ) -> None:
        self._array, self._entries_there = array, entries
        self._block, self._block_address, self._block_bytes = bytearray(), 0, 0
        super().__init__(plan, router, host, rank)
        self._send_block()

    def _vertex_entries(self) -> Ints:
        return ints([self._entries_there[each.name] for each in self._plan.vertex_types])

    def _own(self, array: NDArray[Any]) -> int:
        assert array.itemsize == _WORD_BYTES
        if len(self._block) + array.nbytes > self._block_bytes:
            self._send_block()
            self._block_bytes = max(2 * self._block_bytes, array.nbytes, _LEAST_BLOCK_BYTES)
            (self._block_address,) = self._order("reserve", self._block_bytes)
        self._block += array.tobytes()
        return self._block_address + len(self._block) - array.nbytes

    def _send_block(self) -> None:
        if self._block:
            self._order("fill", self._block_address, self._block)
            self._block = bytearray()

    def _order(self, method: str, *arguments: object) -> list[Any]:
        return list(self._array.order(method, {self._rank: arguments}).values())


def _by_rank(moves: Moves, ranks: Ints) -> list[tuple[int, Moves]]:
    return [(rank, moves[ranks == rank]) for rank in np.unique(ranks).tolist()]
