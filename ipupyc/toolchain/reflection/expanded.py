"""Reads what `c++ -E` writes: the user's own text, where it came from, and the other headers."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

_MARKER = re.compile(r'# (\d+) "((?:[^"\\]|\\.)*)"((?: \d)*)')
_ENTERS_FILE = " 1"
_IS_SYSTEM_HEADER = " 3"


@dataclass
class Expansion:
    """`lines` leaves out the system's headers and ours, and `origins` has each one's path and line.

    `entered` has the real path of every file that the compiler included.
    """

    lines: list[str] = field(default_factory=list)
    origins: list[tuple[str, int]] = field(default_factory=list)
    entered: set[str] = field(default_factory=set)
    system_headers: set[str] = field(default_factory=set)


def read_expansion(output: str) -> Expansion:
    expansion = Expansion()
    path, number = "", 0
    for line in output.split("\n"):
        marker = _MARKER.fullmatch(line)
        if marker is not None:
            number, path = int(marker[1]), _unescape(marker[2])
            # The system flag alone is not enough: g++ also sets it around a system macro's text.
            if _ENTERS_FILE in marker[3]:
                expansion.entered.add(path)
                if _IS_SYSTEM_HEADER in marker[3]:
                    expansion.system_headers.add(path)
            continue
        if line and path not in expansion.system_headers:
            expansion.lines.append(line)
            expansion.origins.append((path, number))
        number += 1
    return expansion


def _unescape(path: str) -> str:
    if "\\" not in path:
        return path
    escaped = path.encode("utf-8", "surrogateescape")
    return os.fsdecode(escaped.decode("unicode_escape").encode("latin-1"))
