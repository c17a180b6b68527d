"""Lark parsers, kept in the cache because loading one is much quicker than building it."""

from __future__ import annotations

import io
from functools import cache
from pathlib import Path

import lark

from ipupyc.cpython import parsing
from ipupyc.toolchain.cache import Entry, digest


@cache
def load_parser(grammar_file: Path) -> lark.Lark:
    grammar = grammar_file.read_text(encoding="utf-8")
    entry = Entry("parsers", digest(lark.__version__, grammar))
    saved = entry.read()
    if saved is not None:
        return lark.Lark.load(io.BytesIO(saved))
    with parsing():  # Lark evaluates the strings of a grammar as Python.
        parser = lark.Lark(grammar, parser="lalr", maybe_placeholders=False)
    stream = io.BytesIO()
    parser.save(stream)
    entry.write(stream.getvalue())
    return parser
