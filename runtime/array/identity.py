"""The module `_tile`: where in the array a tile is. Programs import the library's `tile`."""

from typing import cast

from ..vm.image.natives import BuiltinModule
from ..vm.objects.dict import Dict
from ..vm.objects.str import text
from ..vm.tile import tile
from ..vm.values import small_int
from .state import Slot

_module = BuiltinModule("_tile")


@_module.initialiser
def _initialise(namespace: Dict) -> None:
    chip_count = cast(Slot, tile.embedder).array.chip_count
    namespace.set(text("id"), tile.boxed_id)
    namespace.set(text("count"), tile.boxed_count)
    namespace.set(text("ipu"), small_int(tile.id * chip_count // tile.count))
