"""Finds the mutable globals and statics of compiled C++.

On an IPU each tile has its own copy of one. Here all tiles share it, and race for it. The object's
symbols tell which variables are really there, and the user's text where each is declared.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ipupyc.toolchain.cxx import Symbol
from ipupyc.toolchain.reflection.expanded import Expansion

_WRITABLE_SECTION = re.compile(r"\.t?(bss|data(?!\.rel\.ro))")
_LAST_WORD = re.compile(r"(?:^|::)([^\W\d]\w*)(?:\[abi:\w+\]|<.*>|\.\w+)*$")
_NOT_TYPES = ("return", "else", "case", "goto", "delete", "throw", "do", "extern")


def find_mutable_statics(
    symbols: list[Symbol], expansion: Expansion
) -> Iterator[tuple[str, str, int]]:
    """The name, path and line of each one that the user declared."""
    for name in _writable_variables(symbols):
        declaration = re.compile(rf"(?:^|[;{{}}])([^;{{}}()]*[\w>*&,][\s*&]+){name}\s*[=;,\[({{]")
        found = [
            (match[1], origin)
            for line, origin in zip(expansion.lines, expansion.origins, strict=True)
            if name in line and (match := declaration.search(line))
            if match[1].split()[0] not in _NOT_TYPES
        ]
        # A local or a member elsewhere may have the same name.
        found.sort(key=lambda each: "static" not in each[0].split())
        # A constant that is worked out at load time is in writable memory too.
        if found and not re.search(r"\bconst(expr)?\b[^*]*$", found[0][0]):
            yield name, *found[0][1]


def _writable_variables(symbols: list[Symbol]) -> list[str]:
    writable = (name for name, section in symbols if _WRITABLE_SECTION.match(section))
    theirs = (name for name in writable if not name.startswith(("std::", "ipupyc", "guard ")))
    return sorted({word[1] for name in theirs if (word := _LAST_WORD.search(name))})
