"""A tile has no source files, so every line is unknown. `warnings` asks for them."""

from __future__ import annotations


def getline(filename: str, lineno: int, module_globals: object = None) -> str:
    return ""


def getlines(filename: str, module_globals: object = None) -> list[str]:
    return []


def checkcache(filename: str | None = None) -> None:
    """Nothing is kept."""


clearcache = checkcache
