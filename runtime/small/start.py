"""Where a core with a specialised image starts."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, address, export, size_of, static, u8, using, variable
from ipupyc.protocol.metal import CODE, Request

from ..metal.services import give_way, write
from ..metal.window import desk, halt
from ..vm.memory.bitmaps import GRANULE_BYTES, GROUP_GRANULES, Group
from ..vm.objects.words import PADDING_BYTES
from ..vm.tile import Services, Tile, tile
from ..vm.values import small_int
from .linking import LINKAGE, PROGRAM
from .names import define_predefined, run_top_level

_TILE = variable(Tile)
_SERVICES = static(Services, write=write, give_way=give_way)  # The others are ruled out.
_RECURSION_LIMIT = 1000


@export
def start() -> None:
    with using(_TILE):
        desk().tile = cast(Ptr[u8], tile)
        tile.id, tile.count, tile.services = desk().id, desk().count, _SERVICES
        tile.boxed_id, tile.boxed_count = small_int(tile.id), small_int(tile.count)
        tile.stack_base, tile.stack_limit = cast(Ptr[u8], CODE), desk().stack_limit
        tile.recursion_limit, tile.frame = _RECURSION_LIMIT, tile.root_frame
        tile.root_frame.top = cast(Ptr[u8], address(tile.first_segment))
        tile.stress = PROGRAM.is_checked and desk().is_stressed != 0
        lay_out_heap(desk().arena, desk().arena_bytes)
        define_predefined()
        run_top_level(LINKAGE.unit.codes[0])
        halt(Request.END, 0)


def lay_out_heap(memory: Ptr[u8], size_bytes: int) -> None:
    """As `lay_out_arena`, for a tile that lies elsewhere and keeps no reserve."""
    bitmap_bytes = (size_bytes // (GROUP_GRANULES * GRANULE_BYTES) + 2) * size_of(Group)
    heap = tile.heap
    heap.groups = cast(Ptr[Embedded[Group]], memory + bitmap_bytes) - 1
    heap.base = heap.cursor = memory + bitmap_bytes
    heap.granules = (size_bytes - bitmap_bytes - PADDING_BYTES) // GRANULE_BYTES
    heap.ordinary_granules = heap.granules
