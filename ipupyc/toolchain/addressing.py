"""Finds where a source only takes the address of an element.

`&field[field.size()]` is how codelets spell the end of a vector, but `operator[]` cannot tell that
from a read beyond it. So the checking mode is told the lines, and looks there before it complains.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

_NAME = re.compile(r"(?:this\s*->\s*)?\b([A-Za-z_]\w*)\s*(?=\[)", re.ASCII)
# An `&` that follows no operand, or else a cast to a pointer.
_ADDRESS_OF = re.compile(r"(?:^|[-+=<>?:,;({]|\breturn|\*\s*\))\s*&\s*\(*\s*$")
_LOOK_BEHIND = 80
_MOST_CHARACTERS = 100_000  # They go in one argument of a command.


def addresses_taken(files: Iterable[Sequence[str]]) -> str:
    """Words of the form `line:name:subscripts`, each with a space on both sides."""
    uses: dict[str, bool] = {}
    for lines in files:
        for number, line in enumerate(lines, 1):
            for name, depth, is_address in _subscripts(line):
                word = f"{number}:{name}:{depth}"
                uses[word] = is_address and uses.get(word, True)
    words = " ".join(word for word, is_address in uses.items() if is_address)
    return f" {words} "[:_MOST_CHARACTERS]


def _subscripts(line: str) -> Iterator[tuple[str, int, bool]]:
    """For each `[]`: the name, which of its subscripts this is, and whether an `&` takes it."""
    opened, closers = [], {}
    for bracket in re.finditer(r"\[|\]\s*", line):
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif opened:
            closers[opened.pop()] = bracket.end()
    for name in _NAME.finditer(line):
        is_taken = _ADDRESS_OF.search(line, max(name.start() - _LOOK_BEHIND, 0), name.start())
        at, depth = name.end(), 0
        while at in closers:
            at, depth = closers[at], depth + 1
            yield name[1], depth, bool(is_taken) and not line.startswith(("[", ".", "->"), at)
