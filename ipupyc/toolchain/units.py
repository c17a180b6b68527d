"""Python files, decoded as CPython decodes them and compiled to cached units."""

from __future__ import annotations

import codecs
import os
import re
from contextlib import suppress

from ipupyc.diagnostics import CompileError, Span
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.files import no_such_file, printable_path, read_file

_CODING = rb"(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)"


def compile_program(path: str | os.PathLike[str]) -> bytes:
    """The unit of a Python file."""
    return compile_unit(read_python_source(path), os.fspath(path))


def read_python_source(path: str | os.PathLike[str]) -> str:
    """The text of a Python file, with bare newlines."""
    name = os.fspath(path)
    content = read_file(name)
    if content is None:
        raise no_such_file(name)
    return decode_python(content, name)


def compile_unit(source: str, path: str, is_bare: bool = False) -> bytes:
    """A bare unit has no docstrings or annotations."""
    path = printable_path(path)
    entry = Entry("units", digest(fingerprint.of_bytecode(), path, source, str(is_bare)))
    unit = entry.read()
    if unit is None:
        from ipupyc.compiler import compile_module
        from ipupyc.compiler.remarks import compile_without_remarks

        unit = (compile_without_remarks if is_bare else compile_module)(source, path)
        # The unit is used from memory, so a full or read-only cache only costs time.
        with suppress(CompileError):
            entry.write(unit)
    return unit


def decode_python(content: bytes, path: str) -> str:
    """Apply the byte order mark or the coding line, with UTF-8 as the default."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise CompileError(f"{path}:1: error: the file is in UTF-16", hint="save it as UTF-8")
    marked = content.startswith(codecs.BOM_UTF8)
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    coding = re.match(_CODING, content)
    if coding is None:
        return _decode(content, "utf-8", path)
    # Editors add the style of line ends to the name, as in utf-8-unix.
    name = re.sub(r"-(unix|dos|mac|sig)$", "", coding[1].decode())
    at = _span(content, coding.start(1), len(coding[1]), path)
    try:
        if marked and codecs.lookup(name).name != "utf-8":
            raise CompileError(f"the file starts with UTF-8's byte order mark, not {name}'s", at)
        return _decode(content, name, path)
    except (LookupError, UnicodeError):
        raise CompileError(f"unknown encoding '{name}'", at) from None


def _decode(content: bytes, encoding: str, path: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise CompileError(
            f"byte 0x{content[error.start]:02x} is not valid {encoding}",
            _span(content, error.start, 1, path),
            hint="save the file as UTF-8, or name its encoding in a coding line",
        ) from None


def _span(content: bytes, offset: int, length: int, path: str) -> Span:
    start = content.rfind(b"\n", 0, offset) + 1
    line = content[start:].partition(b"\n")[0].decode("utf-8", "replace")
    column = len(content[start:offset].decode("utf-8", "replace"))
    return Span(path, content.count(b"\n", 0, offset) + 1, column, length, line)
