"""Declares stand-ins: functions that take the place of the VM's own in an image."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

STAND_INS: dict[object, object] = {}


def replaces(*originals: object) -> Callable[[F], F]:
    def declare(function: F) -> F:
        STAND_INS.update(dict.fromkeys(originals, function))
        return function

    return declare
