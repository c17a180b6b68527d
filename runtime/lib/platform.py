"""What a tile can say about where it runs."""

from __future__ import annotations

import sys


def python_implementation() -> str:
    return "ipupyc"


def python_version() -> str:
    return sys.version.partition(" ")[0]


def python_version_tuple() -> tuple[str, ...]:
    return tuple(python_version().split("."))


def system() -> str:
    return "ipupyc"


def release() -> str:
    return sys.version.rpartition(" ")[2].rstrip(")")


def machine() -> str:
    return "tile"


def platform(aliased: bool = False, terse: bool = False) -> str:
    return f"{system()}-{release()}-{machine()}"
