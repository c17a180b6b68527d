"""The steps by which a tile rebuilds the host's objects, and the order in which it takes them.

An object is first made empty, which needs little else and so breaks cycles. Further steps fill it.
Each has a stamp, and a tile skips a step that it has taken with the same stamp. So only what has
changed on the host is built again, and what a tile changed itself lasts.

Values are packed separately, so an object that is in two of them would become two. Such objects go
in a step of their own, which a tile takes again together with all the steps that refer to it.
"""

from __future__ import annotations

import enum
import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from ipupyc.host.packing import Packer, Refer, pack
from ipupyc.offloading.identities import Call, Identity, OnTile

# Explains why a value cannot travel.
Blame = Callable[[Exception], Exception]

_Key = tuple[int, str]  # The number of an object, and a part of it. "" is the object itself.
_SHARED_KEY = 0, " shared"


class _Packed(NamedTuple):
    value: object
    data: bytes
    copies: dict[int, object]  # What it copied that could be changed, by id.


class Steps:
    def __init__(self, refer: Refer) -> None:
        self._refer = refer
        self._keys: set[_Key] = set()
        self._makings: dict[_Key, bytes] = {}
        self._fillings: dict[_Key, _Packed] = {}
        self._waiting: list[Callable[[], None]] = []

    def make(self, owner: Identity, part: str, action: object) -> None:
        """Add a step that comes before all filling. For the part "", it gives the object."""
        if (key := (owner.number, part)) not in self._keys:
            self._keys.add(key)
            self._makings[key] = pack(action, self._refer)

    def fill(self, owner: Identity, part: str, action: Call, blame: Blame) -> None:
        """Add a step that carries the user's values. It follows those for what they refer to."""
        self._waiting.append(partial(self._pack_filling, (owner.number, part), action, blame))

    def parcels(self, values: Iterable[object], add_more: Callable[[], None]) -> list[bytes]:
        """A manifest, the steps that some values need, and those values."""
        packed = [self._pack(value) for value in values]
        while self._waiting:
            self._waiting.pop()()
            if not self._waiting:
                add_more()

        counts = Counter(each for filling in self._fillings.values() for each in filling.copies)
        counts.update({each for one in packed for each in one.copies if each in counts})
        sharing = _Sharing({each for each, count in counts.items() if count > 1}, self._refer)
        steps = [(key, _stamp(data) if key[1] else 0, data) for key, data in self._makings.items()]
        sharers: list[tuple[_Key, int, bytes]] = []
        for key, filling in self._fillings.items():
            data = sharing.repack(filling)
            (steps if data is filling.data else sharers).append((key, _stamp(filling.data), data))
        tail = [sharing.repack(each) for each in packed]
        if sharers:
            data = pack(Call(OnTile("share"), sharing.objects), self._refer)
            keys = pack([key for key, _, _ in sharers])
            sharers.insert(0, (_SHARED_KEY, _stamp(data + keys), data))
        manifest = [[(key, stamp) for key, stamp, _ in group] for group in (steps, sharers)]
        return [pack(manifest), *(data for _, _, data in steps + sharers), *tail]

    def _pack_filling(self, key: _Key, action: Call, blame: Blame) -> None:
        if key not in self._keys:
            self._keys.add(key)
            earlier = len(self._waiting)
            try:
                packed = self._pack(action)
            except (TypeError, ValueError) as error:
                raise blame(error) from None
            self._waiting.insert(earlier, partial(self._fillings.__setitem__, key, packed))

    def _pack(self, value: object) -> _Packed:
        packer = Packer(self._refer)
        data = packer.pack(value)
        copies = {id(each): each for each in packer.copies() if not isinstance(each, enum.Enum)}
        return _Packed(value, data, copies)


class _Sharing:
    """Gathers the outermost of the objects that have some ids, and packs references to them."""

    def __init__(self, ids: set[int], refer: Refer) -> None:
        self.objects: list[object] = []
        self._ids = ids
        self._refer = refer
        self._references: dict[int, Call] = {}

    def repack(self, packed: _Packed) -> bytes:
        if self._ids.isdisjoint(packed.copies):
            return packed.data
        return _ReplacingPacker(self._refer, self._replace).pack(packed.value)

    def _replace(self, value: object) -> object:
        if id(value) not in self._ids:
            return value
        if id(value) not in self._references:
            self._references[id(value)] = Call(OnTile("shared"), len(self.objects))
            self.objects.append(value)
        return self._references[id(value)]


class _ReplacingPacker(Packer):
    def __init__(self, refer: Refer, replace: Callable[[object], object]) -> None:
        super().__init__(refer)
        self._replace = replace

    def write(self, value: Any) -> Iterator[Any] | None:
        return super().write(self._replace(value))


def _stamp(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=6).digest())
