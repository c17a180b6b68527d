"""Finds the blocks and the includes of a C++ file, with the grammar in `scanner.lark`."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from lark import Lark, Token, Tree

from ipupyc.extract.source import Region, Source

GRAMMAR = Path(__file__).with_name("scanner.lark")


class Include(NamedTuple):
    """A header that a file names, in whichever branch."""

    name: str
    quoted: bool
    line: int


class Scan(NamedTuple):
    regions: list[Region]
    includes: list[Include]


def scan(source: Source, parser: Lark) -> Scan:
    """Scan with an LALR parser of GRAMMAR, which the caller is free to cache."""
    found = Scan([], [])
    depth = 0
    for item in parser.parse(source.text).children:
        assert isinstance(item, Tree)
        tokens = [child for child in item.children if isinstance(child, Token)]
        if item.data == "open_conditional":
            depth += 1
        elif item.data == "close_conditional":
            depth = max(depth - 1, 0)
        elif item.data == "include":
            found.includes.append(_include(tokens[0]))
        else:
            opening = _lines(tokens[0])
            closing = _lines(tokens[-1]) if tokens[1:] else range(opening.stop, opening.stop)
            body = range(opening.stop, closing.start)
            found.regions.append(Region(opening, body, closing, conditional=depth > 0))
    return found


def _lines(token: Token) -> range:
    assert token.line is not None
    return range(token.line, token.line + token.count("\n"))


def _include(token: Token) -> Include:
    assert token.end_line is not None
    quoted = token.endswith('"')
    start = token.rindex('"' if quoted else "<", 0, -1) + 1
    return Include(token[start:-1], quoted, token.end_line)
