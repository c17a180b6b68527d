"""The shape of a flow graph, of bytecode or of SSA: its order, its dominators and its loops."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

B = TypeVar("B", bound=Hashable)


class Loop(Generic[B]):
    def __init__(self, header: B) -> None:
        self.header = header
        self.latches: list[B] = []  # The blocks that jump back to the header.
        self.blocks: set[B] = {header}  # With those of inner loops.
        self.parent: Loop[B] | None = None
        self.children: list[Loop[B]] = []

    def outwards(self) -> Iterator[Loop[B]]:
        loop: Loop[B] | None = self
        while loop is not None:
            yield loop
            loop = loop.parent

    @property
    def height(self) -> int:
        """1 for an innermost loop."""
        return 1 + max((child.height for child in self.children), default=0)


class Shape(Generic[B]):
    """Of the blocks that can be reached from an entry."""

    def __init__(self, entry: B, successors: Callable[[B], Iterable[B]]) -> None:
        self.order = _reverse_postorder(entry, successors)
        self.rank = {block: rank for rank, block in enumerate(self.order)}
        self.predecessors: dict[B, list[B]] = {block: [] for block in self.order}
        for block in self.order:
            for successor in successors(block):
                self.predecessors[successor].append(block)
        self._dominator = {entry: entry}
        self._find_dominators()
        self.loops: list[Loop[B]] = []  # Each comes before those inside it.
        self.innermost: dict[B, Loop[B]] = {}
        self._find_loops()

    def dominates(self, first: B, second: B) -> bool:
        while self.rank[second] > self.rank[first]:
            second = self._dominator[second]
        return first == second

    def runs_every_lap(self, block: B, loop: Loop[B]) -> bool:
        return all(self.dominates(block, latch) for latch in loop.latches)

    def way_into(self, loop: Loop[B]) -> B:
        """Of a loop that is entered from one block."""
        (before,) = (each for each in self.predecessors[loop.header] if each not in loop.blocks)
        return before

    def loops_around(self, block: B) -> list[Loop[B]]:
        """Innermost first."""
        return list(self.innermost[block].outwards()) if block in self.innermost else []

    def _find_dominators(self) -> None:
        """Structured code has no jump into a loop's middle, so one pass settles these."""
        for block in self.order[1:]:
            found, *others = [each for each in self.predecessors[block] if each in self._dominator]
            for other in others:
                while found != other:
                    if self.rank[found] > self.rank[other]:
                        found = self._dominator[found]
                    else:
                        other = self._dominator[other]
            self._dominator[block] = found

    def _find_loops(self) -> None:
        for header in self.order:
            loop = Loop(header)
            loop.latches = [
                each
                for each in self.predecessors[header]
                if self.rank[each] >= self.rank[header] and self.dominates(header, each)
            ]
            if not loop.latches:
                continue
            waiting = loop.latches.copy()
            while waiting:
                if (block := waiting.pop()) not in loop.blocks:
                    loop.blocks.add(block)
                    waiting += self.predecessors[block]
            loop.parent = self.innermost.get(header)
            if loop.parent is not None:
                loop.parent.children.append(loop)
            self.innermost.update(dict.fromkeys(loop.blocks, loop))
            self.loops.append(loop)


def _reverse_postorder(entry: B, successors: Callable[[B], Iterable[B]]) -> list[B]:
    finished: list[B] = []
    seen, path = {entry}, [(entry, iter(successors(entry)))]
    while path:
        following = next((each for each in path[-1][1] if each not in seen), None)
        if following is None:
            finished.append(path.pop()[0])
        else:
            seen.add(following)
            path.append((following, iter(successors(following))))
    return finished[::-1]


def reachable(starts: Iterable[B], successors: Callable[[B], Iterable[B]]) -> Iterator[B]:
    """The starts and all that they lead to, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for each in found:
        yield each
        for successor in successors(each):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
