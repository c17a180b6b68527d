"""The module `tile`, and what it says of a tile's place. It is built in, so it costs a tile little.

`messages.py` and `collectives.py` add its functions.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import inline

from ..vm.image.natives import function
from ..vm.importing import loaded_modules
from ..vm.objects.dict import Dict, new_dict
from ..vm.objects.module import Module
from ..vm.objects.range import Range
from ..vm.objects.singletons import NONE
from ..vm.objects.str import Str, text
from ..vm.objects.tuple import new_tuple
from ..vm.protocols.calling import call
from ..vm.tile import tile
from ..vm.values import Value, small_int
from .conventions import public
from .state import Slot


@inline
def running_slot() -> Slot:
    return cast(Slot, tile.embedder)


@public.initialiser
def _initialise(namespace: Dict) -> None:
    array = running_slot().array
    real_count = array.tile_count - array.virtual_count
    namespace.set(text("id"), tile.boxed_id)
    namespace.set(text("count"), tile.boxed_count)
    namespace.set(text("state"), new_dict())
    if tile.id < real_count:
        namespace.set(text("ipu"), small_int(tile.id * array.chip_count // real_count))


@function(public, "__getattr__")
def changing_attribute(name: Str, /) -> Value:
    slot = running_slot()
    if name.equals(text("worker")):
        return small_int(slot.worker)
    if name.equals(text("host")):
        return small_int(slot.array.tile_count) if slot.crew.has_host else NONE
    raise AttributeError(f"module 'tile' has no attribute '{name}'")


@function(public)
def peers() -> Value:
    """The tiles of this run in order, with this one: those that a collective is among."""
    members, count = running_slot().crew.members, running_slot().crew.member_count
    if members[count - 1].id - members[0].id == count - 1:
        return call(Range.TYPE, small_int(members[0].id), small_int(members[0].id + count))
    ids = new_tuple(count)
    for rank in range(count):
        ids.items[rank] = small_int(members[rank].id)
    return ids


def set_count(count: int) -> None:
    """Change what the running tile takes to be the number of tiles."""
    tile.count, tile.boxed_count = count, small_int(count)
    if isinstance(module := loaded_modules().get_name(text("tile")), Module):
        module.attributes.set(text("count"), tile.boxed_count)
