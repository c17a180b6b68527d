"""Stands for the tiles' module `tile`, so that a host program can import it for its functions."""

from typing import Any

from ipupyc.diagnostics import Error as _Error


class _OnlyOnTiles(_Error, AttributeError):
    """`hasattr` absorbs it."""


def __getattr__(name: str) -> Any:
    raise _OnlyOnTiles(f"tile.{name} can be used only on a tile, as in an offloaded function")
