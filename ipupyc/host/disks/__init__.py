"""Disk images on the host. Only a run that has a disk imports the modules here."""

from __future__ import annotations

from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ipupyc.host.array import TileArray
    from ipupyc.targets import Target


def holding_disk(
    path: str | None, tiles: TileArray, target: Target, has_tensors: bool = False
) -> AbstractContextManager[object]:
    """Surrounds a run: gives tile 0 the image, if there is one, and saves it afterwards."""
    if path is None:
        return nullcontext()
    from ipupyc.host.disks.mounting import Disk

    return closing(Disk(path, tiles, target, has_tensors))
