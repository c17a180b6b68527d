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
        declarator = re.compile(rf"([^;{{}}()]*)\b{name}\s*[=;,\[({{]")
        found = [
            (match[1], origin)
            for line, origin in zip(expansion.lines, expansion.origins, strict=True)
            if name in line and (match := declarator.search(line))
        ]
        if found:
            before, (path, number) = max(found, key=lambda each: _likelihood(each[0]))
            # A constant that is worked out at load time is in writable memory too.
            if not re.search(r"\bconst(expr)?\b[^*]*$", before):
                yield name, path, number


def _likelihood(before: str) -> tuple[bool, bool]:
    """That these words declare the variable, and are not a use of it or a namesake's."""
    words = before.split()
    return "static" in words, bool(words) and words[0] not in _NOT_TYPES and "=" not in before


def _writable_variables(symbols: list[Symbol]) -> list[str]:
    writable = (name for name, section in symbols if _WRITABLE_SECTION.match(section))
    theirs = (name for name in writable if not name.startswith(("std::", "ipupyc", "guard ")))
    return sorted({word[1] for name in theirs if (word := _LAST_WORD.search(name))})
