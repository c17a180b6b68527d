"""Explains why tiles can go no further: which wait, for what, and on which line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ipupyc.diagnostics import DeadlockError
from ipupyc.host.failures import Frame, LineReader, is_library
from ipupyc.host.output import name_tiles
from ipupyc.protocol import ANY_TILE, Op, Wait

_GROUPS_SHOWN = 8
_PEERS_SHOWN = 4
_LONGEST_SOURCE_LINE = 200
_HOPES = {
    Wait.RECEIVE: "for a message from {}",
    Wait.ROOM: "for room to send to {}",
    Wait.RECEIPT: "for a message to be received by {}",
}


class Stuck(NamedTuple):
    """A tile that waits in vain. Its innermost frame comes first."""

    tile: int
    vertex: str | None
    wait: Wait
    peer: int
    op: Op
    frames: tuple[Frame, ...]

    @property
    def place(self) -> Frame | None:
        own = (frame for frame in self.frames if not is_library(frame.path))
        return next(own, self.frames[-1] if self.frames else None)

    @property
    def call(self) -> str:
        """A collective, with all that the tiles must agree on."""
        op = "a function" if self.op == Op.FUNCTION else f'"{self.op.name.lower()}"'
        details = [f"op={op}"] * (Op.NONE < self.op < Op.FOLDED)
        details += [f"root={self.peer}"] * (self.peer != ANY_TILE)
        return f"{self.wait.name.lower()}({', '.join(details)})"


class Members(NamedTuple):
    """The tiles of a run at the moment of its deadlock."""

    running: frozenset[int] = frozenset()
    ended: frozenset[int] = frozenset()
    host: int = ANY_TILE

    def joined(self, host: int, words: Sequence[int]) -> Members:
        """With those of a MEMBERS record. Each branch of a Parallel may send one."""
        running = self.running.union(word for word in words if word >= 0)
        return Members(running, self.ended.union(~word for word in words if word < 0), host)

    def name(self, tiles: Sequence[int]) -> str:
        others = [tile for tile in tiles if tile != self.host]
        names = [name_tiles(others)] if others else []
        return " and ".join(names + ["the host"] * (self.host in tiles))

    def name_peer(self, peer: int) -> str:
        if peer == ANY_TILE:
            return "any tile"
        if peer in self.running:
            return self.name([peer])
        fate = "has ended" if peer in self.ended else "is not in this run"
        return f"{self.name([peer])}, which {fate}"


def deadlock_error(
    stuck: Sequence[Stuck], members: Members, read_line: LineReader
) -> DeadlockError:
    """Tiles that wait in the same way on the same line are shown once."""
    groups: dict[object, list[Stuck]] = {}
    for each in sorted(stuck):
        how = each.call if each.wait >= Wait.SYNC else each.wait
        groups.setdefault((how, each.vertex, each.place), []).append(each)
    calls = {each.call for each, *_ in groups.values() if each.wait >= Wait.SYNC}
    if len(calls) > 1:
        summary = "the tiles disagree about which collective comes next"
    elif calls - {"sync()"} and members.ended:
        summary = "a collective needs every tile of the run"
    else:
        summary = "every tile that is still running waits for another"

    shown = list(groups.values())[:_GROUPS_SHOWN]
    lines = [f"{_prefix(shown[0][0])}error: deadlock: {summary}"]
    for group in shown:
        lines += _describe(group, members, read_line)
    if hidden := sorted(each.tile for group in [*groups.values()][len(shown) :] for each in group):
        lines.append(f"note: {members.name(hidden)} {_verb(hidden)} in other ways")
    if ended := sorted(members.ended):
        lines.append(f"note: {members.name(ended)} {'has' if len(ended) == 1 else 'have'} ended")
    return DeadlockError("\n".join(lines))


def _describe(group: list[Stuck], members: Members, read_line: LineReader) -> list[str]:
    first, tiles = group[0], [each.tile for each in group]
    is_uniform = all(each.peer == first.peer for each in group)
    if first.wait >= Wait.SYNC:
        how = f"in {first.call}"
    else:
        how = _HOPES[first.wait].format(members.name_peer(first.peer) if is_uniform else "a tile")
    vertex = f", in vertex '{first.vertex}'," if first.vertex else ""
    lines = [f"{_prefix(first)}note: {members.name(tiles)}{vertex} {_verb(tiles)} {how}"]
    if first.place and (text := read_line(first.place.path, first.place.line).strip()):
        lines.append(f"    {text[:_LONGEST_SOURCE_LINE]}")
    if not is_uniform:
        # Those whose peer has gone are the likeliest cause.
        for each in sorted(group, key=lambda each: each.peer in members.running)[:_PEERS_SHOWN]:
            lines.append(f"  {members.name([each.tile])} waits for {members.name_peer(each.peer)}")
        if len(group) > _PEERS_SHOWN:
            lines.append(f"  and {len(group) - _PEERS_SHOWN:,} more")
    if first.wait == Wait.ROOM:
        lines.append("  too much that was sent before has not been received")
    return lines


def _prefix(stuck: Stuck) -> str:
    return f"{stuck.place.path}:{stuck.place.line}: " if stuck.place else ""


def _verb(tiles: Sequence[int]) -> str:
    return "waits" if len(tiles) == 1 else "wait"
