"""Chooses between a tile's own memory and the slower memory that the tiles share."""

from __future__ import annotations

from _placement import choose as _choose
from _placement import is_shared

__all__ = ["is_shared", "shared"]


class shared:
    """Within `with shared():`, new objects go to shared memory."""

    def __enter__(self) -> None:
        self._before = _choose(True)

    def __exit__(self, *exception: object) -> None:
        _choose(self._before)
