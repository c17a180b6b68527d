"""Reads the records of preprocessed source, and compiles their Python afresh.

The bytecode in a record is never read back, so a file from any earlier release can be built.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ipupyc.diagnostics import CompileError
from ipupyc.extract.blocks import Kernel
from ipupyc.extract.source import Source
from ipupyc.extract.writer import FORMAT_VERSION
from ipupyc.toolchain.description import Module
from ipupyc.toolchain.files import MAX_SOURCE_BYTES
from ipupyc.toolchain.units import compile_unit

_LITERAL = r'"(?:[^"\\\n]++|\\.)*"'
_ARGUMENT = rf"(?:{_LITERAL}\s*+)+|\w++"
_FORMAT = re.compile(r"^IPUPYC_FORMAT\((\d{1,9})\)", re.MULTILINE)
_RECORD = re.compile(rf"^IPUPYC_(BLOCK|MODULE)\(((?:\s*+(?:{_ARGUMENT})\s*+,?)*)", re.MULTILINE)


@dataclass
class Records:
    """What a preprocessed file carries. An ordinary file carries nothing."""

    kernels: list[Kernel] = field(default_factory=list)
    modules: list[Module] = field(default_factory=list)


def read_records(source: Source) -> Records:
    records = Records()
    version = _FORMAT.search(source.text)
    if version is None:
        return records
    if int(version[1]) > FORMAT_VERSION:
        raise _refusal("this file was preprocessed by a later release of ipupyc", source, version)
    for record in _RECORD.finditer(source.text):
        try:
            arguments = [_value(text) for text in re.findall(_ARGUMENT, record[2])]
            if record[1] == "BLOCK":
                records.kernels.append(_kernel(*arguments))
            else:
                records.modules.append(_module(*arguments))
        except (TypeError, ValueError):
            raise _refusal("this record has been changed or cut short", source, record) from None
    return records


def _kernel(kernel_id: str, path: str, line: str, names: str, text: str, _unit: str) -> Kernel:
    first_line = int(line)
    if not 0 < first_line <= MAX_SOURCE_BYTES:
        raise ValueError(line)
    source = Source(path, ("\n" * (first_line - 1) + text).encode())
    body = range(first_line, first_line + text.count("\n"))
    kernel = Kernel(source, body, names.split("\0")[:-1])
    if kernel.id != kernel_id:
        raise ValueError(kernel_id)
    return kernel


def _module(_id: str, path: str, is_package: str, name: str, text: str, _unit: str) -> Module:
    return Module(name, compile_unit(text, path), is_package != "0", path, text)


def _value(argument: str) -> str:
    """A number's digits, or the text of adjacent string literals."""
    if not argument.startswith('"'):
        return argument
    escaped = "".join(literal[1:-1] for literal in re.findall(_LITERAL, argument))
    return re.sub(rb"\\([0-3][0-7]{2}|.)", _unescape, escaped.encode()).decode("utf-8", "replace")


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8)]) if len(code) == 3 else {b"n": b"\n", b"t": b"\t"}.get(code, code)


def _refusal(message: str, source: Source, match: re.Match[str]) -> CompileError:
    at = source.line_span(source.text.count("\n", 0, match.start()) + 1)
    return CompileError(message, at, hint="preprocess the original again")
