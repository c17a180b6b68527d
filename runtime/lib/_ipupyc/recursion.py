"""Keeps a `__repr__` that is written in Python from following a cycle for ever."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_being_shown: list[object] = []


def guarded(show: Any) -> Any:
    """Decorate a `__repr__`, so that an object met inside itself shows as three dots."""

    def __repr__(self: object) -> Any:
        for other in _being_shown:
            if other is self:
                return "..."
        _being_shown.append(self)
        try:
            return show(self)
        finally:
            _being_shown.pop()

    return __repr__
