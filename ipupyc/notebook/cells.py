"""Compiles a cell. The lines between `!RepeatBlock(n)` and `!EndRepeat` run n times."""

from __future__ import annotations

import re
from typing import NamedTuple

from ipupyc.diagnostics import CompileError, Span
from ipupyc.host.entries import compile_entry

_BEGIN = re.compile(r"!RepeatBlock\s*\(\s*(\d{1,18})\s*\)\s*(#.*)?")
_END = re.compile(r"!EndRepeat\s*(#.*)?")


class Part(NamedTuple):
    unit: bytes
    repeats: int


def compile_cell(text: str, path: str) -> list[Part]:
    lines, parts, start = text.split("\n"), [], 0
    block: tuple[int, Span] | None = None  # The open one's count and place.

    def add_part(end: int, repeats: int) -> None:
        source = "\n".join(lines[start:end])
        if source.strip():
            if block and source.lstrip("\n")[0] in " \t":  # Its lines may be indented, or not.
                unit = compile_entry(f"if True:\n{source}", path, "none", start)
            else:
                unit = compile_entry(
                    source, path, "last" if end == len(lines) else "none", start + 1
                )
            parts.append(Part(unit, repeats))

    for index, line in enumerate(lines):
        if not line.startswith(("!RepeatBlock", "!EndRepeat")):
            continue
        at = Span(path, index + 1, 0, len(line), line)
        if block is None and (begin := _BEGIN.fullmatch(line)):
            add_part(index, 1)
            block = int(begin[1]), at
        elif block is not None and _END.fullmatch(line):
            add_part(index, block[0])
            block = None
        else:
            expected = "!EndRepeat" if block else "a count, as in !RepeatBlock(10)"
            raise CompileError(f"expected {expected}", at)
        start = index + 1
    if block is not None:
        raise CompileError("this block has no !EndRepeat", block[1])
    add_part(len(lines), 1)
    return parts
