"""Compiles the Python files that a tile has read from its disk."""

from __future__ import annotations

from collections.abc import MutableMapping
from functools import lru_cache

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.units import compile_unit, decode_python

_unit_of = lru_cache(maxsize=1)(compile_unit)  # Every tile may ask for the same script.


def _compile(sources: MutableMapping[str, str], request: bytes) -> bytes:
    """Given a path, a NUL and a file's bytes, make its unit and keep its text for tracebacks."""
    name, _, content = request.partition(b"\0")
    path = name.decode(errors="replace")
    sources[path] = ""
    sources[path] = source = decode_python(content, path)
    return _unit_of(source, path)


def is_unit(reply: bytes) -> bool:
    return not reply.startswith(b"\0")


def serve_compiling(sources: MutableMapping[str, str], request: bytes) -> bytes:
    """The unit; or a mistake's line, column, message and text, each after a NUL."""
    try:
        return _compile(sources, request)
    except CompileError as error:
        line, column, text = (
            (at.line, at.column + 1, at.line_text) if (at := error.at) else (1, 1, "")
        )
        message = error.message.rpartition("error: ")[2] if at is None else error.message
        return f"\0{line}\0{column}\0{message}\0{text}".encode(errors="replace")
