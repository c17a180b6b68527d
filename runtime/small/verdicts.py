"""Calls that mean something to the analysis."""

from __future__ import annotations

from typing import NoReturn

from ipupyc.lower.subset import unreachable


def needs_whole_interpreter(reason: bytes) -> NoReturn:
    """If the analysis gets here, the program is not specialised. So no core ever does."""
    unreachable()


def on_any_tile(flag: bool) -> bool:
    """Whether a flag may be set on some tile. Only the analysis can tell that it never is."""
    return True
