"""Declares stand-ins: functions that take the place of the VM's own in a specialised image."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from ipupyc.lower.subset import unreachable

F = TypeVar("F", bound=Callable[..., Any])

STAND_INS: dict[object, object] = {}


def replaces(*originals: object) -> Callable[[F], F]:
    def declare(function: F) -> F:
        STAND_INS.update(dict.fromkeys(originals, function))
        return function

    return declare


def needs_whole_interpreter(reason: bytes) -> NoReturn:
    """If the analysis gets here, the program is not specialised. So no core ever does."""
    unreachable()


def on_any_tile(flag: bool) -> bool:
    """Whether a flag may be set on some tile. Only the analysis can tell that it never is."""
    return True
