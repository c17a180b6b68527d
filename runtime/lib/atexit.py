"""Functions to call when the program ends."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_registered: list[tuple[Any, tuple[object, ...], dict[str, object]]] = []


def register(function: Any, /, *arguments: object, **keywords: object) -> Any:
    if not callable(function):
        raise TypeError("the first argument must be callable")
    _registered.append((function, arguments, keywords))
    return function


def unregister(function: object, /) -> None:
    _registered[:] = [entry for entry in _registered if entry[0] != function]


def _run_exitfuncs() -> None:
    while _registered:
        function, arguments, keywords = _registered.pop()
        try:
            function(*arguments, **keywords)
        except Exception as error:
            __import__("traceback")._report_ignored(function, error)
