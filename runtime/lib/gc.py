"""Controls the collector. `mem_alloc` and `mem_free` are MicroPython's, and count bytes."""

from __future__ import annotations

import _vm
from _vm import mem_alloc, mem_free  # noqa: F401

_MOST_ROUNDS = 4
_is_enabled = True
_thresholds = [700, 10, 10]
garbage: list[object] = []


def collect(generation: int = 2) -> int:
    """There are no generations, and nothing counts the objects that are freed."""
    if not 0 <= generation <= 2:
        raise ValueError("invalid generation")
    # Each turn of the loop begins with a jump, where stale words go and finalisers run.
    rounds = range(_MOST_ROUNDS)
    _vm.pause_at_next_jump()
    for _ in rounds:
        if not _vm.collect():
            break
    return 0


def get_threshold() -> tuple[int, ...]:
    return tuple(_thresholds)


def set_threshold(first: int, /, *others: int) -> None:
    """The numbers are only kept: a tile decides for itself when to collect."""
    for generation, threshold in enumerate((first, *others)):
        _thresholds[generation] = threshold


def enable() -> None:
    _switch(True)


def disable() -> None:
    """From now on, collect only when memory would otherwise run out."""
    _switch(False)


def _switch(is_enabled: bool) -> None:
    global _is_enabled
    _is_enabled = is_enabled
    _vm.collect_only_when_full(not is_enabled)


def isenabled() -> bool:
    return _is_enabled
