"""What happens between the supersteps of bare-metal tiles: delivery, collectives and deadlocks.

The rules are those of runtime/array/post.py, so that a program prints what its hosted run prints.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ipupyc.protocol import ANY_TILE, Op, Wait
from ipupyc.protocol.metal import Folding
from ipupyc.protocol.packing import Tag

_LETTER_HEAD_BYTES = 48
_ALLOWANCE_BYTES = 256 * 2**10  # What a tile may have waiting to be received.
_SPARE_BYTES = 64 * 2**20  # What senders may get in all, when nothing else can go on.


class Answer(NamedTuple):
    number: int = 0
    items: Sequence[bytes] | None = None


@dataclass(eq=False)
class Letter:
    source: int
    target: int
    data: bytes


class Inbox:
    def __init__(self) -> None:
        self._arrivals: OrderedDict[Letter, None] = OrderedDict()
        self._by_source: defaultdict[int, deque[Letter]] = defaultdict(deque)

    def add(self, letter: Letter) -> None:
        self._arrivals[letter] = None
        self._by_source[letter.source].append(letter)

    def has(self, source: int) -> bool:
        return bool(self._arrivals if source == ANY_TILE else self._by_source[source])

    def take(self, source: int) -> Letter:
        source = next(iter(self._arrivals)).source if source == ANY_TILE else source
        letter = self._by_source[source].popleft()
        del self._arrivals[letter]
        return letter


@dataclass
class Post:
    """One tile's part."""

    tile: int
    has_ended: bool = False
    wait: Wait = Wait.NOTHING
    peer: int = ANY_TILE  # Or a collective's root.
    op: Op = Op.NONE
    inbox: Inbox = field(default_factory=Inbox)
    outgoing: list[Letter] = field(default_factory=list)
    received: list[Letter] = field(default_factory=list)  # Their senders still lack the room.
    unreceived: Counter[int] = field(default_factory=Counter)
    outstanding_bytes: int = 0
    spare_bytes: int = 0
    items: list[bytes] = field(default_factory=list)  # The last are for its next collective.
    is_item_an_error: bool = False
    answer: Answer = field(default_factory=Answer)

    @property
    def has_room(self) -> bool:
        return self.outstanding_bytes < _ALLOWANCE_BYTES + self.spare_bytes

    def send(self, target: int, data: bytes) -> None:
        self.outgoing.append(Letter(self.tile, target, data))
        self.outstanding_bytes += _LETTER_HEAD_BYTES + len(data)
        self.unreceived[target] += 1

    def receive(self, source: int) -> bytes:
        self.received.append(self.inbox.take(source))
        return self.received[-1].data

    def take_items(self, count: int) -> list[bytes]:
        self.items, taken = self.items[:-count], self.items[-count:]
        return taken


class Office:
    def __init__(self, tile_count: int) -> None:
        self.posts = [Post(tile) for tile in range(tile_count)]

    def settle(self, active: Sequence[int]) -> list[int]:
        """End a superstep, and list the tiles of the next. Any that are left out then wait."""
        polling = []
        for post in map(self.posts.__getitem__, active):
            self._move_letters(post)
            if post.wait == Wait.POLL:
                post.wait = Wait.NOTHING
                polling.append(post)
        running = [post for post in self.posts if not post.has_ended]
        arrived = [post for post in running if post.wait >= Wait.SYNC]
        if len({(post.wait, post.peer, post.op) for post in arrived}) > 1:
            return []
        if arrived and arrived[0].wait != Wait.SYNC and len(running) < len(self.posts):
            return []
        if arrived and len(arrived) == len(running):
            for post, answer in zip(arrived, _complete(arrived), strict=True):
                post.wait, post.answer = Wait.NOTHING, answer
        elif sum(post.wait == Wait.NOTHING for post in running) == len(polling):
            self._grant_room()
        return [post.tile for post in running if post.wait == Wait.NOTHING]

    def _move_letters(self, post: Post) -> None:
        for letter in post.received:
            sender = self.posts[letter.source]
            sender.unreceived[post.tile] -= 1
            sender.outstanding_bytes -= _LETTER_HEAD_BYTES + len(letter.data)
            if sender.outstanding_bytes < _ALLOWANCE_BYTES:
                sender.spare_bytes = 0
            has_receipt = sender.wait == Wait.RECEIPT and not sender.unreceived[sender.peer]
            if has_receipt or (sender.wait == Wait.ROOM and sender.has_room):
                sender.wait = Wait.NOTHING
        for letter in post.outgoing:
            target = self.posts[letter.target]
            target.inbox.add(letter)
            if target.wait == Wait.RECEIVE and target.peer in (ANY_TILE, post.tile):
                target.wait = Wait.NOTHING
        post.received, post.outgoing = [], []

    def _grant_room(self) -> None:
        """Let each sender that waits have twice as much outstanding, while any is to spare."""
        left_bytes = _SPARE_BYTES - sum(post.spare_bytes for post in self.posts)
        for post in self.posts:
            if post.wait == Wait.ROOM:
                wanted = 2 * post.outstanding_bytes - _ALLOWANCE_BYTES - post.spare_bytes
                post.spare_bytes += (granted := min(wanted, left_bytes))
                left_bytes -= granted
                post.wait = Wait.NOTHING if post.has_room else Wait.ROOM


def _complete(posts: list[Post]) -> list[Answer]:
    """What each tile gets from the collective that they have all reached."""
    count, kind, root, op = len(posts), posts[0].wait, posts[0].peer, posts[0].op
    if kind == Wait.SYNC:
        return [Answer()] * count
    if op == Op.FOLDED:
        return [Answer(posts[0].is_item_an_error, posts[0].take_items(1))] * count
    if kind == Wait.BCAST:
        return [Answer(0, posts[root].take_items(1))] * count
    if kind == Wait.SCATTER:
        return [Answer(0, [item]) for item in posts[root].take_items(count)]
    if kind == Wait.EXCHANGE:
        rows = [post.take_items(count) for post in posts]
        return [Answer(0, column) for column in zip(*rows, strict=True)]
    items = [post.items.pop() for post in posts]
    is_wanted = [root in (ANY_TILE, post.tile) for post in posts]
    if op == Op.NONE:
        return [Answer(0, items if wants else None) for wants in is_wanted]
    if op != Op.FUNCTION and all(item[0] in (Tag.INT, Tag.FLOAT) for item in items):
        folds = Answer(Folding.FOR_ITSELF, items)
        return [folds if wants else Answer(Folding.NOT_WANTED) for wants in is_wanted]
    return [Answer(Folding.FOR_ALL, items), *[Answer(Folding.BY_ANOTHER)] * (count - 1)]
